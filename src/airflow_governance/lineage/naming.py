"""Other producers' names for datasets, as the catalog spells them."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

from airflow_governance.model.lineage import Flow, Write, WriteMode
from airflow_governance.model.names import ColumnRef, DatasetName, refuse_unfit
from airflow_governance.model.partitions import dataset_path, is_file_namespace
from airflow_governance.model.schemes import USUAL_SCHEMES
from airflow_governance.model.sources import File

XCOM = "xcom"
"""The namespace of the values that tasks return, each named after its task."""

_SYSTEM_SCHEMAS = {"pg_catalog", "information_schema"}
_SYSTEM_TABLE = re.compile(
    r"sqlite_\w+|pg_(?:attribute|class|constraint|database|description|index(?:es)?|locks|matviews|namespace|proc|roles"
    r"|settings|stat_\w+|tables|type|user|views)"
)


def from_uri(uri: str) -> DatasetName | None:
    """The dataset that an Airflow asset's URI or a path names, if it names one."""
    if uri.startswith("/"):
        return DatasetName("file", uri)
    scheme, is_uri, rest = uri.partition("://")
    if not is_uri:
        return None
    host, _, path = rest.partition("/")
    host = host.rpartition("@")[2]
    if is_file_namespace(scheme):
        return (
            DatasetName("file", f"/{unquote(path)}")
            if scheme == "file"
            else DatasetName(f"{scheme}://{host}", unquote(path))
        )
    parts = [unquote(part) for part in path.partition("?")[0].split("/") if part]
    if scheme == "bigquery":
        return DatasetName(scheme, ".".join([host, *parts]))
    return DatasetName(f"{scheme}://{host}", ".".join(parts)) if parts else None


def location(name: DatasetName) -> DatasetName:
    """One spelling for a file's name. Tables are left as they are."""
    scheme, _, host = name.namespace.partition("://")
    if not is_file_namespace(name.namespace):
        return name
    refuse_unfit(str(name), "A dataset's name")
    if scheme == "file":
        return DatasetName("file", os.path.realpath("/" + name.name.removeprefix("file:").lstrip("/")))
    return DatasetName(f"{USUAL_SCHEMES.get(scheme, scheme)}://{host.rstrip('/')}", name.name.strip("/") or "/")


def dataset_of(name: DatasetName) -> DatasetName:
    """The dataset that a file is a partition of."""
    name = location(name)
    if not is_file_namespace(name.namespace):
        return name
    root = "" if name.namespace == "file" else "bucket/"
    return DatasetName(
        name.namespace, dataset_path(root + name.name).removeprefix(root.rstrip("/")).removeprefix(root[-1:]) or "/"
    )


def is_system_table(name: DatasetName) -> bool:
    """Libraries read these to find a table's columns."""
    *above, table = name.name.lower().split(".")
    return not is_file_namespace(name.namespace) and (
        bool(_SYSTEM_TABLE.fullmatch(table) or _SYSTEM_SCHEMAS & {*above})
    )


def in_catalog_names(flow: Flow) -> Flow:
    """The flow between whole datasets. A write to one partition only adds, since the others keep their rows."""
    files = {
        name: dataset_of(name)
        for name in (*flow.datasets, *(name for pair in flow.aliases for name in pair))
        if is_file_namespace(name.namespace)
    }

    def renamed(name: DatasetName) -> DatasetName:
        return files.get(name, name)

    local = {name: File(name.name) for name in files.values() if name.namespace == "file"}
    return replace(
        flow,
        writes=tuple(_renamed(write, renamed) for write in flow.writes),
        sources=local | {renamed(name): source for name, source in flow.sources.items()},
        shapes={renamed(name): columns for name, columns in flow.shapes.items()},
        aliases=tuple((renamed(one), renamed(other)) for one, other in flow.aliases),
    )


def _renamed(write: Write, renamed: Callable[[DatasetName], DatasetName]) -> Write:
    edges = tuple(
        replace(edge, source=ColumnRef(renamed(edge.source.dataset), edge.source.column)) for edge in write.edges
    )
    is_partition = renamed(write.dataset) != location(write.dataset)
    return Write(renamed(write.dataset), WriteMode.ADD if is_partition else write.mode, edges, write.columns)


def names_of_entities(entities: Iterable[Any]) -> tuple[DatasetName, ...]:
    """The names of those URIs, Airflow assets, OpenLineage datasets and lineage entities that are datasets."""
    return tuple(name for entity in entities if (name := _name_of(entity)) and "\0" not in str(name))


def _name_of(entity: Any) -> DatasetName | None:
    uri = entity if isinstance(entity, str) else getattr(entity, "uri", None) or getattr(entity, "url", None)
    if isinstance(uri, str):
        return from_uri(uri)
    if hasattr(entity, "cluster"):
        return DatasetName(entity.cluster, f"{entity.database}.{entity.name}")
    return DatasetName(entity.namespace, entity.name) if hasattr(entity, "namespace") else None
