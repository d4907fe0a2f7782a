"""Report what is due, and delete it in the datasets that are named."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from typing import Any

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.catalog.pruning import prune
from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.expiry import ExpiringRows
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.expiry import ExpiringFiles
from airflow_governance.jobs.inspecting.origins import definitions_of
from airflow_governance.jobs.opening import dataset_ids_of, opened, require_same
from airflow_governance.jobs.retention.limits import datasets_with_retention, retention_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError, UsageError, quotes_no_data
from airflow_governance.model.lineage import now
from airflow_governance.model.retention import HISTORY_DAYS, Due
from airflow_governance.model.sources import File, Source, Table

_HOW_TO_DECLARE = "Declare its date column or partition as `retention: {by: ...}` in the policy file."
_HOW_TO_SHORTEN = "To delete them, shorten its own period or take that away."


@dataclass(frozen=True)
class Enforcement:
    datasets: list[Due]
    pruned: dict[str, int]
    """How many records of each kind were taken from the catalog's history."""

    def to_json(self) -> dict[str, Any]:
        return {"datasets": [each.to_json() for each in self.datasets], "pruned": self.pruned}


@quotes_no_data
def enforce(
    workspace: Workspace, delete: Sequence[Source] = (), history_days: int | None = HISTORY_DAYS
) -> Enforcement:
    """Nothing is deleted unless every dataset in `delete` can be. One that is only reported on may have a `problem`.

    :param history_days: How long the catalog keeps profiles and results. None keeps them all.
    """
    if history_days is not None and (type(history_days) is not int or not 1 <= history_days <= 100_000):
        raise UsageError(f"History is kept for a whole number of days from 1 to 100,000, and not {history_days!r}.")
    if not all(isinstance(each, File | Table) and not getattr(each, "where", None) for each in delete):
        raise UsageError("`delete` takes whole files and tables, and no query or `where`.")
    today, named = now().date(), dict[int, Source]()
    for dataset_id, source in zip(dataset_ids_of(workspace, delete), delete, strict=True):
        if named.setdefault(dataset_id, source) != source:
            raise UsageError("`delete` names one dataset twice, in different ways. Name it once, or use two tasks.")
    with workspace.catalog.reading() as session:
        ids = dict.fromkeys([*named, *datasets_with_retention(session, workspace.policy)])
        found = [(session.datasets.get(each), retention_of(session, workspace.policy, each)) for each in ids]
    dues = {stored.id: Due(stored.name, own, own.cutoff(today) == date.max) for stored, own in found}
    for dataset_id, source in named.items():
        _aged(workspace, dataset_id, source, _deletable(dues[dataset_id]), today, rehearses=True)
    for stored, retention in found:
        if stored.id in named:
            dues[stored.id] = _deleted(workspace, stored.id, named[stored.id], dues[stored.id], today)
        elif retention.limits and not stored.removed_at:
            dues[stored.id] = _reported(workspace, stored, dues[stored.id], today)
        else:
            del dues[stored.id]
    with workspace.writing() as session:
        pruned = prune(session, now() - timedelta(history_days)) if history_days else {}
    return Enforcement(list(dues.values()), pruned)


def _deletable(due: Due) -> Due:
    """One insert or join could otherwise shorten the period of all of a table's rows, or make them expire."""
    own = tuple(each for each in due.retention.limits if each.origin == due.dataset)
    return replace(due, retention=replace(due.retention, limits=own)) if own else due


def _deleted(workspace: Workspace, dataset_id: int, source: Source, due: Due, today: date) -> Due:
    done = replace(_aged(workspace, dataset_id, source, _deletable(due), today, deletes=True), retention=due.retention)
    if _deletable(due).retention.cutoff(today) != due.retention.cutoff(today):
        left = _aged(workspace, dataset_id, source, due, today).ages
        if left and left.due:
            return replace(done, problem=f"{left.due:,} more would be due by what it inherits. {_HOW_TO_SHORTEN}")
    return done


def _refuse_periods_of_relatives(dataset: FileDataset | TableDataset, due: Due) -> None:
    """The period of one partition is not that of the others."""
    origins = {each.origin for each in due.retention.limits} - {due.dataset}
    if relatives := origins.intersection(definitions_of(dataset).relatives):
        raise UsageError(
            f"{due.dataset} has its retention from {min(relatives)}, a partition or a parent of it. "
            "Delete in that, or give this one a period of its own."
        )


def _reported(workspace: Workspace, stored: StoredDataset, due: Due, today: date) -> Due:
    if stored.source is None:
        return replace(due, problem="It is known only from lineage. Discover or profile it once.")
    try:
        return _aged(workspace, stored.id, stored.source, due, today)
    except GovernanceError as error:
        return replace(due, problem=str(error))


def _aged(
    workspace: Workspace,
    dataset_id: int,
    source: Source,
    due: Due,
    today: date,
    *,
    rehearses: bool = False,
    deletes: bool = False,
) -> Due:
    """:param rehearses: Raise if a deletion would be refused."""
    retention = due.retention
    if not retention.limits:
        raise UsageError(f"{due.dataset} has no retention period or expiry date, so nothing in it can be due.")
    if not retention.by:
        raise UsageError(f"It isn't known what dates {due.dataset}. {_HOW_TO_DECLARE}")
    cutoff = retention.cutoff(today) or date.min
    with opened(workspace, source) as dataset:
        assert isinstance(dataset, FileDataset | TableDataset)
        require_same(workspace, dataset, dataset_id)
        expiring = (
            ExpiringFiles(dataset, retention.by, cutoff)
            if isinstance(dataset, FileDataset)
            else ExpiringRows(dataset, retention.by, cutoff)
        )
        ages = expiring.ages()
        if (rehearses or deletes) and ages.due:
            _refuse_periods_of_relatives(dataset, due)
            expiring.check()
        if not (deletes and ages.due):
            return replace(due, ages=ages)
        # The entry comes first: a kill must not leave a deletion that the trail knows nothing of.
        record: dict[str, Any] = retention.to_json() | {
            "unit": ages.unit,
            "reasons": [each.reason for each in retention.limits],
        }
        with workspace.writing() as session:
            session.history.audit("deleting due data", dataset_id, due=ages.due, **record)
        count = expiring.delete()
    with workspace.writing() as session:
        session.history.audit("deleted due data", dataset_id, deleted=count, **record)
        session.profiles.erase(dataset_id, lambda column: True)
    return replace(due, ages=replace(ages, due=count), is_deleted=True)
