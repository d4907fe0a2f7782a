"""A policy's patterns for whole values, as searches within text."""

import re
from collections.abc import Iterator, Mapping

from airflow_governance.classify import patterns
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.strays import by_character

_ANCHOR = re.compile(r"(\\[pP]\{\^?\w+\}|\\[^Az]|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]])*+\]?)|[$^]|\\[Az]")


def within_text(pattern: str) -> str:
    return _ANCHOR.sub(lambda found: found[1] or "", pattern)


def matches_in(text: str, by_class: Mapping[str, str]) -> Iterator[Span]:
    """Those that are not part of a longer word or number."""
    encoded = text.encode(errors="replace")
    for data_class, pattern in by_class.items():
        found = patterns.compiled(within_text(pattern), longest=True).finditer(encoded)
        for span in by_character(
            [Span(match.start(), match.end(), data_class) for match in found if match[0]], encoded
        ):
            if not any(
                place > 0 and len(pair := text[place - 1 : place + 1]) == 2 and pair.isalnum() for place in span[:2]
            ):
                yield span
