"""An engine over rows that Spark's executors hold."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import accumulate
from typing import TYPE_CHECKING

import pyarrow as pa
from sqlglot import exp

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.datasets.text import as_text
from airflow_governance.quality.engine import Rows, SelectEngine
from airflow_governance.quality.in_duckdb import sampled, stored
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.spark.borrowing import FUNCTIONS
from airflow_governance.quality.spark.dialect import SPARK
from airflow_governance.quality.sql import Constant, Fragment, Sql, call, tree_of

if TYPE_CHECKING:
    from airflow_governance.datasets.spark.cluster import Cluster

_WIDE = 100


class SparkEngine(SelectEngine):
    dialect = SPARK
    cells_at_once = 2**62

    def __init__(self, cluster: Cluster, select: str, columns: Iterable[str], rows: int = 0) -> None:
        super().__init__(columns, rows)
        self._cluster, self._select = cluster, select

    def run(self, select: Fragment, **tables: Fragment) -> Rows:
        summaries = {name for name, table in tables.items() if isinstance(table, Constant)}
        with ExitStack() as stack:
            views: dict[str, Fragment] = {}
            for name, table in self._needed(select, tables).items():
                sql, _ = self.statement(_broadcasting(table, summaries), **views)
                views[name] = Sql(f"SELECT * FROM {stack.enter_context(self._cluster.worked_out(sql))}")
            return super().run(_broadcasting(select, summaries) if summaries else select, **views)

    def _needed(self, select: Fragment, tables: Mapping[str, Fragment]) -> dict[str, Fragment]:
        sql, needed = self._render(select, {}) if tables else "", dict[str, Fragment]()
        for name, table in reversed(list(tables.items())):
            if name in sql:
                sql, needed = sql + self._render(table, {}), {name: table} | needed
        return needed

    def narrowed(self, columns: Sequence[str]) -> str:
        """Spark plans each mention of a table in a time that grows with the square of its width."""
        if len(columns) == 1 or len(self.aliases) < _WIDE:
            return "source"
        listed = ", ".join(self.aliases[name] for name in columns)
        return self._cluster.worked_out_for_now(f"SELECT {listed} FROM ({self._select})")

    def over(self, select: str, columns: Iterable[str]) -> SparkEngine:
        return SparkEngine(self._cluster, select, columns)

    def total(self, select: Fragment, count: Callable[[pa.Array], int]) -> int:
        return self._cluster.total(self.statement(select)[0], count)

    def _statement(self, tables: Sequence[str], select: str, used: Mapping[str, str]) -> tuple[str, None]:
        return self.dialect.statement([f"source AS ({self._select})", *tables], select), None

    def _execute(self, sql: str, parameters: None) -> Rows:
        return self._cluster.run(sql)


def _broadcasting(select: Fragment, summaries: set[str]) -> exp.Expr:
    """Not knowing that they are small, Spark would send all values of a column to one task to join them."""
    tree = tree_of(select)
    for join in list(tree.find_all(exp.Join)):
        if join.parent and {each.name for each in join.this.find_all(exp.Table)} <= summaries:
            join.parent.set("hint", exp.Hint(expressions=[call("BROADCAST", exp.column(join.this.alias_or_name))]))
    return tree


def loaded(
    dataset: SpreadDataset, read: Callable[[int, Batches], Iterable[pa.RecordBatch]], schema: pa.Schema
) -> tuple[str, int]:
    """The name of a view for our SQL, and the number of its rows."""
    for name, (function, type_) in FUNCTIONS.items():
        dataset.cluster.define(name, function, type_)
    return dataset.load(read, schema)


def in_spark(
    dataset: SpreadDataset,
    readings: Sequence[Reading],
    sample_rows: int | None,
    widened: Callable[[pa.RecordBatch], pa.RecordBatch],
) -> SparkEngine:
    """:param widened: Gives a batch the columns that have a reading and are not the dataset's."""
    starts = [0, *accumulate(dataset.rows_by_task)]

    def converted(batch: pa.RecordBatch) -> pa.RecordBatch:
        return pa.record_batch({f"c{at}": in_sparks_type(each) for at, each in enumerate(stored(readings, batch))})

    def read(task: int, batches: Batches) -> Iterator[pa.RecordBatch]:
        chosen = sampled(batches, starts[-1], sample_rows, starts[task]) if sample_rows else batches
        return (converted(widened(batch)) for batch in chosen if batch.num_rows)

    view, rows = loaded(dataset, read, converted(pa.record_batch([])).schema)
    return SparkEngine(dataset.cluster, f"SELECT * FROM {view}", (each.name for each in readings), rows)


def in_sparks_type(values: pa.Array) -> pa.Array:
    """With no value changed, and no two made equal."""
    type_ = values.type
    if pa.types.is_integer(type_):
        return values.cast(pa.decimal128(20) if type_ == pa.uint64() else pa.int64())
    if pa.types.is_float32(type_):
        return as_text(values).cast(pa.float64())
    if pa.types.is_decimal(type_):
        return values.cast(pa.decimal128(type_.precision, type_.scale))
    if pa.types.is_timestamp(type_) and type_.unit == "ns":
        # Spark's timestamps end at microseconds. It reads a number as seconds.
        return values.cast(pa.int64()).cast(pa.decimal128(19)).view(pa.decimal128(19, 9))
    if pa.types.is_timestamp(type_):
        return values.cast(pa.timestamp("us", "UTC"))
    return values.cast(pa.date32()) if pa.types.is_date(type_) else values
