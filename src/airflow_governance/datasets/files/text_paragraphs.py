"""Cuts a text into pieces of bounded size, where no name, address or key is cut through. Joined, they are the text."""

import re

LONGEST_PIECE = 2**15
"""In characters. Only a piece with no white space in it is longer."""

_LINE_END = r"(?>\r{0,2}\n|\r)"
# Some PEM keys have a blank line after their headers.
_REST_OF_A_KEY = r"[ \t>]*+(?:[A-Za-z\d+/]{40}|(?:[A-Za-z\d+/=]{1,76}\s{1,20})?-----END )"
_END_OF_PARAGRAPH = re.compile(
    rf"(?<![ \t\r\n])[ \t]*+{_LINE_END}(?:[ \t]*+{_LINE_END})++(?!{_REST_OF_A_KEY})"
    # A line of JSON is read better alone.
    rf"|\}}{_LINE_END}(?=\{{)"
)
_LOOKAHEAD = 200
_LAST_BREAK = [
    re.compile(f"(?s:.*){each}")
    for each in (
        rf"{_LINE_END}(?=\[?\d{{4}}-\d\d-\d\d|[A-Z][a-z]{{2}} [ \d]\d \d\d:)",  # Before an entry of a log.
        rf"[a-z]{{4}}[.!?]{_LINE_END}",  # After a sentence, and not after `Dr.`
        rf"[^\r\n]{{80}}{_LINE_END}",  # The lines of an address are short.
        r"\n",
        r"\r",
        r"[a-z]{4}[.!?] ",
        r"(?<=[a-z]{4}) (?=[a-z])",
        r"\s",
    )
]
_WHITE_SPACE = re.compile(r"\s")


def paragraphs(text: str) -> list[str]:
    """Each piece has the line ends and blank lines that follow it, so all but the last end in white space."""
    pieces, start = [], 0
    while start < len(text):
        end = _end_of_piece(text, start)
        pieces.append(text[start:end])
        start = end
    return pieces


def _end_of_piece(text: str, start: int) -> int:
    limit = start + LONGEST_PIECE
    found = _END_OF_PARAGRAPH.search(text, start, limit + _LOOKAHEAD)
    if found and found.end() <= limit:
        return found.end()
    if len(text) <= limit:
        return len(text)
    key = text.rfind("-----BEGIN ", start, limit + len("-----BEGIN "))
    if key > start and text.find("-----END ", key, limit - _LOOKAHEAD) < 0:
        limit = key
    breaks = (pattern.match(text, (start + limit) // 2, limit) for pattern in _LAST_BREAK)
    cuts = (each.end() for each in breaks if each and not _is_in_a_key(text, start, each.end()))
    if cut := next(cuts, None):
        return cut
    found = _WHITE_SPACE.search(text, limit - 1)
    return found.end() if found else len(text)


def _is_in_a_key(text: str, start: int, place: int) -> bool:
    return text.rfind("-----BEGIN ", start, place) > text.rfind("-----END ", start, place)
