"""One object of a contract with the data that it is tested on."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from functools import cached_property

import duckdb
from sqlglot import exp
from sqlglot.optimizer.scope import traverse_scope

from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import fold
from airflow_governance.quality.contracts.data.read_only import rendered, vetted
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.failed_rows import Failing
from airflow_governance.quality.sql import verbatim


@dataclass(frozen=True)
class Bench:
    """What the subjects of one test share."""

    duckdb: Callable[[], duckdb.DuckDBPyConnection]
    batches_of: Callable[[Dataset, Collection[str] | None], Batches]
    """Its rows with these columns, or with all."""
    wants: Callable[[str], bool]
    """Whether any rule could read a column of this name."""
    is_named_in_sql: Callable[[str], bool]


class Subject(ABC):
    dialect: str
    home: str | None
    """The connection on which its SQL runs. None for DuckDB."""

    def __init__(self, element: Element, dataset: Dataset, bench: Bench) -> None:
        self.element, self.dataset, self.bench = element, dataset, bench

    @cached_property
    def relation(self) -> Relation:
        return self._relation()

    @abstractmethod
    def _relation(self) -> Relation: ...

    @abstractmethod
    def where(self, condition: str) -> "Subject":
        """The rows that meet a SQL condition."""

    @abstractmethod
    def table(self, home: str | None) -> str:
        """Its rows with their own names and types, for the FROM of SQL that runs on this connection."""

    @abstractmethod
    def rows_meeting(self, condition: str, alias: str) -> Failing:
        """For a condition in its own dialect, which calls it by the alias."""

    @abstractmethod
    def run(self, sql: str) -> Rows: ...

    def with_unreadable_values(self, names: Collection[str]) -> list[str]:
        """Those of these columns in which SQL would see a null for a value that is not of the declared type."""
        return []

    def unsafe_among(self, called: Collection[str], dotted: Collection[str]) -> Collection[str]:
        return ()

    def vetted(self, sql: str) -> exp.Query:
        return vetted(sql, self.dialect, self.unsafe_among)

    def written(self, query: exp.Expr, tables: Mapping[int, str]) -> str:
        """Vetted SQL with other rows in place of some of its tables, which are given by `id`. It changes the tree."""
        for table in list(query.find_all(exp.Table)):
            if sql := tables.get(id(table)):
                alias = table.args.get("alias") or exp.TableAlias(this=table.this)
                for key, value in {"this": verbatim(sql), "db": None, "catalog": None, "alias": alias}.items():
                    table.set(key, value)
        return self.rendered(query)

    def rendered(self, tree: exp.Expr) -> str:
        return rendered(tree, self.dialect)

    def is_meant_by(self, table: exp.Table) -> bool:
        names = (*self.element.names, self.element.names[0].rpartition(".")[2], self.dataset.table)
        return fold(table.name) in map(fold, names)


def tables_in(query: exp.Expr) -> list[exp.Table]:
    """Those that it names, but for its own WITH clauses."""
    tables = []
    for scope in traverse_scope(query):
        own = {*map(fold, scope.cte_sources)}
        named = (each for each in scope.tables if isinstance(each.this, exp.Identifier))
        tables += [each for each in named if each.db or fold(each.name) not in own]
    return list({id(each): each for each in tables}.values())


def condition_of(query: exp.Expr) -> exp.Expr:
    """What was put in the brackets of `SELECT 1 WHERE (...)`."""
    where = query.args.get("where")
    if where is None or sum(map(bool, query.args.values())) != 2:
        raise UsageError("`where` has to be one condition.")
    condition: exp.Expr = where.this
    return condition
