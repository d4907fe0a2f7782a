"""Find what a dataset holds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import SAMPLE_SIZE
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.reporting import report_of, with_tags
from airflow_governance.jobs.scanning import Scan, scan
from airflow_governance.jobs.upstream import examine_upstream
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.results import ColumnReport, DatasetReport, ProfileResult
from airflow_governance.model.schemas import Kind
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import Status, Tag

_LEAST_SAMPLE = 100


@dataclass(frozen=True)
class Examination:
    scan: Scan
    tags: dict[str, Sequence[Tag]]
    """By column: what this scan found, with all that the catalog adds or overrules."""
    result: ProfileResult


@quotes_no_data
def profile(workspace: Workspace, source: Source, sample_size: int | None = None) -> ProfileResult:
    if sample_size is not None and sample_size < _LEAST_SAMPLE:
        raise UsageError(f"A sample has to be at least {_LEAST_SAMPLE} values.")
    with opened(workspace, source) as dataset:
        return examine(workspace, dataset, sample_size or SAMPLE_SIZE, may_retire=True).result


def examine(
    workspace: Workspace, dataset: Dataset, sample_size: int = SAMPLE_SIZE, may_retire: bool = False
) -> Examination:
    """Scan the dataset, make sure of what is upstream, and put the profile in the catalog."""
    scanned = scan(workspace, dataset, sample_size=sample_size, may_retire=may_retire)
    blind_spots = [*examine_upstream(workspace, scanned.dataset_id), *scanned.defined.blind_spots]
    vocabulary, rows = workspace.policy.vocabulary, scanned.survey.rows
    edges = scanned.defined.edges
    comments = {column.name: column.comment for column in scanned.description.columns}
    with workspace.writing() as session:
        stored = session.tags.by_column(scanned.dataset_id, [column.name for column in scanned.survey.columns])
        tags: dict[str, Sequence[Tag]] = {}
        columns = []
        for column in scanned.survey.columns:
            held = [tag for tag in stored[column.name] if vocabulary.could_be_in(tag, column.type)]
            # A profile that runs beside this one may have read other rows, and retired what these still hold.
            retired = {tag.label.identity for tag in held if tag.status is Status.RETIRED}
            held += (tag for tag in scanned.findings[column.name] if tag.label.identity in retired)
            explaining = [tag for tag in scanned.findings[column.name] if not tag.label.classification]
            tags[column.name] = [*held, *explaining]
            explained_as = next(iter(explaining), None)
            report = ColumnReport(
                column.name,
                str(column.type),
                nulls=rows - column.filled,
                comment=comments[column.name],
                explained_as=explained_as,
            )
            columns.append(with_tags(report, held, vocabulary))
        whole = DatasetReport(dataset.name, dataset.location, tuple(columns), rows, edges)
        inputs: tuple[DatasetReport, ...] = (whole,)
        if scanned.description.kind is Kind.QUERY:
            tables = sorted({edge.source.dataset for edge in edges})
            inputs = tuple(
                replace(report_of(session, vocabulary, session.datasets.register(table)), name=table, location=table)
                for table in tables
            )
        session.history.add_profile(scanned.dataset_id, rows, [column.to_json() for column in columns])
        session.history.audit("profiled", scanned.dataset_id, rows=rows)
    return Examination(scanned, tags, ProfileResult(whole, inputs, tuple(blind_spots)))
