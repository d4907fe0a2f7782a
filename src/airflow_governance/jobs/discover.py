"""List the datasets in a database or a folder, and say what has changed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.datasets.files.dataset import datasets_in
from airflow_governance.jobs.opening import open_file, reflecting, storable, view_definition
from airflow_governance.jobs.reporting import report_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.lineage import Flow
from airflow_governance.model.names import DatasetName
from airflow_governance.model.partitions import may_share_files
from airflow_governance.model.results import DiscoverResult
from airflow_governance.model.schemas import Description
from airflow_governance.model.sources import File, Source
from airflow_governance.policy.policy import matches_any


@dataclass(frozen=True)
class Selection:
    """Patterns such as `orders`, `stg_*`, `sales.*` or `*.csv`, which match the end of a dataset's name."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def admits(self, name: DatasetName) -> bool:
        return (not self.include or matches_any(self.include, [name])) and not matches_any(self.exclude, [name])


@quotes_no_data
def discover_database(
    workspace: Workspace, conn_id: str, schemas: Sequence[str] | None, selection: Selection
) -> DiscoverResult:
    with reflecting(workspace, conn_id) as reflection:
        database, searched = reflection.database, reflection.schemas(schemas)
        tables = [
            table
            for schema in searched
            for table in reflection.tables(
                schema,
                sorted(
                    name for name in reflection.kinds(schema) if selection.admits(database.dataset_name(schema, name))
                ),
            )
        ]
        views = [flow for table in tables if (flow := view_definition(table, reflection))]
    # With no schemas named, a schema that was dropped is looked for too.
    scopes = [database.dataset_name(schema, "").name for schema in searched] if schemas else [database.name or ""]
    prefixes = tuple(scope and f"{scope}." for scope in scopes)

    def was_sought(dataset: StoredDataset) -> bool:
        return dataset.name.name.startswith(prefixes) and selection.admits(dataset.name)

    found = [(table.description, table.description.source) for table in tables if table.description.source]
    return _record(workspace, database.namespace, found, views, was_sought)


@quotes_no_data
def discover_folder(workspace: Workspace, path: File, selection: Selection) -> DiscoverResult:
    folder = open_file(workspace, path)
    files, unknown = datasets_in(folder)
    datasets = [open_file(workspace, file) for file in files]
    found = [(dataset.describe(), dataset.file) for dataset in datasets if selection.admits(dataset.name)]

    def was_sought(dataset: StoredDataset) -> bool:
        is_within = dataset.name.name.count("/") >= folder.location.name.count("/") or folder.location.name == "/"
        is_inside = is_within and may_share_files(folder.location.name.rstrip("/") or "**", dataset.name.name)
        return is_inside and selection.admits(dataset.name)

    unreadable = tuple(path for path in unknown if selection.admits(DatasetName("file", path)))
    return replace(_record(workspace, folder.name.namespace, found, [], was_sought), unknown_files=unreadable)


def _record(
    workspace: Workspace,
    namespace: str,
    found: Sequence[tuple[Description, Source]],
    views: Sequence[Flow],
    was_sought: Callable[[StoredDataset], bool],
) -> DiscoverResult:
    descriptions = [storable(description) for description, _ in found]
    with workspace.writing() as session:
        changes = session.datasets.record_discovery(namespace, descriptions, was_sought)
        ids = [session.datasets.register(description.name) for description in descriptions]
        for view in views:
            session.lineage.record(view)
        for dataset_id, description in zip(ids, descriptions, strict=True):
            session.tags.confirm(dataset_id, workspace.policy.tags_for([description.name]))
        reports = tuple(report_of(session, workspace.policy.vocabulary, dataset_id) for dataset_id in ids)
    return DiscoverResult(tuple(source for _, source in found), reports, tuple(changes))
