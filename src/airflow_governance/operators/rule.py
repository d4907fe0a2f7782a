from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.checking import CheckingOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.checks import CheckRun, Reporting


class DataRuleOperator(CheckingOperator):
    """Counts the rows that meet a rule and those that don't, and fails if too many don't.

    :param rule: A rule such as `IF country = 'US' THEN zip exists`, or the name of a definition.
    :param source: A File, Table, Query or path, or an item of a discovery's result.
    :param bind: The column for each variable that is not named as its column is.
    :param values: The constant or the list for each variable that stands for one.
    :param references: A source and its column for each variable of `in_reference_column`.
    :param tolerance: How many rows may fail to meet the rule, or what share of them, as in `"2.5%"`.
    :param severity: With `warning` or `info`, a rule that fails is reported and the task succeeds.
    :param allow_empty: Whether a source with no rows passes. Otherwise it is an error.
    """

    template_fields = ("source", "bind", "references", "tolerance", *CheckingOperator.template_fields)
    private_fields = ("rule", "values")

    def __init__(
        self,
        *,
        rule: str,
        source: SourceLike,
        bind: Mapping[str, str] | None = None,
        values: Mapping[str, Any] | None = None,
        references: Mapping[str, tuple[SourceLike, str]] | None = None,
        tolerance: int | str = 0,
        severity: str = "error",
        allow_empty: bool = False,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.rule = rule
        self.source = source
        self.bind = bind
        self.values = values
        self.references = references
        self.tolerance = tolerance
        self.severity = severity
        self.allow_empty = allow_empty
        self._counts: dict[str, int | None] = {}

    def run_checks(self, workspace: Workspace, context: Context, reporting: Reporting) -> CheckRun:
        from airflow_governance.hooks.settings import scratch_folder
        from airflow_governance.jobs.rules.testing import run_rule
        from airflow_governance.quality.rules.bindings import Bindings
        from airflow_governance.quality.rules.strictness import Strictness
        from airflow_governance.quality.workbench import Workbench

        rule, values = self.render_private_fields(context)
        with Workbench(scratch_folder()) as workbench:
            tested = run_rule(
                workspace,
                rule,
                as_source(self.source),
                Bindings.of(self.bind, values, self.references),
                name=self.task_id,
                strictness=Strictness(self.tolerance, self.severity, self.allow_empty),
                reporting=reporting,
                workbench=workbench,
            )
        self._counts = tested.outcome.counts
        self.log.info("%s", tested.outcome.summary)
        return tested.run

    def summary(self, run: CheckRun) -> dict[str, Any]:
        return self._counts | super().summary(run)
