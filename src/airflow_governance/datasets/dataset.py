"""An opened source."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Generator, Iterable
from contextlib import closing

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.limits import MAX_COLUMNS, MAX_ROW_BYTES
from airflow_governance.model.names import DatasetName, repeat_name
from airflow_governance.model.schemas import Description

BATCH_BYTES = 8 * 2**20
SMALL_BATCH_BYTES = BATCH_BYTES // 4
_LARGE_BATCH_BYTES = 4 * BATCH_BYTES
_OVERHEAD_OF_AN_ARRAY = 256

Batches = Generator[pa.RecordBatch, None, None]
NumberedBatches = Generator[tuple[int, pa.RecordBatch], None, None]


class Dataset(ABC):
    name: DatasetName
    """What the catalog knows it by."""
    location: DatasetName
    """What is read. It differs from `name` for one partition of a dataset."""
    is_whole: bool
    """Whether `batches` gives all of the dataset's rows, and not a partition or a selection."""
    table: str
    """The bare name of the table or the file."""
    schema: str
    """The bare name of the schema or the folder that it is in."""

    @property
    def notes(self) -> tuple[str, ...]:
        """A sentence for each thing that reading its rows has left out or assumed."""
        return ()

    @abstractmethod
    def describe(self) -> Description: ...

    @abstractmethod
    def batches(self) -> Batches:
        """The rows, the same ones on every call. Batches can differ in columns and types: a Survey settles that."""

    def batches_to_keep(self) -> Batches:
        """For the first of several passes. A source may keep its rows for the others."""
        return self.batches()

    def batches_of(self, names: Collection[str]) -> Batches:
        """The same rows in the same order, with only these columns. A source that can leave the others unread does."""
        return with_only(names, self.batches())

    def unordered_batches_of(self, names: Collection[str]) -> Batches:
        """Like `batches_of`, where the order is of no account."""
        return self.batches_of(names)

    def batches_at(self, positions: NDArray[np.int64]) -> NumberedBatches:
        """At least the batches that hold the rows at these positions, each after the position of its first row."""
        return numbered(self.batches(), 0, positions.max(initial=-1))


def numbered(batches: Batches, start: int, last: int) -> NumberedBatches:
    with closing(batches):
        for batch in batches:
            yield start, batch
            if (start := start + batch.num_rows) > last:
                return


def columns_of(batch: pa.RecordBatch, names: Iterable[str]) -> list[pa.Array]:
    """One that the batch lacks is all nulls."""
    given, absent = dict(zip(batch.schema.names, batch.columns, strict=True)), pa.nulls(batch.num_rows)
    return [given.get(name, absent) for name in names]


def with_only(names: Collection[str], batches: Batches) -> Batches:
    with closing(batches):
        for batch in batches:
            yield batch.select([name for name in names if name in batch.schema.names])


def gathered(batches: Iterable[pa.RecordBatch]) -> Batches:
    """The same rows, with small batches of one schema joined. Each costs as much to handle as a thousand rows do."""
    held, size = list[pa.RecordBatch](), 0
    for batch in batches:
        if held and not batch.schema.equals(held[0].schema, check_metadata=True):
            yield _as_one(held)
            held, size = [], 0
        held.append(batch)
        size += _size_of(batch)
        if size >= SMALL_BATCH_BYTES:
            yield _as_one(held)
            held, size = [], 0
    if held:
        yield _as_one(held)


def keeping(batches: Iterable[pa.RecordBatch], kept: list[pa.RecordBatch], most_bytes: int) -> Batches:
    """The same batches. At their end `kept` has them all, or none if they are too large."""
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        if (size := size + _size_of(batch)) > most_bytes:
            held.clear()
        yield batch
    kept[:] = held


def _size_of(batch: pa.RecordBatch) -> int:
    return int(batch.get_total_buffer_size() + _OVERHEAD_OF_AN_ARRAY * batch.num_columns)


def _as_one(batches: list[pa.RecordBatch]) -> pa.RecordBatch:
    return pa.concat_batches(batches) if len(batches) > 1 else batches[0]


def bounded(batch: pa.RecordBatch) -> Batches:
    """The same rows, in pieces where they have turned out large. One that is past the limit is refused."""
    if batch.get_total_buffer_size() <= _LARGE_BATCH_BYTES or batch.nbytes <= _LARGE_BATCH_BYTES:
        yield batch
    elif batch.num_rows > 1:
        yield from bounded(batch[: batch.num_rows // 2])
        yield from bounded(batch[batch.num_rows // 2 :])
    else:
        refuse_long_row(batch.nbytes)
        yield batch


def refuse_long_row(size: int) -> None:
    if size > MAX_ROW_BYTES:
        raise GovernanceError(f"A row of the source is longer than the limit of {MAX_ROW_BYTES >> 20} MiB.")


def distinct_names(names: Iterable[str]) -> list[str]:
    """Column names with the blank ones numbered (`column_3`) and the repeated ones too (`id`, `id__2`)."""
    given = list(names)
    refuse_too_many_columns(len(given))
    taken, result = set(given), dict[str, None]()
    for position, name in enumerate(given, 1):
        candidate = stem = name if name.strip() else f"column_{position}"
        number = 1
        while candidate in result or (candidate != name and candidate in taken):
            number = max(number + 1, given[:position].count(name))
            candidate = repeat_name(stem, number)
        result[candidate] = None
    return list(result)


def refuse_too_many_columns(count: int) -> None:
    if count > MAX_COLUMNS:
        raise GovernanceError(f"The source has more than {MAX_COLUMNS:,} columns, which is the limit.")
