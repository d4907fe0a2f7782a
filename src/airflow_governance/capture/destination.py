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


def destination_of(task_instance: Any) -> Destination | None:
    """None where nothing shows that a catalog is in use."""
    given = {_catalog_named_by(each) for each in task_instance.task.dag.tasks if is_ours(each)}
    named = {_rendered(each, task_instance) if each and "{" in each else each for each in given}
    conn_id = (next(iter(named)) if len(named) == 1 else None) or setting("catalog_conn_id") or _shared_conn_id()
    return Destination(conn_id, bool(named)) if conn_id or named or default_file("catalog.db").exists() else None


def is_ours(task: Any) -> bool:
    return any(getattr(each, "records_own_lineage", False) for each in (task, getattr(task, "operator_class", None)))


def _catalog_named_by(task: Any) -> str | None:
    conn_id = getattr(task, "partial_kwargs", vars(task)).get("catalog_conn_id")
    return conn_id if isinstance(conn_id, str) else None


def _rendered(template: str, task_instance: Any) -> str | None:
    """None if it needs what only its own task has, such as a later task's XCom."""
    try:
        conn_id = str(task_instance.task.render_template(template, task_instance.get_template_context()))
    except Exception:
        # Airflow would only log a listener's error. As it names no connection, the task's writes fail.
        return template
    return None if conn_id in ("", "None") else conn_id


def _shared_conn_id() -> str | None:
    """Workers can differ in their configuration, but they all see Airflow's connections."""
    if remote_executor():
        with suppress(GovernanceError):
            return connections.connection(USUAL_CATALOG_CONN_ID).conn_id
    return None
