"""What an operator says of itself: its kind, its connections, and its OpenLineage methods."""

from datetime import UTC, datetime
from typing import Any

_COMMON_SQL = "airflow.providers.common.sql.operators."


def _is_a(task: Any, class_name: str) -> bool:
    return any(each.__name__ == class_name and each.__module__.startswith(_COMMON_SQL) for each in type(task).__mro__)


def is_transfer(task: Any) -> bool:
    return _is_a(task, "GenericTransfer")


def planned_sql(task: Any) -> list[tuple[Any, list[str]]] | None:
    """The hooks of a SQL operator, each with the statements that it is going to run. None for any other task."""
    if is_transfer(task):
        insert = f"COPY {task.destination_table} FROM STDIN"
        return [(task.source_hook, _texts(task.sql)), (task.destination_hook, [*_texts(task.preoperator), insert])]
    if _is_a(task, "BaseSQLOperator"):
        return [(task.get_db_hook(), _texts(getattr(task, "sql", None)))]
    return None


def runs_only_sql(task: Any) -> bool:
    return is_transfer(task) or _is_a(task, "SQLExecuteQueryOperator")


def own_event(task: Any, task_instance: Any, succeeded: bool) -> dict[str, Any] | None:
    """What the operator's OpenLineage methods report, as a RunEvent. Ours resolve the SQL operators' better."""
    moments = ["complete", "start"] if succeeded else ["failure", "complete", "start"]
    methods = [getattr(task, f"get_openlineage_facets_on_{moment}", None) for moment in moments]
    method = next((each for each in methods if each and not each.__module__.startswith(_COMMON_SQL)), None)
    lineage = method and (method() if method.__name__.endswith("_start") else method(task_instance))
    if not lineage or not lineage.outputs:
        return None
    from openlineage.client.serde import Serde

    sql = (lineage.job_facets or {}).get("sql")
    return {
        "eventType": "COMPLETE" if succeeded else "FAIL",
        "eventTime": datetime.now(UTC).isoformat(),
        "run": {"runId": str(task_instance.id)},
        "job": {"namespace": "airflow", "name": task.task_id, "facets": {"sql": sql and Serde.to_dict(sql)}},
        "inputs": [Serde.to_dict(each) for each in lineage.inputs or ()],
        "outputs": [Serde.to_dict(each) for each in lineage.outputs],
    }


def conn_ids(task: Any) -> list[str]:
    """The connections that an operator names. Cosmos keeps its own in its profile."""
    mapping = getattr(getattr(task, "profile_config", None), "profile_mapping", None)
    named = [
        value
        for owner in (task, mapping)
        for key, value in getattr(owner, "__dict__", {}).items()
        if key.endswith("conn_id")
    ]
    return [*dict.fromkeys(each for each in named if isinstance(each, str))]


def _texts(sql: Any) -> list[str]:
    return [each for each in ([sql] if isinstance(sql, str) else sql or ()) if isinstance(each, str)]
