"""SQL over rows that our own readers give: those of files, of samples, and of databases that can't run it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain

import duckdb
import numpy as np
import pyarrow as pa

from airflow_governance.datasets.dataset import columns_of, gathered
from airflow_governance.datasets.parallel import hand_over
from airflow_governance.model.errors import GovernanceError
from airflow_governance.quality.dialects import DUCKDB
from airflow_governance.quality.engine import Engine, Rows
from airflow_governance.quality.readings import Reading

_WIDE = 200


class DuckDbEngine(Engine):
    dialect = DUCKDB

    def __init__(self, connection: duckdb.DuckDBPyConnection, readings: Sequence[Reading]) -> None:
        super().__init__((each.name for each in readings), rows=0)
        self.connection, self._readings = connection, readings

    def load(self, batches: Iterable[pa.RecordBatch]) -> None:
        # DuckDB's threads store while this one goes on reading.
        hand_over(map(self._numbered, gathered(each for each in batches if each.num_rows)), self._store)
        # Arrow would keep the memory of the batches, which DuckDB has a use for.
        pa.default_memory_pool().release_unused()

    def _numbered(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """DuckDB's own `rowid` follows the order in which its threads happen to finish."""
        start, self.rows = self.rows, self.rows + batch.num_rows
        return pa.record_batch(
            [*stored(self._readings, batch), pa.arange(start, self.rows)], [*self.aliases.values(), "rowid"]
        )

    def _store(self, batches: Iterator[pa.RecordBatch]) -> None:
        first = next(batches, None) or self._numbered(pa.record_batch([]))
        stream = pa.RecordBatchReader.from_batches(first.schema, chain([first], batches))
        with _errors():
            self.connection.register("arriving", stream.__arrow_c_stream__())
            self.connection.execute("CREATE TEMPORARY TABLE source AS FROM arriving")

    def narrowed(self, columns: Sequence[str]) -> str:
        """DuckDB plans each mention of a table with all of its columns."""
        if len(columns) == 1 or len(self.aliases) < _WIDE:
            return "source"
        listed = ", ".join(self.aliases[name] for name in columns)
        self._execute(f"CREATE OR REPLACE TEMPORARY TABLE some_columns AS SELECT {listed} FROM source", None)
        return "some_columns"

    def _statement(self, tables: Sequence[str], select: str, used: Mapping[str, str]) -> tuple[str, None]:
        return self.dialect.statement(tables, select), None

    def _execute(self, sql: str, parameters: None) -> Rows:
        with _errors():
            return self.connection.execute(sql).fetchall()


def stored(readings: Sequence[Reading], batch: pa.RecordBatch) -> list[pa.Array]:
    columns = columns_of(batch, (each.name for each in readings))
    return [reading.stored(values) for reading, values in zip(readings, columns, strict=True)]


def sampled(batches: Iterable[pa.RecordBatch], rows: int, size: int, start: int = 0) -> Iterator[pa.RecordBatch]:
    """A seeded sample from all over the rows. It doesn't depend on how they are cut into batches.

    :param start: How many of the rows come before these batches.
    """
    chosen = np.sort(np.random.default_rng(0).choice(rows, size, replace=False))
    for batch in batches:
        first, last = np.searchsorted(chosen, [start, start + batch.num_rows])
        yield batch.take(chosen[first:last] - start)
        start += batch.num_rows


@contextmanager
def _errors() -> Iterator[None]:
    try:
        yield
    except (duckdb.OutOfMemoryException, duckdb.IOException):
        raise GovernanceError(
            "There is too little memory or disk space to measure all rows. Use sample_rows or --sample-rows."
        ) from None
    except duckdb.Error as error:
        raise GovernanceError(f"DuckDB could not run the SQL: {type(error).__name__}.") from None
