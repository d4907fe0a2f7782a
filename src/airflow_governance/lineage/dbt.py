"""dbt's compiled manifest, as one event for each model."""

from collections.abc import Iterator, Mapping
from typing import Any

import msgspec

from airflow_governance.model.errors import UsageError
from airflow_governance.model.lineage import now


class _Config(msgspec.Struct):
    materialized: str | None = None


class _Parents(msgspec.Struct):
    nodes: list[str] = []


class _Node(msgspec.Struct):
    resource_type: str
    name: str
    schema: str | None = None
    database: str | None = None
    alias: str | None = None
    identifier: str | None = None
    language: str | None = "sql"
    compiled_code: str | None = None
    config: _Config = msgspec.field(default_factory=_Config)
    depends_on: _Parents = msgspec.field(default_factory=_Parents)

    @property
    def is_ephemeral(self) -> bool:
        return self.config.materialized == "ephemeral"


class _Metadata(msgspec.Struct):
    invocation_id: str | None = None


class _Manifest(msgspec.Struct):
    metadata: _Metadata
    nodes: dict[str, _Node]
    sources: dict[str, _Node] = {}


def is_manifest(content: Any) -> bool:
    metadata = content.get("metadata") if isinstance(content, dict) else None
    return isinstance(metadata, dict) and "dbt_schema_version" in metadata and "nodes" in content


def manifest_events(content: Any, namespace: str, names_databases: bool) -> Iterator[dict[str, Any]]:
    """A manifest doesn't show that a model ran, so its events only add lineage.

    :param names_databases: Whether tables' names have a database before the schema, as in PostgreSQL.
    """
    try:
        manifest = msgspec.convert(content, _Manifest)
    except msgspec.ValidationError as error:
        raise UsageError(f"This is not a dbt manifest: {error}.") from None
    except UnicodeError:
        raise UsageError("The manifest holds a character that is not text.") from None
    nodes = manifest.sources | manifest.nodes

    def dataset(node: _Node) -> dict[str, str]:
        parts = (node.database if names_databases else None, node.schema, node.alias or node.identifier or node.name)
        return {"namespace": namespace, "name": ".".join(filter(None, parts))}

    models = {
        key: node
        for key, node in nodes.items()
        if node.resource_type in ("model", "snapshot") and not node.is_ephemeral
    }
    if models and not any(node.compiled_code for node in models.values()):
        raise UsageError(
            "The manifest holds no compiled SQL. Run `dbt compile`, and ingest the manifest that it writes."
        )
    for key, node in models.items():
        sql = node.compiled_code if node.language == "sql" else None
        yield {
            "eventType": "OTHER",
            "eventTime": now().isoformat(),
            "run": {"runId": f"{manifest.metadata.invocation_id}/{namespace}/{key}"},
            "job": {"namespace": "dbt", "name": key, "facets": {"sql": {"query": sql} if sql else None}},
            "inputs": list(map(dataset, _stored_inputs(node, nodes))),
            "outputs": [dataset(node)],
        }


def _stored_inputs(model: _Node, nodes: Mapping[str, _Node]) -> Iterator[_Node]:
    """Each once, however many ways through ephemeral models lead to it."""
    waiting, seen = model.depends_on.nodes[::-1], set[str]()
    while waiting:
        if (key := waiting.pop()) in nodes and key not in seen:
            seen.add(key)
            if nodes[key].is_ephemeral:
                waiting += nodes[key].depends_on.nodes[::-1]
            else:
                yield nodes[key]
