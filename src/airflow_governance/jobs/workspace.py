"""All that a job needs from the world around it."""

import uuid
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field

import pyarrow as pa

from airflow_governance.catalog import Catalog, Session
from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.files.storage import FileSystems
from airflow_governance.masks.keys import Keyring
from airflow_governance.policy import Policy

Progress = Callable[[Iterable[pa.RecordBatch], str, int | None], Iterable[pa.RecordBatch]]
"""Passes batches through while it shows what is being done, and to how many rows if that is known."""


def no_progress(batches: Iterable[pa.RecordBatch], doing: str, rows: int | None) -> Iterable[pa.RecordBatch]:
    return batches


@dataclass(frozen=True)
class Workspace:
    catalog: Catalog
    policy: Policy
    keys: Callable[[], Keyring]
    databases: Callable[[str], Database]
    file_systems: FileSystems
    actor: str
    """The person or the task, for the audit trail and for lineage."""
    run_id: str = field(default_factory=lambda: str(uuid.uuid4()))
    progress: Progress = no_progress

    def writing(self) -> AbstractContextManager[Session]:
        return self.catalog.writing(self.actor)
