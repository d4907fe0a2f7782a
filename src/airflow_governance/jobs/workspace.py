"""All that a job needs from the world around it. Capture runs in every task, so this file imports no engine."""

from __future__ import annotations

import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Protocol, TypeAlias

if TYPE_CHECKING:
    import pyarrow as pa

    from airflow_governance.catalog import Catalog, Session
    from airflow_governance.datasets.databases.database import Database
    from airflow_governance.datasets.files.storage import FileSystems
    from airflow_governance.datasets.spark.cluster import Cluster
    from airflow_governance.masks.keys import Keyring
    from airflow_governance.model.tasks import TaskRun
    from airflow_governance.policy import Policy

Progress: TypeAlias = "Callable[[Iterable[pa.RecordBatch], str, int | None], Iterable[pa.RecordBatch]]"
"""Passes batches through while it shows what is being done, and to how many rows if that is known."""


class Databases(Protocol):
    def __call__(self, conn_id: str, database: str | None = None) -> Database:
        """The database behind a connection, or another one on its server."""


def no_progress(batches: Iterable[pa.RecordBatch], doing: str, rows: int | None) -> Iterable[pa.RecordBatch]:
    return batches


@dataclass(frozen=True)
class Access:
    """Enough to record lineage."""

    catalog: Catalog
    databases: Databases
    file_systems: FileSystems
    actor: str
    """The person or the task, for the audit trail and for lineage."""
    task: TaskRun | None = field(default=None, kw_only=True)

    def writing(self) -> AbstractContextManager[Session]:
        return self.catalog.writing(self.actor, self.task)


@dataclass(frozen=True)
class Workspace(Access):
    policy: Policy
    keys: Callable[[], Keyring]
    run_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    progress: Progress = no_progress
    cluster: Cluster | None = None
    """Where files are read, if not on this machine."""
