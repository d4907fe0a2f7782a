"""List the datasets in a database or a folder, and say what has changed."""

import posixpath
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.files.dataset import datasets_in
from airflow_governance.datasets.files.formats import WORKBOOK, split_name
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.opening import open_file
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.jobs.recording.events import record_flows
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import EmptyError, GovernanceError, OutageError, quotes_no_data
from airflow_governance.model.lineage import Flow
from airflow_governance.model.names import DatasetName
from airflow_governance.model.partitions import is_file_namespace, may_share_files
from airflow_governance.model.results import DiscoverResult
from airflow_governance.model.schemas import Description, Kind
from airflow_governance.model.sources import File, Source
from airflow_governance.policy.patterns import matches_any


@dataclass(frozen=True)
class Selection:
    """Patterns such as `orders`, `stg_*`, `sales.*` or `*.csv`, which match the end of a dataset's name."""

    include: Sequence[str] = ()
    exclude: Sequence[str] = ()

    def admits(self, name: DatasetName) -> bool:
        names = [name, *(DatasetName(name.namespace, other) for other in _other_paths(name))]
        is_included = not self.include or matches_any(self.include, names, exactly=True)
        return is_included and not matches_any(self.exclude, names, exactly=True)

    def unmatched(self, names: Sequence[DatasetName]) -> list[str]:
        unused = (each for each in self.include if not any(map(Selection([each]).admits, names)))
        return [f"Nothing is named like {pattern!r}." for pattern in unused]


def _other_paths(name: DatasetName) -> list[str]:
    """A file also goes without its extensions, and a sheet by its workbook."""
    folder = posixpath.dirname(name.name)
    paths = [name.name, folder] if split_name(folder)[1] is WORKBOOK else [name.name]
    stems = [f"{posixpath.dirname(path)}/{split_name(path)[0]}" for path in paths]
    return paths + stems if is_file_namespace(name.namespace) else []


@quotes_no_data
def discover_database(
    workspace: Workspace, conn_id: str, schemas: Sequence[str] | None, selection: Selection
) -> DiscoverResult:
    with reflecting(workspace, workspace.databases(conn_id)) as reflection:
        database, searched = reflection.database, reflection.schemas(schemas)
        everything = [database.dataset_name(schema, name) for schema in searched for name in reflection.kinds(schema)]
        problems, found = selection.unmatched(everything), list[Description]()
        for schema in searched:
            names = (name for name in reflection.kinds(schema) if selection.admits(database.dataset_name(schema, name)))
            described, obstacles = _described(reflection, schema, sorted(names))
            found += described
            problems += obstacles
        definitions = Definitions(reflection).flows_into(each.name for each in found if each.kind is not Kind.TABLE)
    unreadable = {each.name for each in found if not each.columns}

    # With no schemas named, a schema that was dropped is looked for too.
    scopes = [database.dataset_name(schema, "").name for schema in searched] if schemas else [database.name or ""]
    prefixes = tuple(scope and f"{scope}." for scope in scopes)

    def was_sought(dataset: StoredDataset) -> bool:
        return (
            dataset.name.name.startswith(prefixes) and selection.admits(dataset.name) and dataset.name not in unreadable
        )

    sources = [(storable(each), each.source) for each in found if each.source]
    return replace(_record(workspace, database.namespace, sources, definitions, was_sought), problems=tuple(problems))


def _described(reflection: Reflection, schema: str, names: Sequence[str]) -> tuple[list[Description], list[str]]:
    """One that can't be described stays, with no columns and a problem, so that only the task that reads it fails."""
    kinds, found, problems = reflection.kinds(schema), {}, []
    for name in names:
        try:
            reflection.refuse_broken(schema, name)
        except OutageError:
            raise
        except GovernanceError as error:
            problems.append(str(error))
            dataset = reflection.database.dataset_name(schema, name)
            found[name] = Description(dataset, kinds[name], reflection.source_of(schema, name), ())
    for table in reflection.tables(schema, [name for name in names if name not in found]):
        found[table.name] = table.description
        if kinds[table.name] is not Kind.TABLE:
            reflection.sql_context.find_table(schema, table.name)
    return [found[name] for name in names], problems


@quotes_no_data
def discover_folder(workspace: Workspace, path: File, selection: Selection) -> DiscoverResult:
    folder = open_file(workspace, path)
    files, unknown = datasets_in(folder)
    datasets = [open_file(workspace, file) for file in files]
    problems = [
        f"{path} is left out: its format is not known."
        for path in unknown
        if selection.admits(DatasetName("file", path))
    ]
    problems += selection.unmatched([dataset.name for dataset in datasets])
    found, unreadable = [], set()
    for dataset in (dataset for dataset in datasets if selection.admits(dataset.name)):
        try:
            found.append((storable(dataset.describe()), dataset.file))
        except GovernanceError as error:
            if dataset.file == path:
                raise
            problems.append(str(error))
            unreadable.add(dataset.name)
            # It stays among the sources, so that the task that reads it fails, and those for the others don't.
            if not isinstance(error, EmptyError):
                found.append((Description(dataset.name, Kind.FILE, dataset.reopening_source, ()), dataset.file))

    def was_sought(dataset: StoredDataset) -> bool:
        is_within = dataset.name.name.count("/") >= folder.place.name.name.count("/") or folder.place.name.name == "/"
        is_inside = is_within and may_share_files(folder.place.name.name.rstrip("/") or "**", dataset.name.name)
        return is_inside and selection.admits(dataset.name) and dataset.name not in unreadable

    return replace(_record(workspace, folder.name.namespace, found, [], was_sought), problems=tuple(problems))


def _record(
    workspace: Workspace,
    namespace: str,
    found: Sequence[tuple[Description, Source]],
    definitions: Sequence[Flow],
    was_sought: Callable[[StoredDataset], bool],
) -> DiscoverResult:
    descriptions = [description for description, _ in found]
    with workspace.writing() as session:
        changes = session.datasets.record_discovery(
            namespace, [each for each in descriptions if each.columns], was_sought
        )
        ids = [session.datasets.register(description.name) for description in descriptions]
        record_flows(session, definitions)
        for dataset_id, description in zip(ids, descriptions, strict=True):
            session.tags.confirm(dataset_id, workspace.policy.tags_for([description.name]))
        reports = tuple(
            replace(report_of(session, workspace.policy.vocabulary, dataset_id), name=each.name, location=each.name)
            for dataset_id, each in zip(ids, descriptions, strict=True)
        )
    return DiscoverResult(tuple(source for _, source in found), reports, tuple(changes))
