"""What a column's name says about it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto
from functools import cached_property
from itertools import takewhile

from airflow_governance.classify.data_class import GOVERNMENT_ID, NAME, DataClass, Nature
from airflow_governance.classify.lexicon import is_ordinary_word
from airflow_governance.classify.vocabulary import (
    ATTRIBUTES,
    COMMON,
    PEOPLE,
    QUALIFIERS,
    QUESTIONS,
    RECORDS,
    SPELT_OUT,
    THINGS,
    VAGUE,
)

_WORD = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+|[^\W\da-zA-Z_]+")
_POSSESSIVE = re.compile(r"['\u2019][sS]\b")
_NUMBERED = re.compile(r"(?i)[\W_]*(?:column|col|field|var|unnamed|attr|[a-z])?[\W_]*\d{0,4}")
_PLAIN_LETTERS = str.maketrans({"ß": "ss", "ł": "l", "Ł": "L", "ø": "o", "Ø": "O"})
_DATE_WORDS = frozenset({"date", "dt", "datetime", "time", "timestamp", "ts", "at", "on"})
_LONGEST_PHRASE = 8
_LONGEST_GLUED = 40


class Strength(Flag):
    HINT = auto()
    """The name means the class if the values agree."""
    PERSONAL = auto()
    """The name means the class if it is said of people."""
    CLEAR = auto()
    FAINT = auto()
    """The name means the class if the values agree and it is said of people."""


@dataclass(frozen=True)
class Name:
    words: tuple[str, ...]
    suggests: Mapping[str, Strength]
    """By the name of the data class."""
    is_plain: bool
    """Whether all its words name a class, an owner or a variant, as in `customer_home_phone`."""
    says_otherwise: bool
    """Whether it names a thing, a measure or a code, and so explains values that only resemble personal data."""
    is_about_people: bool
    is_about_things: bool
    known_share: float


def split_words(name: str) -> list[str]:
    """The lower-case words of a name in any casing, without accents."""
    letters = unicodedata.normalize("NFKD", name.translate(_PLAIN_LETTERS))
    return [word.lower() for word in _WORD.findall("".join(c for c in letters if not unicodedata.combining(c)))]


class NameReader:
    """Reads names against a set of data classes."""

    def __init__(self, data_classes: Sequence[DataClass]) -> None:
        self._phrases: dict[str, list[tuple[DataClass, Strength]]] = defaultdict(list)
        for data_class in data_classes:
            lists = (data_class.hints, data_class.personal, data_class.names)
            for strength, phrases in zip((Strength.HINT, Strength.PERSONAL, Strength.CLEAR), lists, strict=True):
                for phrase in phrases.split():
                    self._phrases[phrase if phrase.isascii() else "".join(split_words(phrase))].append(
                        (data_class, strength)
                    )
        explaining = {word for each in data_classes if each.only_explains for word in each.names.split()}
        self._other_matters = THINGS | ATTRIBUTES | explaining | (COMMON - QUALIFIERS)
        self._vocabulary = self._other_matters | PEOPLE | QUALIFIERS | QUESTIONS | VAGUE | {*self._phrases, *SPELT_OUT}

    def read(self, name: str) -> Name:
        parts = (part for word in split_words(_POSSESSIVE.sub("", name)) for part in self._unglue(word))
        words = tuple(one if (one := self._singular(part)) in PEOPLE else SPELT_OUT.get(part, part) for part in parts)
        found = self._find_phrases(words)
        named = {place for start, end in found for place in range(start, end)}
        suggests: dict[str, Strength] = {}
        for (start, end), phrase in found.items():
            for data_class, strength in self._phrases[phrase]:
                if level := _in_context(data_class, strength, words[:start], words[end:]):
                    suggests[data_class.name] = level | suggests.get(data_class.name, level)
        for word in set(words) - self._vocabulary:
            for data_class in self._hidden_in(word):
                suggests.setdefault(data_class.name, Strength.HINT)
            for data_class in self._after_a_prefix(word):
                suggests.setdefault(data_class.name, Strength.FAINT)
        known = [
            place in named or self._singular(word) in self._vocabulary
            for place, word in enumerate(words)
            if not word.isdigit()
        ]
        # In `store_manager` the store only says which manager.
        subject = list(
            takewhile(
                lambda word: PEOPLE.isdisjoint((word, word.removesuffix("s"))), map(self._singular, reversed(words))
            )
        )
        exact = {
            place for run, phrase in found.items() if "".join(words[slice(*run)]) == phrase for place in range(*run)
        }
        return Name(
            words,
            suggests,
            is_plain=not QUESTIONS.intersection(words[:1])
            and all(place in exact or _is_neutral(word) for place, word in enumerate(words)),
            says_otherwise=any(word in self._other_matters for word in subject),
            is_about_people=len(subject) < len(words) and THINGS.isdisjoint(subject),
            is_about_things=any(word in THINGS and word not in RECORDS for word in subject),
            known_share=sum(known) / max(len(known), 1),
        )

    @cached_property
    def _by_slip(self) -> dict[str, str]:
        return {slip: phrase for phrase in self._phrases for slip in _slips(phrase)}

    def _singular(self, word: str) -> str:
        for form in (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y"):
            if form in self._vocabulary:
                return form
        return word

    def _find_phrases(self, words: tuple[str, ...]) -> dict[tuple[int, int], str]:
        """Runs of words that are a class's name, but not those inside a longer one: `address` in `ip_address`."""
        runs = {
            (start, end): phrase
            for start in range(len(words))
            for end in range(start + 1, min(start + _LONGEST_PHRASE, len(words)) + 1)
            if (phrase := self._singular("".join(words[start:end]))) in self._phrases
        }
        return {
            run: phrase
            for run, phrase in runs.items()
            if not any(other != run and other[0] <= run[0] and run[1] <= other[1] for other in runs)
        }

    def _unglue(self, word: str) -> list[str]:
        """The fewest known words that make up this one, as in `billingzip`, or else the word itself."""
        if len(word) > _LONGEST_GLUED or self._singular(word) in self._vocabulary:
            return [word]
        best: dict[int, list[str]] = {0: []}
        for end in range(2, len(word) + 1):
            splits = [
                [*parts, part]
                for start, parts in best.items()
                if (part := word[start:end]) in self._vocabulary and (len(part) > 2 or part in ("id", "no", "nr", "ip"))
            ]
            if splits:
                best[end] = min(splits, key=len)
        return best.get(len(word), [word])

    def _after_a_prefix(self, word: str) -> list[DataClass]:
        """Classes whose short name follows the letters of a table, as in `EMSSN`."""
        ends = (end for cut in (1, 2, 3) if len(end := word[cut:]) >= 3 and end in self._phrases)
        found = [
            each for end in ends for each, _ in self._phrases[end] if each.classification and NAME not in each.terms
        ]
        return found if found and not is_ordinary_word(word) else []

    def _hidden_in(self, word: str) -> list[DataClass]:
        """Classes whose name begins or ends an unknown word, as in `rechnungsadresse`, or is misspelt in it."""
        cuts = range(6, min(len(word), _LONGEST_GLUED))
        misspelt = {self._by_slip[slip] for slip in _slips(word) if slip in self._by_slip}
        return [
            data_class
            for part in sorted({word[:cut] for cut in cuts} | {word[-cut:] for cut in cuts} | misspelt)
            for data_class, strength in self._phrases.get(part, ())
            if strength is Strength.CLEAR
        ]


