"""Ways in which text stands for numbers, dates and flags. Each says how it is rewritten as the plain one."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.numerals import (
    CURRENCY_SIGNS,
    MINUS,
    NEGATIVES,
    SURELY_DECIMAL_COMMA,
    SURELY_DECIMAL_POINT,
    Rewrite,
    rewritten,
    share,
    without_currency,
)
from airflow_governance.quality.sql import Fragment, Sql


class Family(Enum):
    TEXT = auto()
    NUMBER = auto()
    MOMENT = auto()
    FLAG = auto()
    OPAQUE = auto()
    """Bytes, documents and times of day, which are only counted."""


_DAY = (
    r"(?:[1-9]\d{3}|0\d\d[1-9])-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30)"
    r"|(?:0[13578]|1[02])-31)|(?:\d\d(?:0[48]|[2468][048]|[13579][26])|(?:[2468][048]|[13579][26])00)-02-29"
)
# Every database can convert whatever matches these.
_PLAIN = {
    Family.NUMBER: r"[-+]?(?:\d{1,20}(?:\.\d{0,30})?|\.\d{1,30})(?:[eE][-+]?0?[0-6]?\d)?",
    Family.MOMENT: rf"(?:{_DAY})(?:[ T](?:[01]\d|2[0-3]):[0-5]\d(?::[0-5]\d(?:\.\d+)?(?:Z| UTC|[-+][\d:]{{2,5}})?)?)?",
    Family.FLAG: "true|false|True|False|TRUE|FALSE",
}
_PARSED = {
    Family.NUMBER: "CAST(:x AS DOUBLE)",
    Family.MOMENT: "parse_seconds(SUBSTRING(:x, 1, 19))",
    Family.FLAG: "1",
}
MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_ENOUGH, _NEARLY_ALL = 0.5, 0.95


@dataclass(frozen=True)
class Notation:
    family: Family
    rewrites: tuple[Rewrite, ...] = ()

    def number(self, text: Fragment) -> Sql:
        """Null where the text is not written in this way."""
        plain = Sql("without_spaces(:x)", x=text)
        for pattern, replacement in self.rewrites:
            plain = Sql("rewritten(:x, :y, :z)", x=plain, y=pattern, z=replacement)
        parsed = Sql(_PARSED[self.family], x=plain)
        return Sql("CASE WHEN matches(:x, :form) THEN :y END", x=plain, form=_PLAIN[self.family], y=parsed)

    def fit(self, texts: pa.Array) -> float:
        return share(rewritten(texts, self.rewrites), _PLAIN[self.family])


PADDING = (
    (r"^([0-9]{4})-([0-9]-)", r"\1-0\2"),
    (r"^([-0-9]{7})-([0-9]( |$))", r"\1-0\2"),
    (r"^([-0-9]{10}) ([0-9]:)", r"\1 0\2"),
)
"""Gives the month, the day and the hour of a moment their leading zeros."""
_LATER_NUMBERS_AND_NAME = "|".join(
    f"[0-9]{{{2 * (12 - number)}}}(?:{name}|{name[:3]}{'t?' * (name == 'september')})"
    for number, name in enumerate(MONTHS, 1)
)
MONTHS_AS_NUMBERS = (
    (r"^([0-9]{4})-([A-Za-z])", r"\1-010203040506070809101112\2"),
    (rf"(?i)^([0-9]{{4}})-[0-9]*([0-9]{{2}})(?:{_LATER_NUMBERS_AND_NAME})-", r"\1-\2-"),
)
"""For a moment that has its month second. All twelve numbers go before the name, which then picks its own.

A step for each month would take six times the passes, and nest deeper than SQLite's parser reads.
"""
_LATER_HOURS_AND_HOUR = "|".join(
    f"[0-9]{{{2 * (23 - hour)}}}{'ap'[hour // 12]}{hour % 12 or 12:02}" for hour in range(24)
)
_ALL_HOURS = "".join(f"{hour:02}" for hour in range(24))
HOURS_OF_24 = (
    (r"^([-0-9]{10}) ([0-9]{2})(:[0-9:.]+) ?([AaPp])[Mm]$", rf"\1 {_ALL_HOURS}\4\2\3"),
    (rf"(?i)^([-0-9]{{10}}) [0-9]*([0-9]{{2}})(?:{_LATER_HOURS_AND_HOUR}):", r"\1 \2:"),
)
"""For a padded moment that ends in AM or PM. It picks its hour as a month's name picks its number."""
UNCLEAR_NUMBER = Notation(Family.NUMBER, ((r"^-?[1-9][0-9]?[0-9]?[.][0-9]{3}$", "?"),))
"""Reads neither 1.200 nor 1,200."""


def _date(*rewrites: Rewrite) -> Notation:
    return Notation(Family.MOMENT, (*rewrites, *PADDING))


def ungrouping(mark: str, decimal_mark: str) -> Rewrite:
    groups = rf"{mark}([0-9]{{3}}){mark}?([0-9]{{3}}|){mark}?([0-9]{{3}}|)"
    return rf"^(-?[0-9]{{1,3}}){groups}([{decimal_mark}][0-9]+|)$", r"\1\2\3\4\5"


