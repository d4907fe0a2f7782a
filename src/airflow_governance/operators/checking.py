"""What the operators that run checks share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.limits import SHOWN_ROWS
from airflow_governance.model.sources import SourceLike
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.providers.openlineage.extractors import OperatorLineage
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.checks import CheckRun, Reporting


class CheckingOperator(GovernanceOperator):
    """A run that failed fails the task with no retry. One with an error fails it too, and can be retried.

    :param junit: A File or path for the outcomes as JUnit XML.
    :param exceptions: A File, Table or path that is replaced with all failed rows, masked.
    :param failed_rows: How many failed rows of each check the log shows, masked.
    :param audience: Whom the failed rows are masked for.
    :param keys_conn_id: The connection that holds the keys. The default is `[governance] keys_conn_id`.
    """

    template_fields: Sequence[str] = ("junit", "exceptions", "audience", *GovernanceOperator.template_fields)

    def __init__(
        self,
        *,
        junit: SourceLike | None = None,
        exceptions: SourceLike | None = None,
        failed_rows: int = SHOWN_ROWS,
        audience: str | None = None,
        keys_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.junit = junit
        self.exceptions = exceptions
        self.failed_rows = failed_rows
        self.audience = audience
        self.keys_conn_id = keys_conn_id
        self._run: CheckRun | None = None

    @abstractmethod
    def run_checks(self, workspace: Workspace, context: Context, reporting: Reporting) -> CheckRun: ...

    def summary(self, run: CheckRun) -> dict[str, Any]:
        """The result for XCom."""
        return run.to_xcom()

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.model.checks import Reporting
        from airflow_governance.reports.checks_text import check_tables

        reporting = Reporting.of(self.junit, self.exceptions, self.failed_rows, self.audience)
        run = self._run = self.run_checks(workspace, context, reporting)
        self.show(check_tables(run))
        run.raise_unless_passed()
        return self.summary(run)

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> OperatorLineage[Any, Any]:
        """Airflow asks for these when the task has failed too."""
        from airflow.providers.openlineage.extractors import OperatorLineage

        from airflow_governance.lineage.facets import checked_datasets

        return OperatorLineage(*checked_datasets(self._run)) if self._run else OperatorLineage()