def is_numbered(name: str) -> bool:
    """Whether the name is only a position, such as `column_3` or `c3`."""
    return _NUMBERED.fullmatch(name[:_LONGEST_GLUED]) is not None


def _slips(word: str) -> list[str]:
    """Two long words that share one of these differ by a letter."""
    return [word[:cut] + word[cut + 1 :] for cut in range(1, len(word) + 1)] if 7 <= len(word) <= _LONGEST_GLUED else []


def _is_neutral(word: str) -> bool:
    return word.isdigit() or word in QUALIFIERS or word in PEOPLE


def _is_abbreviation(word: str) -> bool:
    """Many schemas begin each name with a few letters that stand for its table, as in `dd_acct`."""
    return len(word) <= 3 and not any(word in known for known in (THINGS, ATTRIBUTES, QUESTIONS))


def _in_context(
    data_class: DataClass, strength: Strength, before: tuple[str, ...], after: tuple[str, ...]
) -> Strength | None:
    """What is left of a phrase's strength, given the words around it."""
    if data_class.only_explains:
        return Strength.HINT if after else strength
    if "not" in before or before[-1:] == ("non",):
        return None
    if data_class.nature is Nature.DATE:
        before, after = (tuple(word for word in words if word not in _DATE_WORDS) for words in (before, after))
    if GOVERNMENT_ID in data_class.terms and strength is Strength.CLEAR and after == ("id",):
        return Strength.HINT | Strength.PERSONAL
    if before and before[-1] in PEOPLE and before[0] not in QUESTIONS:
        before = ()
    if (before or after) and not set(data_class.unless.split()).isdisjoint(before + after):
        return None
    if any(word in ATTRIBUTES and not _is_neutral(word) for word in after):
        return None
    if strength is Strength.HINT and before and _is_abbreviation(before[0]):
        before = before[1:]
    if strength is not Strength.CLEAR:
        others = [word for word in before + after if not _is_neutral(word)]
        is_unexplained = not any(word in known for word in others for known in (THINGS, ATTRIBUTES, QUESTIONS, COMMON))
        is_telling = NAME not in data_class.terms and data_class.name != "username"
        return strength if not others else Strength.FAINT if is_unexplained and is_telling else None
    if before and before[0] in QUESTIONS:
        return Strength.HINT
    return strength if all(map(_is_neutral, after)) else Strength.HINT
