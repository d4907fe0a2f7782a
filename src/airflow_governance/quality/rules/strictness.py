"""When the rows that don't meet a rule make its test fail."""

import re
from dataclasses import dataclass
from decimal import Decimal

from airflow_governance.model.errors import UsageError
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.model.results import RuleOutcome

_SEVERITIES = ("error", "warning", "info")
_NO_ROWS = "The source has no rows. If that is fine, give allow_empty=True or --allow-empty."


@dataclass(frozen=True)
class Strictness:
    """
    :param tolerance: How many rows may fail to meet it, or what share of them, as in `"2.5%"`.
    :param severity: With `warning` or `info`, a rule that fails is reported and its run passes.
    :param allow_empty: Whether a source with no rows passes. Otherwise it is an error, since nothing was tested.
    """

    tolerance: int | str = 0
    severity: str = "error"
    allow_empty: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"[0-9]+|[0-9]+(\.[0-9]+)? ?%", str(self.tolerance)):
            raise UsageError(f"The tolerance is a number of rows or a share such as 2.5%, and not {self.tolerance!r}.")
        if self.severity not in _SEVERITIES:
            raise UsageError(f"The severity is error, warning or info, and not {self.severity!r}.")

    def judge(self, outcome: RuleOutcome) -> CheckResult:
        number, percent, _ = str(self.tolerance).partition("%")
        most = Decimal(number) * (outcome.rows or 0) / 100 if percent else Decimal(number)
        problem = _NO_ROWS if outcome.rows == 0 and not self.allow_empty else outcome.problem
        status = Outcome.ERROR if problem else Outcome.FAILED if (outcome.not_met or 0) > most else Outcome.PASSED
        expected = outcome.outline + (f", but for {self.tolerance} of the rows" if Decimal(number) else "")
        column = outcome.columns[0] if len(outcome.columns) == 1 else None
        value = None if problem else outcome.not_met
        return CheckResult(
            outcome.name, column, expected, status, value, problem or outcome.hint, severity=self.severity
        )
