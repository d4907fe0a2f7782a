from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.errors import FailedCheckError
from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace


class ProfileOperator(GovernanceOperator):
    """Finds what each column of a dataset holds, measures it, scores its quality, and puts all that in the catalog.

    A failed gate fails the task with no retry, after the profile is stored and the report is written.

    :param source: A File, Table, Query or path, or an item of a discovery's result.
    :param report: A File or path that ends in `.html` or `.json`.
    :param sample_size: How many values of each column are classified, or "all". They are drawn from all rows.
    :param sample_rows: How many rows are measured and checked. The default is all.
    :param ignore: By column, the kinds of finding that don't count. `*` stands for all of either.
    :param min_score: Fail below this quality score, from 0 to 1.
    :param fail_on_schema_drift: Fail until added, removed and retyped columns are accepted.
    :param fail_on_new_sensitive: Fail until newly sensitive columns are accepted.
    :param spark: A connection to Spark, or its address. The files are then read there, and not on this machine.
    """

    template_fields = ("source", "report", "sample_size", "sample_rows", "spark", *GovernanceOperator.template_fields)

    def __init__(
        self,
        *,
        source: SourceLike,
        report: SourceLike | None = None,
        sample_size: int | str | None = None,
        sample_rows: int | str | None = None,
        ignore: Mapping[str, str | Sequence[str]] | None = None,
        min_score: float | None = None,
        fail_on_schema_drift: bool = False,
        fail_on_new_sensitive: bool = False,
        spark: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.report = report
        self.sample_size = sample_size
        self.sample_rows = sample_rows
        self.ignore = ignore
        self.min_score = min_score
        self.fail_on_schema_drift = fail_on_schema_drift
        self.fail_on_new_sensitive = fail_on_new_sensitive
        self.spark = spark

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.hooks.settings import scratch_folder
        from airflow_governance.jobs.profile import profile
        from airflow_governance.jobs.report_files import ReportFile
        from airflow_governance.model.gates import Gates
        from airflow_governance.quality.workbench import Workbench
        from airflow_governance.reports.profile_text import profile_tables

        source = as_source(self.source)
        report = None if self.report is None else ReportFile(workspace, as_source(self.report), [source])
        with Workbench(scratch_folder()) as workbench:
            result = profile(
                workspace,
                source,
                self.sample_size,
                sample_rows=self.sample_rows,
                ignore=self.ignore,
                gates=Gates(self.min_score, self.fail_on_schema_drift, self.fail_on_new_sensitive),
                workbench=workbench,
            )
        self._inputs = result.inputs
        self.show(profile_tables(result))
        answer = result.to_xcom() | {"report": report and report.write([result])}
        if result.failures:
            raise FailedCheckError(" ".join(result.failures))
        return answer
