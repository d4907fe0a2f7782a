"""From what a user names as a target to one that is safe to write."""

import hashlib
import re
from dataclasses import replace

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset
from airflow_governance.datasets.databases.publication import refuse_hazards
from airflow_governance.datasets.databases.reflection import name_parts, qualified_name
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.folder import FolderTarget
from airflow_governance.datasets.files.formats import PARQUET, split_name
from airflow_governance.datasets.files.manifests import has_manifests
from airflow_governance.datasets.files.target import FileTarget
from airflow_governance.datasets.target import Target
from airflow_governance.jobs.opening import open_file
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Kind
from airflow_governance.model.sources import File, Source, Table


def open_target(workspace: Workspace, target: Source, source: Dataset, append: str | None = None) -> Target:
    """:param append: Names the rows that are added to the target's. The same name and source add them only once."""
    batch = None if append is None else hashlib.sha256(repr((append, source.location)).encode()).hexdigest()
    if isinstance(target, File):
        return _files(workspace, target, source, batch)
    if not isinstance(target, Table):
        raise UsageError("The target has to be a file, a folder or a table, and not a query.")
    with reflecting(workspace, workspace.databases(target.conn_id)) as reflection:
        table = TableTarget(replace(target, name=_table_name(target.name, source)), reflection, source, batch)
        refuse_the_source(workspace, table, source)
        # Publishing checks this again. Here it is known before the source is read, and in a dry run.
        if table.rules:
            emptied = [table.place] if table.replaces_all else []
            refuse_hazards(reflection.connection, table.place, emptied)
    return table


def _files(workspace: Workspace, target: File, source: Dataset, batch: str | None) -> Target:
    def fill(template: str) -> str:
        return _filled(template, _path_part(source.schema), _path_part(source.table))

    if isinstance(target.path, str):
        target = replace(target, path=fill(target.path), dataset=target.dataset and fill(target.dataset))
    copy = open_file(workspace, target)
    has_format = target.format or split_name(copy.place.path)[1]
    if copy.names_a_folder or (batch and not has_format) or has_manifests(copy.place):
        copy = copy if has_format else open_file(workspace, replace(target, format=PARQUET.name))
        copy.refuse_as_target_of(source, is_folder=True)
        return FolderTarget(copy, source, batch)
    if batch:
        raise UsageError(f"Rows can't be appended to the one file {copy.place}. Name a folder, with / at its end.")
    copy.refuse_as_target_of(source)
    return FileTarget(copy, source)


def _filled(template: str, schema: str, table: str) -> str:
    return re.sub(r"\{(schema|table)\}", lambda found: schema if found[1] == "schema" else table, template)


def _path_part(name: str) -> str:
    """A name that stays one part of a path, whatever it holds."""
    return re.sub(r"^\.|[/\\*?\[{%\x00]", lambda found: f"%{ord(found[0]):02X}", name)


def _table_name(template: str, source: Dataset) -> str:
    return qualified_name(*(_filled(part, source.schema, source.table) for part in name_parts(template)))


def refuse_the_source(workspace: Workspace, target: TableTarget, source: Dataset) -> None:
    if not isinstance(source, DatabaseDataset):
        return
    read = _tables_beneath(source)
    # The catalog knows a server's replicas, and the server itself knows its other host names.
    names = [target.name, *([target.beside.database.dataset_name(*target.place)] if target.beside else [])]
    with workspace.catalog.reading() as session:
        if {*map(session.servers.canonical, names)} & {*map(session.servers.canonical, read)}:
            raise UsageError(f"The target {target.name} is the source or a part of it. Write the copy elsewhere.")


def _tables_beneath(source: DatabaseDataset) -> set[DatasetName]:
    """All that is read for its rows, through any views, even if only to filter or count them."""
    reflection = source.reflection
    definitions = Definitions(reflection)
    if isinstance(source, QueryDataset):
        names = [*definitions.resolve([source.query.sql], committed=False).reads]
    else:
        reflection.sql_context.find_table(source.schema, source.table)
        names = [source.name]
    for name in names:
        if (found := reflection.looked_up.get(name)) and found.kind is not Kind.TABLE:
            reads = definitions.resolve([reflection.view_definition(found.shape)], committed=False).reads
            names += {*reads} - {*names}
    return {*names, *(other for flow in definitions.flows_into(names) for _, other in flow.aliases)}
