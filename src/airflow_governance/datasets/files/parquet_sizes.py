"""How many rows of a Parquet file to decode at once. A value that is stored once can stand in every row."""

from collections.abc import Collection
from functools import cached_property
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from airflow_governance.datasets.dataset import BATCH_BYTES, refuse_long_row
from airflow_governance.model.limits import MAX_ROW_BYTES

_MOST_ROWS = 2**16
_BYTES_AT_WORST = 2 * MAX_ROW_BYTES
"""Of a batch whose every value is its column's longest."""
_BYTES_OF_A_NUMBER = 8
_ROWS_OF_A_LOOK = 16


class BatchSizes:
    """:param wanted: The columns that are read. The default is all."""

    def __init__(self, stream: IO[bytes], footer: pq.FileMetaData, wanted: Collection[str] | None) -> None:
        self._stream, self._footer = stream, footer
        tops = (footer.schema.column(column).path.partition(".")[0] for column in range(footer.num_columns))
        self._columns = [column for column, name in enumerate(tops) if not wanted or name in wanted]

    def rows_for(self, index: int) -> int:
        """:param index: Of the row group."""
        group, at_worst = self._footer.row_group(index), 1
        for column in self._columns:
            chunk = group.column(column)
            refuse_long_row(max(chunk.total_uncompressed_size, chunk.num_values) // max(group.num_rows, 1))
            at_worst += chunk.num_values * self._longest(index, column, chunk)
        as_stored = BATCH_BYTES * group.num_rows // max(group.total_byte_size, 1)
        return int(min(1 + as_stored, 1 + _BYTES_AT_WORST * group.num_rows // at_worst, _MOST_ROWS))

    def _longest(self, index: int, column: int, chunk: pq.ColumnChunkMetaData) -> int:
        """Of the values that can be repeated at no cost in the file."""
        shares_prefixes = "DELTA_BYTE_ARRAY" in chunk.encodings
        if chunk.physical_type != "BYTE_ARRAY" or not (chunk.has_dictionary_page or shares_prefixes):
            return max(int(self._footer.schema.column(column).length), _BYTES_OF_A_NUMBER)
        if chunk.is_stats_set and chunk.statistics.null_count == chunk.num_values:
            return 0
        if chunk.total_uncompressed_size * chunk.num_values * len(self._columns) <= _BYTES_AT_WORST:
            return int(chunk.total_uncompressed_size)
        # A dictionary comes whole with the first value. Without one, that value has to stand for all.
        file, rows = (self._plain, 1) if shares_prefixes else (self._with_dictionaries, _ROWS_OF_A_LOOK)
        batches = file.reader.iter_batches(rows, [index], [column], use_threads=False)
        values = next(filter(len, (_leaves(batch.column(0)) for batch in batches)), None)
        return 0 if values is None else int(pc.max(pc.binary_length(values)).as_py() or 0)

    @cached_property
    def _plain(self) -> pq.ParquetFile:
        return opened(self._stream, metadata=self._footer)

    @cached_property
    def _with_dictionaries(self) -> pq.ParquetFile:
        return opened(
            self._stream, metadata=self._footer, read_dictionary=self._columns, arrow_extensions_enabled=False
        )


def opened(stream: IO[bytes], **options: object) -> pq.ParquetFile:
    """By default, Arrow would hold all of a row group's bytes in memory."""
    return pq.ParquetFile(stream, pre_buffer=False, buffer_size=2**16, **options)


def _leaves(values: pa.Array) -> pa.Array:
    if isinstance(values, pa.ExtensionArray):
        return _leaves(values.storage)
    if pa.types.is_nested(values.type):
        return _leaves(values.field(0) if pa.types.is_struct(values.type) else values.values)
    if pa.types.is_decimal(values.type):
        # Avro's writers store them as bytes of any length.
        return values.view(pa.binary(values.type.byte_width))
    return values.dictionary if pa.types.is_dictionary(values.type) else values.cast(pa.large_binary())
