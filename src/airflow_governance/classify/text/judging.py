"""Whether a value is about a person, for the classifier. A mistake costs a column, so this asks more than a scrub."""

import re
from collections.abc import Iterator
from functools import lru_cache

from airflow_governance.classify.column import Column
from airflow_governance.classify.language.words import word
from airflow_governance.classify.lexicon import is_full_name
from airflow_governance.classify.patterns import LETTERS
from airflow_governance.classify.text import cues
from airflow_governance.classify.text.accounts import holds_a_name
from airflow_governance.classify.text.addresses import addresses_in
from airflow_governance.classify.text.name_runs import Run, runs_in
from airflow_governance.classify.text.numbers import numbers_in
from airflow_governance.classify.text.people import scores_of
from airflow_governance.classify.text.plain import plain
from airflow_governance.classify.text.rewriting import without_strays
from airflow_governance.classify.text.secrets import secrets_in
from airflow_governance.classify.text.tokens import Tokens

MAY_HOLD_IDENTIFIER = r"(?s:.*(?:@|\d[ .:()-]*\d[ .:()-]*\d|://|eyJ|KEY|\d [A-Z]|[a-z]_|(?i:password|pwd)[=:]).*)"
TWO_WORDS = rf"(?s:.*[{LETTERS}][^{LETTERS}].*[{LETTERS}]{{2}}.*)"
THREE_WORDS = rf"(?s:.*(?:[{LETTERS}]{{2}}[^{LETTERS}].*){{2}}[{LETTERS}]{{2}}.*)"
_PIECE = re.compile(r"(?s).{1,2000}(?:\s|\Z)|.{2000}")
_MOST_PIECES = 25
_WORD = re.compile(r"[^\W\d_]{2,}")
_LEADS_TO_A_NAME = frozenset({"to", "from", "for", "by", "with", "von", "de", "an"})
_BEYOND_DOUBT = 4.5


def holds_identifier(text: str) -> bool:
    if without_strays(text) != text:
        return True
    if not any(each.isalpha() for each in text.split(maxsplit=8)):
        return False
    return any(
        any(secrets_in(piece)) or any(numbers_in(piece)) or addresses_in(Tokens(piece), only_certain=True)
        for piece in _pieces(text)
        if any(map(str.isdigit, piece))
    )


def names_many(column: Column) -> bool:
    """A name that keeps coming back is that of a brand or a school."""
    names = {name for text in column.probe for name in _names_in(text) or [text] * _is_one_word_of_names(text)}
    # Whether a column of nothing but names is of people or of brands is for its own name to say.
    are_only_names = sum(map(is_full_name, column.probe)) >= 0.8 * len(column.probe)
    return len(names) >= min(6, len(column) / 2) and not are_only_names


def _is_one_word_of_names(text: str) -> bool:
    return " " not in text and holds_a_name(text)


def names_someone(text: str) -> bool:
    """Whether it has a person's name, in any layout. The titles of many books and products do too."""
    return bool(_names_in(text)) or _is_one_word_of_names(text)


def speaks_of_someone(text: str) -> bool:
    """Whether it has a person's name within a sentence, which a title doesn't."""
    return any(_names_in(text).values())


@lru_cache(maxsize=512)
def _names_in(text: str) -> dict[str, bool]:
    """For each name, whether it is within a sentence."""
    found: dict[str, bool] = {}
    for tokens in map(Tokens, filter(_may_name_someone, _pieces(text))):
        lower = [token.word for token in tokens.all if token.word and token.text.islower()]
        is_prose = not tokens.is_caseless and any(
            len(each.folded) > 3 and each.tag not in ("DT", "IN") for each in lower
        )
        runs = list(runs_in(tokens))
        for run, score in zip(runs, scores_of(tokens, runs), strict=True):
            if score >= _BEYOND_DOUBT and _is_known(tokens, run):
                is_led_to = len(run.words) > 1 and tokens[run.start - 1].key in _LEADS_TO_A_NAME
                found[run.words[0].key] = is_prose or is_led_to or run.cue >= 2
    return found


def _pieces(text: str) -> Iterator[str]:
    """Of a very long text, pieces from all over it."""
    pieces = _PIECE.findall(text)
    return map(plain, pieces[:: len(pieces) // _MOST_PIECES + 1])


def _may_name_someone(text: str) -> bool:
    words = map(word, set(_WORD.findall(text)))
    return any((each.is_given_name and each.naming >= 1.75) or each.folded in cues.TITLES for each in words)


def _is_known(tokens: Tokens, run: Run) -> bool:
    words = [token.word for token in run.words if token.word]
    if words[-1].naming <= 0 or run.cue >= 4:
        return words[-1].naming > 0
    acts = cues.AFTER.get((tokens[run.end].key,), 0) > 1
    given = words[:-1] or (words if run.cue > 1 or acts else [])
    return any(each.is_given_name and each.naming >= (1.75 if words[-1].is_surname else 2.25) for each in given)
