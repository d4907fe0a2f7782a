"""Runs whose lineage is not complete yet."""

from collections.abc import Mapping
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.model.lineage import now

_runs, _pending = tables.runs, tables.pending


class Runs:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    def summary(self, run_id: str) -> dict[str, Any] | None:
        summary: dict[str, Any] | None = self._connection.scalar(sa.select(_runs.c.summary).filter_by(run_id=run_id))
        return summary

    def set_summary(self, run_id: str, summary: Mapping[str, Any]) -> None:
        self._connection.execute(_runs.delete().filter_by(run_id=run_id))
        self._connection.execute(_runs.insert(), {"run_id": run_id, "at": now(), "summary": summary})

    def announce(self, run_id: str, task: Mapping[str, Any]) -> None:
        self._connection.execute(_pending.insert(), {"run_id": run_id, "task": task})

    def pending(self) -> list[tuple[str, dict[str, Any]]]:
        return [(row.run_id, row.task) for row in self._connection.execute(sa.select(_pending).order_by(_pending.c.id))]

    def settle(self, run_id: str) -> bool:
        """Forget the run's announcement, and say whether there was one."""
        return self._connection.execute(_pending.delete().filter_by(run_id=run_id)).rowcount > 0
