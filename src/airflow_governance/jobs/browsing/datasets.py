"""One dataset: its columns with their tags, and its profile."""

from dataclasses import asdict
from typing import Any

from airflow_governance.catalog.browsing import counts
from airflow_governance.catalog.browsing.hits import dataset_hits
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.catalog.markings import is_waiting
from airflow_governance.jobs.browsing.viewer import Viewer, seen_dataset
from airflow_governance.jobs.inspecting.lessons import without_lessons
from airflow_governance.jobs.inspecting.scanning import names_of
from airflow_governance.jobs.opening import open_file
from airflow_governance.jobs.profile import stored_profile
from airflow_governance.jobs.retention.limits import retention_of
from airflow_governance.model.errors import GovernanceError, UsageError, quotes_no_data
from airflow_governance.model.names import ALL_COLUMNS, DatasetName, is_wildcard
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.sources import File
from airflow_governance.model.statistics import ValueStatistics
from airflow_governance.model.tags import Tag, masked_by
from airflow_governance.policy.precedence import Precedence

_OF_A_PROFILE = ("name", "inferred_type", "nulls", "count", "distinct", "unique", "uniqueness", "score", "findings")


@quotes_no_data
def dataset(viewer: Viewer, dataset_id: int) -> dict[str, Any]:
    policy = viewer.workspace.policy
    with viewer.looking() as sight:
        stored, (hit,) = seen_dataset(sight, dataset_id), dataset_hits(sight, [dataset_id])
        tags = sight.session.tags.by_column(dataset_id, [ALL_COLUMNS])[ALL_COLUMNS]
        retention = retention_of(sight.session, policy, dataset_id)
        limits = retention.limits if viewer.is_steward else ()
        return asdict(hit) | {
            "comment": stored.comment,
            **{moment: getattr(stored, moment) for moment in ("profiled_at", "written_at", "published_at")},
            "owners": sorted(policy.roles.owners_of(stored.name)),
            "is_yours": viewer.owns(stored.name),
            "has_preview": stored.source is not None and stored.removed_at is None,
            "tags": [tag_as_seen(sight, tag) for tag in tags],
            "retention": retention.to_json() | {"reasons": [each.reason for each in limits]}
            if retention.limits
            else None,
        }


@quotes_no_data
def columns(viewer: Viewer, dataset_id: int, window: Window) -> Page[dict[str, Any]]:
    with viewer.looking() as sight:
        page = Page.slice(list(sight.session.datasets.columns(seen_dataset(sight, dataset_id).id)), window)
        tags = sight.session.tags.by_column(dataset_id, [column.name for column in page.items])
        return page.map(
            lambda column: {
                **vars(column),
                # It names another table.
                "references": column.references if sight.sees_all else None,
                "is_key": column.is_key,
                "masked_by": masked_by(tags[column.name]),
                "tags": [tag_as_seen(sight, tag) for tag in tags[column.name]],
            }
        )


@quotes_no_data
def profile(viewer: Viewer, dataset_id: int, window: Window) -> dict[str, Any] | None:
    """The latest, with the scores of those before it."""
    stored = viewer.dataset(dataset_id)
    latest = stored_profile(viewer.workspace, dataset_id)
    if latest is None:
        return None
    files = _files_of(viewer, stored)
    with viewer.looking() as sight:
        scores = counts.scores_of(sight, dataset_id)
        gets_values = files is not None and _gets_all_rows(viewer, sight, stored, files)
    shown = (*_OF_A_PROFILE, "data_class", "sensitive", *(ValueStatistics.__dataclass_fields__ if gets_values else ()))
    findings = [{"column": each["name"], **found} for each in latest["columns"] for found in each.get("findings", ())]
    page = Page.slice(latest["columns"], window).map(lambda column: {key: column.get(key) for key in shown})
    figures = {key: latest[key] for key in ("at", "rows", "sampled_rows", "score")}
    return figures | {"findings": findings, "columns": page, "scores": scores}


def tag_as_seen(sight: Sight, tag: Tag) -> dict[str, Any]:
    """A reason or a path can name other datasets."""
    path: list[dict[str, Any]] = []
    for hop in reversed(tag.path):
        if not _is_seen(sight, hop.source.dataset):
            break
        place = {"dataset_id": sight.session.datasets.find(hop.source.dataset), "dataset": hop.source.dataset.title}
        path.insert(
            0, place | {"column": "*" if is_wildcard(hop.source.column) else hop.source.column, "mask": hop.mask}
        )
    is_whole = len(path) == len(tag.path)
    origin = tag.reason if sight.sees_all else without_lessons(tag.reason) if is_whole else None
    inherited = f"inherited from {tag.path[0].source}" if tag.path and is_whole else "inherited"
    return tag.to_json() | {
        "label": tag.label.short,
        "sensitive": sight.is_sensitive(tag.label),
        "reason": tag.why if sight.sees_all else inherited if tag.path else origin,
        "origin": origin,
        "path": path,
        "inherited": bool(tag.path),
        "assumed": tag.assumed,
        "waiting": is_waiting(tag),
        "on_whole_dataset": tag.column == ALL_COLUMNS,
    }


def _is_seen(sight: Sight, name: DatasetName) -> bool:
    dataset_id = sight.session.datasets.find(name)
    return sight.sees_all or (dataset_id is not None and bool(sight.seen_among([dataset_id])))


def _files_of(viewer: Viewer, stored: StoredDataset) -> list[DatasetName] | None:
    """The catalog need not know a folder's files, and the policy can name one. None if they can't be listed."""
    policy = viewer.workspace.policy
    names_datasets = policy.roles.hides_datasets or any(each.rule.when.dataset for each in policy.rules)
    if not (names_datasets and isinstance(stored.source, File)):
        return []
    try:
        files = open_file(viewer.workspace, stored.source)
        return [*names_of(files), *files.member_names()]
    except GovernanceError:
        return None


def _gets_all_rows(viewer: Viewer, sight: Sight, stored: StoredDataset, files: list[DatasetName]) -> bool:
    """Statistics tell of the values in every row, also in columns that have no tag."""
    policy, session = viewer.workspace.policy, sight.session
    members = [*files, *(session.datasets.get(each).name for each in session.datasets.overlapping(stored.id))]
    upstream = [session.datasets.get(each).name for each in session.graph.upstream(stored.id)] if policy.rules else []
    rules = policy.rules_for([stored.name], [*members, *upstream], viewer.audience)
    precedence = Precedence(policy.vocabulary, rules, {})
    tags = {
        name: [tag for tag in own if tag.status.protects] for name, own in session.tags.by_column(stored.id).items()
    }
    try:
        for column, own in tags.items():
            precedence.refuse_denied(column, own)
        is_open = policy.audience(viewer.audience).unlisted == "keep"
    except UsageError:
        return False
    return is_open and not precedence.row_filters(tags) and viewer.may_read_all(members)
