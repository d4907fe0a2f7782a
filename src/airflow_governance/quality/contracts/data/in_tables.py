"""An object whose data is in a database. Its rows leave only for checks that the database can't run."""

from collections.abc import Collection
from contextlib import closing, nullcontext
from dataclasses import replace
from functools import cached_property
from itertools import islice

import sqlalchemy as sa
from sqlglot import Dialect, exp

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset, TableDataset
from airflow_governance.datasets.databases.reflection import qualified_name
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import fold
from airflow_governance.model.sources import Table
from airflow_governance.quality.contracts.data.copies import Copy
from airflow_governance.quality.contracts.data.fields import Field, Held
from airflow_governance.quality.contracts.data.loading import Loader
from airflow_governance.quality.contracts.data.read_only import rendered
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import StorageType, Stored, type_named, type_of
from airflow_governance.quality.contracts.data.subjects import Bench, Subject, condition_of
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.failed_rows import Clauses
from airflow_governance.quality.in_database import in_database

_UNSAFE = {
    "mysql": {"load_file", "sys_exec", "sys_eval", "sleep", "benchmark", "get_lock", "nextval", "setval"},
    "sqlite": {"load_extension", "readfile", "writefile", "edit", "fsdir", "zipfile", "fts3_tokenizer"},
}
# All that reads a file, runs a string as SQL or has an effect is volatile. `x.f` can be a call of f(x).
_VOLATILE = sa.text(
    """SELECT proname FROM pg_catalog.pg_proc WHERE provolatile = 'v' AND proname NOT IN ('clock_timestamp', 'random')
    AND (lower(proname) = ANY(:called) OR lower(proname) = ANY(:dotted) AND pronargs > 0
        AND pronargs - pronargdefaults <= 1 AND proargtypes[0] <> CAST('internal' AS regtype))"""
)


class TableSubject(Subject):
    """:param schemas: What a rule may call its schema, besides the one that it is in."""

    dataset: DatabaseDataset

    def __init__(self, element: Element, dataset: DatabaseDataset, bench: Bench, schemas: Collection[str]) -> None:
        super().__init__(element, dataset, bench)
        self._database, self._connection = dataset.reflection.database, dataset.reflection.connection
        self.dialect = self._database.dialect if Dialect.get(self._database.dialect) else ""
        self.home, self._schemas = self._database.conn_id, schemas

    def where(self, condition: str) -> "TableSubject":
        dataset = self.dataset
        if not isinstance(dataset, TableDataset):
            raise UsageError("A Query takes no `where`. Put the condition in its SQL.")
        own = rendered(condition_of(self.vetted(f"SELECT 1 WHERE ({condition}\n)")), self.dialect)
        both = " AND ".join(filter(None, (dataset.condition, f"({own})")))
        table = Table(qualified_name(dataset.schema, dataset.table), self._database.conn_id, both)
        return TableSubject(self.element, TableDataset(table, dataset.reflection), self.bench, self._schemas)

    def _relation(self) -> Relation:
        types = self._types()
        held = Held.BY_VALUE if self.dialect == "sqlite" else Held.NATIVELY
        if engine := in_database(self.dataset, list(types), rows=0):
            return Relation(engine, (Field(name, each, held) for name, each in types.items()), lambda: self._copied)
        copied = self._copied
        return Relation(copied.engine, (Field(name, types[name], each.held) for name, each in copied.fields.items()))

    def _types(self) -> dict[str, StorageType]:
        if isinstance(self.dataset, TableDataset):
            described = zip(self.dataset.describe().columns, self.dataset.reflected.types.values(), strict=True)
            return {
                each.name: replace(type_named(each.type, self.dialect), stored=Stored.TEXT)
                if isinstance(type_, sa.Enum)
                else type_named(each.type, self.dialect)
                for each, type_ in described
            }
        # A query declares no types, so its first rows have to tell.
        with closing(self.dataset.batches()) as batches:
            *_, first = islice(batches, 2)
        return {each.name: type_of(each.type) for each in first.schema}

    @cached_property
    def _copy(self) -> Copy:
        with closing(self.bench.batches_of(self.dataset, None)) as batches:
            loaded = Loader(self.bench.duckdb(), self.dataset, self.bench.wants).load(batches)
        return Copy(self.element, loaded, self.bench)

    @cached_property
    def _copied(self) -> Relation:
        return self._copy.relation()

    def is_meant_by(self, table: exp.Table) -> bool:
        schemas = ("", self.dataset.schema, self.element.names[0].rpartition(".")[0], *self._schemas)
        return super().is_meant_by(table) and fold(table.db) in map(fold, schemas)

    def table(self, home: str | None) -> str:
        dataset = self.dataset
        if home is None:
            return self._copy.table()
        if home != self.home:
            raise UsageError(f"The SQL runs through {home!r}, and {self.element.name!r} is behind {self.home!r}.")
        if isinstance(dataset, QueryDataset):
            if dataset.parameters:
                raise UsageError("A SQL rule can't read a Query that has parameters.")
            return f"({dataset.sql}\n)"
        assert isinstance(dataset, TableDataset)
        name = exp.table_(dataset.table, dataset.schema or None, quoted=True).sql(self.dialect)
        return f"(SELECT * FROM {name} WHERE {dataset.condition})" if dataset.condition else name

    def rows_meeting(self, condition: str, alias: str) -> Clauses:
        return Clauses(f"{self.table(self.home)} {alias}", condition, self.dialect)

    def unsafe_among(self, called: Collection[str], dotted: Collection[str]) -> Collection[str]:
        if self.dialect == "postgres":
            with self._database.errors("look up the SQL's functions"):
                return self._connection.scalars(_VOLATILE, {"called": [*called], "dotted": [*dotted]}).all()
        # Of another database, only the functions that sqlglot knows are sure to be harmless.
        return _UNSAFE[self.dialect] & {*called} if self.dialect in _UNSAFE else called

    def run(self, sql: str) -> Rows:
        # In PostgreSQL an error ends the transaction, and with it the snapshot.
        savepoint = self._connection.begin_nested if self.dialect == "postgres" else nullcontext
        with self._database.errors("run the SQL"), savepoint():
            return self._connection.exec_driver_sql(sql, None, {"no_parameters": True}).all()
