"""People's names in prose. Each run of words that could be one is scored by its words and by those around it."""

from itertools import pairwise

from airflow_governance.classify.language import word_lists
from airflow_governance.classify.text import cues
from airflow_governance.classify.text.name_runs import Run, runs_in
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.tokens import Token, Tokens

_ENOUGH = 3.0
_JOINS_A_LIST = frozenset({",", "and", "or", "&", "und", "et", "y", "en", "e", "/", ";"})
_NEARBY = 30
"""In tokens: how far a word says what the talk is about."""


def people_in(tokens: Tokens) -> list[Span]:
    runs = list(runs_in(tokens))
    return [
        Span(tokens[run.start].start, tokens[run.end - 1].end, "person_name")
        for run, score in zip(runs, scores_of(tokens, runs), strict=True)
        if score >= _ENOUGH
    ]


def scores_of(tokens: Tokens, runs: list[Run]) -> list[float]:
    listed = [(one, other) for one, other in pairwise(range(len(runs))) if _are_listed(tokens, runs[one], runs[other])]
    for one, other in listed:
        # What says that one is a thing says it of all, as in `runs on Jenkins and Kafka`.
        if runs[one].cue < 0 and runs[other].cue < 1:
            runs[other].cue = runs[one].cue
        elif _is_turned(tokens, runs[one], runs[other]):
            runs[one].cue += 2
    scores = [
        _by_words(tokens, run) + run.cue + _by_what_follows(tokens, run) + _by_setting(tokens, run) for run in runs
    ]
    # Who was named in full is afterwards called by one name.
    named = {token.text for run, score in zip(runs, scores, strict=True) if score >= _ENOUGH for token in run.words}
    scores = [
        max(score, min(score + 4, _ENOUGH)) if all(token.text in named for token in run.words) else score
        for run, score in zip(runs, scores, strict=True)
    ]
    for one, other in [*listed, *(pair[::-1] for pair in reversed(listed))]:
        scores[other] += 2 if scores[one] >= _ENOUGH else 0.75 * (scores[one] >= 2.25)
    return scores


def _are_listed(tokens: Tokens, one: Run, other: Run) -> bool:
    return 0 < other.start - one.end < 3 and all(
        each.key in _JOINS_A_LIST for each in tokens.all[one.end : other.start]
    )


def _is_turned(tokens: Tokens, one: Run, other: Run) -> bool:
    """As in `OKAFOR, MARIA`."""
    family, given = one.words[-1].word, other.words[0].word
    is_given = given is not None and given.is_given_name and given.naming >= 2.5
    is_a_pair = tokens[one.end].key == "," and len(one.words) == 1 and tokens[other.end].key not in _JOINS_A_LIST
    return is_given and family is not None and not family.tag and is_a_pair


def _by_words(tokens: Tokens, run: Run) -> float:
    known = [token.word for token in run.words if token.word]
    best, *others = sorted((each.naming for each in known), reverse=True)
    score = best + 0.6 * sum(max(naming, 0) for naming in others)
    whole = [token.key for token in tokens.all[run.start : run.end]]
    if others:
        first, last = known[0], known[-1]
        score += first.is_given_name and last.is_surname and min(first.naming, last.naming) > 0
        score += -1 if last.naming < 0 else 0.5 * (not any(each.is_ordinary for each in known))
        score -= 7 if whole[0] in cues.STARTS_OF_THINGS else _as_a_thing(" ".join(whole))
    if len(whole) > len(known) and best > 0:
        score += 1.75 if "." in whole or (others and cues.PARTICLES.isdisjoint(whole)) else 0.5
    return score + _by_capitals(tokens, run)


def _as_a_thing(name: str) -> float:
    famous = (word_lists.countries(), word_lists.regions(), word_lists.large_cities(), word_lists.brands())
    return 7 if any(name in each for each in famous) else 2 * (name in word_lists.towns())


def _by_capitals(tokens: Tokens, run: Run) -> float:
    first, is_lone = run.words[0], len(run.words) == 1
    assert first.word is not None
    if tokens.is_caseless:
        listed = [token.word and token.word.is_listed for token in run.words]
        if tokens.is_understood:
            return -0.5 if any(listed) else -1.5
        return -3.25 if all(listed) else -8
    if not first.is_capitalised:
        is_listed = any(token.word and token.word.is_listed for token in run.words)
        return -1.5 if tokens.is_understood and tokens.language == "en" and is_listed else -6
    if all(token.text.isupper() for token in run.words):
        return -2 if is_lone else -1
    if not is_lone:
        return 0
    if not tokens.starts_a_sentence(run.start):
        return 0.5 * (tokens.language != "de" or not first.word.is_ordinary)
    if first.word.is_ordinary:
        return -0.5 * (first.word.naming < 3)
    return 0.25 if tokens.is_understood else -2


