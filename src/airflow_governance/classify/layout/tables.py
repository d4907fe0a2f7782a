"""The tables in a text: Markdown, delimited, or lined up with spaces."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from airflow_governance.classify.layout.lines import ALIGNED, DELIMITERS, LISTED, SPACED, Line, Place, lines_of

NameTest = Callable[[str, bool], bool]
"""Whether a column of this name could be sensitive. With True, the name may have no other words."""

_ALSO_IN_PROSE = (SPACED, LISTED)
_LABEL = re.compile(r"[\W_]*+[^\W\d_][^\s@:=]*+(?: [^\s@:=]++){0,5}")
_SENTENCE = re.compile(r"(?: \S+){2} \S*[a-z][.!?:]\s*$")
_BARE_DELIMITER = re.compile(r"[|\t]|[;,](?=\S)|(?<=\S)  (?= *+\S)")
_FEWEST_UNNAMED_ROWS, _FEWEST_UNNAMED_ITEMS = 3, 20
_MOST_TITLES = _MOST_INTERRUPTIONS = 5


@dataclass
class Table:
    delimiter: str
    width: int
    header: Line | None = None
    rows: list[list[Place]] = field(default_factory=list)
    ragged: list[Place] = field(default_factory=list)
    """The cells of rows that have too few or too many, so that any of them could be of any column."""

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(self.header.at, self.header.cells(self.delimiter))) if self.header else ()

    @property
    def is_more_than_chance(self) -> bool:
        fewest = _FEWEST_UNNAMED_ITEMS if self.delimiter == LISTED else _FEWEST_UNNAMED_ROWS
        return self.header is not None or len(self.rows) >= fewest

    def take(self, line: Line, cells: list[Place], is_adjacent: bool, is_in_block: bool) -> bool:
        """Add the line if it is a row. A table goes on after blank lines, a comment or a page's footer."""
        is_plain = self.delimiter not in _ALSO_IN_PROSE
        if len(cells) == self.width and (is_adjacent or (is_plain and not _SENTENCE.search(line.text[-200:]))):
            self.rows.append(cells)
        elif len(cells) > 1 and is_in_block and is_plain and self.header:
            self.ragged += cells
        else:
            return False
        return True


def tables_in(text: str, is_sensitive_name: NameTest) -> list[Table]:
    lines, tables, skipped = lines_of(text), list[Table](), 0
    for number, line in enumerate(lines):
        table = tables[-1] if tables and skipped <= _MOST_INTERRUPTIONS else None
        cells = line.cells(table.delimiter) if table else []
        is_in_block = not any(each.follows_gap for each in lines[number - skipped : number + 1])
        is_adjacent = is_in_block and not skipped
        fits = table is not None and len(cells) == table.width and table.delimiter not in _ALSO_IN_PROSE
        is_named = table is not None and table.header is not None
        # A header can stand below a few titles.
        is_surely_a_row = table is not None and fits and is_adjacent and (is_named or len(table.rows) > _MOST_TITLES)
        below = lines[number + 1 : number + 3]
        if not is_surely_a_row and (headed := _headed(line, below, is_sensitive_name, fits and is_named)):
            tables.append(headed)
        elif table and table.take(line, cells, is_adjacent, is_in_block):
            pass
        elif is_named and skipped < _MOST_INTERRUPTIONS:
            skipped += 1
            continue
        else:
            if table and not table.is_more_than_chance:
                tables.pop()
            tables.append(_unnamed(line))
        skipped = 0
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
        is_title = not line.is_underlined and len(names) < len(cells) / 2
        if is_title or len(labels) < (len(names) if needs_only_labels else len(names) / 2):
            continue
        may_be_prose = delimiter in _ALSO_IN_PROSE or (delimiter in (",", ";") and f"{delimiter} " in line.text)
        if (line.is_underlined and not may_be_prose) or any(is_sensitive_name(each, may_be_prose) for each in labels):
            return Table(delimiter, len(cells), line)
    return None


def _stands_above(line: Line, below: Sequence[Line], delimiter: str, width: int) -> bool:
    if delimiter == LISTED:
        return line.follows_gap and not below[0].follows_gap and bool(below[0].cells(LISTED))
    if delimiter == SPACED:
        rows = [row for row in below if re.search(r"\d", row.text) and not row.follows_gap]
        return len(rows) == len(below) and all(len(row.cells(SPACED)) == width for row in rows)
    widths = [len(row.cells(delimiter)) for row in below]
    return width in widths or (delimiter in ("|", "\t", ALIGNED) and widths[0] > 1)


def _unnamed(line: Line) -> Table:
    found = set(_BARE_DELIMITER.findall(line.text))
    delimiter = next((each for each in DELIMITERS if each in found), LISTED)
    cells = line.cells(delimiter)
    return Table(delimiter, max(len(cells), 1), rows=[cells] if cells else [])
