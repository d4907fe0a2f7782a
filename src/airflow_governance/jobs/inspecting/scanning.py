"""Reading a dataset to find what it holds, and recording that."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, replace

import pyarrow as pa

from airflow_governance.catalog import Session
from airflow_governance.classify import ColumnSample, DataClass, rules_out
from airflow_governance.classify.language.words import load_word_lists
from airflow_governance.classify.switched_off import classify_without
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.databases.postgres_survey import survey_in_postgres
from airflow_governance.datasets.databases.rewrites import refuse_rewritten
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset, is_document
from airflow_governance.datasets.files.formats import PARQUET
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.frame import FrameDataset
from airflow_governance.datasets.parallel import meanwhile
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.datasets.survey import SAMPLE_SIZE, Survey, SurveyedColumn, survey
from airflow_governance.jobs.inspecting.detectors import detectors
from airflow_governance.jobs.inspecting.documents import DocumentReading
from airflow_governance.jobs.inspecting.lessons import with_lessons
from airflow_governance.jobs.inspecting.origins import Defined, definitions_of
from airflow_governance.jobs.recording.events import record_flows
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import MASKS
from airflow_governance.model.findings import Finding
from airflow_governance.model.lineage import now
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Description
from airflow_governance.model.tags import Label, Status, Tag
from airflow_governance.policy.vocabulary import Vocabulary

ROWS_OF_A_FIRST_LOOK = 100_000
"""For a dataset that was never profiled. Work on a small part of a huge table should not wait for all of it."""


@dataclass(frozen=True)
class Scan:
    dataset_id: int
    description: Description
    survey: Survey
    findings: Mapping[str, Sequence[Tag]]
    """By column, the best first, with those that only explain it."""
    defined: Defined


def scan(
    workspace: Workspace,
    dataset: Dataset,
    *,
    sample_size: int = SAMPLE_SIZE,
    most_rows: int | None = None,
    may_retire: bool = False,
    keeps_source: bool = True,
) -> Scan:
    """:param keeps_source: Whether the catalog notes how to reopen the dataset, which lets pages show its rows."""
    # A catalog or a reference that is missing should be known before a long read.
    workspace.catalog.check()
    detectors(workspace)
    vocabulary, document = workspace.policy.vocabulary, DocumentReading(workspace) if is_document(dataset) else None
    # The reader of a text file loads the word lists itself, to judge its first row.
    reads_text = isinstance(dataset, FileDataset) and dataset.format is not PARQUET
    with nullcontext() if reads_text else meanwhile(load_word_lists):
        surveyed = _survey_elsewhere(dataset, sample_size) if most_rows is None else None
        if surveyed is None:
            with closing(dataset.batches_to_keep() if most_rows is None else dataset.batches()) as batches:
                shown = workspace.progress(_at_most(batches, most_rows), f"Scanning {dataset.table}", None)
                surveyed = survey(document.passing(shown) if document else shown, sample_size)
    if isinstance(dataset, DatabaseDataset):
        refuse_rewritten(dataset.reflection.connection)
    description = storable(dataset.describe())
    description = description if keeps_source else replace(description, source=None)
    declared = {column.name: column for column in description.columns}
    samples = [
        ColumnSample(each.name, each.sample, each.type, declared[each.name].comment, declared[each.name].is_key)
        for each in surveyed.columns
    ]
    findings = find(workspace, [each for each in samples if not document or each.name != TEXT_COLUMN], dataset.table)
    if document:
        findings[TEXT_COLUMN] = [_suggestion(vocabulary, TEXT_COLUMN, each) for each in document.findings()]
    # A sample or a part of the rows can't show that something is absent.
    is_complete = may_retire and dataset.is_whole
    fully_scanned = [
        sample
        for sample, column in zip(samples, surveyed.columns, strict=True)
        if is_complete and column.filled <= len(column.sample) and not document
    ]
    defined = definitions_of(dataset)
    with workspace.writing() as session:
        dataset_id = register(workspace, session, dataset, description)
        record_flows(session, defined.flows)
        for relative in defined.relatives:
            session.tags.confirm(session.datasets.register(relative), workspace.policy.tags_for([relative]))
        known = session.tags.by_column(dataset_id)
        findings = with_lessons(session, vocabulary, dataset_id, samples, findings)
        new = [
            finding
            for column in surveyed.columns
            for finding in findings[column.name]
            if is_stored(finding) and not _is_known_as_masked(finding, column, known[column.name])
        ]
        absent = _absent(workspace, fully_scanned, known)
        if document and is_complete:
            absent += (tag for tag in known[TEXT_COLUMN] if _sought(workspace, tag))
        if isinstance(dataset, FrameDataset) and not dataset.is_remembered:
            # Unrelated frames can have the same columns.
            absent += (tag for tags in known.values() for tag in tags if not tag.path)
        session.tags.record_scan(dataset_id, new, absent)
        session.datasets.update(dataset_id, profiled_at=now())
    # A term with no classification is in the catalog now, and is not what explains a column's values.
    findings = {
        name: [tag for tag in tags if tag.label.classification or not tag.label.term] for name, tags in findings.items()
    }
    return Scan(dataset_id, description, surveyed, findings, defined)


def _survey_elsewhere(dataset: Dataset, sample_size: int) -> Survey | None:
    if isinstance(dataset, SpreadDataset):
        return dataset.survey(sample_size)
    return survey_in_postgres(dataset, sample_size)


def find(workspace: Workspace, samples: Sequence[ColumnSample], table: str) -> dict[str, list[Tag]]:
    vocabulary = workspace.policy.vocabulary
    findings = classify_without(vocabulary.switched_off, samples, table, detectors(workspace))
    return {
        sample.name: _each_once(_suggestion(vocabulary, sample.name, each) for each in found)
        for sample, found in zip(samples, findings, strict=True)
    }


def _each_once(tags: Iterable[Tag]) -> list[Tag]:
    """A built-in class and what a policy adds to it can both find a column."""
    first: dict[Label, Tag] = {}
    for tag in tags:
        first.setdefault(tag.label.identity, tag)
    return list(first.values())


def _suggestion(vocabulary: Vocabulary, column: str, finding: Finding) -> Tag:
    tag = Tag(column, vocabulary.label_of(finding), Status.SUGGESTED, finding.reason, finding.confidence)
    return replace(tag, match_rate=finding.match_rate, fields=finding.fields)


def is_stored(finding: Tag) -> bool:
    """The catalog doesn't keep what only explains a column."""
    return bool(finding.label.classification or finding.label.term)


