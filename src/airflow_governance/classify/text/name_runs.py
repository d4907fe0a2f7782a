"""The runs of words that could be a name, from their first word to their last, with the cue before each."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from airflow_governance.classify.language import word_lists
from airflow_governance.classify.text import cues
from airflow_governance.classify.text.tokens import Token, Tokens
from airflow_governance.classify.vocabulary import THINGS

_MOST_TOKENS = 9
_BETWEEN_CUE_AND_NAME = frozenset([":", ",", ".", "?", "=", "-", "\n", '"', "“", "(", "*", "!", "@", "'"])
_FIELD_FOR_A_NAME = re.compile(r"(?s:.*)\b(?:first|last|full|given|family|middle|maiden)[_ ]?name")
_WITH_AN_INNER_CAPITAL = re.compile("(?:Ma?c|D[aeiu]|L[aeo]|Van|Fitz|Ja|Te|Ke|Sha)[A-Z][a-z]+")


@dataclass
class Run:
    start: int
    end: int
    cue: float
    words: list[Token]
    """Without initials and particles."""


def runs_in(tokens: Tokens) -> Iterator[Run]:
    done = 0
    for place, token in enumerate(tokens.all):
        if place < done or token.word is None:
            continue
        if token.word.naming < 0 and token.text.islower() and len(token.text) > 1 and token.key not in cues.PARTICLES:
            continue
        if (run := _run_from(tokens, place)).words:
            done = run.end
            yield run


def _run_from(tokens: Tokens, start: int) -> Run:
    run, place = Run(start, start, _cue_before(tokens, start), []), start
    while place < start + _MOST_TOKENS and (place == start or tokens.gap_before(place) in (" ", "\xa0", "  ", "")):
        token = tokens[place]
        if _is_initial(tokens, place, is_first=place == start):
            place += 1 + (tokens[place + 1].key == ".")
            if run.words and token.is_capitalised and (tokens[place - 1].key == "." or token.key not in ("a", "i")):
                run.end = place
        elif token.key in cues.PARTICLES and tokens[place + 1].word and _may_be_a_particle(tokens, token, run):
            place += 1
        elif _is_part_of(tokens, place, run):
            run.words.append(token)
            run.end = place = place + 1
        else:
            break
    return run


def _is_initial(tokens: Tokens, place: int, is_first: bool) -> bool:
    token, following = tokens[place], tokens[place + 1]
    if token.word is None or len(token.text) != 1 or not (token.is_capitalised or tokens.is_caseless):
        return False
    if is_first and tokens[place - 1].key == "." and not tokens.gap_before(place):
        return False
    if following.key == "." or token.key not in ("a", "i"):
        return True
    return not (is_first or (tokens.is_caseless and (following.word is None or following.word.is_ordinary)))


def _may_be_a_particle(tokens: Tokens, token: Token, run: Run) -> bool:
    """Before the first word, `de` is only a preposition in its own language."""
    return (
        bool(run.words)
        or run.cue >= 4
        or (token.word is not None and not token.word.tag and token.text.islower() and tokens.language == "en")
    )


def _is_part_of(tokens: Tokens, place: int, run: Run) -> bool:
    token = tokens[place]
    known, last = token.word, run.words[-1] if run.words else None
    if known is None or known.naming <= -4 or len(token.text) < 2 or token.key in cues.TITLES or token.key == "nee":
        return False
    if token.key in cues.PARTICLES and not token.is_capitalised:
        return False
    if last and tokens[place + 1].key == ":" and known.is_ordinary:
        return False
    if last and last.is_capitalised != token.is_capitalised:
        is_sloppy = last.is_capitalised and len(run.words) == 1 and tokens.language == "en"
        return is_sloppy and known.is_surname and not known.is_ordinary
    if tokens.is_caseless or not token.is_capitalised or token.text.isupper():
        return _speaks_for_itself(tokens, token, run)
    if token.text.isalpha() and not token.text[1:].islower() and token.text.isascii():
        return _WITH_AN_INNER_CAPITAL.fullmatch(token.text) is not None
    if last is None:
        following = tokens[place + 1].word
        if (
            (known.naming < 1 or (run.cue < 0 and not known.is_given_name))
            and run.cue < 4
            and following
            and following.is_given_name
            and following.naming >= 2.5
        ):
            return False
        is_role = (token.key in cues.ROLES and run.cue < 4) or (
            cues.BEFORE.get((token.key,), 0) > 2 and tokens[place + 1].is_capitalised
        )
        return not is_role and (
            known.naming >= 0 or run.cue >= (cues.CERTAIN if known.tag else 4) or (run.start < place and run.cue > 0)
        )
    if tokens[place - 1].key == ".":
        return known.naming >= 1 or not known.tag or run.cue >= 4
    is_after_a_particle = tokens[place - 1].key in cues.PARTICLES and known.is_surname
    if known.naming > 0 or len(tokens[place - 1].text) == 1 or is_after_a_particle:
        return True
    return len(run.words) == 1 and _could_be_a_surname(token, last, run.cue)


def _speaks_for_itself(tokens: Tokens, token: Token, run: Run) -> bool:
    """Without a capital to mark it, a word needs more to be part of a name."""
    known, last = token.word, run.words[-1].word if run.words else None
    assert known is not None
    if (
        token.text.isupper()
        and not tokens.is_caseless
        and not known.is_listed
        and (len(token.text) < 5 or known.naming < 1.5)
    ):
        return False
    is_expected = (
        last.is_given_name if last else run.cue >= 4 and (token.is_capitalised or tokens.is_caseless or known.is_listed)
    )
    if is_expected and not known.tag and known.naming >= 0:
        return True
    if known.is_ordinary:
        return known.is_listed and known.naming >= (1 if is_expected and (last or tokens.is_caseless) else 1.5)
    return known.naming >= 1.5


def _could_be_a_surname(token: Token, first: Token, cue: float) -> bool:
    """Almost any word is one after a given name."""
    known, given = token.word, first.word
    assert known is not None
    assert given is not None
    if token.key in cues.HEADS_OF_THINGS or token.key in cues.ROLES or known.is_calendar:
        return False
    if cue >= 4 and known.is_listed:
        return True
    return given.is_given_name and (given.naming >= 2.25 or not known.tag)


def _cue_before(tokens: Tokens, start: int) -> float:
    place = start
    while start - place < 3 and place > 0 and tokens[place - 1].key in _BETWEEN_CUE_AND_NAME:
        place -= 1
    marks = {token.key for token in tokens.all[place:start]}
    phrase = (tokens[place - 3].key, tokens[place - 2].key, last := tokens[place - 1].key)
    if last in cues.TITLES:
        # `12 Elm Dr. Springfield`
        return (
            0
            if "number" in (tokens[place - 2].kind, tokens[place - 3].kind) and last in ("dr", "ms")
            else cues.BEFORE[last,]
        )
    if "." in marks:
        return 0
    if _FIELD_FOR_A_NAME.fullmatch(" ".join(phrase[1:])):
        return cues.CERTAIN
    if "name" in phrase[1:] and not THINGS.isdisjoint(phrase[:-1]):
        return -1
    if ":" in marks and last in ("from", "to", "cc", "by"):
        return 1.5
    listed_with = tokens[place - 2]
    if last == "and" and listed_with.is_capitalised and listed_with.word and not listed_with.word.tag:
        return -1 if listed_with.word.naming < 0 else 0.5
    if last in ("a", "an") and tokens.language != "en":
        return 0.5
    weight = cues.BEFORE.get(phrase) or cues.BEFORE.get(phrase[1:]) or cues.BEFORE.get(phrase[2:])
    if weight is not None:
        return weight if not marks or weight >= 2.5 else 0
    if any(each in cues.ROLES or each in word_lists.occupations() for each in (last, last.removesuffix("s"))):
        return 2 if not marks or ":" in marks or "=" in marks else 1.5 * (marks in ({","}, {"("}))
    return 0
