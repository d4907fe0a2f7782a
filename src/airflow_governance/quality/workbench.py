"""A DuckDB that reaches nothing but the rows that it is given."""

import fcntl
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import duckdb
import pyarrow as pa
from duckdb.func import ARROW
from duckdb.sqltypes import VARCHAR
from sqlglot import exp

from airflow_governance.model.errors import GovernanceError
from airflow_governance.quality.patterns import formats_of

_MEGABYTES = 500
# DuckDB works on 2,048 rows at a time, however long they are, and can't move those to disk.
_ROWS_IN_HAND = 8 * 2048
_MOST_THREADS = 4
_LOCKED_DOWN = """SET GLOBAL TimeZone = 'UTC'; SET enable_progress_bar = false; SET enable_external_access = false;
    SET allowed_configs = ['memory_limit']; SET lock_configuration = true"""


class Workbench(ExitStack):
    """It starts when it is first needed. That takes as long as a small table does, so one serves a whole run.

    :param scratch: Where rows that don't fit in memory go, in a private folder. With none, all stay in memory.
    :param readable: The files that it may read for itself.
    """

    def __init__(self, scratch: Path | None = None, readable: Sequence[str] = ()) -> None:
        super().__init__()
        self._scratch, self._readable = scratch, readable

    @contextmanager
    def session(self, widths: Sequence[float] = (), megabytes: int = _MEGABYTES) -> Iterator[duckdb.DuckDBPyConnection]:
        """A connection for a table whose columns are so many bytes wide. What is done in it is gone afterwards."""
        with self._database.cursor() as connection:
            if self._scratch:
                megabytes += sum(1 + int(_ROWS_IN_HAND * width) // 10**6 for width in widths)
                connection.execute(f"SET memory_limit = '{megabytes}MB'")
            yield connection

    @cached_property
    def _database(self) -> duckdb.DuckDBPyConnection:
        database = duckdb.connect(
            config={
                "autoinstall_known_extensions": False,
                "autoload_known_extensions": False,
                "python_enable_replacements": False,
                "preserve_insertion_order": False,
                "threads": min(pa.cpu_count(), _MOST_THREADS),
                "temp_directory": self.enter_context(_private_folder(self._scratch)) if self._scratch else "",
            }
        )
        self.enter_context(database)
        if self._readable:
            database.execute(f"SET allowed_paths = {exp.convert(list(self._readable)).sql('duckdb')}")
        database.execute(_LOCKED_DOWN)
        database.create_function("format_of", _formats, [VARCHAR], VARCHAR, type=ARROW)
        return database


def _formats(texts: pa.ChunkedArray) -> pa.Array:
    return formats_of(texts.combine_chunks().cast(pa.string()))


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
