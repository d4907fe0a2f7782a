"""Signs for numbers that only their check digits tell from any other number."""

from collections.abc import Callable
from math import comb
from os.path import commonprefix

from airflow_governance.classify.column import Column
from airflow_governance.classify.data_class import Sign

ONE_DIGIT = 0.11
DIGIT_AND_DATE = 0.03
TWO_DIGITS = 0.011
"""How often a number of the right length passes by chance."""
_MOST = 0.6
"""Leaves room for typing errors, and for leading zeros that an integer column lost."""
_COINCIDENCE = 2e-4


def checked(
    pattern: str,
    check: Callable[[str], bool],
    chance: float = ONE_DIGIT,
    among_people: bool = False,
    when: Callable[[Column], bool] | None = None,
) -> Sign:
    """A sign that more different values pass the check than chance would explain."""

    def is_beyond_chance(column: Column) -> bool:
        values = list(set(column.probe))
        # The check may import a library, so it runs last.
        if chance ** len(values) > _COINCIDENCE or _is_a_series(values) or (when and not when(column)):
            return False
        passed = sum(map(check, values))
        return comb(len(values), passed) * chance**passed <= _COINCIDENCE and passed >= _MOST * len(values)

    return Sign(pattern, check, share=_MOST, when=is_beyond_chance, among_people=among_people)


def _is_a_series(values: list[str]) -> bool:
    """Order numbers can have a check digit too, but they differ only towards the end."""
    return len(commonprefix(values)) > len(values[0]) / 2  # noqa: RUF071
