"""A dataset's rows as a SELECT in DuckDB. Parquet on disk is read where it lies, and all else is loaded once."""

import itertools
import re
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from sqlglot import exp

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.formats import PARQUET
from airflow_governance.datasets.files.parquet import read_parquet
from airflow_governance.datasets.numerals import DECIMAL_COMMAS
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import JSON, as_json, as_text
from airflow_governance.datasets.types import UNTYPED, blanks_as_nulls, common_type
from airflow_governance.model.names import fold
from airflow_governance.quality.contracts.data.fields import Field, Held
from airflow_governance.quality.contracts.data.relations import run_in_duckdb
from airflow_governance.quality.contracts.data.storage import StorageType, Stored, type_of
from airflow_governance.quality.sql import column

POSITION = '"#row"'
_DUCKDBS_OWN_COLUMNS = {"", "file_row_number", "file_index"}
_BYTES_IN_A_COMMIT = 100_000_000
_HELD_BY_FORMAT = dict.fromkeys(("csv", "tsv", "xlsx"), Held.AS_CELLS) | {"jsonl": Held.AS_JSON}
_numbers = itertools.count()


def slot(number: int) -> str:
    """What the SELECT calls a column. The dataset's own names are left free for SQL that people write."""
    return f'"#{number}"'


@dataclass(frozen=True)
class Loaded:
    select: str
    """It gives each row's POSITION, and a `slot` for each field."""
    fields: list[Field]
    has_decimal_commas: bool = False


def paths_read_in_place(dataset: FileDataset) -> list[str]:
    paths = [member.path for member in dataset.members]
    # DuckDB would take these marks for a pattern.
    is_plain = dataset.place.scheme == "file" and not any(re.search(r"[*?\[\\]", path) for path in paths)
    return paths if is_plain and dataset.format is PARQUET else []


def in_place(dataset: FileDataset) -> Loaded | None:
    """None unless all of the files are Parquet with the same plain columns."""
    if not (paths := paths_read_in_place(dataset)):
        return None
    names = [each.name for each in dataset.describe().columns]
    schema, footers = next(read_parquet(dataset.members[0])).schema, [pq.read_metadata(path) for path in paths]
    partitions = [name for name in names if name not in schema.names]
    is_plain = (
        footers[0].schema.to_arrow_schema().names == schema.names
        and all(footer.schema.equals(footers[0].schema) for footer in footers)
        and len({*map(fold, names)} - _DUCKDBS_OWN_COLUMNS) == len(names)
        and all(f"/{name}=" in path for name in partitions for path in paths)
        and not (partitions and any(f"/{name}=" in path for name in schema.names for path in paths))
    )
    if not is_plain:
        return None
    starts = [0, *itertools.accumulate(footer.num_rows for footer in footers[:-1])]
    values = [f"{column(name).sql('duckdb')} AS {slot(number)}" for number, name in enumerate(names)]
    files = f"{exp.convert(paths).sql('duckdb')}, hive_partitioning = {bool(partitions)}, hive_types_autocast = false"
    position = f"{starts}[CAST(file_index AS BIGINT) + 1] + file_row_number AS {POSITION}"
    types = {each.name: type_of(each.type) for each in schema}
    fields = [_native_field(name, types.get(name, StorageType())) for name in names]
    return Loaded(f"SELECT {position}, {', '.join(values)} FROM read_parquet({files})", fields)


def _native_field(name: str, type_: StorageType) -> Field:
    return Field(name, type_, Held.AS_JSON if type_.stored is Stored.DOCUMENT else Held.NATIVELY)


def held_as_text(field: Field, values: pa.Array) -> pa.Array:
    is_json = field.held is Held.AS_JSON or pa.types.is_nested(values.type)
    texts = as_json(values, maps_as_objects=True).storage if is_json else as_text(values)
    return blanks_as_nulls(texts) if field.held is Held.AS_CELLS else texts


class Loader:
    """Stores the wanted columns as text, since their types can differ from batch to batch."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, dataset: Dataset, wants: Callable[[str], bool]) -> None:
        self._connection, self._wants, self._table = connection, wants, f"loaded_{next(_numbers)}"
        format_ = dataset.format.name if isinstance(dataset, FileDataset) else None
        self._held = _HELD_BY_FORMAT.get(format_ or "")
        self._fields: dict[str, Field] = {}
        self._types: dict[str, pa.DataType] = {}
        self._slots: dict[str, str] = {}
        self._rows = self._uncommitted = 0
        self._has_decimal_commas = False

    def load(self, batches: Iterable[pa.RecordBatch]) -> Loaded:
        run_in_duckdb(self._connection, f"CREATE TEMPORARY TABLE {self._table} ({POSITION} BIGINT)")
        self._connection.begin()
        try:
            # One thread stores while this one goes on reading.
            deque(map_in_order(self._store, batches, most_threads=1), maxlen=0)
        finally:
            run_in_duckdb(self._connection, "COMMIT")
        pa.default_memory_pool().release_unused()
        values = [f"{self._slots.get(name, 'NULL')} AS {slot(number)}" for number, name in enumerate(self._fields)]
        select = f"SELECT {', '.join([POSITION, *values])} FROM {self._table}"
        return Loaded(select, list(self._fields.values()), self._has_decimal_commas)

    def _store(self, batch: pa.RecordBatch) -> None:
        columns = {POSITION: pa.array(np.arange(self._rows, self._rows + batch.num_rows))}
        self._rows += batch.num_rows
        self._has_decimal_commas |= batch.schema.metadata == DECIMAL_COMMAS
        for declared, values in zip(batch.schema, batch.columns, strict=True):
            field = self._fields[declared.name] = self._field(declared)
            if not self._wants(field.name):
                continue
            if field.name not in self._slots:
                added = self._slots[field.name] = f'"stored {len(self._slots)}"'
                run_in_duckdb(self._connection, f"ALTER TABLE {self._table} ADD COLUMN {added} TEXT")
            columns[self._slots[field.name]] = held_as_text(field, values)
        if batch.num_rows:
            self._connection.register("batch", pa.table({name.strip('"'): each for name, each in columns.items()}))
            run_in_duckdb(self._connection, f"INSERT INTO {self._table} BY NAME FROM batch")
            self._connection.unregister("batch")
        # A commit of few rows takes several times as long for each, and rows before their commit can't go to disk.
        self._uncommitted += batch.nbytes
        if self._uncommitted > _BYTES_IN_A_COMMIT:
            run_in_duckdb(self._connection, "COMMIT; BEGIN")
            self._uncommitted = 0

    def _field(self, declared: pa.Field) -> Field:
        name, earlier = declared.name, self._fields.get(declared.name)
        if self._held:
            return earlier or Field(name, StorageType(), self._held)
        type_ = self._types[name] = common_type(self._types.get(name, declared.type), declared.type)
        held = earlier.held if earlier else Held.AS_JSON if type_ == JSON else Held.AS_TEXT
        return Field(name, StorageType() if declared.metadata == UNTYPED else type_of(type_), held)
