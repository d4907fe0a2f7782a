"""A column scores the share of its cells that have no finding."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.quality import CheckResult, ColumnQuality, Flaw, Outcome
from airflow_governance.quality.checks import Check, run_checks
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.sql import any_of

_OF_ABSENT = (Flaw.MISSING_VALUES, Flaw.MIXED_MISSING)


def assess(
    columns: Sequence[tuple[Sequence[Check], Collection[str]]], engine: Engine, fallback: Callable[[], Engine]
) -> list[ColumnQuality]:
    """The quality of each column, from its checks and the names of those that are ignored."""

    def run(checks: list[Check]) -> list[CheckResult]:
        results = run_checks(checks, engine, fallback)
        if any(each.status is Outcome.ERROR for each in results) and engine.falls_back:
            results = run_checks(checks, fallback(), fallback)
        if broken := next((each for each in results if each.status is Outcome.ERROR), None):
            raise GovernanceError(f"The check {broken.name} of {broken.column!r} could not run. {broken.problem}")
        return results

    pending = iter(run([check for checks, _ in columns for check in checks]))
    results = [[replace(next(pending), ignored=each.name in ignored) for each in checks] for checks, ignored in columns]
    # An absent cell has no finding of the other kinds, so the two sorts can be counted apart and added.
    absent, present = (
        run([_any_finding(checks, own, of_absent) for (checks, _), own in zip(columns, results, strict=True)])
        for of_absent in (True, False)
    )
    return [
        ColumnQuality(engine.rows, int((one.value or 0) + (other.value or 0)), tuple(own))
        for one, other, own in zip(absent, present, results, strict=True)
    ]


def _any_finding(checks: Sequence[Check], results: Sequence[CheckResult], of_absent: bool) -> Check:
    """A cell counts once, so the rows are read again where findings could overlap."""
    failed = [
        (check, result)
        for check, result in zip(checks, results, strict=True)
        if result.status is Outcome.FAILED and not result.ignored
    ]
    # A rule can fail on a cell of either sort.
    is_apart = all(isinstance(check.name, Flaw) for check, _ in failed)
    counting = [(check, result) for check, result in failed if (is_apart and check.name in _OF_ABSENT) == of_absent]
    known = None if len(counting) > 1 else sum(int(result.value or 0) for _, result in counting)
    column = checks[0].column if checks else None
    return Check("any_finding", column, "has a finding", any_of([check.measure for check, _ in counting]), known=known)
