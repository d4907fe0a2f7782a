"""How strongly a column's name, or its values, speak for one data class."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import NAME, DataClass, Kind, Nature, Sign
from airflow_governance.classify.lexicon import is_ordinary_word
from airflow_governance.classify.naming import Name, Strength, is_numbered
from airflow_governance.classify.patterns import DATE_OR_CODE, searched_together
from airflow_governance.classify.vocabulary import PEOPLE, QUALIFIERS, VAGUE
from airflow_governance.model.findings import Finding

_TRIES, _TRIES_FOR_A_RARE_SIGN = 64, 256
_SHAPE_FOR_A_HINT = 0.6
_SHAPE_FOR_A_STRICT_CLASS = 0.98


@dataclass(frozen=True)
class Surroundings:
    """What the rest of the table says about a column."""

    about_people: bool = False
    about_things: bool = False
    terms_nearby: tuple[frozenset[str], ...] = ()
    """The terms of the columns within one place, within two, and so on."""
    classes_nearby: frozenset[str] = frozenset()
    may_guess: bool = False
    """Whether all better evidence has been weighed."""


class SignIndex:
    """Tries the patterns of all signs at once on a few values, so that most are never run on the whole sample."""

    def __init__(self, data_classes: Sequence[DataClass]) -> None:
        self._signs = [(each, sign) for each in data_classes for sign in each.signs]
        self._patterns = searched_together((sign.pattern for _, sign in self._signs), whole=True)

    def worth_trying(self, texts: Sequence[str]) -> list[tuple[DataClass, Sign]]:
        hits = [0] * len(self._signs)
        for text in texts:
            for place in self._patterns.Match(text.encode(errors="replace")) or ():
                hits[place] += 1
        return [pair for pair, count in zip(self._signs, hits, strict=True) if count > pair[1].share * len(texts) / 4]


def by_name(data_class: DataClass, column: Column, name: Name, around: Surroundings, source: str) -> Finding | None:
    """The finding that a name, or a comment, supports. The type and the values can overrule it."""
    strength = name.suggests[data_class.name]
    kind = column.kind or Kind.TEXT
    if kind is Kind.DATE and column.mostly(DATE_OR_CODE, 0.95):
        kind |= Kind.TEXT
    if not kind & data_class.kinds:
        return None
    # `clicks_email` counts something, and a comment can mention anything.
    may_be_a_count = bool(column) and column.kind is Kind.NUMBER and data_class.shape and not data_class.is_custom
    is_clear = Strength.CLEAR in strength and (name.is_plain or (source == "name" and not may_be_a_count))
    if source not in ("name", "comment") and not (
        data_class.shape and column.share(data_class.shape) >= _SHAPE_FOR_A_HINT
    ):
        return None
    is_personal = Strength.PERSONAL in strength and (name.is_about_people or around.about_people)
    if not column:
        is_unreadable = column.kind is Kind.BINARY and len(column.sample.values) > 0
        unexplained = name.is_plain and not (is_unreadable or column.sample.is_key or around.about_things)
        if is_clear or is_personal or unexplained:
            seen = "the values are not text" if is_unreadable else "no values seen"
            return _finding(data_class, 0.7 if is_clear else 0.55, None, f"{source} suggests it; {seen}")
        return None

    rate = column.share(data_class.shape) if data_class.shape else None
    if data_class.strict and (rate or 0) < _SHAPE_FOR_A_STRICT_CLASS:
        return None
    if not is_clear:
        is_faintly_hinted = Strength.FAINT in strength and around.about_people and not name.says_otherwise
        is_hinted = strength & (Strength.HINT | Strength.CLEAR) or is_faintly_hinted
        has_shape = is_hinted and (rate or 0) >= _SHAPE_FOR_A_HINT
        if not (is_personal or has_shape) or (column.sample.is_key and column.kind is Kind.NUMBER and not has_shape):
            return None
        # `cards` and `phones` are counted.
        if rate == 0 and data_class.nature is Nature.IDENTIFIER and column.share(r"\d{1,4}") == 1:
            return None
        if data_class.doubt and not (is_personal and name.is_about_people) and data_class.doubt(column):
            return None
    confidence = (0.7 if is_clear else 0.6) + 0.29 * (rate or 0)
    matched = "" if rate is None else f"; {_matched(rate, column)}"
    return _finding(data_class, confidence, rate, f"{source} suggests it{matched}")


def by_sign(data_class: DataClass, sign: Sign, column: Column, name: Name, around: Surroundings) -> Finding | None:
    """The finding that the values support, if the name doesn't explain them away."""
    if pa.types.is_temporal(column.sample.type) and Kind.DATE not in data_class.kinds:
        return None
    is_suggested = data_class.name in name.suggests
    if not _fits_in(data_class, sign, column, name, around):
        return None
    if not is_suggested and _is_explained_away(data_class, sign, column, name):
        return None
    needed = sign.share * (0.6 if is_suggested and not around.about_things and not sign.certain else 1)
    patterned = column.share(sign.pattern)
    if patterned < needed or (sign.when and not sign.when(column)):
        return None
    rate = column.share(sign.pattern, sign.check, _TRIES_FOR_A_RARE_SIGN if sign.share < 0.05 else _TRIES)
    # A tenth of any numbers pass a checksum.
    if rate < needed or (sign.certain and rate < patterned / 2):
        return None
    # A mere form proves less than a name that means something else. The dictionary is slow to load, so this is last.
    is_a_form = (sign.near or sign.among_people or sign.when) and not (sign.certain or sign.inside or sign.check)
    if is_a_form and not name.suggests and any(map(_means_something, name.words)):
        return None

    if sign.inside:
        return _finding(data_class, 0.6 + 0.3 * rate, rate, f"about {rate:.0%} of {len(column):,} values have some")
    context = "; it is beside related columns" if sign.near else "; the table is about people" * sign.among_people
    base = 0.65 if sign.certain else 0.55 if not context else 0.45 if sign.check else 0.3
    return _finding(data_class, base + 0.3 * rate, rate, _matched(rate, column) + context)


