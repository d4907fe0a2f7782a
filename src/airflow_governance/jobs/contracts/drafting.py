"""Draft a contract from a profile."""

import os
from pathlib import Path
from typing import Any

from airflow_governance.datasets.databases.reflection import qualified_name
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.jsonl import says_json
from airflow_governance.datasets.files.storage import Place
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.profile import profile
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.sources import File, Source, Table
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.draft import drafted, object_for
from airflow_governance.quality.workbench import Workbench


@quotes_no_data
def draft(
    workspace: Workspace,
    source: Source,
    contract_id: str | None = None,
    path: Path | None = None,
    scratch: Path | None = None,
) -> Contract:
    """
    :param path: A new file to write it to.
    :param scratch: Where rows that don't fit in memory go.
    """
    if path and path.exists():
        raise UsageError(f"{path} is there already, and a draft replaces nothing.")
    with Workbench(scratch) as workbench:
        report = profile(workspace, source, workbench=workbench).dataset
    with opened(workspace, source) as dataset:
        name, server, is_table = dataset.table, _server(source, dataset, path), isinstance(source, Table)
        stored_as = qualified_name(dataset.schema, name) if is_table and "." in name else name
        schema_object = object_for(name, stored_as, report, dataset.describe().columns if is_table else None)
    contract = Contract(drafted(contract_id or name, server, schema_object), path or Path("the draft")).checked()
    if path:
        with Place.of(File(str(path)), workspace.file_systems).publishing() as file:
            file.write(contract.text.encode())
    return contract


def _server(source: Source, dataset: Dataset, path: Path | None) -> dict[str, Any] | None:
    """A query's SQL can hold sensitive literals, so its contract names no server."""
    if isinstance(source, Table):
        return {"server": source.conn_id, "type": "custom"} | ({"schema": dataset.schema} if dataset.schema else {})
    if not isinstance(dataset, FileDataset):
        return None
    file, place = dataset.file, Place.of(dataset.file, lambda *_: dataset.place.fs)
    where = os.path.relpath(place.path, path.absolute().parent) if path and place.scheme == "file" else place.uri
    where += f"/{file.sheet}" if file.sheet else ""
    how = {key: value for key in ("delimiter", "encoding") if (value := getattr(file, key))}
    # The standard gives a local server no delimiter.
    kind = {"file": "custom" if file.delimiter else "local", "s3": "s3"}.get(place.scheme, "custom")
    server = {"server": "data", "type": kind, "location" if kind == "s3" else "path": where}
    connection = {"customProperties": [{"property": "conn_id", "value": file.conn_id}]} if file.conn_id else {}
    format_ = "json" if says_json(file, dataset.members[0]) else dataset.format.name
    return server | {"format": format_} | how | connection
