"""Whether the dates in a column are spread as those of births are."""

import re
from datetime import date
from statistics import median

from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import Kind

_YEAR = re.compile(r"(?<![\d:.])(?:1[89]|20)\d\d|(?<=\d\.)(?:19|20)\d\d\b")
_SHORT_YEAR = re.compile(r"(?:\w+[-/. ]\w+(?:[-/. ]|, )|\d\d?[A-Za-z]{3})(\d\d)(?:,? \d\d?:.*)?")
_TIME_OF_DAY = re.compile(r"[T ](?!0?0:00|12:00(?::00)? ?[Aa][Mm])\d\d?:\d\d")
_WORKING_AGE = 15


def like_births(column: Column) -> bool:
    """Whole days, long past, and spread over many years or else a youth before the table's other dates."""
    years = _birth_years(column)
    if not years:
        return False
    age, others = date.today().year - median(years), _other_medians(column)
    if any(other <= median(years) - _WORKING_AGE for other in others):
        return False
    if age >= 22 and any(median(years) + _WORKING_AGE <= other for other in others):
        return True
    # Few rows have a narrow spread by chance.
    needed = 0 if age >= 55 else 8 if age >= 32 else 15
    return age >= 20 and _span(years) >= (needed if len(years) >= 8 else needed / 2)


def like_births_of_the_young(column: Column) -> bool:
    """A class or a cohort, where the column's place says that it describes the person."""
    years = _birth_years(column)
    is_earliest = bool(years) and all(other > median(years) for other in _other_medians(column))
    return is_earliest and date.today().year - median(years) >= 18 and column.distinct >= 0.7 * len(column)


def like_births_alone(column: Column) -> bool:
    """With no people in sight, a series in order of time is something else."""
    in_turn = _years(column)
    years = sorted(in_turn)
    is_series = len(years) > 5 and in_turn in (years, years[::-1])
    return like_births(column) and date.today().year - median(years) >= 33 and _span(years) >= 20 and not is_series


def _birth_years(column: Column) -> list[int]:
    """In order. None where the dates can't be births at all."""
    years = sorted(_years(column))
    timed = sum(bool(_TIME_OF_DAY.search(text)) for text in column.probe)
    is_monthly = len(years) >= 8 and all(re.search(r"-01(?:$|[T ])", text) for text in column.probe)
    return years if years and years[len(years) // 10] >= 1900 and not timed and not is_monthly else []


def _years(column: Column) -> list[int]:
    def year_of(text: str) -> int | None:
        if full := _YEAR.search(text):
            return int(full[0])
        short = _SHORT_YEAR.fullmatch(text)
        return short and date.today().year - (date.today().year - int(short[1])) % 100

    return [year for text in column.probe if (year := year_of(text))]


def _other_medians(column: Column) -> list[float]:
    dated = (_years(other) for other in column.around(reach=20) if other.kind is Kind.DATE)
    return [middle for years in dated if years and (middle := median(years)) <= date.today().year + 1]


def _span(years: list[int]) -> int:
    tail = len(years) // 10
    return years[-1 - tail] - years[tail]
