"""Value statistics that the policy file forbids, though the catalog has no tag that says so."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import pyarrow as pa

from airflow_governance.classify import ColumnSample, DataClass, classify
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.detectors import detectors
from airflow_governance.jobs.inspecting.scanning import Scan, names_of, parts_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.tags import Label
from airflow_governance.policy import Policy


def guarded_columns(workspace: Workspace, dataset: Dataset, scanned: Scan) -> set[str]:
    """Those that a rule masks or denies by name, here or in the tables that they are made from."""
    origins = scanned.defined.origins(ColumnRef(dataset.name, column.name) for column in scanned.survey.columns)
    parts = parts_of(dataset, scanned.defined)
    beneath = {source.dataset for sources in origins.values() for source in sources}
    is_guarded = workspace.policy.guard([*names_of(dataset), *parts, *beneath])
    return {name for name, sources in origins.items() if is_guarded(name, *(each.column for each in sources))}


def erase_for_policy(workspace: Workspace) -> None:
    """Editing the file writes nothing to the catalog, so the first job to read a new version catches up."""
    policy = workspace.policy
    if not policy.names_columns:
        return
    with workspace.catalog.reading() as session:
        unseen = session.profiles.unseen_by(policy.version)
    if not unseen:
        return
    own_classes = [each for each in detectors(workspace) if each.is_custom]
    with workspace.writing() as session:
        for dataset_id in unseen:
            alike = [dataset_id, *session.datasets.overlapping(dataset_id)]
            names = {each: session.datasets.get(each).name for each in (*alike, *session.graph.upstream(dataset_id))}
            for each, name in names.items():
                session.tags.confirm(each, policy.tags_for([name]))
            session.profiles.erase(dataset_id, policy.guard(list(names.values())))
            covered = set(_covered(policy, own_classes, session.profiles.latest(dataset_id) or {"columns": []}))
            session.profiles.erase(dataset_id, covered.__contains__)
        session.profiles.mark_as_seen_by(policy.version, unseen)


def _covered(policy: Policy, own_classes: Sequence[DataClass], profile: Mapping[str, Any]) -> Iterator[str]:
    """The columns that the policy's own terms, classes and rules now cover, judging by the values that were kept."""
    vocabulary = policy.vocabulary
    for column in profile["columns"]:
        kept = [each["value"] for each in column.get("frequent_values") or ()]
        kept += (column["distribution"][end] for end in ("min", "max") if column.get("distribution"))
        values = pa.array(list(map(str, kept)), pa.string())
        (findings,) = (
            classify([ColumnSample(column["name"], values, values.type)], data_classes=own_classes)
            if own_classes
            else [()]
        )
        labels = [*map(vocabulary.label_of, findings), *vocabulary.terms_called(column["name"])]
        if any(map(vocabulary.is_sensitive, labels)) or any(
            map(policy.guards, [*labels, Label(data_class=column["data_class"] or "")])
        ):
            yield column["name"]
