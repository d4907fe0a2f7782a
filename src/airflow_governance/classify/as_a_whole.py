"""Conditions on a column as a whole, for values that prove nothing one at a time."""

import re
from statistics import median

from airflow_governance.classify import lexicon
from airflow_governance.classify.column import Column, spread
from airflow_governance.classify.data_class import Kind
from airflow_governance.classify.digits.checksums import digits_of
from airflow_governance.classify.patterns import IPV4
from airflow_governance.classify.vocabulary import PEOPLE

_TIME = re.compile(r"1[2-9][0-9]{8}(?:[0-9]{3})?|(?:19|20)[0-9]{2}[01][0-9][0-3][0-9]+")
PRECISE_DEGREES = r"[-+]?(?:1[0-7]\d|\d\d?)\.\d{4,}"
ROUGH_DEGREES = r"[-+]?(?:1[0-7]\d|\d\d?)\.\d+"


def varied(column: Column) -> bool:
    """Not a handful of categories."""
    return column.distinct >= min(8, len(column) / 2)


def many(column: Column) -> bool:
    return column.distinct >= 12


def beside_surnames(column: Column) -> bool:
    def has_surnames(other: Column) -> bool:
        names = [text for text in other.probe if text[0].isupper() and not any(map(str.isdigit, text))]
        return varied(other) and sum(map(lexicon.is_like_a_name, names)) >= 0.7 * len(other.probe) > 0

    return varied(column) and any(map(has_surnames, column.around(reach=1)))


def mostly_unique(column: Column) -> bool:
    return column.distinct >= 0.7 * len(column)


def several(column: Column) -> bool:
    """Enough values that they don't all pass a checksum by chance."""
    return column.distinct >= 3


def not_constant(column: Column) -> bool:
    return column.distinct >= 2


def scattered(column: Column) -> bool:
    """Many numbers from all over their range, which a counter or a clock would not give."""
    return len({digits_of(text)[-10:][:3] for text in column.probe}) >= 4 and column.distinct >= 20


def spans_all_prefixes(column: Column) -> bool:
    return column.distinct >= 40 and len({text[0] for text in column.probe}) >= 5


def issued_at_random(column: Column) -> bool:
    """Unlike a counter, a date, the seconds since 1970 or the bar code of a product."""
    digits = sorted({digits_of(text)[:30] for text in column.probe} - {""})
    is_time = all(map(_TIME.fullmatch, digits))
    is_round = all(each.endswith("000") for each in digits)
    is_dense = len(digits) > 1 and abs(int(digits[-1]) - int(digits[0])) < 2 * column.distinct
    is_a_bar_code = len(digits) > 2 and all(map(_passes_gs1, digits))
    return mostly_unique(column) and not (is_time or is_round or is_dense or is_a_bar_code)


def _passes_gs1(digits: str) -> bool:
    return sum(int(digit) * (3 if place % 2 else 1) for place, digit in enumerate(reversed(digits))) % 10 == 0


