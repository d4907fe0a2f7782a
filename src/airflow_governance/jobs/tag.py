"""A steward's decisions."""

from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from itertools import islice

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.catalog.tags import CERTAIN, ValueForm
from airflow_governance.classify import ColumnSample
from airflow_governance.classify.likeness import form_of, is_meaningful
from airflow_governance.jobs.inspecting.scanning import register
from airflow_governance.jobs.inspecting.upstream import look_at
from airflow_governance.jobs.opening import dataset_id_of, opened
from airflow_governance.jobs.storable import storable, without_identifiers
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import (
    GovernanceError,
    MissingError,
    UnknownDatasetError,
    UsageError,
    did_you_mean,
    quotes_no_data,
)
from airflow_governance.model.names import ALL_COLUMNS, fold, spellings_of
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import Label, Status, Tag

_BATCHES_FOR_A_FORM = 3


@quotes_no_data
def tag(
    workspace: Workspace,
    source: Source | StoredDataset,
    column: str,
    name: str,
    *,
    reason: str | None = None,
    attributes: Mapping[str, str] | None = None,
    propagate: bool = True,
) -> list[Tag]:
    """Confirm a classification, a data class or a term on a column, or with `*` on all. Gives the column's tags."""
    label = workspace.policy.vocabulary.label(name)
    workspace.policy.vocabulary.check_attributes(label, attributes or {})
    dataset, column = locate(workspace, source, column)
    decision = Tag(
        column,
        label,
        Status.CONFIRMED,
        decision_reason("tagged", workspace, reason),
        CERTAIN,
        attributes or {},
        propagate,
    )
    form = forms_of(workspace, _readable(source), [column]).get(column)
    with workspace.writing() as session:
        # To call an email column PII confirms that finding, which says more than the bare classification does.
        found = [
            each.label
            for each in session.tags.by_column(dataset.id, [column])[column]
            if label == Label(each.label.classification)
            and each.status.protects
            and not each.path
            and each.column != ALL_COLUMNS
        ]
        labels = found if found and column != ALL_COLUMNS else [label]
        session.tags.confirm(dataset.id, [replace(decision, label=each) for each in labels], form)
        return session.tags.by_column(dataset.id, [column])[column]


@quotes_no_data
def untag(
    workspace: Workspace, source: Source | StoredDataset, column: str, name: str, *, reason: str | None = None
) -> list[Tag]:
    """Reject the column's tags that fall under a classification, a data class or a term. Gives the column's tags."""
    vocabulary = workspace.policy.vocabulary
    label = vocabulary.label(name)
    dataset, column = locate(workspace, source, column)
    for fixed in workspace.policy.tags_for([dataset.name]):
        if fold(fixed.column) in (fold(column), ALL_COLUMNS) and vocabulary.covers(label, fixed.label):
            raise UsageError(f"{column or '*'!r} is {fixed.reason}, which would tag it again. Remove it there first.")
    # What the first scan would suggest has to be there to be rejected.
    look_at(workspace, dataset)
    form = forms_of(workspace, _readable(source), [column]).get(column)
    with workspace.writing() as session:
        why = decision_reason("rejected", workspace, reason)
        rejected = session.tags.reject(dataset.id, column, lambda each: vocabulary.covers(label, each), why, form)
        tags = session.tags.by_column(dataset.id, [column])[column]
    if not rejected and not any(
        each.status is Status.REJECTED and vocabulary.covers(label, each.label) for each in tags
    ):
        held = ", ".join(dict.fromkeys(str(each.label) for each in tags if each.status.protects)) or "no tags"
        raise UsageError(f"{column or '*'!r} is not tagged {label}. It has {held}.")
    return tags


def locate(workspace: Workspace, source: Source | StoredDataset, column: str) -> tuple[StoredDataset, str]:
    """The dataset and the column's own spelling. The source is read only if the catalog lacks that column."""
    dataset_id = source.id if isinstance(source, StoredDataset) else _id_knowing(workspace, source, column)
    names = _column_names(workspace, dataset_id)
    spellings = [ALL_COLUMNS] if column == "*" else spellings_of(column, names)
    with workspace.catalog.reading() as session:
        dataset = session.datasets.get(dataset_id)
    if len(spellings) != 1:
        raise UsageError(f"{dataset.name} has no column {column!r}.{did_you_mean(column, names)}")
    return dataset, spellings[0]


def forms_of(workspace: Workspace, source: Source | None, columns: Iterable[str]) -> dict[str, ValueForm]:
    """What the columns' first values look like. A decision needs no access to them: it then goes by the name alone."""
    forms, wanted = dict[str, ValueForm](), set(filter(is_meaningful, columns))
    if not (source and wanted):
        return forms
    with suppress(GovernanceError), opened(workspace, source) as dataset, closing(dataset.batches()) as batches:
        for batch in islice(batches, _BATCHES_FOR_A_FORM):
            for column in wanted.intersection(batch.schema.names) - forms.keys():
                values = batch[column].drop_null()
                if form := form_of(ColumnSample(column, values, values.type)):
                    forms[column] = vars(form)
            if len(forms) == len(wanted):
                break
    return forms


def _readable(source: Source | StoredDataset) -> Source | None:
    return source.source if isinstance(source, StoredDataset) else source


def _id_knowing(workspace: Workspace, source: Source, column: str) -> int:
    try:
        dataset_id = dataset_id_of(workspace, source)
    except UnknownDatasetError:
        dataset_id = _describe(workspace, source)
    if column != "*" and column not in _column_names(workspace, dataset_id):
        with suppress(MissingError):
            _describe(workspace, source)
    return dataset_id


def _describe(workspace: Workspace, source: Source) -> int:
    with opened(workspace, source) as dataset:
        description = storable(dataset.describe())
    with workspace.writing() as session:
        return register(workspace, session, dataset, description)


def _column_names(workspace: Workspace, dataset_id: int) -> list[str]:
    with workspace.catalog.reading() as session:
        return [each.name for each in session.datasets.columns(dataset_id)]


def decision_reason(done: str, workspace: Workspace, given: str | None) -> str:
    return f"{done} by {workspace.actor}" + (f": {without_identifiers(given)}" if given else "")
