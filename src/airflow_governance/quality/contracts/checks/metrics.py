"""The standard's library of metrics."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any

from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean
from airflow_governance.quality.contracts.checks.comparisons import Comparison
from airflow_governance.quality.contracts.checks.logical_types import declared_field
from airflow_governance.quality.contracts.checks.repeats import repeats
from airflow_governance.quality.contracts.checks.rules import Measure, Plan, counting
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.checks.values import among, not_among, unmatched
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Sql, any_of

Arguments = Mapping[str, Any]
PERCENT, _ROWS = ("percent", "percentage", "%"), ("rows", "row", "count")


def nulls(scope: Scope, element: Element) -> Measure:
    relation, field = scope.locate(element)
    # In this form, DuckDB can answer from the statistics of a Parquet file.
    return Measure(relation, field.sql("COUNT(*) - COUNT(:value)"), field.sql(":value IS NULL"), is_aggregate=True)


def _missing(scope: Scope, element: Element, arguments: Arguments) -> Measure:
    relation, field = scope.locate(element)
    listed = among(field, arguments.get("missingValues", [""]), element.get("logicalType"))
    return counting(relation, field.sql(":value IS NULL OR :listed", listed=listed))


def _invalid(scope: Scope, element: Element, arguments: Arguments) -> Measure:
    if not arguments:
        raise UsageError("invalidValues needs validValues or a pattern among its arguments.")
    relation, field = scope.locate(element)
    faults = [
        unmatched(field, given) if key == "pattern" else not_among(field, given, element.get("logicalType"))
        for key, given in arguments.items()
    ]
    return counting(relation, any_of(faults))


def _duplicates(scope: Scope, element: Element, arguments: Arguments) -> Measure:
    if element.parent and not arguments:
        relation, field = scope.locate(element)
        return repeats(relation, [field])
    names = arguments.get("properties")
    if not names or not isinstance(names, list) or (element.parent and not element.properties):
        raise UsageError("duplicateValues takes a list of `properties` on an object, and no arguments on a property.")
    relation = scope.inside(element)
    return repeats(relation, [declared_field(relation, element, str(name)) for name in names])


def _rows(scope: Scope, element: Element, arguments: Arguments) -> Measure:
    return Measure(scope.locate(element)[0] if element.parent else scope.inside(element), Sql("COUNT(*)"), None, True)


@dataclass(frozen=True)
class _Metric:
    counts: str
    measure: Callable[[Scope, Element, Arguments], Measure]
    arguments: tuple[str, ...] = ()
    needs_a_property: bool = True


METRICS = {
    "nullValues": _Metric("nulls", lambda scope, element, _: nulls(scope, element)),
    "missingValues": _Metric("missing values", _missing, ("missingValues",)),
    "invalidValues": _Metric("invalid values", _invalid, ("validValues", "pattern")),
    "duplicateValues": _Metric("duplicates", _duplicates, ("properties",), needs_a_property=False),
    "rowCount": _Metric("rows", _rows, needs_a_property=False),
}


def metric_rule(element: Element, rule: Mapping[str, Any]) -> tuple[str, Plan]:
    """What is expected, and the plan."""
    if "metric" not in rule:
        raise UsageError("The rule needs a metric, or a type: text, sql or custom.")
    name, arguments, unit = rule["metric"], rule.get("arguments", {}), rule.get("unit", "rows").lower()
    metric, comparison, is_percent = METRICS[name], Comparison(rule), unit in PERCENT
    if metric.needs_a_property and element.parent is None:
        raise UsageError(f"{name} belongs in the quality of a property, and not of an object.")
    if unknown := [key for key in arguments if key not in metric.arguments]:
        raise UsageError(f"{name} takes no argument {unknown[0]!r}.{did_you_mean(unknown[0], metric.arguments)}")
    if unit not in _ROWS and (not is_percent or name == "rowCount"):
        raise UsageError(f"The unit of {name} is rows{' or percent' * (name != 'rowCount')}.")

    def plan(scope: Scope) -> Measure:
        measure = replace(metric.measure(scope, element, arguments), passes=comparison)
        return replace(measure, convert=_percent) if is_percent else measure

    return f"the {'percent' if is_percent else 'number'} of {metric.counts} is {comparison}", plan


def _percent(count: float, rows: int) -> Fraction:
    if not rows:
        raise GovernanceError("There are no rows to evaluate, and so no percent of them.")
    return Fraction(100 * int(count), rows)
