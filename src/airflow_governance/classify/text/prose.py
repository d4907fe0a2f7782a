"""All that is sensitive in a piece of prose: identifiers first, then addresses, then names."""

import re
from functools import lru_cache

from airflow_governance.classify.text import cues
from airflow_governance.classify.text.accounts import accounts_in
from airflow_governance.classify.text.addresses import addresses_in, is_street_word
from airflow_governance.classify.text.numbers import numbers_in
from airflow_governance.classify.text.people import people_in
from airflow_governance.classify.text.spans import Span, blanked
from airflow_governance.classify.text.strays import strays_in
from airflow_governance.classify.text.tokens import Tokens
from airflow_governance.classify.words import word

MAY_BE_A_CODE = r"[\d@=]|::|://|--|www\."
_MAY_BE_A_CODE = re.compile(MAY_BE_A_CODE)
_WORD = re.compile(r"(?<!['\u2019])[^\W\d_]{2,}")
_ANNOUNCERS = cues.TITLES | {"name", "named", "surname", "password", "passcode", "passphrase", "username", "login"}


def spans_in(text: str) -> list[Span]:
    """They can overlap."""
    spans = strays_in(text)
    rest = blanked(text, spans)
    if not any(map(is_remarkable, rest.split())):
        return spans
    spans += numbers_in(rest)
    tokens = Tokens(blanked(text, spans))
    addresses = addresses_in(tokens)
    people = people_in(tokens)
    return [*spans, *addresses, *people, *accounts_in(tokens, is_about_someone=bool(people))]


@lru_cache(maxsize=1 << 16)
def is_remarkable(chunk: str) -> bool:
    """Whether what stands between two spaces could be part of a span. Most of most texts can't."""
    return bool(_MAY_BE_A_CODE.search(chunk)) or any(map(_is_remarkable_word, _WORD.findall(chunk)))


def _is_remarkable_word(text: str) -> bool:
    known = word(text)
    if not known.is_ordinary or known.folded in _ANNOUNCERS or is_street_word(known.folded):
        return True
    return known.naming >= (1.5 if text.islower() else 0)
