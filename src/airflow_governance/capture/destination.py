"""Which catalog a task's lineage goes to, on a worker whose own configuration may not say."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from airflow_governance.hooks import connections
from airflow_governance.hooks.settings import USUAL_CATALOG_CONN_ID, default_file, remote_executor, setting
from airflow_governance.model.errors import GovernanceError


@dataclass(frozen=True)
class Destination:
    conn_id: str | None
    """None for the default file."""
    is_needed: bool
    """Whether the DAG has tasks of ours. They rely on the lineage, so a missing catalog is then an error."""


def destination_of(task: Any) -> Destination | None:
    """None where nothing shows that a catalog is in use."""
    named = [_catalog_named_by(each) for each in task.dag.tasks if is_ours(each)]
    conn_id = (named[0] if len(set(named)) == 1 else None) or setting("catalog_conn_id") or _shared_conn_id()
    return Destination(conn_id, bool(named)) if conn_id or named or default_file("catalog.db").exists() else None


def is_ours(task: Any) -> bool:
    return any(getattr(each, "records_own_lineage", False) for each in (task, getattr(task, "operator_class", None)))


def _catalog_named_by(task: Any) -> str | None:
    """Another task's template can't be rendered here."""
    conn_id = getattr(task, "partial_kwargs", vars(task)).get("catalog_conn_id")
    return conn_id if isinstance(conn_id, str) and "{" not in conn_id else None


def _shared_conn_id() -> str | None:
    """Workers can differ in their configuration, but they all see Airflow's connections."""
    if remote_executor():
        with suppress(GovernanceError):
            return connections.connection(USUAL_CATALOG_CONN_ID).conn_id
    return None
