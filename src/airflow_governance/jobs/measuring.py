"""The statistics and the quality of each column of a scanned dataset."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache
from pathlib import Path

from airflow_governance.classify import DataClass
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import Survey
from airflow_governance.jobs.scanning import Scan
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.quality import ColumnQuality, Flaw
from airflow_governance.model.statistics import Statistics
from airflow_governance.model.tags import Status, Tag
from airflow_governance.quality.disclosure import statistics_of
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.findings import Subject, checks_for
from airflow_governance.quality.in_database import in_database
from airflow_governance.quality.in_duckdb import in_duckdb, sampled
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.score import assess
from airflow_governance.quality.statistics import measure


@contextmanager
def engines(
    workspace: Workspace, dataset: Dataset, survey: Survey, sample_rows: int | None, scratch: Path | None
) -> Iterator[tuple[list[Reading], Engine, Callable[[], Engine]]]:
    """How the columns are read, the engine where the data lives, and a way to get DuckDB with the same rows."""
    with ExitStack() as stack:
        readings = [Reading.of(each, isinstance(dataset, DatabaseDataset)) for each in survey.columns]

        @cache
        def duckdb() -> Engine:
            with closing(dataset.batches()) as batches:
                shown = workspace.progress(batches, f"Measuring {dataset.table}", survey.rows)
                rows = sampled(shown, survey.rows, sample_rows) if sample_rows else shown
                return stack.enter_context(in_duckdb(readings, rows, scratch))

        engine = None
        if isinstance(dataset, DatabaseDataset) and not sample_rows:
            engine = in_database(dataset, [each.name for each in readings], survey.rows)
        yield readings, engine or duckdb(), duckdb


def measure_columns(
    workspace: Workspace,
    dataset: Dataset,
    scanned: Scan,
    tags: Mapping[str, Sequence[Tag]],
    ignored: Callable[[str], frozenset[Flaw]],
    sample_rows: int | None,
    scratch: Path | None,
) -> list[tuple[Statistics, ColumnQuality]]:
    if not scanned.survey.columns:
        return []
    declared = {column.name: column for column in scanned.description.columns}
    with engines(workspace, dataset, scanned.survey, sample_rows, scratch) as (readings, engine, fallback):
        subjects = [
            Subject(measures, _class_of(workspace, tags[each.name]), declared[each.name].references is not None)
            for each, measures in zip(readings, measure(engine, readings), strict=True)
        ]
        checks = [(checks_for(subject), ignored(subject.measures.reading.name)) for subject in subjects]
        qualities = assess(checks, engine, fallback)
    statistics = [statistics_of(subject.measures, subject.is_code) for subject in subjects]
    return list(zip(statistics, qualities, strict=True))


def _class_of(workspace: Workspace, tags: Sequence[Tag]) -> DataClass | None:
    """The class that a person or a scan gave this column. What it inherited may have been masked or reshaped."""
    own = [tag for tag in tags if tag.status.protects and tag.label.data_class and not tag.path]
    best = max(own, key=lambda tag: (tag.status is Status.CONFIRMED, bool(tag.label.classification)), default=None)
    return workspace.policy.vocabulary.data_classes.get(best.label.data_class) if best else None
