"""The contract's `slaProperties`. Of those, data can show only how fresh it is."""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.logical_types import declared_field
from airflow_governance.quality.contracts.checks.options import zone_of
from airflow_governance.quality.contracts.checks.rules import Measure, Raising, Rule, Unchecked
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.data.fields import Unmet
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Sql

_FRESHNESS = ("latency", "ly", "freshness")
_UNITS = {
    "s|secs?|seconds?": 1,
    "m|mins?|minutes?": 60,
    "h|hrs?|hours?": 3_600,
    "d|days?": 86_400,
    "w|weeks?": 7 * 86_400,
    "mo|months?": 30 * 86_400,
    "y|yrs?|years?": 365 * 86_400,
}
_NEVER = -1e15


def service_level_rules(contract: Contract, objects: Sequence[Element]) -> Iterator[Rule]:
    """One that names no object of the contract is given to the first."""
    for level in contract.content.get("slaProperties", ()):
        references = level.get("element") or contract.content.get("slaDefaultElement") or ""
        if level["property"].lower() in _FRESHNESS:
            yield from (_freshness(level, each.strip(), objects) for each in references.split(","))
        else:
            unchecked = Raising(Unchecked("of the service levels, only latency and freshness are checked"))
            yield Rule(level.get("id", level["property"]), ("sla", level["property"]), objects[0], "", unchecked)


def _freshness(level: dict[str, Any], reference: str, objects: Sequence[Element]) -> Rule:
    table, _, name = reference.rpartition(".")
    holder = next((each for each in objects if each.is_called(table) or (not table and len(objects) == 1)), None)
    declared = next((each for each in (holder.properties if holder else ()) if each.is_called(name)), None)
    amount = f"{level['value']} {level.get('unit', '')}".strip()

    def plan(scope: Scope) -> Measure:
        if holder is None or not name:
            raise UsageError("The service level needs an `element` that names a column, as in orders.created_at.")
        most, unit = _duration(amount)
        relation = scope.subject.relation
        field = declared_field(relation, holder, name)
        now = dt.datetime.now(zone_of(declared) if declared else dt.UTC)
        offset = int((now.utcoffset() or dt.timedelta()).total_seconds())
        seconds = field.seconds(offset)

        def age(newest: float, rows: int) -> float:
            if newest <= _NEVER:
                raise Unmet("The column holds no date or time, or only those of the future.")
            return (now.timestamp() - newest) / unit

        # One mistyped year would keep the data fresh for ever. A day allows for a zone that is not declared.
        limits = {"tomorrow": now.timestamp() + 86_400, "never": _NEVER}
        newest = Sql("COALESCE(MAX(CASE WHEN :x <= :tomorrow THEN :x END), :never)", x=seconds, **limits)
        return Measure(relation, newest, None, True, age, lambda value: value <= float(most), reveals=[field.name])

    labels = ("freshness", "sla", level["property"])
    default_name = f"{name}.freshness" if name else "freshness"
    expected = f"the newest value is at most {amount} old"
    return Rule(level.get("id", default_name), labels, declared or holder or objects[0], expected, plan)


def _duration(amount: str) -> tuple[Decimal, int]:
    """A number, and the seconds in its unit. ISO 8601's P1D and PT6H are read too."""
    found = re.fullmatch(r"(PT?)?(\d+(?:\.\d+)?) ?([A-Za-z]+)", amount)
    word = found and ("mo" if (found[1], found[3]) == ("P", "M") else found[3].lower())
    unit = next((seconds for words, seconds in _UNITS.items() if re.fullmatch(words, word or "")), None)
    if found is None or unit is None:
        raise UsageError("The service level needs a number and a unit of time, such as s, min, h, d or y.")
    return Decimal(found[2]), unit
