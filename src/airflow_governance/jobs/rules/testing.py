"""Run one rule on a dataset."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from airflow_governance.jobs.checking import Checking, Judged, Tested
from airflow_governance.jobs.checking.statements import shown_sql
from airflow_governance.jobs.inspecting.scanning import register
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.rules.binding import BoundRule
from airflow_governance.jobs.rules.definitions import find, is_name
from airflow_governance.jobs.rules.reading import only_columns
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import CheckedDataset, CheckRun, Reporting
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.quality import Outcome
from airflow_governance.model.results import RuleOutcome
from airflow_governance.model.sources import Source
from airflow_governance.quality.rules.bindings import Bindings
from airflow_governance.quality.rules.form import read_rule
from airflow_governance.quality.rules.strictness import Strictness
from airflow_governance.quality.sql import Fragment, Sql
from airflow_governance.quality.workbench import Workbench

_TITLE = "Data rule"
_BY_NAME, _USUAL_REPORTING, _STRICT = Bindings(), Reporting(), Strictness()


@dataclass(frozen=True)
class RuleTest:
    outcome: RuleOutcome
    run: CheckRun


@quotes_no_data
def run_rule(
    workspace: Workspace,
    rule: str,
    source: Source,
    bindings: Bindings = _BY_NAME,
    *,
    name: str = "rule",
    strictness: Strictness = _STRICT,
    reporting: Reporting | None = _USUAL_REPORTING,
    workbench: Workbench | None = None,
) -> RuleTest:
    """
    :param rule: The text of a rule, or the name of a definition.
    :param name: What results call a rule that is given by its text.
    :param reporting: With none it only counts, and needs no catalog.
    """
    checking = reporting and Checking(workspace, _TITLE, reporting)
    with running(workspace, rule, source, bindings, workbench) as (outcome, tested, not_met):
        result = strictness.judge(outcome if is_name(rule) else replace(outcome, name=name))
        if result.status is Outcome.FAILED:
            count = Sql("SELECT COUNT(*) FROM source WHERE :x", x=not_met)
            result = replace(result, sql=shown_sql(count, tested.engine.dialect))
        dataset = tested.dataset
        if not checking:
            return RuleTest(outcome, CheckRun(_TITLE, (CheckedDataset(dataset.table, (result,)),)))
        with workspace.writing() as session:
            register(workspace, session, dataset, storable(dataset.describe()))
        checking.add(dataset.table, tested, [Judged(result, not_met)])
    return RuleTest(outcome, checking.finish())


@contextmanager
def running(
    workspace: Workspace, rule: str, source: Source, bindings: Bindings, workbench: Workbench | None
) -> Iterator[tuple[RuleOutcome, Tested, Fragment]]:
    """The outcome, the dataset while it is still open, and the condition of the rows that don't meet the rule."""
    definition = find(workspace, rule) if is_name(rule) else None
    parsed = read_rule(definition.expression if definition else rule)
    with opened(workspace, source) as dataset:
        bound = BoundRule.to(dataset, definition.name if definition else "rule", parsed, bindings)
        with only_columns(workspace, dataset, bound.columns, workbench) as read:
            application = bound.applied(workspace, read.readings, workbench)
            outcome, engine = application.run(read.engine, read.fallback)
            yield outcome, Tested(dataset, None, engine, read.fallback), application.compiled.not_met
