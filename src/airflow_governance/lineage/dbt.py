"""dbt's compiled manifest, as one event for each model."""

from collections.abc import Iterator, Mapping
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.model.lineage import now


def is_manifest(content: Any) -> bool:
    return isinstance(content, dict) and "dbt_schema_version" in (content.get("metadata") or {}) and "nodes" in content


def manifest_events(manifest: Mapping[str, Any], namespace: str, names_databases: bool) -> Iterator[dict[str, Any]]:
    """A manifest doesn't show that a model ran, so its events only add lineage.

    :param names_databases: Whether tables' names have a database before the schema, as in PostgreSQL.
    """
    nodes = {**manifest.get("sources", {}), **manifest["nodes"]}

    def dataset(node: Mapping[str, Any]) -> dict[str, str]:
        table = node.get("alias") or node.get("identifier") or node["name"]
        parts = (node.get("database") if names_databases else None, node["schema"], table)
        return {"namespace": namespace, "name": ".".join(filter(None, parts))}

    def stored_inputs(node: Mapping[str, Any]) -> Iterator[dict[str, str]]:
        for parent in (nodes[key] for key in node.get("depends_on", {}).get("nodes", ()) if key in nodes):
            yield from stored_inputs(parent) if _is_ephemeral(parent) else [dataset(parent)]

    models = {
        key: node
        for key, node in nodes.items()
        if node["resource_type"] in ("model", "snapshot") and not _is_ephemeral(node)
    }
    if models and not any(node.get("compiled_code") for node in models.values()):
        raise UsageError(
            "The manifest holds no compiled SQL. Run `dbt compile`, and ingest the manifest that it writes."
        )
    for key, node in models.items():
        sql = node.get("compiled_code") if node.get("language", "sql") == "sql" else None
        yield {
            "eventType": "OTHER",
            "eventTime": now().isoformat(),
            "run": {"runId": f"{manifest['metadata'].get('invocation_id')}/{namespace}/{key}"},
            "job": {"namespace": "dbt", "name": key, "facets": {"sql": {"query": sql} if sql else None}},
            "inputs": list(stored_inputs(node)),
            "outputs": [dataset(node)],
        }


def _is_ephemeral(node: Mapping[str, Any]) -> bool:
    return bool(node.get("config", {}).get("materialized") == "ephemeral")
