"""Where the table in a CSV file starts, what separates its fields, and what its columns are called."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, islice

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.dataset import distinct_names, refuse_too_many_columns
from airflow_governance.datasets.files.margins import is_units_row
from airflow_governance.datasets.files.notes import Note
from airflow_governance.datasets.files.streams import Malformed
from airflow_governance.datasets.numerals import suggests_decimal_commas
from airflow_governance.datasets.types import blanks_as_nulls
from airflow_governance.model.findings import FirstRow
from airflow_governance.model.limits import MAX_ROW_BYTES
from airflow_governance.model.sources import File

FirstRowJudge = Callable[[Sequence[str], Sequence[Sequence[str]]], FirstRow]
"""Tells from a row and those below it whether it holds names or values."""

_DELIMITERS = [",", ";", "\t", "|"]
_EXCEL_DELIMITER_LINE = re.compile(rb'"?sep=(.)"?(?:\r\n|\n|\r)')
_JUDGED_CHARACTERS, _MOST_HEADER_ROWS = 200, 4
_HEAD_BYTES, _SNIFFED_BYTES, _HEAD_ROWS, _MOST_TITLE_ROWS = 2**20, 2**14, 200, 20


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: tuple[str, ...]
    has_header: bool
    preamble: bytes
    """All that stands before the first row of values."""
    is_spaced: bool
    """Whether a space follows each delimiter, and so is part of it."""
    has_decimal_commas: bool
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True)
class Row:
    start: int
    end: int
    cells: list[str]

    @property
    def filled(self) -> int:
        return sum(bool(cell.strip()) for cell in self.cells)


def rows_of(text: bytes, delimiter: str, offset: int = 0) -> Iterator[Row]:
    """The rows that aren't blank, with their offsets. This is slow, and serves for a file's head and for errors."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_BYTES))
    lines = text.splitlines(keepends=True)
    ends = list(accumulate(map(len, lines), initial=offset))
    reader = csv.reader((line.decode(errors="replace") for line in lines), delimiter=delimiter)
    start = offset
    for cells in reader:
        row = Row(start, ends[reader.line_num], cells)
        start = row.end
        if row.filled:
            yield row


def find_layout(chunk: bytes, usual_delimiter: str, file: File, judge: FirstRowJudge) -> Layout | None:
    """The layout of a file that starts with this chunk, or None if it holds nothing."""
    declared = _EXCEL_DELIMITER_LINE.match(chunk)
    start = declared.end() if declared else 0
    head = chunk[start : chunk.find(b"\n", _HEAD_BYTES) + 1 or None]
    delimiter = file.delimiter or (declared[1].decode() if declared else _propose_delimiter(head, usual_delimiter))
    rows = list(islice(rows_of(head, delimiter, start), _HEAD_ROWS))
    if not rows:
        return None
    # Judging a row takes time for each of its cells.
    refuse_too_many_columns(max(row.filled for row in rows))
    header, titles = file.header, 0 if file.header is False else _count_titles(rows, judge)
    rows, notes = rows[titles:], [Note.TITLES] * titles
    if is_spaced := _is_spaced(rows, delimiter):
        rows = [replace(row, cells=unspaced(pa.array(row.cells)).fill_null("").to_pylist()) for row in rows]
    first = last_heading = rows[0]
    if header is not False and not file.all_rows and _has_units(rows):
        last_heading = rows.pop(1)
        notes.append(Note.UNITS)
    if header is None:
        _refuse_second_header(rows, judge)
        verdict = _judge_first(rows, judge)
        if verdict is FirstRow.UNCLEAR:
            raise Malformed(
                first.start,
                "it can't be told whether this row holds column names or data. "
                "Say which with File(header=True) or File(header=False), or with --header or --no-header.",
            )
        header = verdict is not FirstRow.VALUES
        notes += [Note.ASSUMED_HEADER] * (verdict is FirstRow.PROBABLY_NAMES)
    has_commas = suggests_decimal_commas(pa.array([cell for row in rows for cell in row.cells], pa.string()), delimiter)
    names = tuple(distinct_names(first.cells if header else [""] * len(first.cells)))
    if not header:
        return Layout(delimiter, names, False, chunk[: first.start], is_spaced, has_commas)
    return Layout(delimiter, names, True, chunk[: last_heading.end], is_spaced, has_commas, tuple(notes))


