from __future__ import annotations

from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace


class ProfileOperator(GovernanceOperator):
    """Finds what each column of a dataset holds, and puts the findings in the catalog.

    :param source: A File, Table, Query or path, or an item of a discovery's result.
    :param sample_size: How many values of each column are classified. They are drawn from all rows.
    """

    template_fields = ("source", *GovernanceOperator.template_fields)

    def __init__(self, *, source: SourceLike, sample_size: int | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.sample_size = sample_size

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.profile import profile
        from airflow_governance.reports import terminal

        result = profile(workspace, as_source(self.source), self.sample_size)
        self._inputs = result.inputs
        self.show(terminal.profile(result))
        return result.to_xcom()
