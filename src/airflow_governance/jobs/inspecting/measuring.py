"""The statistics and the quality of each column of a scanned dataset."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from airflow_governance.classify import DataClass
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.engines import engines
from airflow_governance.jobs.inspecting.examining import Examination
from airflow_governance.jobs.rules.reading import Copies
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.quality import ColumnQuality, Flaw
from airflow_governance.model.results import RuleOutcome
from airflow_governance.model.statistics import Statistics
from airflow_governance.model.tags import Status, Tag
from airflow_governance.quality.disclosure import statistics_of
from airflow_governance.quality.findings import checks_for
from airflow_governance.quality.score import assess
from airflow_governance.quality.statistics import measure
from airflow_governance.quality.subjects import Role, Subject
from airflow_governance.quality.workbench import Workbench

if TYPE_CHECKING:
    from airflow_governance.jobs.rules.profiling import AttachedRules


def measure_columns(
    workspace: Workspace,
    dataset: Dataset,
    examined: Examination,
    ignored: Callable[[str], frozenset[Flaw]],
    sample_rows: int | None,
    workbench: Workbench | None,
) -> tuple[list[tuple[Statistics, ColumnQuality]], tuple[RuleOutcome, ...]]:
    """With the outcomes of the attached rules, which count in the quality."""
    roles = _roles(workspace, examined)
    if not roles:
        return [], ()
    unranked = {each.name for each in examined.result.dataset.columns if each.sensitive and roles[each.name].is_code}
    rules = _attached_rules(workspace, dataset, examined.scan.dataset_id)
    copies = Copies(examined.scan.survey, rules.columns if rules else (), isinstance(dataset, DatabaseDataset))
    running = engines(workspace, dataset, copies.survey, sample_rows, workbench, widened=copies.widened)
    with running as (read, engine, fallback):
        readings = [each for each in read if each.name in roles]
        try:
            measures = measure(engine, readings, unranked)
        except GovernanceError:
            if not engine.falls_back:
                raise
            # A database can have types that it doesn't convert, or too little temporary space.
            engine = fallback()
            measures = measure(engine, readings, unranked)
        subjects = {each.reading.name: Subject(roles[each.reading.name], each) for each in measures}
        of_rules = rules.run(copies.as_written(read), engine, fallback, workbench) if rules else []
        checks = [
            ([*checks_for(subject), *(each for each in of_rules if each.column == name)], ignored(name))
            for name, subject in subjects.items()
        ]
        qualities = assess(checks, engine, fallback)
    statistics = [statistics_of(subject.measures, subject.role) for subject in subjects.values()]
    return list(zip(statistics, qualities, strict=True)), tuple(rules.outcomes if rules else ())


def _attached_rules(workspace: Workspace, dataset: Dataset, dataset_id: int) -> "AttachedRules | None":
    with workspace.catalog.reading() as session:
        if not (attachments := session.rules.attached_to(dataset_id)):
            return None
    # Most datasets have none, and the language takes a while to load.
    from airflow_governance.jobs.rules.profiling import AttachedRules

    return AttachedRules(workspace, dataset, attachments)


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
