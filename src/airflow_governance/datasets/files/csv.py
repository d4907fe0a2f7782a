"""CSV and TSV, read strictly and as text, and written with quotes only where they are needed."""

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Generator, Iterable, Iterator
from functools import partial
from itertools import chain, islice
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
import re2

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.files.csv_layout import FirstRowJudge, Layout, find_layout, rows_of, unspaced
from airflow_governance.datasets.files.margins import without_totals
from airflow_governance.datasets.files.notes import Note, Notes
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import (
    NOT_TEXT_HINT,
    Malformed,
    record_blocks,
    refuse_invalid_utf8,
    utf8_chunks,
)
from airflow_governance.datasets.numerals import DECIMAL_COMMAS
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import as_text, joined, utf8_bytes, validate_utf8
from airflow_governance.datasets.types import UNTYPED
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.sources import File

_BLOCKS_OF_A_BATCH = 8
"""Small blocks are parsed in half the time, in memory that is used again. Masks are faster on large batches."""
_BYTES_THAT_SHOW_TEXT = 2**14
_BAD_QUOTES = (
    "a quoted field is not closed, or has text after its closing quote. A quote inside quotes is written twice."
)


class DelimitedReader(ABC):
    """Reads a table from CSV text, wherever that comes from."""

    def __init__(self, file: File, judge: FirstRowJudge, notes: Notes) -> None:
        self._file, self._judge, self._notes = file, judge, notes
        self._layouts: dict[str, Layout | None] = {}
        self._latest: Layout | None = None

    @abstractmethod
    def _chunks(self, place: Place) -> Iterator[bytes]:
        """The text in UTF-8. The first chunk has a batch's size."""

    @abstractmethod
    def _find_layout(self, head: bytes) -> Layout | None: ...

    def __call__(self, place: Place) -> Batches:
        if self._file.all_rows:
            return self._rows(place)
        is_added_up = Note.TOTALS in self._notes.get(place.path, ())
        read = partial(self._rows, place)
        return without_totals(place, read, lambda: self._notes[place.path].update([Note.TOTALS]), is_added_up)

    def layout_of(self, place: Place) -> Layout | None:
        """Of a file whose start has been read."""
        return self._layouts[place.path]

    def _rows(self, place: Place) -> Batches:
        chunks = self._chunks(place)
        head = next(chunks, b"")
        if layout := self._layout(place, head):
            start = len(layout.preamble)
            empty_rows = yield from read_records(layout, chain([head[start:]], chunks), start)
            self._notes[place.path] = Counter(layout.notes) + Counter({Note.EMPTY: empty_rows})

    def _layout(self, place: Place, head: bytes) -> Layout | None:
        if place.path not in self._layouts:
            layout = latest = self._latest
            if not (
                latest and latest.has_header and latest.preamble.endswith(b"\n") and head.startswith(latest.preamble)
            ):
                layout = self._find_layout(head)
            if layout:
                refuse_invalid_utf8(0, layout.preamble)
                if latest and layout.has_header != latest.has_header:
                    raise GovernanceError(f"{place} differs from the files before it: only some of them have a header.")
            self._layouts[place.path], self._latest = layout, layout or latest
        return self._layouts[place.path]


class CsvReader(DelimitedReader):
    def __init__(self, usual_delimiter: str, file: File, judge: FirstRowJudge, notes: Notes) -> None:
        if file.delimiter is not None and (len(file.delimiter.encode()) != 1 or file.delimiter in '"\r\n'):
            raise UsageError("The delimiter must be one ASCII character, and not a quote or a line break.")
        super().__init__(file, judge, notes)
        self._usual_delimiter = usual_delimiter

    def _chunks(self, place: Place) -> Iterator[bytes]:
        return utf8_chunks(place, self._file.encoding, _BLOCKS_OF_A_BATCH)

    def _find_layout(self, head: bytes) -> Layout | None:
        if (null := head.find(b"\0", 0, _BYTES_THAT_SHOW_TEXT)) >= 0:
            raise Malformed(null, f"it has a null character, so this is not a text file. {NOT_TEXT_HINT}")
        return find_layout(head, self._usual_delimiter, self._file, self._judge)


def read_records(layout: Layout, chunks: Iterator[bytes], start: int) -> Generator[pa.RecordBatch, None, int]:
    """It returns how many rows of empty cells it has left out.

    :param start: Where the chunks start in the file's text. A record starts there.
    """
    schema = pa.schema([pa.field(name, pa.string(), metadata=UNTYPED) for name in layout.names])
    schema = schema.with_metadata(DECIMAL_COMMAS) if layout.has_decimal_commas else schema
    yield pa.RecordBatch.from_pylist([], schema)
    blocks, empty_rows = record_blocks(chunks, RecordEnds(layout.delimiter), _BAD_QUOTES, start), 0
    for batches, left_out in map_in_order(partial(_batches, layout.delimiter, schema), _grouped(blocks)):
        empty_rows += left_out
        yield from map(_unspaced, batches) if layout.is_spaced else batches
    return empty_rows


def _unspaced(batch: pa.RecordBatch) -> pa.RecordBatch:
    return pa.RecordBatch.from_arrays([*map(unspaced, batch.columns)], schema=batch.schema)


