"""Before a dataset is judged, what flows into it has to be known."""

import pyarrow as pa

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.classify import ColumnSample
from airflow_governance.jobs.opening import definition_of, opened
from airflow_governance.jobs.scanning import find, scan
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.schemas import Kind

# A small copy of a huge table should not wait for all of that table to be read.
_ROWS_OF_A_FIRST_LOOK = 100_000


def examine_upstream(workspace: Workspace, dataset_id: int) -> list[str]:
    """Scan what was never scanned, reread views, and apply the policy's tags. Gives what could not be seen."""
    blind_spots, seen = list[str](), {dataset_id}
    while True:
        with workspace.catalog.reading() as session:
            upstream = [session.datasets.get(each) for each in session.lineage.upstream(dataset_id) if each not in seen]
        if not upstream:
            return blind_spots
        for dataset in upstream:
            seen.add(dataset.id)
            if problem := look_at(workspace, dataset):
                blind_spots.append(f"{dataset.name} is upstream and could not be read. {problem}")


def look_at(workspace: Workspace, stored: StoredDataset) -> str | None:
    """Bring a dataset's tags up to date without a full scan. Gives the problem if it can't be read."""
    if tags := workspace.policy.tags_for([stored.name]):
        with workspace.writing() as session:
            session.tags.confirm(stored.id, tags)
    if stored.profiled_at and (stored.kind is not Kind.VIEW or stored.removed_at):
        return None
    try:
        _reread(workspace, stored)
    except GovernanceError as error:
        _suggest_from_names(workspace, stored)
        return None if stored.removed_at else str(error)
    return None


def _reread(workspace: Workspace, stored: StoredDataset) -> None:
    if stored.source is None:
        raise GovernanceError("No connection to it is known. Discover or profile it once.")
    with opened(workspace, stored.source) as dataset:
        with workspace.catalog.reading() as session:
            if session.datasets.find(dataset.name) != stored.id:
                raise GovernanceError("Its connection now leads elsewhere.")
        if stored.profiled_at is None:
            scan(workspace, dataset, most_rows=_ROWS_OF_A_FIRST_LOOK)
        elif definition := definition_of(dataset):
            with workspace.writing() as session:
                session.lineage.record(definition)


def _suggest_from_names(workspace: Workspace, stored: StoredDataset) -> None:
    with workspace.catalog.reading() as session:
        columns = session.datasets.columns(stored.id)
    samples = [ColumnSample(each.name, pa.nulls(0), pa.null(), each.comment, each.is_key) for each in columns]
    findings = find(workspace, samples, table=stored.name.name.rpartition(".")[2])
    with workspace.writing() as session:
        sensitive = [tag for tags in findings.values() for tag in tags if tag.label.classification]
        session.tags.record_scan(stored.id, sensitive, fully_scanned=())
