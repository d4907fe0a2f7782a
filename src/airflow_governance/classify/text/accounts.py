"""A person's own pages and handles. Other links are left alone."""

import re
from collections.abc import Iterator
from itertools import pairwise

from airflow_governance.classify.language.words import word
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.tokens import Tokens

_OF_A_PAGE = frozenset({"website", "homepage", "web", "blog", "profile", "portfolio", "linkedin"})
_PROFILE = re.compile(
    r"(?i)linkedin\.com/in/|/(?:~|@)\w|(?:facebook|instagram|twitter|\bx)\.com/\w|/(?:users?|people)/\w"
)
_LETTERS = re.compile(r"[^\W\d_]{3,}")


def accounts_in(tokens: Tokens, is_about_someone: bool) -> Iterator[Span]:
    for place, token in enumerate(tokens.all):
        if token.kind == "link":
            is_theirs = is_about_someone and any(
                each.key in _OF_A_PAGE for each in tokens.all[max(place - 3, 0) : place]
            )
            if is_theirs or _PROFILE.search(token.text) or holds_a_name(token.text):
                yield Span(token.start, token.end, "url")
        elif (token.kind == "code" and holds_a_name(token.text)) or (
            token.kind == "handle" and any(word(part).naming >= 1.5 for part in _LETTERS.findall(token.text))
        ):
            yield Span(token.start, token.end, "username")


def holds_a_name(text: str) -> bool:
    """As in `jane.doe` and `cv_maria_rodriguez.pdf`."""
    parts = pairwise(map(word, _LETTERS.findall(text)))
    return any(
        first.is_given_name and first.naming >= 3 and second.is_surname and second.naming >= 1
        for first, second in parts
    )
