"""A quality rule's `mustBe` and its like."""

import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.rules import Number

_OPERATORS: dict[str, tuple[str, Callable[..., bool]]] = {
    "mustBe": ("{}", operator.eq),
    "mustNotBe": ("not {}", operator.ne),
    "mustBeGreaterThan": ("more than {}", operator.gt),
    "mustBeGreaterOrEqualTo": ("at least {}", operator.ge),
    "mustBeLessThan": ("less than {}", operator.lt),
    "mustBeLessOrEqualTo": ("at most {}", operator.le),
    "mustBeBetween": (
        "between {0} and {1}, excluding both bounds: greater than {0} and less than {1}",
        lambda value, low, high: low < value < high,
    ),
    "mustNotBeBetween": ("at most {} or at least {}", lambda value, low, high: not low < value < high),
}


class Comparison:
    """All of the comparisons in a rule. It is exact: 1 row in 1,000 is 0.1 percent."""

    def __init__(self, rule: Mapping[str, Any]) -> None:
        self._operands = {key: _operands(key, rule[key]) for key in _OPERATORS if key in rule}

    def __call__(self, value: Number) -> bool:
        exact = Fraction(str(value))
        return all(_OPERATORS[key][1](exact, *map(Fraction, given)) for key, given in self._operands.items())

    def __str__(self) -> str:
        return " and ".join(_OPERATORS[key][0].format(*given) for key, given in self._operands.items())


def _operands(key: str, given: Any) -> list[int | Decimal]:
    operands = given if key.endswith("Between") else [given]
    if not all(isinstance(each, int | Decimal) for each in operands):
        raise UsageError(f"{key} has to be a number, or true or false.")
    if operands != sorted(operands):
        raise UsageError(f"{key} has to give its lower bound first.")
    return list(operands)
