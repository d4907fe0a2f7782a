"""What is known of a single word: whether it is in the dictionary, and how likely it is to be somebody's name."""

import calendar
from dataclasses import dataclass
from functools import lru_cache

from airflow_governance.classify.language import word_lists
from airflow_governance.classify.language.spelling import like_a_name
from airflow_governance.classify.language.word_lists import fold

_CLOSED_CLASSES = frozenset(["CC", "CD", "DT", "EX", "IN", "MD", "PDT", "PRP", "PRP$", "TO", "UH", "WDT", "WP", "WRB"])
_NOT_IN_THE_DICTIONARY = frozenset({"", "NNP", "NNPS", "FW", "SYM"})
_CALENDAR = frozenset(
    name.lower() for names in (calendar.month_name, calendar.month_abbr, calendar.day_name) for name in names
)
_RARE, _UNUSUAL, _EVERYDAY, _CONSTANT = 300, 3_000, 8_000, 1_000_000
"""Counts in subtitles."""
_WITH_NAMES = {"nl": 50, "pt": 50}
"""These dictionaries list names too, at this count."""


@dataclass(frozen=True, slots=True)
class Word:
    folded: str
    tag: str
    """Its usual part of speech in lower case, where it is an English word."""
    is_ordinary: bool
    is_given_name: bool
    is_surname: bool
    naming: float
    """From -4 for a word that is never a name, through 2 for an unknown one, to 3.5 for one that is nothing else."""

    @property
    def is_place(self) -> bool:
        return any(self.folded in each for each in (word_lists.countries(), word_lists.regions(), word_lists.towns()))

    @property
    def is_calendar(self) -> bool:
        return self.folded in _CALENDAR

    @property
    def is_listed(self) -> bool:
        return self.is_given_name or self.is_surname


@lru_cache(maxsize=1 << 16)
def word(text: str, language: str = "en") -> Word:
    """:param language: Its words are ordinary too, beside those of English."""
    folded = fold(text)
    if "-" in folded and not _is_listed(folded):
        return _joined(text, [word(part, language) for part in text.split("-") if part] or [word("a")])
    given, family = folded in word_lists.given_names(), folded in word_lists.surnames()
    tag = word_lists.parts_of_speech().get(folded, "")
    tag = "" if tag in _NOT_IN_THE_DICTIONARY or not text.isascii() else tag
    count = word_lists.frequencies("en").get(folded, 0)
    if _names_something_else(folded):
        is_a_name_too = given and folded not in word_lists.nationalities()
        naming = 2.25 if folded in word_lists.common_given_names() else 0.5 if is_a_name_too else -2
        return Word(folded, tag, True, given, family, naming)
    abroad = word_lists.frequencies(language).get(text.lower(), 0) if language != "en" else 0
    if abroad > (_UNUSUAL if given or family else _WITH_NAMES.get(language, 0)):
        naming = _as_a_word(folded, given, family, "", 3 * abroad) if given or family else -1.0 * (abroad > 50)
        return Word(folded, tag, True, given, family, naming)
    if not (tag or given or family) and folded in word_lists.foreign_words():
        return Word(folded, tag, True, given, family, -0.5)
    if tag or (count and not (given or family or _is_proper(folded))):
        return Word(folded, tag, True, given, family, _as_a_word(folded, given, family, tag, count))
    return Word(folded, tag, False, given, family, _as_a_name(folded, given, family))


def load_word_lists() -> None:
    """A word that no list has is looked up in all of them."""
    word("Zyxqua")


def _as_a_word(folded: str, given: bool, family: bool, tag: str, count: int) -> float:
    if tag in _CLOSED_CLASSES or count > _CONSTANT:
        return 0.5 if folded in ("will", "may") else 1 if count < _RARE and (given or family) else -4
    if folded in word_lists.common_given_names():
        return 3 if count < _EVERYDAY else 1.75
    if folded in word_lists.common_surnames():
        return 2 if count < _UNUSUAL else 1
    if given or family:
        return 1.5 if count < _RARE else 1 if count < _EVERYDAY else 0
    # The dictionary has names among its rare words.
    return -2 if tag else -1 if count > _RARE or folded in word_lists.brands() else 1 + 1.25 * like_a_name(folded)


def _as_a_name(folded: str, given: bool, family: bool) -> float:
    if folded in word_lists.common_given_names():
        return 3.5 - 0.5 * (folded in word_lists.large_cities())
    if given or family:
        score = 3 if len(folded) > 3 or folded in word_lists.common_surnames() else 2.5
    else:
        score = 2.15 + like_a_name(folded)
    is_thing = folded in word_lists.large_cities() or folded in word_lists.brands()
    return score - (1.5 - 0.75 * given if is_thing else 0.5 * (folded in word_lists.towns())) - (len(folded) < 3)


def _joined(text: str, parts: list[Word]) -> Word:
    """`Jean-Pierre` and `Smith-Okafor` are names, and `Follow-up` and `Linux-based` are not."""
    folded = fold(text)
    named = [part for part in parts if part.folded not in ("al", "el", "ben", "abd")] or parts
    if (
        len(parts) == 2
        and text[-1].islower()
        and parts[0].naming >= 0
        and all(_could_be_a_syllable(part) for part in parts)
    ):
        return Word(folded, "", False, True, False, 2.5)
    worst, best = min(part.naming for part in named), max(part.naming for part in named)
    given, family = all(part.is_given_name for part in named), any(part.is_surname for part in named)
    is_ordinary = worst < 0 or all(part.is_ordinary for part in parts)
    naming = min(worst, 0.5) if worst < 0 or folded in word_lists.towns() else best
    return Word(folded, "", is_ordinary, given, family and worst >= 0, naming)


def _could_be_a_syllable(part: Word) -> bool:
    """As in `Ji-woo`."""
    return 1 < len(part.folded) <= 5 and word_lists.frequencies("en").get(part.folded, 0) < 2 * _EVERYDAY


def _is_listed(folded: str) -> bool:
    return folded in word_lists.given_names() or folded in word_lists.surnames()


def _is_proper(folded: str) -> bool:
    return word_lists.parts_of_speech().get(folded.capitalize(), "").startswith("NNP")


def _names_something_else(folded: str) -> bool:
    lists = (_CALENDAR, word_lists.countries(), word_lists.regions(), word_lists.nationalities())
    is_an_adjective = (
        word_lists.parts_of_speech().get(folded.capitalize()) == "JJ" and folded not in word_lists.parts_of_speech()
    )
    return any(folded in each for each in lists) or (is_an_adjective and folded.endswith(("sh", "an", "ese", "ic")))
