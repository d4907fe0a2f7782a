from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import Table
from airflow_governance.operators.base import GovernanceOperator, as_list

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.schema_copies import SchemaMaskResult


class MaskSchemaOperator(GovernanceOperator):
    """Copies a schema from one snapshot, with every sensitive column protected. All its tables appear or none does.

    :param source_conn_id: The connection to read.
    :param target_conn_id: The connection to write. The target is the task's outlet, unless `outlets` is given.
    :param source_schema: The default is the connection's own.
    :param target_schema: The default is the source's name within PostgreSQL, and otherwise the connection's own.
    :param include: Patterns such as `orders` or `dim_*`. With none, every table is copied.
    :param exclude: Patterns of tables and partitions to leave out.
    :param recreate: Drop the target's tables and make them like the source's, in place of replacing only their rows.
    :param audience: Whom the copy is for, as declared in the policy.
    :param fail_on_strays: Fail, with no retry, where an identifier strayed into a column that is kept.
    :param keys_conn_id: The keys' connection. The default is `[governance] keys_conn_id`.
    """

    template_fields = (
        *("source_conn_id", "target_conn_id", "source_schema", "target_schema", "include", "exclude"),
        *("audience", "keys_conn_id", *GovernanceOperator.template_fields),
    )

    def __init__(
        self,
        *,
        source_conn_id: str,
        target_conn_id: str,
        source_schema: str | None = None,
        target_schema: str | None = None,
        include: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        recreate: bool = False,
        audience: str | None = None,
        fail_on_strays: bool = False,
        keys_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source_conn_id = source_conn_id
        self.target_conn_id = target_conn_id
        self.source_schema = source_schema
        self.target_schema = target_schema
        self.include = include
        self.exclude = exclude
        self.recreate = recreate
        self.audience = audience
        self.fail_on_strays = fail_on_strays
        self.keys_conn_id = keys_conn_id
        if "outlets" not in kwargs:
            self.declare_outlet(Table(f"{target_schema}.*" if target_schema else "*", target_conn_id))

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.discover import Selection
        from airflow_governance.jobs.mask_schema import mask_schema
        from airflow_governance.model.schema_copies import Schema
        from airflow_governance.reports.schema_text import schema_outcome, schema_plan

        def show_plan(planned: SchemaMaskResult) -> None:
            self._inputs = [each for table in planned.tables for each in table.source.inputs]
            self.show(schema_plan(planned))

        result = mask_schema(
            workspace,
            Schema(self.source_conn_id, self.source_schema),
            Schema(self.target_conn_id, self.target_schema),
            Selection(as_list(self.include), as_list(self.exclude)),
            recreate=self.recreate,
            audience=self.audience,
            fail_on_strays=self.fail_on_strays,
            show_plan=show_plan,
        )
        self._outputs = [table.output for table in result.tables if table.output]
        self.show(schema_outcome(result))
        return result.to_xcom()
