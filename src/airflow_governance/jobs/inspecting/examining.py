"""Find what a dataset holds: what a scan of it shows, with all that the catalog adds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from airflow_governance.catalog import Session
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import SAMPLE_SIZE
from airflow_governance.jobs.inspecting.reporting import report_of, with_tags
from airflow_governance.jobs.inspecting.scanning import Scan, scan
from airflow_governance.jobs.inspecting.upstream import examine_upstream
from airflow_governance.jobs.inspecting.withholding import erase_for_policy
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.results import ColumnReport, DatasetReport, ProfileResult
from airflow_governance.model.schemas import Kind
from airflow_governance.model.tags import Status, Tag
from airflow_governance.policy.vocabulary import Vocabulary


@dataclass(frozen=True)
class Examination:
    scan: Scan
    tags: dict[str, Sequence[Tag]]
    """By column: what this scan found, with all that the catalog adds or overrules."""
    result: ProfileResult


def examine(
    workspace: Workspace,
    dataset: Dataset,
    sample_size: int = SAMPLE_SIZE,
    may_retire: bool = False,
    most_rows: int | None = None,
) -> Examination:
    """Scan the dataset, and make sure of what is upstream.

    :param most_rows: Stop at about so many. That is not a profile, and not in the audit trail as one.
    """
    scanned = scan(workspace, dataset, sample_size=sample_size, most_rows=most_rows, may_retire=may_retire)
    blind_spots = [*examine_upstream(workspace, scanned.dataset_id), *scanned.defined.blind_spots]
    erase_for_policy(workspace)
    vocabulary, rows, edges = workspace.policy.vocabulary, scanned.survey.rows, scanned.defined.edges
    with workspace.writing() as session:
        tags, columns = judge_columns(session, vocabulary, scanned)
        whole = DatasetReport(dataset.name, dataset.location, columns, rows, edges, notes=dataset.notes)
        inputs: tuple[DatasetReport, ...] = (whole,)
        if scanned.description.kind is Kind.QUERY:
            tables = sorted({edge.source.dataset for edge in edges})
            inputs = tuple(
                replace(report_of(session, vocabulary, session.datasets.register(table)), name=table, location=table)
                for table in tables
            )
        if most_rows is None:
            session.history.audit("profiled", scanned.dataset_id, rows=rows)
    return Examination(scanned, tags, ProfileResult(whole, inputs, tuple(blind_spots)))


def judge_columns(
    session: Session, vocabulary: Vocabulary, scanned: Scan
) -> tuple[dict[str, Sequence[Tag]], tuple[ColumnReport, ...]]:
    """Each column's tags as they are now, and its report."""
    comments = {column.name: column.comment for column in scanned.description.columns}
    stored = session.tags.by_column(scanned.dataset_id, [column.name for column in scanned.survey.columns])
    tags: dict[str, Sequence[Tag]] = {}
    columns = []
    for column in scanned.survey.columns:
        found = scanned.findings[column.name]
        held = [_with_evidence(tag, found) for tag in stored[column.name] if vocabulary.could_be_in(tag, column.type)]
        # A profile that runs beside this one may have read other rows, and retired what these still hold.
        retired = {tag.label.identity for tag in held if tag.status is Status.RETIRED}
        held += (tag for tag in found if tag.label.identity in retired)
        explaining = [tag for tag in found if not tag.label.classification]
        tags[column.name] = [*held, *explaining]
        report = ColumnReport(
            column.name,
            str(column.type),
            nulls=scanned.survey.rows - column.filled,
            comment=comments[column.name],
            explained_as=next(iter(explaining), None),
        )
        columns.append(with_tags(report, held, vocabulary))
    return tags, tuple(columns)


def _with_evidence(tag: Tag, found: Sequence[Tag]) -> Tag:
    """The catalog doesn't keep a finding's match rate and fields."""
    finding = next((each for each in found if each.label.identity == tag.label.identity), None)
    return replace(tag, match_rate=finding.match_rate, fields=finding.fields) if finding else tag
