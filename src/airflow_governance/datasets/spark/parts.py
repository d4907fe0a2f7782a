"""Files cut into parts that can be read apart, and those dealt out to tasks."""

import codecs
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import TypeVar

import pyarrow.parquet as pq

from airflow_governance.datasets.dataset import BATCH_BYTES, Batches
from airflow_governance.datasets.files.csv import CsvReader, RecordEnds, read_records
from airflow_governance.datasets.files.csv_layout import Layout, rows_of
from airflow_governance.datasets.files.margins import could_be_totals
from airflow_governance.datasets.files.notes import Note, Notes
from airflow_governance.datasets.files.parquet import read_parquet
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import Malformed, is_plain_utf8

T = TypeVar("T")

_WINDOW_BYTES = 2**18
_CHUNK_BYTES = BATCH_BYTES // 8
_MAYBE_MISCUT = " If that is not so, its quoted fields are too long for Spark to find where rows start: run without it."


@dataclass(frozen=True)
class Part:
    file: Place
    size: int
    read: Callable[[Place], Batches]


def parquet_parts(file: Place, size: int) -> list[Part]:
    """Runs of row groups."""
    with file.open() as stream:
        footer = pq.read_metadata(stream)
    sizes = [footer.row_group(index).total_byte_size for index in range(footer.num_row_groups)]
    runs = dealt(range(len(sizes)), sizes, size) or [[]]
    return [Part(file, sum(sizes[index] for index in run), partial(read_parquet, groups=run)) for run in runs]


def csv_parts(file: Place, size: int, reader: CsvReader, encoding: str | None, notes: Notes) -> list[Part]:
    """Runs of records. A file that is compressed, is not in UTF-8 or ends in totals is read from its start."""
    length, layout = file.fs.size(file.path), reader.layout_of(file)
    if length <= size or layout is None or not is_plain_utf8(file, encoding) or _may_have_totals(file, length, layout):
        return [Part(file, length, reader)]
    with file.open() as stream:
        mark = len(codecs.BOM_UTF8) * (stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8)
        first, ends = mark + len(layout.preamble), RecordEnds(layout.delimiter)
        cuts = {first, length}
        for offset in range(first + size, length, size):
            stream.seek(offset)
            if cut := _start_of_a_record(stream.read(min(_WINDOW_BYTES, size)), ends):
                cuts.add(offset + cut)
    spans = list(pairwise(sorted(cuts))) or [(first, first)]
    read = partial(_read_span, layout, notes, mark)
    return [Part(file, end - start, partial(read, start, end, length)) for start, end in spans]


def _may_have_totals(file: Place, length: int, layout: Layout) -> bool:
    with file.open() as stream:
        stream.seek(max(length - _WINDOW_BYTES, 0))
        last_line = stream.read().rstrip(f"{layout.delimiter} \r\n".encode()).rpartition(b"\n")[2]
    return any(could_be_totals(row.cells) for row in rows_of(last_line, layout.delimiter))


def _start_of_a_record(window: bytes, ends: RecordEnds) -> int | None:
    """A line starts either a record or the rest of a quoted field. The wrong reading soon stops at a quote.

    That is only a guess, which reading proves: a part that starts at a record and ends inside quotes is malformed.
    """
    line = window.find(b"\n") + 1
    end = max(ends(window[line:]), ends(b'"' + window[line:]) - 1)
    return line + end if line and end else None


def _read_span(layout: Layout, notes: Notes, mark: int, start: int, end: int, length: int, file: Place) -> Batches:
    """:param mark: The length of the file's byte order mark, which the offset of an error leaves out."""

    def chunks() -> Iterator[bytes]:
        with file.open() as stream:
            stream.seek(start)
            for offset in range(start, end, _CHUNK_BYTES):
                yield stream.read(min(_CHUNK_BYTES, end - offset))

    try:
        empty_rows = yield from read_records(layout, chunks(), start - mark)
    except Malformed as error:
        with file.open() as stream:
            stream.seek(offset := error.offset + mark)
            rest = stream.read(min(end - offset, BATCH_BYTES))
        is_open_at_the_cut = end < length and RecordEnds(layout.delimiter)(rest + b'"\n') > len(rest)
        raise Malformed(error.offset, error.problem + _MAYBE_MISCUT * is_open_at_the_cut) from None
    above = layout.notes if start == mark + len(layout.preamble) else ()
    notes[f"{file.path} from {start}"] = Counter(above) + Counter({Note.EMPTY: empty_rows})


def dealt(items: Sequence[T], sizes: Sequence[int], size: int) -> list[list[T]]:
    """Runs of items, each of about this size."""
    runs, held = list[list[T]](), 0
    for item, own in zip(items, sizes, strict=True):
        if not runs or held + own / 2 > size:
            runs.append([])
            held = 0
        runs[-1].append(item)
        held += own
    return runs
