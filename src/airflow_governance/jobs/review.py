"""Reviewing findings, and publishing datasets."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from enum import StrEnum

from airflow_governance.catalog.browsing.findings import Scope, WaitingFinding, waiting
from airflow_governance.catalog.tags import CERTAIN
from airflow_governance.jobs.browsing.viewer import Viewer, seen_dataset
from airflow_governance.jobs.opening import dataset_ids_of
from airflow_governance.jobs.storable import without_identifiers
from airflow_governance.jobs.tag import decision_reason, forms_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import Status, Tag

EVERY = Window(10_000_000)


class Verdict(StrEnum):
    CONFIRM = "confirm"
    REJECT = "reject"
    CHANGE = "change"


@quotes_no_data
def findings(viewer: Viewer, scope: Scope, window: Window) -> Page[WaitingFinding]:
    viewer.require_steward("review findings")
    with viewer.looking() as sight:
        return waiting(sight, scope, window)


@quotes_no_data
def decide(viewer: Viewer, scope: Scope, verdict: Verdict, to: str | None = None, comment: str | None = None) -> int:
    """Decide on all that still wait, or on none, and give their number.

    :param to: For a change, the classification, data class or term that is confirmed in a finding's place.
    """
    workspace = viewer.workspace
    if (verdict is Verdict.CHANGE) != bool(to):
        raise UsageError("A change, and only a change, needs the classification, data class or term to change to.")
    replacement = workspace.policy.vocabulary.label(to) if to else None
    by_dataset = defaultdict(list)
    for finding in findings(viewer, scope, EVERY).items:
        by_dataset[finding.dataset_id].append(finding)
    forms = {
        dataset_id: forms_of(workspace, viewer.dataset(dataset_id).source, [each.column for each in own])
        for dataset_id, own in by_dataset.items()
    }
    confirmed, rejected = (decision_reason(done, workspace, comment) for done in ("confirmed", "rejected"))
    count = 0
    with workspace.writing() as session:
        for dataset_id, own in by_dataset.items():
            # Another steward may have been quicker.
            for each in (each for each in own if session.tags.is_suggested(each.id)):
                form, label = forms[dataset_id].get(each.column), replacement or each.label
                if verdict is Verdict.REJECT or label.identity != each.label.identity:
                    session.tags.reject(dataset_id, each.column, each.label.is_same_as, rejected, form)
                if verdict is not Verdict.REJECT:
                    tag = Tag(each.column, label, Status.CONFIRMED, confirmed, CERTAIN)
                    session.tags.confirm(dataset_id, [tag], form)
                count += 1
    return count


@quotes_no_data
def publish(
    viewer: Viewer, dataset_ids: Iterable[int], reason: str | None = None, *, undo: bool = False
) -> Sequence[int]:
    """Show all of the datasets to their readers, or none. Gives those for which that is a change.

    :param undo: Stage them again.
    """
    viewer.require_steward("publish datasets")
    with viewer.looking() as sight:
        ids = [seen_dataset(sight, each).id for each in dict.fromkeys(dataset_ids)]
    reason = without_identifiers(reason)
    with viewer.workspace.writing() as session:
        return [each for each in ids if session.datasets.publish(each, not undo, reason)]


def publish_sources(
    workspace: Workspace, sources: Sequence[Source], reason: str | None = None, *, undo: bool = False
) -> Sequence[int]:
    return publish(Viewer.unrestricted(workspace), dataset_ids_of(workspace, sources), reason, undo=undo)
