"""A check, and how a dataset's checks are run together."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.sql import Fragment, Sql, lift_windows, source_with, tree_of

_MOST_IN_ONE_SCAN = 200


def is_zero(value: float, rows: int) -> bool:
    return value == 0


@dataclass(frozen=True)
class Check:
    """
    :param description: It is shown and stored, so it quotes no value.
    :param measure: A condition, whose rows are counted, or a SELECT of one number. A condition can use several
        columns, a window or a subquery. Its literals can be values of the data, so no result repeats it.
    :param passes: Whether the measured value is acceptable, among so many rows.
    :param known: The value, where the statistics already hold it.
    :param is_aggregate: Whether the measure is an aggregate of the rows instead, which then shares their scan.
    """

    name: str
    column: str | None
    description: str
    measure: Fragment = field(repr=False)
    passes: Callable[[float, int], bool] = field(default=is_zero, repr=False)
    known: int | None = None
    is_aggregate: bool = False


def run_checks(checks: Sequence[Check], engine: Engine, fallback: Callable[[], Engine]) -> list[CheckResult]:
    """A result for each check, in order. One that can't run is an error, and doesn't stop the others.

    :param fallback: Gives DuckDB with the same rows, for a pattern that the database can't be trusted with.
    """
    unknown = [check for check in checks if check.known is None]
    measured = (
        value
        for start in range(0, len(unknown), _MOST_IN_ONE_SCAN)
        for value in _measure(unknown[start : start + _MOST_IN_ONE_SCAN], engine, fallback)
    )
    return [_result(check, next(measured) if check.known is None else check.known, engine.rows) for check in checks]


def _measure(checks: Sequence[Check], engine: Engine, fallback: Callable[[], Engine]) -> list[float | GovernanceError]:
    try:
        ((_, *values),) = engine.run(_one_scan(checks))
        return [_as_number(value) for value in values]
    except (GovernanceError, Unportable) as error:
        if middle := len(checks) // 2:
            return _measure(checks[:middle], engine, fallback) + _measure(checks[middle:], engine, fallback)
        return [error] if isinstance(error, GovernanceError) else _measure(checks, fallback(), fallback)


def _one_scan(checks: Sequence[Check]) -> Sql:
    results, windows = [], list[exp.Expr]()
    for number, check in enumerate(checks):
        measure = tree_of(check.measure)
        if check.is_aggregate or isinstance(measure, exp.Query):
            value = measure.subquery(copy=False) if isinstance(measure, exp.Query) else measure
            results.append(exp.alias_(value, f"m{number}", copy=False))
            continue
        count = exp.Count(this=exp.case().when(measure, exp.convert(1), copy=False))
        # MariaDB also miscounts a window that stands inside an OR.
        lift_windows(count, windows)
        results.append(exp.alias_(count, f"m{number}", copy=False))
    # Without an aggregate there would be a result for each row, and none for an empty table.
    return Sql(f"SELECT COUNT(*) AS n, :results FROM {source_with(windows)}", results=results, columns=windows)


def _as_number(value: object) -> float | GovernanceError:
    if isinstance(value, int):
        return value
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        return GovernanceError("The SQL gave no number.")
    return float(value)


def _result(check: Check, value: float | GovernanceError, rows: int) -> CheckResult:
    if isinstance(value, GovernanceError):
        return CheckResult(check.name, check.column, check.description, Outcome.ERROR, None, str(value))
    status = Outcome.PASSED if check.passes(value, rows) else Outcome.FAILED
    return CheckResult(check.name, check.column, check.description, status, value)
