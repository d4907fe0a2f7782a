"""Running an object's rules. Those that measure the same rows share a scan."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from airflow_governance.model.errors import GovernanceError
from airflow_governance.quality.checks import Check, run_checks
from airflow_governance.quality.contracts.checks.rules import Measure, Rule, Unchecked, Verdict
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.data.fields import Unmet
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.sql import Sql

Ending = Verdict | GovernanceError | Unchecked
_ROWS = Check("rows", None, "", Sql("COUNT(*)"), is_aggregate=True)


@dataclass(frozen=True)
class Ended:
    rule: Rule
    ending: Ending
    measure: Measure | None = None


def judge(rules: Sequence[Rule], scope: Scope) -> list[Ended]:
    """How each rule ends, in order. It also counts the subject's rows, and raises if they can't be read at all."""
    plans = [_planned(rule, scope) for rule in rules]
    groups: dict[Relation, dict[int, Measure]] = defaultdict(dict, {scope.subject.relation: {}})
    for at, plan in enumerate(plans):
        if isinstance(plan, Measure):
            groups[plan.relation][at] = plan
    endings: dict[int, Ending] = {}
    for relation, measures in groups.items():
        try:
            endings |= zip(measures, _measured(relation, list(measures.values())), strict=True)
        except GovernanceError as error:
            if relation is scope.subject.relation:
                raise
            endings |= dict.fromkeys(measures, error)
    return [
        Ended(rule, endings[at], plan) if isinstance(plan, Measure) else Ended(rule, plan)
        for at, (rule, plan) in enumerate(zip(rules, plans, strict=True))
    ]


def _planned(rule: Rule, scope: Scope) -> Measure | Ending:
    try:
        return rule.plan(scope)
    except Unmet as unmet:
        return Verdict(is_met=False, hint=str(unmet))
    except (GovernanceError, Unchecked) as problem:
        return problem


def _measured(relation: Relation, measures: Sequence[Measure]) -> list[Ending]:
    checks = [Check("", None, "", each.sql, is_aggregate=each.is_aggregate) for each in measures]
    rows, *results = run_checks([_ROWS, *checks], relation.engine, lambda: relation.in_duckdb().engine)
    if rows.value is None:
        raise GovernanceError(rows.problem)
    relation.engine.rows = int(rows.value)
    return [
        GovernanceError(result.problem) if result.value is None else _verdict(measure, result.value, int(rows.value))
        for measure, result in zip(measures, results, strict=True)
    ]


def _verdict(measure: Measure, measured: float, rows: int) -> Ending:
    try:
        value = measure.convert(measured, rows)
    except Unmet as unmet:
        return Verdict(is_met=False, hint=str(unmet))
    except GovernanceError as error:
        return error
    # Where too few rows were counted, those that were are not at fault.
    failing = measure.failing if measure.passes(0) else None
    return Verdict(measure.passes(value), value, measure.hint, measure.reveals, failing=failing)
