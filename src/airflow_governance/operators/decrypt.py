from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace


class DecryptOperator(GovernanceOperator):
    """Writes a copy of a dataset with its encrypted columns restored, and notes that in the audit trail.

    :param source: A File, Table, Query or path.
    :param target: A File, Table or path. What it holds is replaced.
    :param columns: Those to restore. The default is all that are encrypted.
    :param audience: Whom the source was masked for. Only `encrypt_format` needs it.
    :param reason: Why, for the audit trail.
    :param keys_conn_id: The keys' connection. The default is `[governance] keys_conn_id`.
    """

    template_fields = (
        *("source", "target", "columns", "audience", "reason", "keys_conn_id"),
        *GovernanceOperator.template_fields,
    )

    def __init__(
        self,
        *,
        source: SourceLike,
        target: SourceLike,
        columns: str | Sequence[str] | None = None,
        audience: str | None = None,
        reason: str | None = None,
        keys_conn_id: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.source, self.target, self.columns = source, target, columns
        self.audience, self.reason, self.keys_conn_id = audience, reason, keys_conn_id

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, Any]:
        from airflow_governance.jobs.decrypt import decrypt

        columns = [self.columns] if isinstance(self.columns, str) else self.columns
        source, target = as_source(self.source), as_source(self.target)
        result = decrypt(workspace, source, target, columns=columns, audience=self.audience, reason=self.reason)
        self._inputs, self._outputs = result.source.inputs, [result.output]
        self.log.info("%s", result)
        return result.to_json()
