from __future__ import annotations

from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.results import MaskResult


class MaskOperator(GovernanceOperator):
    """Writes a copy of a dataset with every sensitive column protected. The copy appears whole or not at all.

    :param source: A File, Table, Query or path, or an item of a discovery's result.
    :param target: A File or path. `{table}` and `{schema}` in it stand for the source's.
    :param audience: Whom the copy is for, as declared in the policy.
    :param keys_conn_id: The keys' connection. The default is `[governance] keys_conn_id`.
    """

    template_fields = ("source", "target", "audience", "keys_conn_id", *GovernanceOperator.template_fields)

    def __init__(
        self,
        *,
        source: SourceLike,
        target: SourceLike,
        audience: str | None = None,
        keys_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.target = target
        self.audience = audience
        self.keys_conn_id = keys_conn_id

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.mask import MappedTask, mask
        from airflow_governance.reports import terminal

        def show_plan(planned: MaskResult) -> None:
            self._inputs = planned.source.inputs
            self.show(terminal.plan(planned))

        index = context["ti"].map_index
        mapped = None if index is None or index < 0 else MappedTask(f"{workspace.actor}/{context['run_id']}", index)
        source, target = as_source(self.source), as_source(self.target)
        result = mask(workspace, source, target, audience=self.audience, mapped=mapped, show_plan=show_plan)
        self._outputs = [result.output] if result.output else []
        self.show(terminal.outcome(result))
        return result.to_xcom()
