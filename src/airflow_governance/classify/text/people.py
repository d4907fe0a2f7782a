"""People's names in prose. Each run of words that could be one is scored by its words and by those around it."""

from collections.abc import Iterator
from dataclasses import dataclass

from airflow_governance.classify import word_lists
from airflow_governance.classify.text import cues
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.tokens import Token, Tokens
from airflow_governance.classify.vocabulary import THINGS

_ENOUGH = 3.0
_MOST_TOKENS = 9
_BETWEEN_CUE_AND_NAME = frozenset([":", ",", ".", "?", "=", "-", "\n", '"', "“", "(", "*", "!", "@"])
_JOINS_A_LIST = frozenset({",", "and", "or", "&", "und", "et", "y", "en", "e", "/", ";"})
_NEARBY = 30
"""In tokens: how far a pronoun says that the talk is of people."""


@dataclass
class _Run:
    start: int
    end: int
    words: list[Token]
    """Without initials and particles."""
    score: float = 0


def people_in(tokens: Tokens) -> list[Span]:
    runs = list(_runs(tokens))
    named = {token.key for run in runs if run.score >= _ENOUGH for token in run.words}
    for run in runs:
        # Who was named in full is afterwards called by one name.
        run.score += 3 * all(
            token.key in named and token.is_capitalised != tokens.text.islower() for token in run.words
        )
    pairs = list(zip(runs, runs[1:], strict=False))
    for known, other in [*pairs, *((second, first) for first, second in reversed(pairs))]:
        between = tokens.all[min(known.end, other.end) : max(known.start, other.start)]
        if known.score >= _ENOUGH and len(between) <= 2 and all(token.key in _JOINS_A_LIST for token in between):
            other.score += 2
    return [
        Span(tokens[run.start].start, tokens[run.end - 1].end, "person_name") for run in runs if run.score >= _ENOUGH
    ]


def _runs(tokens: Tokens) -> Iterator[_Run]:
    done = 0
    for place, token in enumerate(tokens.all):
        if (
            place < done
            or token.word is None
            or (token.word.naming < 0 and len(token.text) > 1 and token.text.islower())
        ):
            continue
        cue = _cue_before(tokens, place)
        if run := _run_from(tokens, place, cue):
            run.score = _by_words(tokens, run) + cue + _by_what_follows(tokens, run) + _by_setting(tokens, run, cue)
            done = run.end
            yield run


def _run_from(tokens: Tokens, start: int, cue: float) -> _Run | None:
    run, place = _Run(start, start, []), start
    while place < start + _MOST_TOKENS and (place == start or tokens.gap_before(place) in (" ", "\xa0", "  ", "")):
        token = tokens[place]
        if _is_initial(tokens, place, is_first=place == start):
            place += 1 + (tokens[place + 1].key == ".")
            run.end = place if run.words and tokens[place - 1].key == "." and run.words[0].is_capitalised else run.end
        elif token.key in cues.PARTICLES and (run.words or cue >= 4) and tokens[place + 1].word:
            place += 1
        elif _continues(tokens, place, run, cue):
            run.words.append(token)
            run.end = place = place + 1
        else:
            break
    return run if run.words else None


def _is_initial(tokens: Tokens, place: int, is_first: bool) -> bool:
    token, has_dot = tokens[place], tokens[place + 1].key == "."
    if token.word is None or len(token.text) != 1 or not (token.is_capitalised or tokens.is_caseless):
        return False
    if is_first and tokens[place - 1].key == "." and not tokens.gap_before(place):
        return False
    following = tokens[place + 1].word
    is_a_word = token.key in ("a", "i") and (
        is_first or (tokens.is_caseless and (not following or following.is_ordinary))
    )
    return has_dot or not is_a_word


def _continues(tokens: Tokens, place: int, run: _Run, cue: float) -> bool:
    token = tokens[place]
    known, last = token.word, run.words[-1] if run.words else None
    if known is None or known.naming <= -4 or len(token.text) < 2 or token.key in cues.TITLES:
        return False
    if last and tokens[place + 1].key == ":" and known.is_ordinary:
        return False
    is_plain = token.is_capitalised and not token.text.isupper()
    if not is_plain or tokens.is_caseless:
        # Without a capital to mark it, a word has to speak for itself.
        if not token.is_capitalised and last is None and tokens[place - 1].is_capitalised and not tokens.is_caseless:
            return known.is_listed and not known.is_ordinary
        is_like_last = last is None or last.is_capitalised == token.is_capitalised or not known.is_ordinary
        is_expected = cue >= 4 if last is None else bool(last.word and last.word.is_given_name)
        is_acronym = token.text.isupper() and not tokens.is_caseless and len(token.text) < 4 and not known.is_listed
        least = 1 if is_expected or not known.is_ordinary else 1.5
        return is_like_last and not is_acronym and known.naming >= (0 if is_expected and not known.tag else least)
    if any(map(str.isupper, token.text[1:])) and not _has_inner_capital_of_a_name(token.text):
        return False
    if last is None:
        is_role = token.key in cues.ROLES and cue < 4
        return not is_role and (known.naming >= 0 or cue >= cues.CERTAIN or (run.start < place and cue > 0))
    if tokens[place - 1].key == ".":
        return known.naming >= 1 or not known.is_ordinary or cue >= 4
    if len(tokens[place - 1].text) == 1:
        return True
    follows_given_name = len(run.words) == 1 and bool(last.word and last.word.is_given_name and last.word.naming >= 2.5)
    is_surname = follows_given_name and token.key not in cues.HEADS_OF_THINGS and token.key not in cues.ROLES
    return known.naming > 0 or is_surname or (cue >= 4 and len(run.words) == 1 and known.is_listed)


