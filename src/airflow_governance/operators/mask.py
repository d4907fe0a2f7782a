from __future__ import annotations

from typing import TYPE_CHECKING, Any, Literal

from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.results import MaskResult


class MaskOperator(GovernanceOperator):
    """Writes a copy of a dataset with every sensitive column protected. The copy appears whole or not at all.

    :param source: A File, Table, Query or path, or an item of a discovery's result.
    :param target: A File, Table or path. `{table}` and `{schema}` in it stand for the source's. It is the task's
        outlet, unless `outlets` is given.
    :param mode: `replace`, or `append` to add the rows once in each DAG run, however often the task is tried.
    :param audience: Whom the copy is for, as declared in the policy.
    :param fail_on_strays: Fail, with no retry, where an identifier strayed into a column that is kept. By default
        it is scrubbed and counted.
    :param keys_conn_id: The keys' connection. The default is `[governance] keys_conn_id`.
    :param spark: A connection to Spark, or its address. The files are then read there, and not on this machine.
    """

    template_fields = ("source", "target", "audience", "keys_conn_id", "spark", *GovernanceOperator.template_fields)

    def __init__(
        self,
        *,
        source: SourceLike,
        target: SourceLike,
        mode: Literal["replace", "append"] = "replace",
        audience: str | None = None,
        fail_on_strays: bool = False,
        keys_conn_id: str | None = None,
        spark: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.target = target
        self.mode = mode
        self.audience = audience
        self.fail_on_strays = fail_on_strays
        self.keys_conn_id = keys_conn_id
        self.spark = spark
        if mode not in ("replace", "append"):
            raise UsageError(f"The mode is 'replace' or 'append', and not {mode!r}.")
        if "outlets" not in kwargs:
            self.declare_outlet(target)

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.mask import MappedTask, mask
        from airflow_governance.reports import terminal

        def show_plan(planned: MaskResult) -> None:
            self._inputs = planned.source.inputs
            self.show(terminal.plan(planned))

        index, run = context["ti"].map_index, f"{workspace.actor}/{context['run_id']}"
        mapped = None if index is None or index < 0 else MappedTask(run, index)
        result = mask(
            workspace,
            as_source(self.source),
            as_source(self.target),
            audience=self.audience,
            append=f"{run}/{index}" if self.mode == "append" else None,
            fail_on_strays=self.fail_on_strays,
            mapped=mapped,
            show_plan=show_plan,
        )
        self._outputs = [result.output] if result.output else []
        if result.was_appended_before:
            self.log.info("An earlier try of this task has appended these rows already.")
        self.show(terminal.outcome(result))
        if result.create_table and self.do_xcom_push:
            context["ti"].xcom_push("create_table", result.create_table)
        return result.to_xcom()
