"""The tables in a text: Markdown, delimited, or lined up with spaces."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from airflow_governance.classify.layout.lines import DELIMITERS, LISTED, SPACED, Line, Place, lines_of

NameTest = Callable[[str, bool], bool]
"""Whether a column of this name could be sensitive. With True, the name may have no other words."""

_ALSO_IN_PROSE = (SPACED, LISTED)
_LABEL = re.compile(r"[\W_]*+[^\W\d_][^\s@:=]*+(?: [^\s@:=]++){0,5}")
_SENTENCE = re.compile(r"(?: \S+){2} \S*[a-z][.!?:]\s*$")
_BARE_DELIMITER = re.compile(r"[|\t]|[;,](?=\S)|(?<=\S)  (?= *+\S)")
_FEWEST_UNNAMED_ROWS, _FEWEST_UNNAMED_ITEMS = 3, 20
_MOST_TITLES = _MOST_INTERRUPTIONS = 5
_MOST_LINES_IN_A_CELL = 200


@dataclass
class Table:
    delimiter: str
    width: int
    header: Line | None = None
    rows: list[list[Place]] = field(default_factory=list)
    ragged: list[Place] = field(default_factory=list)
    """The cells of rows that have too few or too many, so that any of them could be of any column."""
    is_in_quotes: bool = False
    """Whether the last line ended within a quoted cell."""
    last: int = 0
    """Where the last row, or else the header, starts."""
    skipped: int = 0
    has_gap: bool = False
    """How many other lines have come since that, and whether a blank one has."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.header.at, self.header.cells(self.delimiter))) if self.header else ()

    @property
    def is_more_than_chance(self) -> bool:
        fewest = _FEWEST_UNNAMED_ITEMS if self.delimiter == LISTED else _FEWEST_UNNAMED_ROWS
        return self.header is not None or len(self.rows) >= fewest

    def fits(self, line: Line) -> bool:
        return self.delimiter not in _ALSO_IN_PROSE and len(line.cells(self.delimiter)) == self.width

    def take(self, line: Line) -> bool:
        """Add the line if it is a row. A table goes on after blank lines, a comment or a page's footer."""
        cells, is_plain = line.cells(self.delimiter), self.delimiter not in _ALSO_IN_PROSE
        self.has_gap |= line.follows_gap
        is_adjacent = not (self.has_gap or self.skipped)
        if len(cells) == self.width and (is_adjacent or (is_plain and not _SENTENCE.search(line.text[-200:]))):
            self.rows.append(cells)
        elif len(cells) > 1 and (self.is_in_quotes or not self.has_gap) and is_plain and self.header:
            self.ragged += cells
        else:
            self.skipped += 1
            return False
        self.is_in_quotes ^= self.delimiter in ("\t", ";", ",") and line.text.count('"') % 2 == 1
        self.skipped, self.has_gap, self.last = 0, False, line.start
        return True

    @property
    def has_ended(self) -> bool:
        return self.skipped > (_MOST_LINES_IN_A_CELL if self.is_in_quotes else _MOST_INTERRUPTIONS)


def tables_in(text: str, is_sensitive_name: NameTest) -> list[Table]:
    lines, tables = lines_of(text), list[Table]()
    named: Table | None = None
    unnamed: Table | None = None
    for number, line in enumerate(lines):
        named = None if named is None or named.has_ended else named
        could_be_a_row = named is not None and named.fits(line)
        # A header can stand below a few titles.
        going_on = named if could_be_a_row else unnamed if unnamed and len(unnamed.rows) > _MOST_TITLES else None
        is_a_row = (
            going_on and not going_on.skipped and not line.follows_gap and (could_be_a_row or going_on.fits(line))
        )
        below = lines[number + 1 : number + 3]
        if not is_a_row and (headed := _headed(line, below, is_sensitive_name, could_be_a_row)):
            named, unnamed = headed, None
            tables.append(named)
        elif not (named and named.take(line)) and not (unnamed and unnamed.take(line)):
            unnamed = _unnamed(line)
            tables.append(unnamed)
    return [table for table in tables if table.is_more_than_chance]


def _headed(line: Line, below: Sequence[Line], is_sensitive_name: NameTest, could_be_a_row: bool) -> Table | None:
    """The table that the line heads, if it is underlined or names something sensitive."""
    if not below or (not line.is_underlined and _SENTENCE.search(line.text[-200:])):
        return None
    for delimiter in DELIMITERS:
        cells = line.cells(delimiter)
        if len(cells) < (1 if delimiter == LISTED else 2) or not _stands_above(line, below, delimiter, len(cells)):
            continue
        names = [name for name in map(line.at, cells) if name]
        labels = [name for name in names if len(name) < 80 and _LABEL.fullmatch(name)]
        needs_only_labels = could_be_a_row or delimiter in _ALSO_IN_PROSE
        is_title = not line.is_underlined and len(names) < max(len(cells) / 2, min(len(cells), 2))
        if is_title or len(labels) < (len(names) if needs_only_labels else len(names) / 2):
            continue
        may_be_prose = delimiter in _ALSO_IN_PROSE or _is_punctuation(delimiter, line)
        if (line.is_underlined and not may_be_prose) or any(is_sensitive_name(each, may_be_prose) for each in labels):
            return Table(delimiter, len(cells), line, last=line.start)
    return None


def _stands_above(line: Line, below: Sequence[Line], delimiter: str, width: int) -> bool:
    if delimiter == LISTED:
        return line.follows_gap and not below[0].follows_gap and bool(below[0].cells(LISTED))
    if delimiter == SPACED:
        rows = [row for row in below if re.search(r"\d", row.text) and not row.follows_gap]
        return len(rows) == len(below) and all(len(row.cells(SPACED)) == width for row in rows)
    widths = [len(row.cells(delimiter)) for row in below]
    return width in widths or (widths[0] > 1 and not _is_punctuation(delimiter, line))


def _is_punctuation(delimiter: str, line: Line) -> bool:
    return delimiter in (",", ";") and f"{delimiter} " in line.text


def _unnamed(line: Line) -> Table:
    found = set(_BARE_DELIMITER.findall(line.text))
    delimiter = next((each for each in DELIMITERS if each in found), LISTED)
    cells = line.cells(delimiter)
    return Table(delimiter, max(len(cells), 1), rows=[cells] if cells else [])