class RecordEnds:
    """Finds where the last well-formed record ends. Arrow alone would read an unclosed quote as one long value."""

    def __init__(self, delimiter: str) -> None:
        comma = rf"\x{ord(delimiter):02x}"
        field = rf'(?:"(?:[^"]|"")*"|[^"{comma}\r\n][^{comma}\r\n]*)?'
        options = re2.Options()
        options.encoding, options.longest_match = re2.Options.Encoding.LATIN1, True
        self._records = re2.compile(rf"(?:{field}(?:{comma}{field})*(?:\r*\n|\r))*".encode(), options)

    def __call__(self, text: bytes) -> int:
        end = int(self._records.match(text).end()) if b'"' in text else text.rfind(b"\n") + 1 or text.rfind(b"\r") + 1
        # The other half of this line break may come with the next chunk.
        if end == len(text) and text.endswith(b"\r"):
            return self(text[:-1])
        return end


def _grouped(blocks: Iterator[tuple[int, memoryview]]) -> Iterator[list[tuple[int, memoryview]]]:
    """The first block has a batch's size already."""
    yield list(islice(blocks, 1))
    while group := list(islice(blocks, _BLOCKS_OF_A_BATCH)):
        yield group


def _batches(
    delimiter: str, schema: pa.Schema, blocks: list[tuple[int, memoryview]]
) -> tuple[list[pa.RecordBatch], int]:
    """With the number of rows of empty cells that are left out."""
    uneven: list[str] = []
    read = [part for offset, block in blocks for part in _parse(delimiter, schema, offset, block, uneven)]
    whole = [pa.RecordBatch.from_arrays(pa.concat_batches(read).columns, schema=schema)] if read else []
    filled = whole if len(schema) == 1 else [*map(_without_empty_rows, whole)]
    return filled, sum(delimiter in row for row in uneven) + sum(map(len, read)) - sum(map(len, filled))


def _parse(
    delimiter: str, schema: pa.Schema, offset: int, block: memoryview, uneven: list[str]
) -> list[pa.RecordBatch]:
    """:param uneven: Gets the rows that have too few or too many cells, all empty."""

    def handle_uneven(row: arrow_csv.InvalidRow) -> str:
        uneven.append(row.text)
        return "error" if row.text.replace(delimiter, "").strip(' \t"') else "skip"

    try:
        validate_utf8(block)
        table = arrow_csv.read_csv(
            pa.BufferReader(block),
            arrow_csv.ReadOptions(column_names=schema.names, use_threads=False, block_size=len(block) + 1),
            arrow_csv.ParseOptions(
                delimiter=delimiter,
                newlines_in_values=True,
                ignore_empty_lines=len(schema) > 1,
                invalid_row_handler=handle_uneven,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False,
                column_types=schema,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
    except pa.ArrowInvalid:
        raise _diagnose(offset, bytes(block), delimiter, len(schema)) from None
    return list(table.to_batches())


def _without_empty_rows(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Spreadsheets save an empty row as a line of delimiters."""
    is_empty = pa.scalar(True)
    for values in batch.columns:
        is_empty = pc.and_(is_empty, values.is_null())
        if not pc.any(is_empty).as_py():
            return batch
    return batch.filter(pc.invert(is_empty))


def _diagnose(offset: int, block: bytes, delimiter: str, width: int) -> Malformed:
    refuse_invalid_utf8(offset, block)
    for row in rows_of(block, delimiter, offset):
        if len(row.cells) != width:
            problem = f"the row has {len(row.cells)} fields separated by {delimiter!r}, but the first row has {width}."
            if width == 1:
                problem += " If that is a title, remove it."
            if any(cell.startswith(' "') for cell in row.cells):
                problem += " A quote opens a field only if no space stands before it."
            return Malformed(row.start, problem)
    return Malformed(offset, "the rows from here on are not valid CSV.")


def write_csv(delimiter: str, sink: IO[bytes], schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    header = pa.record_batch([[name] for name in schema.names], names=schema.names)
    for lines in map_in_order(partial(_lines, delimiter), chain([header], batches)):
        sink.write(lines)


def _lines(delimiter: str, batch: pa.RecordBatch) -> memoryview:
    fields = [_quoted(as_text(values), delimiter).fill_null("") for values in batch.columns]
    lines, empty_row = joined(*fields, separator=delimiter), delimiter * (len(fields) - 1)
    if empty_row and all(values.null_count for values in batch.columns):
        # A row of nulls must not look like one of a spreadsheet's empty rows, which readers leave out.
        lines = pc.if_else(pc.equal(lines, empty_row), '""' + empty_row, lines)
    return utf8_bytes(joined(lines, "\n"))


def _quoted(texts: pa.Array, delimiter: str) -> pa.Array:
    needs_quotes = pc.match_substring_regex(texts, rf'["\r\n{re.escape(delimiter)}]|^$')
    if not pc.any(needs_quotes).as_py():
        return texts
    return pc.if_else(needs_quotes, joined('"', pc.replace_substring(texts, '"', '""'), '"'), texts)
