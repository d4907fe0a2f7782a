"""SQL over rows that our own readers give: those of files, of samples, and of databases that can't run it."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import ARROW
from duckdb.sqltypes import VARCHAR

from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.model.errors import GovernanceError
from airflow_governance.quality.dialects import DUCKDB
from airflow_governance.quality.engine import Engine, Rows
from airflow_governance.quality.patterns import formats_of
from airflow_governance.quality.readings import Reading

_MEGABYTES, _MEGABYTES_FOR_EACH_COLUMN = 600, 1
_MOST_THREADS = 4


class DuckDbEngine(Engine):
    dialect = DUCKDB

    def __init__(self, connection: duckdb.DuckDBPyConnection, readings: Sequence[Reading]) -> None:
        super().__init__((each.name for each in readings), rows=0)
        self._connection, self._readings = connection, readings

    def load(self, batches: Iterable[pa.RecordBatch]) -> None:
        with _errors():
            self._connection.from_arrow(self._converted(pa.record_batch([]))).create("source")
            self._connection.begin()
            # One thread stores while this one goes on reading.
            self.rows = sum(map_in_order(self._insert, (each for each in batches if each.num_rows), most_threads=1))
            self._connection.commit()

    def _insert(self, batch: pa.RecordBatch) -> int:
        self._connection.from_arrow(self._converted(batch)).insert_into("source")
        return int(batch.num_rows)

    def _converted(self, batch: pa.RecordBatch) -> pa.Table:
        given, absent = dict(zip(batch.schema.names, batch.columns, strict=True)), pa.nulls(batch.num_rows)
        return pa.table({self.aliases[each.name]: each.stored(given.get(each.name, absent)) for each in self._readings})

    def _execute(self, sql: str, used: Mapping[str, str]) -> Rows:
        with _errors():
            return self._connection.execute(sql).fetchall()


@contextmanager
def in_duckdb(
    readings: Sequence[Reading], batches: Iterable[pa.RecordBatch], scratch: Path | None
) -> Iterator[DuckDbEngine]:
    """What doesn't fit in memory goes to a private folder in `scratch`. With none, it all stays in memory."""
    with ExitStack() as stack:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "preserve_insertion_order": False,
            "threads": min(pa.cpu_count(), _MOST_THREADS),
            "temp_directory": stack.enter_context(_private_folder(scratch)) if scratch else "",
        }
        if scratch:
            settings["memory_limit"] = f"{_MEGABYTES + _MEGABYTES_FOR_EACH_COLUMN * len(readings)}MB"
        connection = stack.enter_context(duckdb.connect(config=settings))
        connection.execute(
            "SET enable_progress_bar = false; SET enable_external_access = false; SET lock_configuration = true"
        )
        connection.create_function("format_of", _formats, [VARCHAR], VARCHAR, type=ARROW)
        engine = DuckDbEngine(connection, readings)
        engine.load(batches)
        yield engine


def sampled(batches: Iterable[pa.RecordBatch], rows: int, size: int) -> Iterator[pa.RecordBatch]:
    """A seeded sample from all over the rows. It doesn't depend on how they are cut into batches."""
    chosen, start = np.sort(np.random.default_rng(0).choice(rows, size, replace=False)), 0
    for batch in batches:
        first, last = np.searchsorted(chosen, [start, start + batch.num_rows])
        yield batch.take(chosen[first:last] - start)
        start += batch.num_rows


def _formats(texts: pa.ChunkedArray) -> pa.Array:
    return formats_of(texts.combine_chunks().cast(pa.string()))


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


@contextmanager
def _private_folder(scratch: Path) -> Iterator[str]:
    """It holds unmasked rows, so what a killed run left is removed. A run that is alive holds its folder's lock."""
    with ExitStack() as stack:
        try:
            scratch.mkdir(0o700, parents=True, exist_ok=True)
            with _locked(scratch, fcntl.LOCK_EX):
                for other in scratch.iterdir():
                    with suppress(OSError), _locked(other, fcntl.LOCK_EX | fcntl.LOCK_NB):
                        shutil.rmtree(other)
                folder = tempfile.mkdtemp(dir=scratch)
                stack.enter_context(_locked(Path(folder), fcntl.LOCK_EX))
                stack.callback(shutil.rmtree, folder, ignore_errors=True)
        except OSError as error:
            raise GovernanceError(f"Cannot use {scratch} as scratch space: {error.strerror}.") from None
        yield folder


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how)
        yield
    finally:
        os.close(descriptor)
