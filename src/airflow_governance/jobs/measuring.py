"""The statistics and the quality of each column of a scanned dataset."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import cache

from airflow_governance.classify import DataClass
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import Survey
from airflow_governance.jobs.examining import Examination
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.quality import ColumnQuality, Flaw
from airflow_governance.model.statistics import Statistics
from airflow_governance.model.tags import Status, Tag
from airflow_governance.quality.disclosure import statistics_of
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.findings import checks_for
from airflow_governance.quality.in_database import in_database
from airflow_governance.quality.in_duckdb import DuckDbEngine, sampled
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.score import assess
from airflow_governance.quality.statistics import measure
from airflow_governance.quality.subjects import Role, Subject
from airflow_governance.quality.workbench import Workbench


@contextmanager
def engines(
    workspace: Workspace, dataset: Dataset, survey: Survey, sample_rows: int | None, workbench: Workbench | None
) -> Iterator[tuple[list[Reading], Engine, Callable[[], Engine]]]:
    """How the columns are read, the engine where the data lives, and a way to get DuckDB with the same rows."""
    with ExitStack() as stack:
        readings = [Reading.of(each, isinstance(dataset, DatabaseDataset)) for each in survey.columns]

        @cache
        def duckdb() -> Engine:
            bench = workbench or stack.enter_context(Workbench())
            widths = [each.sample.nbytes / max(len(each.sample), 1) for each in survey.columns]
            engine = DuckDbEngine(stack.enter_context(bench.session(widths)), readings)
            with closing(dataset.batches()) as batches:
                shown = workspace.progress(batches, f"Measuring {dataset.table}", survey.rows)
                engine.load(sampled(shown, survey.rows, sample_rows) if sample_rows else shown)
            return engine

        engine = None
        if isinstance(dataset, DatabaseDataset) and not sample_rows:
            engine = in_database(dataset, [each.name for each in readings], survey.rows)
        yield readings, engine or duckdb(), duckdb


def measure_columns(
    workspace: Workspace,
    dataset: Dataset,
    examined: Examination,
    ignored: Callable[[str], frozenset[Flaw]],
    sample_rows: int | None,
    workbench: Workbench | None,
) -> list[tuple[Statistics, ColumnQuality]]:
    roles = _roles(workspace, examined)
    if not roles:
        return []
    unranked = {each.name for each in examined.result.dataset.columns if each.sensitive and roles[each.name].is_code}
    with engines(workspace, dataset, examined.scan.survey, sample_rows, workbench) as (readings, engine, fallback):
        try:
            measures = measure(engine, readings, unranked)
        except GovernanceError:
            if isinstance(engine, DuckDbEngine):
                raise
            # A database can have types that it doesn't convert, or too little temporary space.
            engine = fallback()
            measures = measure(engine, readings, unranked)
        subjects = [Subject(roles[each.reading.name], each) for each in measures]
        checks = [(checks_for(subject), ignored(subject.measures.reading.name)) for subject in subjects]
        qualities = assess(checks, engine, fallback)
    statistics = [statistics_of(subject.measures, subject.role) for subject in subjects]
    return list(zip(statistics, qualities, strict=True))


def _roles(workspace: Workspace, examined: Examination) -> dict[str, Role]:
    declared = {column.name: column for column in examined.scan.description.columns}
    classes = {name: _class_of(workspace, tags) for name, tags in examined.tags.items()}
    # Where no one declares it, a table's own key is its first.
    keys = [name for name, found in classes.items() if found and found.name == "key"]
    references = {name for name in keys[1:] if not declared[name].primary_key and name.lower() != "id"}
    return {name: Role(each, name in references or bool(declared[name].references)) for name, each in classes.items()}


def _class_of(workspace: Workspace, tags: Sequence[Tag]) -> DataClass | None:
    """The class that a person or a scan gave this column. What it inherited may have been masked or reshaped."""
    own = [tag for tag in tags if tag.status.protects and tag.label.data_class and not tag.path]
    best = max(own, key=lambda tag: (tag.status is Status.CONFIRMED, bool(tag.label.classification)), default=None)
    vocabulary = workspace.policy.vocabulary
    if best is None or (found := vocabulary.data_classes.get(best.label.data_class)) is None:
        return None
    # The policy can add patterns of its own to a built-in class.
    shapes = [each.shape for each in vocabulary.detectors if each.shape and vocabulary.detects(each, best.label)]
    return replace(found, shape="|".join(f"(?:{shape})" for shape in shapes) or None)