def _by_what_follows(tokens: Tokens, run: Run) -> float:
    after, beyond, is_lone = tokens[run.end], tokens[run.end + 1], len(run.words) == 1
    if _ends_as_a_thing(tokens, run):
        return -7
    if after.key in cues.EPONYMS or (after.key == "'s" and beyond.key in cues.EPONYMS):
        return -4
    if weight := cues.AFTER.get((after.key, beyond.key)) or cues.AFTER.get((after.key,)):
        return weight
    if after.key in (",", "(") and beyond.kind == "number" and tokens[run.end + 2].key in (",", ")"):
        return 1.5 * (len(beyond.text) == 2)
    if after.kind in ("number", "code") and tokens.gap_before(run.end) == " ":
        return 0 if ":" in after.key else -1.5 if is_lone or after.kind == "code" else -0.5
    if (
        is_lone
        and "&" in (after.key, tokens[run.start - 1].key)
        and not (run.words[0].word and run.words[0].word.is_given_name)
    ):
        return -2
    if after.word is None:
        is_set_off = tokens.starts_a_sentence(run.start) != (tokens[run.start - 1].key == ",")
        return 0.75 * (is_set_off and after.key in (",", ":", "!", "?"))
    if after.is_capitalised and not tokens.is_caseless and after.key != "i":
        is_part_of_a_title = not after.word.tag.startswith(("VB", "IN", "TO", "CC", "MD", "RB"))
        return -1.5 * (is_part_of_a_title and after.key not in cues.ROLES and beyond.key != ":")
    if after.word.tag in ("VBD", "VBN") or after.key.endswith("ed"):
        return 1
    if run.words[0].word and run.words[0].word.naming < 0:
        return -2 * (after.word.tag in ("NN", "NNS", "JJ", "VB"))
    return -1.5 * (is_lone and after.word.tag in ("NN", "NNS") and run.cue < 2 and after.key not in cues.TIMES)


def _ends_as_a_thing(tokens: Tokens, run: Run) -> bool:
    """A word such as `Inc` or `Bridge` ends the run, or soon follows it in the same title."""
    last = run.words[-1]
    if tokens.is_caseless or run.cue >= 4:
        return False
    if last.key in cues.HEADS_OF_THINGS and last.key not in word_lists.common_surnames():
        return True
    for token in tokens.all[run.end : run.end + (1 if run.cue >= 2 else 3)]:
        if token.key in cues.HEADS_OF_THINGS and token.is_capitalised:
            return tokens[run.end + 1].key != ":"
        is_in_title = token.is_capitalised and not (token.word and token.word.tag.startswith("VB"))
        if not (is_in_title or token.key in ("'s", "&")):
            break
    return False


def _may_be_a_role(token: Token) -> bool:
    """As `Climber` and `PM` may."""
    return (token.text.isupper() and len(token.text) < 4) or token.key.endswith(("er", "or", "ist"))


def _by_setting(tokens: Tokens, run: Run) -> float:
    place = run.start - 1 - (tokens[run.start - 1].key == "." and len(tokens[run.start - 2].key) == 2)
    before = tokens[place]
    if before.is_capitalised and run.cue <= 0 and not tokens.is_caseless:
        if before.key in cues.STARTS_OF_THINGS:
            return -4
        if place == run.start - 1 and not tokens.starts_a_sentence(place) and not _may_be_a_role(before):
            return -2 if len(run.words) == 1 else -1
    only = run.words[0].word if len(run.words) == 1 else None
    if only and before.key in ("to", "from") and only.folded in word_lists.large_cities() and not only.is_given_name:
        return -1.5
    nearby = {token.key for token in tokens.all[max(run.start - _NEARBY, 0) : run.end + _NEARBY]}
    if not cues.OF_PEOPLE.isdisjoint(nearby):
        return 1
    is_doubtful = run.cue < 1.5 and len(run.words) == 1
    return 0.5 * (not cues.SPEAKERS.isdisjoint(nearby)) - 1.25 * (is_doubtful and not cues.OF_THINGS.isdisjoint(nearby))