def _has_inner_capital_of_a_name(text: str) -> bool:
    return text.startswith(("Mc", "Mac", "De", "Di", "Du", "La", "Le", "Van", "Fitz")) or not text.isalpha()


def _cue_before(tokens: Tokens, start: int) -> float:
    place = start
    while start - place < 3 and place > 0 and tokens[place - 1].key in _BETWEEN_CUE_AND_NAME:
        place -= 1
    marks = {token.key for token in tokens.all[place:start]}
    phrase = tuple(tokens[each].key for each in range(place - 3, place))
    last = phrase[-1]
    if "." in marks and last not in cues.TITLES:
        return 0
    if "name" in phrase[1:] and not THINGS.isdisjoint(phrase[:-1]):
        return -1
    weight = next((cues.BEFORE[each] for size in (3, 2, 1) if (each := phrase[-size:]) in cues.BEFORE), None)
    if last in cues.TITLES and tokens[place - 2].kind == "number":
        return 0
    if weight is None:
        singular = last.removesuffix("s")
        is_role = last in cues.ROLES or singular in cues.ROLES or singular in word_lists.occupations()
        return 2 * (is_role and (not marks or ":" in marks or "=" in marks)) or 1.0 * (is_role and marks == {","})
    if ":" in marks and last in ("from", "to", "cc", "by"):
        return 1.5
    return weight if not marks or weight >= 2.5 else 0


def _by_words(tokens: Tokens, run: _Run) -> float:
    known = [token.word for token in run.words if token.word]
    best, *others = sorted((each.naming for each in known), reverse=True)
    score = best + 0.6 * sum(max(naming, 0) for naming in others)
    if len(known) > 1:
        score += 1.0 * (
            known[0].is_given_name and known[0].naming > 0 and known[-1].is_surname and known[-1].naming > 0
        )
        score += -1.0 if known[-1].naming < 0 else 0.75 * (not any(each.is_ordinary for each in known))
        whole = " ".join(token.key for token in tokens.all[run.start : run.end])
        places = (word_lists.countries(), word_lists.regions(), word_lists.large_cities(), word_lists.brands())
        score -= 5 if any(whole in each for each in places) else 2 * (whole in word_lists.towns())
    initials = [token for token in tokens.all[run.start : run.end] if len(token.text) == 1 and token.word]
    score += 1.75 * bool(initials) * (best > 0) if len(known) > 1 or tokens[run.start + 1].key == "." else 0
    if tokens.is_caseless:
        score -= 0.5 if tokens.is_understood else 3
    elif not any(token.is_capitalised and not token.text.isupper() for token in run.words):
        score -= 1.5 if tokens.is_understood or run.words[0].is_capitalised else 4
    elif tokens.starts_a_sentence(run.start) and len(known) == 1:
        score -= 1.0 if known[0].is_ordinary and known[0].naming < 3 else 2.0 * (not tokens.is_understood)
    return score


def _by_what_follows(tokens: Tokens, run: _Run) -> float:
    after, beyond = tokens[run.end], tokens[run.end + 1]
    phrase = (after.key, beyond.key)
    rest = [token for token in tokens.all[run.end - 1 : run.end + 3]]
    for place, token in enumerate(rest):
        if not (token.is_capitalised or token.key in ("'s", "&") or place == 0):
            break
        is_surname = place == 0 and token.word is not None and token.word.naming >= 1
        if token.key in cues.HEADS_OF_THINGS and token.is_capitalised and not is_surname and not tokens.is_caseless:
            return -6
    if weight := cues.AFTER.get(phrase) or cues.AFTER.get(phrase[:1]):
        return -3 if after.key == "'s" and beyond.key in _EPONYMS else weight
    if after.key in (",", "(") and beyond.kind == "number" and tokens[run.end + 2].key in (",", ")"):
        return 1.5 * (len(beyond.text) == 2)
    is_lone = len(run.words) == 1
    if after.kind in ("number", "code") and tokens.gap_before(run.end) == " ":
        return -1.5 if is_lone else -0.5
    if after.word is None:
        is_addressed = after.key in ",:!?" and tokens.starts_a_sentence(run.start) != (tokens[run.start - 1].key == ",")
        return 0.75 * is_addressed
    if after.is_capitalised and not tokens.is_caseless and after.key != "i":
        return 0 if after.key in cues.ROLES or beyond.key == ":" else -1.5
    if after.key in _EPONYMS:
        return -3
    return 0.5 if after.word.tag in ("VBD", "VBN") else -1.0 * (is_lone and after.word.tag in ("NN", "NNS"))


_EPONYMS = frozenset({"disease", "syndrome", "law", "theorem", "constant", "principle", "effect", "equation", "palsy"})


def _by_setting(tokens: Tokens, run: _Run, cue: float) -> float:
    before = tokens[run.start - 1]
    if before.is_capitalised and cue <= 0 and not tokens.is_caseless:
        if before.key in cues.STARTS_OF_THINGS:
            return -4
        if not tokens.starts_a_sentence(run.start - 1) and before.key != "i":
            return -1.5
    nearby = {token.key for token in tokens.all[max(run.start - _NEARBY, 0) : run.end + _NEARBY]}
    return 1.0 if not cues.PRONOUNS.isdisjoint(nearby) else 0.5 * (not cues.SPEAKERS.isdisjoint(nearby))
