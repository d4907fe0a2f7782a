"""A stretch of a text that holds one sensitive thing."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

BLANK = "\x00"


class Span(NamedTuple):
    start: int
    end: int
    data_class: str


Find = Callable[[str], Iterable[Span]]
Replace = Callable[[str, str], str]
"""Takes a data class and a text of that class, and gives what stands in its place."""


def label(data_class: str, text: str = "") -> str:
    return f"<{data_class.upper()}>"


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order. Spans that overlap become one, of the first one's class, so that no end of either is left."""
    apart: list[Span] = []
    for span in sorted(spans, key=lambda span: span.start):
        if not apart or span.start >= apart[-1].end:
            apart.append(span)
        elif span.end > apart[-1].end:
            apart[-1] = apart[-1]._replace(end=span.end)
    return apart


def replaced(text: str, spans: Iterable[Span], replace: Replace) -> str:
    pieces, done = [], 0
    for start, end, data_class in merged(spans):
        pieces += [text[done:start], replace(data_class, text[start:end])]
        done = end
    return "".join([*pieces, text[done:]]) if pieces else text


def blanked(text: str, spans: Iterable[Span]) -> str:
    """The text with all else in its place, for a search that must not read the spans again."""
    return replaced(text, spans, lambda _, found: BLANK * len(found))