_YEAR_LAST = r"^([0-9][0-9]?)[-./]([0-9][0-9]?)[-./]([0-9]{4}),?"
_DAY_NUMBER, _MONTH_NAME = "([0-9][0-9]?)(?:st|nd|rd|th|[.])?", "([A-Za-z]{3,9})[.]?"
_DAY_AND_NAME = rf"^{_DAY_NUMBER}[-/ ]?{_MONTH_NAME},?[-/ ]?([0-9]{{4}}),?"
_NAME_AND_DAY = rf"^{_MONTH_NAME}[-/ ]{_DAY_NUMBER},?[-/ ]([0-9]{{4}}),?"
_YEAR_LAST_DATES = (_date((_YEAR_LAST, r"\3-\2-\1")), _date((_YEAR_LAST, r"\3-\1-\2")))
_YEAR_FIRST_DATE = _date((r"^([0-9]{4})[-./]([0-9][0-9]?)[-./]", r"\1-\2-"))
_NAMED_DATE = _date((_DAY_AND_NAME, r"\3-\2-\1"), (_NAME_AND_DAY, r"\3-\1-\2"), *MONTHS_AS_NUMBERS)

_DECIMAL_COMMA = (r"^(-?[0-9]+),([0-9]+)$", r"\1.\2")
_THOUSANDS_COMMA = ungrouping(",", ".")
_ONLY_FOR_THOUSANDS = "['\N{RIGHT SINGLE QUOTATION MARK}\N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
_IS_DRESSED = rf".*(?:[{CURRENCY_SIGNS}(,{MINUS}]|{_ONLY_FOR_THOUSANDS}).*|.*-"
_COULD_BE_ANY = rf"[^\pL]*\d(?:[^\pL]|[eETZUC])*(?:[AaPp][Mm])?|(?i:true|false)|(?:{_DAY_AND_NAME}|{_NAME_AND_DAY}).*"


def notation_of(texts: pa.Array) -> Notation | None:
    """The one that fits a sample best. None if two fit as well, as they do for 01/02/2024 and 1,234."""
    texts = pc.utf8_trim(texts, " ")
    if share(texts, _COULD_BE_ANY) < _ENOUGH:
        return None
    undressing = _undressing(texts)
    plain = (Notation(Family.NUMBER, undressing), Notation(Family.MOMENT), Notation(Family.FLAG))
    fits, bare = {each: each.fit(texts) for each in plain}, rewritten(texts, undressing)
    # A few values in another notation are faults, and no reason to read the column in that one.
    if max(fits.values()) < _NEARLY_ALL:
        numbers = (Notation(Family.NUMBER, (*undressing, *each)) for each in _other_marks(bare))
        fits |= {each: each.fit(texts) for each in (*numbers, *_other_dates(texts))}
    best, *rivals = (each for each, fit in fits.items() if fit == max(fits.values()))
    if (best not in plain and rivals) or (best is plain[0] and _has_idle_zeros(bare)):
        return None
    return best if fits[best] >= _ENOUGH else None


def _undressing(texts: pa.Array) -> tuple[Rewrite, ...]:
    """Takes off what can mean only one thing: the column's one currency, its way to write a minus, sure thousands."""
    if not share(texts, _IS_DRESSED):
        return ()
    sign = next((each for each in CURRENCY_SIGNS if share(texts, f".*[{each}].*") >= _ENOUGH), None)
    steps = [*without_currency(sign)] if sign else []
    if not share(rewritten(texts, steps), r"-\d.*"):
        steps += NEGATIVES
    steps.append(ungrouping(_ONLY_FOR_THOUSANDS, ".,"))
    bare = rewritten(texts, steps)
    # Only the euro is often written with a decimal comma.
    is_grouped = sign not in (None, "€") or share(bare, r".*\d,\d{3}[.,]\d+")
    if is_grouped and not share(bare, SURELY_DECIMAL_COMMA):
        steps.append(_THOUSANDS_COMMA)
    return tuple(_those_that_change(texts, steps))


def _those_that_change(texts: pa.Array, steps: list[Rewrite]) -> Iterator[Rewrite]:
    """Each step costs a pass over all rows."""
    for step in steps:
        before, texts = texts, rewritten(texts, [step])
        if before != texts:
            yield step


def _other_marks(bare: pa.Array) -> Iterator[tuple[Rewrite, ...]]:
    yield (_THOUSANDS_COMMA,)
    commas, points = share(bare, SURELY_DECIMAL_COMMA), share(bare, SURELY_DECIMAL_POINT)
    # Where all values have several points they are ids or addresses.
    has_millions = 0 < share(bare, r"-?\d{1,3}(?:\.\d{3}){2,}") < _NEARLY_ALL
    if (commas or has_millions) and not points:
        yield ungrouping("[. ]", ","), _DECIMAL_COMMA
    elif commas >= points:
        yield (_DECIMAL_COMMA,)


def _other_dates(texts: pa.Array) -> tuple[Notation, ...]:
    dates: tuple[Notation, ...] = _YEAR_LAST_DATES
    if share(texts, r"\d{4}[-./]\d.*") >= _ENOUGH:
        dates = (_YEAR_FIRST_DATE,)
    elif share(texts, r".*\pL{3}.*\d{4}.*") >= _ENOUGH:
        dates = (_NAMED_DATE,)
    hours = HOURS_OF_24 if share(texts, r".*:\d\d ?[AaPp][Mm]") else ()
    return tuple(Notation(Family.MOMENT, (*each.rewrites, *hours)) for each in dates)


def _has_idle_zeros(bare: pa.Array) -> bool:
    """As a fraction, 1.200 would stand beside 3.000, or be 1.2 beside 3."""
    if not share(bare, r"-?[1-9]\d{0,2}\.\d\d0"):
        return False
    return bool(share(bare, r"-?[1-9]\d{0,2}")) and not share(bare, rf"{SURELY_DECIMAL_POINT}|-?\d{{4}}.*")
