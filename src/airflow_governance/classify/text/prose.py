"""All that is sensitive in a piece of prose: identifiers first, then addresses, then names."""

import re
from functools import lru_cache, reduce
from operator import or_

from airflow_governance.classify.text import cues
from airflow_governance.classify.text.accounts import accounts_in
from airflow_governance.classify.text.address_roles import is_street_word
from airflow_governance.classify.text.addresses import addresses_in
from airflow_governance.classify.text.numbers import SECRET_WORDS, numbers_in
from airflow_governance.classify.text.people import people_in
from airflow_governance.classify.text.spans import BLANK, Span, blanked
from airflow_governance.classify.text.strays import strays_in
from airflow_governance.classify.text.tokens import Tokens
from airflow_governance.classify.words import word

MAY_BE_A_CODE = r"[\d@=_]|::|://|--|www\.|[a-z]\.[a-z]{3}"
_MAY_BE_A_CODE = re.compile(MAY_BE_A_CODE)
_WORD = re.compile(r"(?<!['\u2019])[^\W\d_]{2,}")
_LABEL = re.compile(r"<[A-Z_]+>")
_ANNOUNCERS = cues.TITLES | {"name", "named", "surname"}
_CODE, _STREET, _NAME = 1, 2, 4


def spans_in(text: str) -> list[Span]:
    """They can overlap."""
    # What an earlier scrub wrote is no cue.
    text = _LABEL.sub(lambda label: BLANK * len(label[0]), text) if "<" in text else text
    spans = strays_in(text)
    rest = blanked(text, spans)
    possible = reduce(or_, set(map(what_could_be_in, rest.split())), 0)
    if possible & _CODE:
        spans += numbers_in(rest)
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
