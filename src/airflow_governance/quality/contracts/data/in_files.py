"""An object whose data is in files."""

from collections.abc import Callable, Collection, Mapping
from contextlib import closing
from functools import cache, cached_property

from sqlglot import exp

from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.data.copies import Copy
from airflow_governance.quality.contracts.data.loading import POSITION, Loader, in_place
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.subjects import Bench, Subject, condition_of, tables_in
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import Rows
from airflow_governance.quality.sql import Fragment, verbatim


class FileSubject(Subject):
    dialect, home = "duckdb", None
    dataset: FileDataset

    def __init__(self, element: Element, dataset: FileDataset, bench: Bench) -> None:
        super().__init__(element, dataset, bench)
        self._where: str | None = None

    @cached_property
    def _copy(self) -> Copy:
        if not (loaded := in_place(self.dataset)):
            with closing(self.bench.batches_of(self.dataset, None)) as batches:
                loaded = Loader(self.bench.duckdb(), self.dataset, self.bench.wants).load(batches)
        return Copy(self.element, loaded, self.bench)

    def where(self, condition: str) -> "FileSubject":
        query = self.vetted(f"SELECT 1 WHERE ({condition}\n)")
        tables = tables_in(query)
        if not all(map(self.is_meant_by, tables)):
            raise UsageError("`where` can read no table but the one that it filters.")
        part = type(self)(self.element, self.dataset, self.bench)
        part._copy = self._copy
        unreadable = self._copy.unreadable({each.name for each in query.find_all(exp.Column)})
        met = self._condition(query, {id(each): self._copy.table() for each in tables})
        # A row that the filter can't place would otherwise be in no partition, and never be tested.
        part._where = f"COALESCE({met}, {' OR '.join(unreadable.values()) or 'FALSE'})"
        return part

    def _condition(self, query: exp.Expr, tables: Mapping[int, str]) -> str:
        return self.written(condition_of(query), tables)

    def _relation(self) -> Relation:
        return self._copy.relation(self._where)

    def table(self, home: str | None) -> str:
        if home:
            raise UsageError(f"The SQL runs in a database, and {self.element.name!r} is in a file.")
        return self._copy.table(self._where)

    def with_unreadable_values(self, names: Collection[str]) -> list[str]:
        conditions = self._copy.unreadable(names)
        return [name for name, condition in conditions.items() if self._count(condition, self._where)]

    @cached_property
    def _count(self) -> Callable[[str, str | None], int]:
        return cache(self._copy.count)

    def rows_meeting(self, condition: str, alias: str) -> Fragment:
        rows = self._copy.table(self._where, is_numbered=True)
        return verbatim(f"rowid IN (SELECT {POSITION} FROM {rows} AS {alias} WHERE {condition})")

    def run(self, sql: str) -> Rows:
        return self._copy.run(sql)
