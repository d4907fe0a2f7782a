from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.retention import HISTORY_DAYS
from airflow_governance.model.sources import SourceLike, as_sources
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace

_MOST_IN_XCOM = 1_000


class RetentionOperator(GovernanceOperator):
    """Reports what is past its retention period or expiry date, and prunes the catalog's history of runs.

    :param delete: The Files and Tables whose due partitions or rows are deleted. By default no data is.
    :param history_days: How long the catalog keeps profiles and results. None keeps them all.
    """

    template_fields = ("delete", *GovernanceOperator.template_fields)

    def __init__(
        self, *, delete: SourceLike | Sequence[SourceLike] = (), history_days: int | None = HISTORY_DAYS, **kwargs: Any
    ) -> None:
        super().__init__(**kwargs)
        self.delete = delete
        self.history_days = history_days

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.retention.enforcing import enforce
        from airflow_governance.reports.retention_text import retention_table

        result = enforce(workspace, as_sources(self.delete), self.history_days)
        self.show(retention_table(result.datasets, result.pruned))
        answer = result.to_json()
        return answer | {"datasets": answer["datasets"][:_MOST_IN_XCOM]}
