"""The data classes that a run looks for, with the values of their reference columns read."""

from contextlib import closing
from weakref import WeakKeyDictionary

from airflow_governance.classify import ColumnSample, DataClass
from airflow_governance.classify.column import Column
from airflow_governance.classify.custom import with_values
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.limits import MAX_REFERENCE_BYTES, MAX_REFERENCE_VALUES
from airflow_governance.model.names import spellings_of
from airflow_governance.model.sources import Source

# A run reads each reference once, however many datasets it scans.
_of_runs: WeakKeyDictionary[Workspace, list[DataClass]] = WeakKeyDictionary()


def detectors(workspace: Workspace) -> list[DataClass]:
    if workspace not in _of_runs:
        _of_runs[workspace] = [_completed(workspace, each) for each in workspace.policy.vocabulary.detectors]
    return _of_runs[workspace]


def _completed(workspace: Workspace, data_class: DataClass) -> DataClass:
    reference = workspace.policy.vocabulary.references.get(data_class.name)
    if reference is None:
        return data_class
    try:
        return with_values(data_class, _values(workspace, reference.source, reference.column))
    except GovernanceError as error:
        # A MissingError would be taken to mean that the dataset in hand is gone.
        kind = UsageError if isinstance(error, UsageError) else GovernanceError
        raise kind(f"The reference of the data class {reference.data_class!r} can't be used. {error}") from None


def _values(workspace: Workspace, source: Source, column: str) -> set[str]:
    values: set[str] = set()
    size, has_column = 0, False
    with opened(workspace, source) as dataset, closing(dataset.batches()) as batches:
        for batch in batches:
            for name in spellings_of(column, batch.schema.names):
                has_column = True
                # As text in the way that the classifier sees it, so that 7.0 here is 7 there.
                texts = Column(ColumnSample(name, batch[name].drop_null(), batch[name].type)).texts
                new = set(texts.unique().to_pylist()) - values
                values |= new
                size += sum(len(text.encode()) for text in new)
            if len(values) > MAX_REFERENCE_VALUES or size > MAX_REFERENCE_BYTES:
                raise UsageError(
                    f"It has more than {MAX_REFERENCE_VALUES:,} different values or {MAX_REFERENCE_BYTES >> 20} MiB "
                    "of them, which is the limit."
                )
        if not has_column and not spellings_of(column, (each.name for each in dataset.describe().columns)):
            raise UsageError(f"{dataset.name} has no column {column!r}.")
        if not values:
            raise GovernanceError(f"{column!r} of {dataset.name} has no values, so nothing would be found.")
    return values
