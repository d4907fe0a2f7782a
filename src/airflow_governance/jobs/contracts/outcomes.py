"""How a rule ended, as a result that can be shown and stored."""

from dataclasses import replace

from sqlglot import exp

from airflow_governance.jobs.checking import Judged
from airflow_governance.jobs.checking.statements import shown_sql
from airflow_governance.jobs.contracts.sensitivity import Sensitivity
from airflow_governance.lineage.sql import without_literals
from airflow_governance.model.checks import ListedRule
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.quality.contracts.checks.judging import Ended
from airflow_governance.quality.contracts.checks.rules import Measure, Rule, Verdict
from airflow_governance.quality.contracts.data.fields import in_short
from airflow_governance.quality.contracts.data.subjects import Subject
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Sql

_WITHHELD = "The value is withheld, since it could be one of sensitive data."


def listed(element: Element, rule: Rule, reason: str) -> ListedRule:
    return ListedRule(rule.name, element.name, rule.element.path or None, reason)


def errored(rule: Rule, problem: Exception) -> CheckResult:
    column = rule.element.path or None
    return CheckResult(rule.name, column, rule.expected, Outcome.ERROR, None, str(problem), severity=rule.severity)


def judged(ended: Ended, subject: Subject, sensitivity: Sensitivity) -> Judged:
    rule, verdict, measure = ended.rule, ended.ending, ended.measure
    if not isinstance(verdict, Verdict):
        return Judged(errored(rule, verdict))
    value = verdict.value if isinstance(verdict.value, int | None) else float(verdict.value)
    result = CheckResult(
        rule.name,
        rule.element.path or None,
        rule.expected,
        Outcome.PASSED if verdict.is_met else Outcome.FAILED,
        value,
        None if verdict.is_met else verdict.hint,
        severity=rule.severity,
        sql=verdict.sql and without_literals(verdict.sql, subject.dialect),
    )
    if value is not None and not sensitivity.may_show(value, verdict.reveals):
        # What the value has to be gives it away too.
        description = "the query's value is as the rule says" if verdict.sql else rule.expected
        result = replace(result, value=None, problem=_WITHHELD, description=description)
    if verdict.is_met or (measure and measure.relation is not subject.relation):
        return Judged(result)
    return Judged(replace(result, sql=_sql_of(measure)) if measure else result, verdict.failing)


def _sql_of(measure: Measure) -> str | None:
    select = in_short(measure.shown or measure.sql)
    if not isinstance(select, exp.Query):
        template = "SELECT :x FROM source" if measure.is_aggregate else "SELECT COUNT(*) FROM source WHERE :x"
        select = Sql(template, x=select).tree()
    return shown_sql(select, measure.relation.engine.dialect)
