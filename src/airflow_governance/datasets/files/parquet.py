"""Parquet."""

from collections import deque
from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airflow_governance.datasets.dataset import Batches, bounded, distinct_names
from airflow_governance.datasets.files.parquet_sizes import BatchSizes, opened
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import map_leaves
from airflow_governance.datasets.types import plain_type
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.names import fold

CODECS = ("snappy", "zstd", "gzip", "brotli", "lz4", "none")

_ROW_GROUP_BYTES = 32 * 2**20
_ROWS_THAT_SHOW_REPEATS = 4096


def read_parquet(
    place: Place,
    only: Collection[str] | None = None,
    groups: Iterable[int] | None = None,
    batch_rows: dict[tuple[str, int], int] | None = None,
) -> Batches:
    """
    :param only: The folded names of the columns that are needed. The others may come as nulls.
    :param groups: The row groups to read. The default is all.
    :param batch_rows: Keeps for the next pass how many rows of each file's row groups make a batch.
    """
    batch_rows = {} if batch_rows is None else batch_rows
    with place.open() as stream:
        try:
            file = opened(stream, arrow_extensions_enabled=True)
            names = distinct_names(file.schema_arrow.names)
            schema = pa.schema(
                zip(names, (map_leaves(each, plain_type) for each in file.schema_arrow.types), strict=True)
            )
            yield pa.RecordBatch.from_pylist([], schema)
            # Arrow selects by name, and takes a dot for a step into a nested column.
            can_select = names == file.schema_arrow.names and "." not in "".join(names)
            wanted = [name for name in names if fold(name) in only] if only and can_select else None
            sizes = BatchSizes(stream, file.metadata, wanted)
            for index in range(file.num_row_groups) if groups is None else groups:
                if (place.path, index) not in batch_rows:
                    batch_rows[place.path, index] = sizes.rows_for(index)
                for batch in file.iter_batches(batch_rows[place.path, index], [index], wanted or None):
                    yield from bounded(_widened(batch, schema) if wanted else batch.rename_columns(names).cast(schema))
        except pa.ArrowInvalid:
            raise GovernanceError(f"{place} is not a Parquet file, or it is damaged or cut short.") from None


def _widened(batch: pa.RecordBatch, schema: pa.Schema) -> pa.RecordBatch:
    read = {name: batch[name].cast(schema.field(name).type) for name in batch.schema.names}
    return pa.record_batch(dict.fromkeys(schema.names, pa.nulls(batch.num_rows)) | read)


def write_parquet(codec: str, sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    groups = _row_groups(schema, batches)
    first = next(groups)
    # Building a dictionary takes much of the time, and is wasted on tokens, ids and prose.
    repetitive = [name for name in schema.names if _repeats(first[name][:_ROWS_THAT_SHOW_REPEATS])]
    with pq.ParquetWriter(sink, schema, compression=codec, use_dictionary=repetitive) as writer:
        # One thread writes while this one goes on reading.
        filled = (group for group in chain([first], groups) if group.num_rows)
        deque(map_in_order(writer.write_table, filled, most_threads=1), maxlen=0)


def _row_groups(schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.Table]:
    held, size = [], 0
    for batch in batches:
        held.append(batch)
        size += batch.get_total_buffer_size()
        if size >= _ROW_GROUP_BYTES:
            yield pa.Table.from_batches(held, schema)
            held, size = [], 0
    yield pa.Table.from_batches(held, schema)


def _repeats(values: pa.ChunkedArray) -> bool:
    if pa.types.is_nested(values.type) or isinstance(values.type, pa.BaseExtensionType):
        return False
    return 2 * len(pc.unique(values)) <= len(values)