def like_pay(column: Column) -> bool:
    """Sums of a month's or a year's pay: of one order of magnitude, and none of them nothing."""
    written = (re.sub(r"[.,](?:[0-9]{1,2}|[0-9]{4,})$", "", text) for text in column.probe)
    sums = sorted(int(digits) for text in written if (digits := digits_of(text)))
    low, middle, high = (sums[len(sums) * tenths // 10] for tenths in (1, 5, 9))
    is_round = sum(each % 10 == 0 for each in sums) >= 0.6 * len(sums)
    is_money = is_round or column.share(r".*[$€£].*|.*[.,]\d\d") > 0.5
    is_in_range = 900 <= middle <= 400_000 if is_money else 15_000 <= middle <= 200_000 and high <= 5 * low
    return is_in_range and 1.2 * low <= high <= 12 * low and unlike_a_counter(column)


def made_up_by_each(column: Column) -> bool:
    """Values that their owners chose, unlike codes, which share a prefix or a length."""
    probe = column.probe
    return mostly_unique(column) and len({text[:2] for text in probe}) > len(probe) / 3


def unlike_versions(column: Column) -> bool:
    """Version numbers have the form of IPv4 addresses, but small parts."""
    octets = [[int(part) for part in re.findall(r"\d{1,3}", text)] for text in spread(column.matching(IPV4 + ".*"))]
    return sum((max(each) > 40 and each[0] >= 10) or each[:2] == [10, 0] for each in octets) >= 0.3 * len(octets)


def unlike_firms(column: Column) -> bool:
    """Many firms are called by their founders' surnames."""
    return varied(column) and sum(map(lexicon.is_business, column.probe)) < 0.1 * len(column.probe)


def unlike_people(column: Column) -> bool:
    """Whether names are those of businesses, places or things."""

    def is_thing(text: str) -> bool:
        words = lexicon.words_of(text)
        if lexicon.is_business(text) or lexicon.is_country_or_region(text):
            return True
        if lexicon.could_be_a_name(text) or lexicon.is_full_name(text):
            return False
        # "Customer 17" stands in for a person.
        return (
            any(word.isalpha() and lexicon.is_ordinary_word(word) for word in words)
            and PEOPLE.isdisjoint(words)
            and "name" not in words
        )

    return bool(column) and sum(map(is_thing, column.probe)) > 0.4 * len(column.probe)


def could_be_towns(column: Column) -> bool:
    wider = sum(lexicon.is_country_or_region(text) or lexicon.is_business(text) for text in column.probe)
    counties = sum(text.endswith(" County") for text in column.probe)
    known = sum(map(lexicon.is_city, column.probe)) > 0.3 * len(column.probe)
    words = sum(not lexicon.is_city(text) and lexicon.is_ordinary_word(text.split()[-1]) for text in column.probe)
    if column.share("[A-Z]{2,4}(?:-[A-Z]{2,4})*|[A-Z][a-z]{2,}[A-Z].*") > 0.5:
        return False
    return (varied(column) or known or not words) and wider + counties + words < 0.3 * len(column.probe)


def is_latitude(column: Column) -> bool:
    return _axis(column, PRECISE_DEGREES) == "latitude"


def is_longitude(column: Column) -> bool:
    return _axis(column, PRECISE_DEGREES) == "longitude"


def is_rough_latitude(column: Column) -> bool:
    return _axis(column, ROUGH_DEGREES, signed=True) == "latitude"


def is_rough_longitude(column: Column) -> bool:
    return _axis(column, ROUGH_DEGREES, signed=True) == "longitude"


def _axis(column: Column, pattern: str, signed: bool = False) -> str | None:
    """Coordinates come as two columns side by side. Three or more such columns are measurements."""

    def degrees(other: Column | None) -> list[float]:
        if other is None or not other.mostly(pattern, 0.8):
            return []
        return [float(text) for text in other.probe if re.fullmatch(pattern, text, re.ASCII)]

    left, right = (column.before, column) if degrees(column.before) else (column, column.after)
    first, second = degrees(left), degrees(right)
    if not (left and right and first and second) or degrees(left.before) or degrees(right.after):
        return None
    if median(map(abs, first + second)) < 3 or (signed and min(first + second) >= 0):
        return None
    # Shares and sizes start at nothing, and places that reach the equator cross it.
    if min(first + second) >= 0 and all(min(each) < max(each) / 10 for each in (first, second)):
        return None
    latitude = next((each for each, numbers in ((left, first), (right, second)) if max(map(abs, numbers)) <= 90), None)
    if latitude is None:
        return None
    return "latitude" if latitude is column else "longitude"


def unlike_a_counter(column: Column) -> bool:
    """Row numbers and years fill their range, and postal codes don't. A first column of unique numbers is a key."""
    if column.before is None and column.kind is Kind.NUMBER and column.distinct == len(column):
        return False
    numbers = [int(text) for text in column.probe if text.isascii() and text.isdigit() and len(text) < 10]
    if len(numbers) < 0.9 * len(column.probe) or column.distinct < 3:
        return True
    return max(numbers) - min(numbers) > 1.2 * column.distinct and not 1900 <= min(numbers) <= max(numbers) <= 2100
