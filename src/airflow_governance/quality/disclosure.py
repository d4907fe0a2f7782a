"""What of a column's measures may be shown."""

import re
from collections.abc import Iterable

import numpy as np

from airflow_governance.classify import tells_of_someone
from airflow_governance.classify.data_class import PAY
from airflow_governance.model.statistics import (
    Bin,
    Counted,
    Distribution,
    Statistics,
    Value,
    ValueStatistics,
    ValueType,
)
from airflow_governance.quality.measures import Cell, Group, Measures, Numbers
from airflow_governance.quality.notations import Family
from airflow_governance.quality.statistics import LEAST_FREQUENT, PERCENTILES
from airflow_governance.quality.subjects import Role

AMOUNT_FORMAT = re.compile(r"[^9]*9(?:[9,.]|[ 'x]999)*[^9]*")
"""One number, perhaps with a prefix or a unit."""

_PLAIN = re.compile(r"-?\d*\.\d+|\d{4}-\d\d-\d\d\S*|[A-Za-z]+")
_MOST_SHOWN = 10
_CROWD = 20
"""So many distinct values have to share a format or a range of lengths before it stands for none of them."""
_DIGITS_OF_A_DOUBLE = 12
_LEAST_CARD = 10**12


def statistics_of(measures: Measures, role: Role) -> Statistics:
    """The figures of any column, with `values` for the caller to drop if it is sensitive."""
    is_text = measures.inferred_type is ValueType.TEXT
    formats, lengths = (measures.formats, measures.lengths) if is_text else ([], None)
    # The length of `$99,999` is a bound on a salary, and `Aaaa` and `Aaaaaa` are Male and Female.
    sizes = [] if role.is_code else [each for each in formats if AMOUNT_FORMAT.fullmatch(each.text)]
    crowded = [each for each in formats if each.distinct >= _CROWD]
    is_pay = bool(role.data_class and PAY in role.data_class.terms)
    shows_sizes = is_pay or 2 * sum(each.cells for each in sizes) > measures.present
    is_anonymous = not shows_sizes and measures.distinct >= _CROWD
    # A format with no letter or digit is the value itself.
    telling = (each for each in formats if each.cells >= LEAST_FREQUENT or re.search("[Aa9x]", each.text))
    return Statistics(
        measures.inferred_type,
        measures.filled,
        measures.distinct,
        measures.unique,
        lengths if is_anonymous else None,
        _counted(each for each in crowded if is_anonymous and each not in sizes),
        ValueStatistics(lengths, _counted(telling), _frequent(measures), _distribution(measures)),
    )


def _counted(formats: Iterable[Group]) -> tuple[Counted, ...]:
    return tuple(Counted(each.text, each.cells) for each in formats)[:_MOST_SHOWN]


def _frequent(measures: Measures) -> tuple[Counted, ...]:
    if measures.reading.family is Family.OPAQUE:
        return ()
    found = [Counted(_value(measures, cell), count) for cell, count in measures.frequent]
    found.sort(key=lambda each: (-each.count, isinstance(each.value, str), each.value))
    strays = _strays([each.value for each in found])
    return tuple(each for each in found if each.value not in strays)[:_MOST_SHOWN]


def _distribution(measures: Measures) -> Distribution | None:
    numbers = measures.numbers
    if numbers is None or not numbers.ranked or not measures.is_typed:
        return None
    least, most, *quantiles = (_value(measures, numbers.percentile(each)) for each in (0, 100, *PERCENTILES))
    if _strays([each for each in (least, most, *quantiles) if isinstance(each, int) and each >= _LEAST_CARD]):
        return None
    return Distribution(
        least,
        most,
        _computed(measures, numbers.sum / numbers.cells),
        {str(percent / 100): value for percent, value in zip(PERCENTILES, quantiles, strict=True)},
        _histogram(measures, numbers),
    )


def _histogram(measures: Measures, numbers: Numbers) -> tuple[Bin, ...]:
    low, count = numbers.percentile(0).number or 0, max(numbers.bins) + 1
    edges = [_computed(measures, low + index * numbers.bin_width) for index in range(count + 1)]
    return tuple(Bin(edges[index], edges[index + 1], numbers.bins.get(index, 0)) for index in range(count))


def _computed(measures: Measures, number: float) -> Value:
    """Without the last digits, which depend on the order in which a database adds."""
    is_moment = measures.reading.family is Family.MOMENT
    return _value(measures, Cell(None, float(round(number) if is_moment else f"{number:.{_DIGITS_OF_A_DOUBLE}g}")))


def _value(measures: Measures, cell: Cell) -> Value:
    text, number = cell
    if number is None or not measures.is_typed:
        return text or ""
    if measures.reading.family is Family.FLAG:
        return (text or "").lower()
    if measures.reading.family is Family.MOMENT:
        moment = np.datetime64(round(number * 1000), "ms")
        return str(
            moment.astype(
                "M8[D]" if measures.inferred_type is ValueType.DATE else "M8[s]" if number.is_integer() else "M8[ms]"
            )
        )
    if text and re.fullmatch(r"-?\d+", text):
        return int(text)
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


def _strays(values: list[Value]) -> set[Value]:
    """The values that hold an identifier. Bare digits are a card only after that word, so they are tried there too."""
    texts = {value: f"card {value}" if str(value).isdigit() else str(value) for value in values}
    return {
        value
        for value, text in texts.items()
        if len(text) > 5 and not _PLAIN.fullmatch(text) and tells_of_someone(text)
    }
