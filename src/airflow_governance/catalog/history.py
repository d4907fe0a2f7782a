"""What happened: the audit trail, which the database itself keeps append-only."""

from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.model.lineage import now
from airflow_governance.model.names import DatasetName
from airflow_governance.model.tasks import TaskRun

WRITTEN = "written"
"""The entry that links a dataset to the task run that wrote it."""
MASKED = "masked"
"""The entry of a copy, with its plan."""


class History:
    def __init__(self, connection: sa.Connection, actor: str, task: TaskRun | None) -> None:
        self._connection, self.actor, self.task = connection, actor, task

    @property
    def signature(self) -> dict[str, Any]:
        """When, and by whom."""
        return {"at": now(), "actor": self.actor} | (vars(self.task) if self.task else {})

    def audit(self, action: str, dataset_id: int | None = None, column: str | None = None, **detail: Any) -> None:
        entry = {"action": action, "dataset_id": dataset_id, "column": column, "detail": detail}
        self._connection.execute(tables.audit.insert(), self.signature | entry)

    def trail(self, dataset_id: int | None, limit: int) -> list[dict[str, Any]]:
        """The latest entries, the newest first."""
        audit, datasets = tables.audit, tables.datasets
        query = sa.select(audit, datasets.c.namespace, datasets.c.name).outerjoin(datasets)
        if dataset_id is not None:
            query = query.where(audit.c.dataset_id == dataset_id)
        return [
            {
                "at": row.at.isoformat(),
                "actor": row.actor,
                "action": row.action,
                "dataset": row.name and str(DatasetName(row.namespace, row.name)),
                "column": row.column,
                "detail": row.detail,
            }
            for row in self._connection.execute(query.order_by(audit.c.id.desc()).limit(limit))
        ]

    def latest(self, action: str, dataset_id: int) -> dict[str, Any]:
        """The detail of the last such entry, if there is one."""
        audit = tables.audit
        query = sa.select(audit.c.detail).filter_by(action=action, dataset_id=dataset_id).order_by(audit.c.id.desc())
        return self._connection.scalar(query.limit(1)) or {}

    def claim(self, target: str, run: str, claimant: str) -> str:
        """Reserve the target in this run of a task, and say who holds it."""
        claims = tables.claims
        this_target = claims.c.target == target
        holder = self._connection.scalar(sa.select(claims.c.holder).where(this_target, claims.c.run == run))
        if holder is not None:
            return str(holder)
        self._connection.execute(claims.delete().where(this_target))
        self._connection.execute(claims.insert(), {"target": target, "run": run, "holder": claimant})
        return claimant
