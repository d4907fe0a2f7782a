"""Something that runs our SQL over the rows of one dataset."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from typing import Any

import pyarrow as pa
from sqlglot import exp

from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.quality.dialects import Dialect
from airflow_governance.quality.sql import Constant, Fragment, tree_of

Rows = Sequence[Sequence[Any]]


class Engine(ABC):
    dialect: Dialect
    falls_back = False
    """Whether DuckDB takes over what it can't run."""
    cells_at_once = 500_000
    """Small columns share a statement, which costs more than their rows do. Large ones don't, to keep memory low."""

    def __init__(self, columns: Iterable[str], rows: int) -> None:
        self.rows = rows
        # Databases disagree on which names are the same, and on how long one may be.
        self.aliases = {name: f"c{position}" for position, name in enumerate(columns)}

    def run(self, select: Fragment, **tables: Fragment) -> Rows:
        """The result of a SELECT from `source` and the other tables. Raises a GovernanceError that quotes no data."""
        return self._execute(*self.statement(select, **tables))

    def statement(self, select: Fragment, **tables: Fragment) -> tuple[str, Any]:
        """The whole SQL that `run` executes, and its parameters."""
        used: dict[str, str] = {}
        named = [self.dialect.table.format(name, self._render(table, used)) for name, table in tables.items()]
        return self._statement(named, self._render(select, used), used)

    def narrowed(self, columns: Sequence[str]) -> str:
        """The name of a table with at least these columns of `source`, for a statement that mentions it many times."""
        return "source"

    def _render(self, fragment: Fragment, used: dict[str, str]) -> str:
        if isinstance(fragment, Constant):
            return _rendered_once(fragment, self.dialect)
        tree = tree_of(fragment)
        for identifier in (each.this for each in tree.find_all(exp.Column) if each.this.args.get("quoted")):
            name = identifier.name
            if name not in self.aliases:
                raise UsageError(f"There is no column {name!r}.{did_you_mean(name, self.aliases)}")
            used[name] = self.aliases[name]
            identifier.args.update(this=used[name], quoted=False)
        return self.dialect.render(tree)

    @abstractmethod
    def _statement(self, tables: Sequence[str], select: str, used: Mapping[str, str]) -> tuple[str, Any]:
        """`used` has the alias of each column that the SQL names."""

    @abstractmethod
    def _execute(self, sql: str, parameters: Any) -> Rows: ...


class SelectEngine(Engine):
    """Its rows are those of a SELECT that gives the columns as `c0`, `c1` and so on. It can look inside JSON."""

    @abstractmethod
    def over(self, select: str, columns: Iterable[str]) -> "SelectEngine":
        """Another SELECT's rows, in the same place."""

    @abstractmethod
    def total(self, select: Fragment, count: Callable[[pa.Array], int]) -> int:
        """The sum of what it counts in each batch of a SELECT's one column. It may run on another machine."""


@cache
def _rendered_once(constant: Constant, dialect: Dialect) -> str:
    return dialect.render(constant.tree())
