"""What an operator says of itself: its kind, its connections, and its OpenLineage methods."""

import re
from datetime import UTC, date, datetime
from typing import Any

_COMMON_SQL = "airflow.providers.common.sql.operators."
_PULLS_OR_USES_ANOTHER_FILE = re.compile(r"xcom_pull|\{%[-+]?\s*(?:include|import|from|extends)\b")


def _is_a(task: Any, class_name: str) -> bool:
    return any(each.__name__ == class_name and each.__module__.startswith(_COMMON_SQL) for each in type(task).__mro__)


def is_transfer(task: Any) -> bool:
    return _is_a(task, "GenericTransfer")


def is_sql_operator(task: Any) -> bool:
    return is_transfer(task) or _is_a(task, "BaseSQLOperator")


def own_sql(task: Any) -> list[tuple[Any, list[str]]]:
    """A SQL operator's hook and statements. It keeps the hook that it is first asked for, so ask only after it ran."""
    statements = _texts(getattr(task, "sql", None))
    return [(task.source_hook if is_transfer(task) else task.get_db_hook(), statements)] if statements else []


def runs_only_sql(task: Any) -> bool:
    """Whether no values can have got into its SQL: it has no code of its own, and takes nothing from an XCom."""
    return is_transfer(task) or (_is_a(task, "SQLExecuteQueryOperator") and not _may_pull_into_its_sql(task))


def _may_pull_into_its_sql(task: Any) -> bool:
    given = [getattr(task, "_BaseOperator__init_kwargs", {}).get("sql")]
    if getattr(task, "_BaseOperator__from_mapped", False):
        given.append(task.dag.get_task(task.task_id).expand_input.value)
    return _may_pull(task, given)


def _may_pull(task: Any, given: Any) -> bool:
    """:param given: An argument as the DAG has it, before it is rendered."""
    if isinstance(given, list | tuple | dict):
        return any(_may_pull(task, each) for each in (given.values() if isinstance(given, dict) else given))
    if not isinstance(given, str):
        return not isinstance(given, int | float | date | None)
    if given.endswith(tuple(task.template_ext)):
        environment = task.get_template_env()
        try:
            given, *_ = environment.loader.get_source(environment, given)
        except OSError:
            return True
    return _PULLS_OR_USES_ANOTHER_FILE.search(given) is not None


def own_event(task: Any, task_instance: Any, succeeded: bool) -> dict[str, Any] | None:
    """What the operator's OpenLineage methods report, as a RunEvent. Ours resolve the SQL operators' better."""
    moments = ["complete", "start"] if succeeded else ["failure", "complete", "start"]
    methods = [getattr(task, f"get_openlineage_facets_on_{moment}", None) for moment in moments]
    method = next((each for each in methods if each and not each.__module__.startswith(_COMMON_SQL)), None)
    lineage = method and (method() if method.__name__.endswith("_start") else method(task_instance))
    if not lineage or not lineage.outputs:
        return None
    from openlineage.client.serde import Serde

    def named(datasets: Any) -> list[Any]:
        return [
            Serde.to_dict(each)
            for each in datasets or ()
            if isinstance(each.namespace, str) and isinstance(each.name, str)
        ]

    sql = (lineage.job_facets or {}).get("sql")
    return {
        "eventType": "COMPLETE" if succeeded else "FAIL",
        "eventTime": datetime.now(UTC).isoformat(),
        "run": {"runId": str(task_instance.id)},
        "job": {"namespace": "airflow", "name": task.task_id, "facets": {"sql": sql and Serde.to_dict(sql)}},
        "inputs": named(lineage.inputs),
        "outputs": named(lineage.outputs),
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
