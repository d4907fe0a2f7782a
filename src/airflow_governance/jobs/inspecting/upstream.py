"""Before a dataset is judged, what flows into it has to be known."""

import pyarrow as pa

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.classify import ColumnSample
from airflow_governance.jobs.inspecting.lessons import with_lessons
from airflow_governance.jobs.inspecting.origins import definitions_of
from airflow_governance.jobs.inspecting.scanning import ROWS_OF_A_FIRST_LOOK, find, is_stored, scan
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.recording.events import record_flows
from airflow_governance.jobs.recording.scripts import settle_announced
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.lineage.naming import XCOM
from airflow_governance.model.errors import GovernanceError, MissingError, OutageError
from airflow_governance.model.lineage import now
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.schemas import Kind
from airflow_governance.model.sources import File, Source, Table


def examine_upstream(workspace: Workspace, dataset_id: int) -> list[str]:
    """Scan what was never scanned, reread views, and apply the policy's tags. Gives what could not be seen."""
    blind_spots, seen = settle_announced(workspace), dict[int, StoredDataset]()
    while True:
        with workspace.catalog.reading() as session:
            ids = [each for each in session.graph.upstream(dataset_id) if each not in seen]
            if not ids:
                names = [dataset.name for dataset in (session.datasets.get(dataset_id), *seen.values())]
                return [*blind_spots, *session.servers.blind_spots(names)]
            seen |= {each: session.datasets.get(each) for each in ids}
        for each in ids:
            if problem := look_at(workspace, seen[each]):
                blind_spots.append(f"{seen[each].name} is upstream and could not be read. {problem}")


def look_at(workspace: Workspace, stored: StoredDataset) -> str | None:
    """Bring a dataset's tags up to date without a full scan. Gives the problem if it can't be read."""
    if tags := workspace.policy.tags_for([stored.name]):
        with workspace.writing() as session:
            session.tags.confirm(stored.id, tags)
    if stored.name.namespace == XCOM or (stored.profiled_at and (stored.kind is not Kind.VIEW or stored.removed_at)):
        return None
    try:
        _reread(workspace, stored)
    except MissingError:
        _suggest_from_names(workspace, stored, is_gone=True)
    except GovernanceError as error:
        # By its names alone, what is downstream would get less protection than it does once the server is back.
        if isinstance(error, OutageError) and not stored.profiled_at:
            raise OutageError(
                f"{stored.name} is upstream and has never been profiled. If it is out of this machine's reach for "
                f"good, profile it from another, or delete its connection. {error}"
            ) from None
        _suggest_from_names(workspace, stored, is_gone=False)
        return str(error)
    return None


def _reread(workspace: Workspace, stored: StoredDataset) -> None:
    with opened(workspace, _source_of(workspace, stored)) as dataset:
        with workspace.catalog.reading() as session:
            found = session.datasets.find(dataset.name)
        if found != stored.id:
            if str(dataset.name).casefold() != str(stored.name).casefold():
                raise GovernanceError("Its connection now leads elsewhere.")
            # Another producer spelt the table's name in another case.
            with workspace.writing() as session:
                session.lineage.link(stored.id, session.datasets.register(dataset.name))
                session.datasets.update(stored.id, profiled_at=now())
        if stored.profiled_at is None:
            # An event can name any file or table, and that must not open it to previews.
            scan(workspace, dataset, most_rows=ROWS_OF_A_FIRST_LOOK, keeps_source=stored.source is not None)
        elif flows := definitions_of(dataset).flows:
            with workspace.writing() as session:
                record_flows(session, flows)


def _source_of(workspace: Workspace, stored: StoredDataset) -> Source:
    with workspace.catalog.reading() as session:
        conn_id = session.servers.conn_id(stored.name)
    if isinstance(stored.source, Table):
        # A task can use a connection for another database than its own.
        database = workspace.databases(stored.source.conn_id)
        if not stored.name.name.startswith(database.scope.name):
            raise GovernanceError(f"The connection {database.conn_id!r} leads to another database.")
    if stored.source:
        return stored.source
    if stored.name.namespace == "file":
        return File(stored.name.name)
    if conn_id is None or is_file_namespace(stored.name.namespace):
        raise GovernanceError("No connection to it is known. Discover or profile it once.")
    return Table(stored.name.name, conn_id)


def _suggest_from_names(workspace: Workspace, stored: StoredDataset, is_gone: bool) -> None:
    with workspace.catalog.reading() as session:
        columns = session.datasets.columns(stored.id)
    samples = [ColumnSample(each.name, pa.nulls(0), pa.null(), each.comment, each.is_key) for each in columns]
    findings = find(workspace, samples, table=stored.name.name.rpartition(".")[2])
    with workspace.writing() as session:
        findings = with_lessons(session, workspace.policy.vocabulary, stored.id, samples, findings)
        session.tags.record_scan(stored.id, [tag for tags in findings.values() for tag in tags if is_stored(tag)], ())
        if is_gone:
            session.datasets.update(stored.id, removed_at=stored.removed_at or now(), profiled_at=now())