def _is_spaced(rows: Sequence[Row], delimiter: str) -> bool:
    """A cell that needs quotes may go without the space, as they open a field only at its start."""
    needs_quotes = re.compile(f'["\r\n{re.escape(delimiter)}]').search
    cells = (cell for row in rows for cell in row.cells[1:] if cell and not needs_quotes(cell))
    is_first_spaced = any(cell.startswith(" ") for cell in rows[0].cells[1:])
    return rows[0].filled > 1 and is_first_spaced and all(cell.startswith(" ") for cell in cells)


def unspaced(cells: pa.Array) -> pa.Array:
    """Without the space after the delimiter, and the quotes that this space has hidden from the parser."""
    return blanks_as_nulls(pc.replace_substring_regex(cells, r'^ +"([^"]*)"$|^ +', r"\1", max_replacements=1))


def _has_units(rows: Sequence[Row]) -> bool:
    return len(rows) > 1 and is_units_row(rows[1].cells, [row.cells for row in rows[2:]])


def _propose_delimiter(head: bytes, usual: str) -> str:
    sample = head[: head.rfind(b"\n", 0, _SNIFFED_BYTES) + 1 or _SNIFFED_BYTES]
    usual_widths = {len(row.cells) for row in rows_of(sample, usual)}
    first_line = sample.lstrip().partition(b"\n")[0].decode(errors="replace")
    if len(usual_widths) == 1 and {*first_line} & {*_DELIMITERS} == {usual}:
        return usual
    import clevercsv

    dialect = clevercsv.Detector().detect(sample.decode(errors="replace"), delimiters=_DELIMITERS)
    proposed = dialect.delimiter if dialect and dialect.delimiter else usual
    if proposed == usual:
        return usual
    # The proposal has to hold up: a file of one column, or with `|` in some values, is not separated by that.
    widths = [len(row.cells) for row in rows_of(sample, proposed)]
    splits_most_rows = 2 * sum(width > 1 for width in widths) > len(widths) or len(set(widths[1:])) == 1 < widths[-1]
    usual_fits_better = len(usual_widths) == 1 and usual_widths != {1} and len(set(widths)) > 1
    return proposed if splits_most_rows and not usual_fits_better else usual


def _judge_first(rows: Sequence[Row], judge: FirstRowJudge) -> FirstRow:
    first, *below = ([cell[:_JUDGED_CHARACTERS] for cell in row.cells] for row in rows)
    return judge(first, [cells for cells in below if len(cells) == len(first)])


def _count_titles(rows: Sequence[Row], judge: FirstRowJudge) -> int:
    """How many rows stand above the header. They are passed over only if they are too sparse to be data."""
    widest = 1 if _is_caption(rows[0]) else rows[0].filled
    for count, row in enumerate(rows[1:_MOST_TITLE_ROWS], 1):
        if _is_caption(row):
            continue
        is_title = widest == 1 and bool(rows[0].cells[0].strip())
        is_sparse = (is_title and row.filled > 1) or (widest + 2 <= row.filled and 2 * widest <= len(row.cells) + 1)
        if is_sparse and _judge_first(rows[count:], judge) in (FirstRow.NAMES, FirstRow.SENSITIVE_NAMES):
            return count
        widest = max(widest, row.filled)
    return 0


def _is_caption(row: Row) -> bool:
    """A line such as `Department:,Sales`."""
    return (
        row.filled <= 2
        and [cell.rstrip()[-1:] for cell in row.cells].count(":") == 1
        and row.cells[0].rstrip().endswith(":")
    )


def _refuse_second_header(rows: Sequence[Row], judge: FirstRowJudge) -> None:
    for count, row in enumerate(rows[1:_MOST_TITLE_ROWS], 1):
        words = {cell for cell in row.cells if cell.strip() and not cell.strip()[0].isdigit()}
        if not len(words) == row.filled >= rows[0].filled or row.cells == rows[0].cells:
            continue
        heads_numbers = _heads_numbers(rows[count:])
        if heads_numbers or count < _MOST_HEADER_ROWS:
            verdict = _judge_first([*rows[count:], *rows[1:count]], judge)
            if verdict is FirstRow.SENSITIVE_NAMES or (verdict is FirstRow.NAMES and heads_numbers):
                raise Malformed(
                    row.start,
                    "this row looks like column names, but so many cells stand above it that they could be the names, "
                    "or data. Remove them, or take the first row as the header with File(header=True) or --header.",
                )


def _heads_numbers(rows: Sequence[Row]) -> bool:
    """Whether at least two columns are all numbers below the first row."""
    below = ([cell.strip()[:1].isdigit() for cell in row.cells] for row in rows[1:_MOST_TITLE_ROWS])
    return sum(map(all, zip(*below, strict=False))) >= 2