def _fits_in(data_class: DataClass, sign: Sign, column: Column, name: Name, around: Surroundings) -> bool:
    """Whether the column stands where the sign needs it to."""
    is_unnamed = is_numbered(column.sample.name)
    if sign.unnamed and not (around.may_guess and (is_unnamed or name.is_plain or data_class.name in name.suggests)):
        return False
    # Storms, ships and chairs are called `Anna` too.
    names_a_thing = around.about_things and not around.about_people and not name.is_about_people
    if (
        names_a_thing
        and NAME in data_class.terms
        and name.words[-1:] == ("name",)
        and not (sign.certain and " " in column.probe[0])
    ):
        return False
    if sign.among_people and not around.about_people:
        return False
    if not sign.near:
        return True
    # Where columns have names, an address that already has its postal code says nothing about the next number.
    is_wanted = is_unnamed or data_class.name not in around.classes_nearby
    return is_wanted and any(sign.near in terms for terms in around.terms_nearby[: sign.within])


def _is_explained_away(data_class: DataClass, sign: Sign, column: Column, name: Name) -> bool:
    if sign.certain:
        return not set(data_class.unless.split()).isdisjoint(name.words)
    return (name.says_otherwise or column.sample.is_key) and not (sign.inside or data_class.only_explains)


def _means_something(part_of_name: str) -> bool:
    is_telling = len(part_of_name) > 2 and not any(part_of_name in each for each in (PEOPLE, QUALIFIERS, VAGUE))
    return is_telling and part_of_name.isalpha() and is_ordinary_word(part_of_name)


def _matched(rate: float, column: Column) -> str:
    return f"{rate:.0%} of {len(column):,} values match"


def _finding(data_class: DataClass, confidence: float, rate: float | None, reason: str) -> Finding:
    rounded = None if rate is None else round(rate, 3)
    return Finding(data_class.name, data_class.classification, round(confidence, 2), rounded, reason)
