"""The lines of a text, and their cells under each delimiter that a table can have."""

import re
from dataclasses import dataclass, replace

Place = tuple[int, int]
"""Where a value starts and ends in the text."""

ALIGNED, SPACED, LISTED = "  ", " ", ""
"""Stand for the delimiters of columns that are lined up, of those one space apart, and of a single column."""
_CELL = {
    "|": re.compile(r"(?:^[\s>]*+\|?+|\|)(?!\s*+$)\s*+((?:\\.|[^|\s]|\s++(?!\||$))*+)"),
    **{
        each: re.compile(rf'(?:^|{each}) *+("(?:[^"]|"")*+"(?= *+(?:{each}|$))|(?:[^{each} ]| ++(?!{each}|$))*+)')
        for each in "\t;,"
    },
    ALIGNED: re.compile(r"(\S++(?: \S++)*+)"),
    SPACED: re.compile(r"(\S++)"),
    LISTED: re.compile(r"^\s*+(?:[*-] )?+((?!#|```)\S++(?: \S++){0,3})\s*+$"),
}
DELIMITERS = tuple(_CELL)
"""The likeliest first."""
_LINE = re.compile(r"([^\r\n]++)(?>\r{0,2}\n|\r|$)(\s*[\r\n])?")
_RULE = re.compile(r"[\s|:+>]*+[-=─][\s|:+=─-]*+")
_JSON = re.compile(r'\s*+(?:\{|"[^"]*+"\s*+:)')


@dataclass(frozen=True)
class Line:
    start: int
    text: str
    follows_gap: bool
    is_underlined: bool = False

    def cells(self, delimiter: str) -> list[Place]:
        """Without their padding and quotes."""
        if delimiter not in self.text:
            return []
        # After a space, an empty first cell is no empty match, which would hide the delimiter that follows it.
        start, places = self.start - 1, []
        for match in _CELL[delimiter].finditer(" " + self.text):
            quotes = int(len(match[1]) > 1 and match[1][0] == match[1][-1] == '"')
            places.append((start + match.start(1) + quotes, start + match.end(1) - quotes))
        return places

    def at(self, place: Place) -> str:
        return self.text[place[0] - self.start : place[1] - self.start]


def lines_of(text: str) -> list[Line]:
    """Those that could be rows: not blank lines, rules such as `|---|---|`, or JSON."""
    lines: list[Line] = []
    follows_gap = True
    for match in _LINE.finditer(text):
        if _RULE.fullmatch(match[1]):
            if lines and not follows_gap:
                lines[-1] = replace(lines[-1], is_underlined=True)
        elif not match[1].isspace() and not _JSON.match(match[1]):
            lines.append(Line(match.start(), match[1], follows_gap))
        follows_gap = match[2] is not None
    return lines
