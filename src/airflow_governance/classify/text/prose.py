"""All that is sensitive in a piece of prose: identifiers first, then addresses, then names."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from operator import or_

from airflow_governance.classify.language.words import word
from airflow_governance.classify.patterns import matches
from airflow_governance.classify.text import cues
from airflow_governance.classify.text.accounts import accounts_in
from airflow_governance.classify.text.address_roles import is_street_word
from airflow_governance.classify.text.addresses import addresses_in
from airflow_governance.classify.text.numbers import numbers_in
from airflow_governance.classify.text.own_patterns import matches_in
from airflow_governance.classify.text.people import people_in
from airflow_governance.classify.text.plain import in_plain_text
from airflow_governance.classify.text.secrets import SECRET_WORDS, secrets_in
from airflow_governance.classify.text.spans import Span, blanked
from airflow_governance.classify.text.strays import strays_in_plain_text
from airflow_governance.classify.text.tokens import Tokens

MAY_BE_A_CODE = r"[\d@=_]|::|://|--|www\.|[a-z]\.[a-z]{3}"
MAY_BE_DRESSED = "[<&\\\\\u00ad\u200b\ufeff]"
"""Markup can split a word."""
_MAY_BE_A_CODE = re.compile(MAY_BE_A_CODE)
_WORD = re.compile(r"(?<!['\u2019])[^\W\d_]{2,}")
_ANNOUNCERS = cues.TITLES | {"name", "named", "surname"}
_CODE, _STREET, _NAME = 1, 2, 4


@dataclass(frozen=True)
class Sought:
    """How a policy changes the search. Patterns are in RE2, by the name of their data class."""

    spared: frozenset[str] = frozenset()
    patterns: Mapping[str, str] = field(default_factory=dict)
    shapes: Mapping[str, str] = field(default_factory=dict)
    """Of the classes that the column is known to hold. A value that has one is a span from end to end."""

    def spans_in(self, text: str) -> list[Span]:
        whole = [
            Span(0, len(text), kind) for kind, shape in self.shapes.items() if text and matches(shape, text.strip())
        ]
        return [*whole, *matches_in(text, self.patterns), *spans_in(text)]


@in_plain_text
def spans_in(text: str) -> list[Span]:
    """They can overlap."""
    spans = strays_in_plain_text(text)
    rest = blanked(text, spans)
    possible = reduce(or_, set(map(what_could_be_in, rest.split())), 0)
    if possible & _CODE:
        spans += [*secrets_in(rest), *numbers_in(rest)]
    if not possible:
        return spans
    tokens = Tokens(blanked(text, spans))
    people = people_in(tokens) if possible & _NAME else []
    if possible & (_CODE | _STREET):
        spans += [*addresses_in(tokens), *accounts_in(tokens, is_about_someone=bool(people))]
    return spans + people


@lru_cache(maxsize=1 << 16)
def what_could_be_in(chunk: str) -> int:
    """The searches that could find something in what stands between two spaces. For most of a text, none could."""
    possible = _CODE if _MAY_BE_A_CODE.search(chunk) else 0
    for text in _WORD.findall(chunk):
        known = word(text)
        is_name_like = (known.is_listed and known.naming >= 1.5) if text.islower() else known.naming >= 0.5
        possible |= _NAME * (is_name_like or not known.is_ordinary or known.folded in _ANNOUNCERS)
        possible |= _STREET * is_street_word(known) | _CODE * (known.folded in SECRET_WORDS)
    return possible