def register(workspace: Workspace, session: Session, dataset: Dataset, description: Description) -> int:
    """Store the dataset with the tags that the policy file gives it."""
    dataset_id = session.datasets.describe(description)
    names = names_of(dataset)
    if isinstance(dataset, FileDataset):
        session.lineage.link(dataset_id, session.datasets.register(dataset.name_by_path))
        names += dataset.member_names()
    session.tags.confirm(dataset_id, workspace.policy.tags_for(names))
    return dataset_id


def names_of(dataset: Dataset) -> list[DatasetName]:
    """What a policy may call it."""
    by_path = [dataset.name_by_path] if isinstance(dataset, FileDataset) else []
    return list(dict.fromkeys([dataset.name, dataset.location, *by_path]))


def parts_of(dataset: Dataset, defined: Defined) -> list[DatasetName]:
    """The datasets that its rows lie in, or were read from."""
    if isinstance(dataset, FrameDataset):
        return list(dataset.origin.known_as if dataset.origin else ())
    return dataset.member_names() if isinstance(dataset, FileDataset) else defined.relatives


def _absent(workspace: Workspace, samples: Sequence[ColumnSample], known: Mapping[str, Sequence[Tag]]) -> list[Tag]:
    """The suggestions of which not one value is left."""
    return [
        tag
        for sample in samples
        for tag in known[sample.name]
        if (sought := _sought(workspace, tag)) and all(rules_out(sample, each) for each in sought)
    ]


def _sought(workspace: Workspace, tag: Tag) -> list[DataClass]:
    """The detectors that could retire the tag. A class that this run's policy lacks was not looked for."""
    if tag.status is not Status.SUGGESTED or tag.path:
        return []
    return [each for each in detectors(workspace) if workspace.policy.vocabulary.detects(each, tag.label)]


def _is_known_as_masked(finding: Tag, column: SurveyedColumn, tags: Sequence[Tag]) -> bool:
    """Whether the finding only repeats a tag that came here masked, as the values bear out. That tag still protects."""
    masks = {tag.masked_by for tag in tags if tag.label.identity == finding.label.identity and tag.masked_by in MASKS}
    return any(not column.filled or MASKS[mask or ""]().is_output(column.sample) for mask in masks)


def _at_most(batches: Iterable[pa.RecordBatch], most_rows: int | None) -> Iterator[pa.RecordBatch]:
    rows = 0
    for batch in batches:
        yield batch
        rows += batch.num_rows
        if most_rows is not None and rows >= most_rows:
            return
