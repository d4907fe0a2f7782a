"""Where the table in a CSV file starts, what separates its fields, and what its columns are called."""

import csv
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, islice

from airflow_governance.datasets.dataset import distinct_names
from airflow_governance.datasets.files.streams import Malformed
from airflow_governance.model.findings import FirstRow
from airflow_governance.model.limits import MAX_ROW_BYTES

FirstRowJudge = Callable[[Sequence[str], Sequence[Sequence[str]]], FirstRow]
"""Tells from a row and those below it whether it holds names or values."""

_DELIMITERS = [",", ";", "\t", "|"]
_EXCEL_DELIMITER_LINE = re.compile(rb'"?sep=(.)"?(?:\r\n|\n|\r)')
_HEAD_BYTES, _SNIFFED_BYTES, _HEAD_ROWS, _MOST_TITLE_ROWS = 2**20, 2**14, 200, 20


@dataclass(frozen=True)
class Layout:
    delimiter: str
    names: tuple[str, ...]
    has_header: bool
    preamble: bytes
    """All that stands before the first row of values."""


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


def find_layout(
    chunk: bytes, usual_delimiter: str, delimiter: str | None, header: bool | None, judge: FirstRowJudge
) -> Layout | None:
    """The layout of a file that starts with this chunk, or None if it holds nothing."""
    declared = _EXCEL_DELIMITER_LINE.match(chunk)
    start = declared.end() if declared else 0
    head = chunk[start : chunk.find(b"\n", _HEAD_BYTES) + 1 or None]
    delimiter = delimiter or (declared[1].decode() if declared else _propose_delimiter(head, usual_delimiter))
    rows = list(islice(rows_of(head, delimiter, start), _HEAD_ROWS))
    if not rows:
        return None
    rows = rows[0 if header is False else _count_titles(rows, judge) :]
    first = rows[0]
    if header is None:
        verdict = _judge_first(rows, judge)
        if verdict is FirstRow.UNCLEAR:
            raise Malformed(
                first.start,
                "it can't be told whether this row holds column names or data. "
                "Say which with File(header=True) or File(header=False), or with --header or --no-header.",
            )
        header = verdict is not FirstRow.VALUES
    names = distinct_names(first.cells if header else [""] * len(first.cells))
    return Layout(delimiter, tuple(names), header, chunk[: first.end if header else first.start])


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
    first = rows[0].cells
    return judge(first, [row.cells for row in rows[1:] if len(row.cells) == len(first)])


def _count_titles(rows: Sequence[Row], judge: FirstRowJudge) -> int:
    """Rows with a single cell are titles only above what is plainly a header. Otherwise they could be data."""
    count = next((index for index, row in enumerate(rows[:_MOST_TITLE_ROWS]) if row.filled > 1), 0)
    if count == 0 or _judge_first(rows[count:], judge) is not FirstRow.NAMES:
        return 0
    return 0 if any(not row.cells[0].strip() for row in rows[:count]) else count
