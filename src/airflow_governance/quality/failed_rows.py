"""The rows that meet the conditions of checks, found where the checks ran. They are not masked yet."""

from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from sqlglot import exp

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.model.sources import Query
from airflow_governance.quality.dialects import DUCKDB, SQLITE
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.sql import Fragment, Sql, column, lift_windows, source_with, tree_of, verbatim

Found = Generator[tuple[int, pa.RecordBatch], None, None]
"""Batches that are not empty, each with the number of the condition that its rows meet."""


@dataclass(frozen=True)
class Clauses:
    """The FROM and WHERE of SQL that a person wrote for a database. It selects from the dataset alone."""

    table: str = field(repr=False)
    condition: str = field(repr=False)
    dialect: str

    def selecting(self, columns: Sequence[str], limit: int | None) -> str:
        select = exp.select(*map(column, columns)).from_(verbatim(self.table)).where(verbatim(self.condition))
        return (select if limit is None else select.limit(limit)).sql(self.dialect)


Failing = Fragment | Clauses
"""What picks a check's failed rows: a condition on `source`, or a rule's own SQL."""


@dataclass(frozen=True)
class RowFinder:
    dataset: Dataset
    columns: Sequence[str]
    engine: Engine
    fallback: Callable[[], Engine]

    def find(self, conditions: Mapping[int, Failing], limit: int | None) -> Found:
        """:param limit: The most rows for each condition."""
        positions = {}
        for number, condition in conditions.items():
            if isinstance(condition, Clauses):
                yield from self._selected(number, condition.selecting(self.columns, limit), None)
                continue
            if not self.engine.falls_back:
                positions[number] = _positions(self.engine, condition, limit)
                continue
            try:
                if self.engine.dialect is SQLITE:
                    # Only it can tell whether it takes so much nesting.
                    self.engine.run(_select([*map(column, self.columns)], condition, [], 0))
                statement = self.engine.statement(_select([*map(column, self.columns)], condition, [], limit))
            except Unportable:
                positions[number] = _positions(self.fallback(), condition, limit)
            else:
                yield from self._selected(number, *statement)
        if positions:
            yield from self._taken(positions)

    def _selected(self, number: int, sql: str, parameters: Any) -> Found:
        dataset = self.dataset
        assert isinstance(dataset, DatabaseDataset)
        query = Query(sql, dataset.reflection.database.conn_id, parameters)
        with closing(QueryDataset(query, dataset.reflection, dataset.name.name).batches()) as batches:
            yield from ((number, batch.rename_columns(list(self.columns))) for batch in batches if batch.num_rows)

    def _taken(self, positions: Mapping[int, NDArray[np.int64]]) -> Found:
        """The engine holds only some of the columns, and in other types, so the rows are read again."""
        with closing(self.dataset.batches_at(np.concatenate(list(positions.values())))) as batches:
            for start, batch in batches:
                for number, wanted in positions.items():
                    first, last = np.searchsorted(wanted, [start, start + batch.num_rows])
                    if first < last:
                        yield number, batch.take(wanted[first:last] - start)


def _positions(engine: Any, condition: Fragment, limit: int | None) -> NDArray[np.int64]:
    select = _select([exp.column("place")], condition, [exp.column("rowid").as_("place")], limit)
    select.order_by("place", copy=False)
    if engine.dialect is not DUCKDB:
        return np.array([place for (place,) in engine.run(select)], np.int64)
    return np.asarray(engine.connection.execute(engine.statement(select)[0]).fetchnumpy()["place"], np.int64)


def _select(results: list[exp.Expr], condition: Fragment, added: list[exp.Expr], limit: int | None) -> exp.Select:
    """:param added: Columns for `source` to have besides its own."""
    where = exp.Where(this=tree_of(condition))
    lift_windows(where, added)
    template = f"SELECT :results FROM {source_with(added)} WHERE :met"
    select = Sql(template, results=results, columns=added, met=where.this).tree()
    assert isinstance(select, exp.Select)
    return select if limit is None else select.limit(limit, copy=False)
