"""Where a dataset's retention comes from: the policy file, its tags, and what it was copied from."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from fnmatch import fnmatchcase
from functools import cache, partial

from airflow_governance.catalog import Session
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName, fold
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.retention import Limit, Retention
from airflow_governance.model.tags import EXPIRES_ON, RETAIN_DAYS
from airflow_governance.policy import Policy


def retention_of(session: Session, policy: Policy, dataset_id: int) -> Retention:
    """The policy is asked each time, so that a period which is taken out of it stops counting at once."""
    name, limits = session.datasets.get(dataset_id).name, list(_of_tags(session, dataset_id))
    declared: list[tuple[DatasetName, str]] = []
    for origin in _origins(session, name) if policy.has_retention else ():
        for entry, line in policy.retention_for(origin):
            if entry.days or entry.expires_on:
                reason = line if origin == name else f"inherited from {origin}, which has it from {line}"
                limits.append(Limit(entry.days, entry.expires_on, reason, origin))
            declared += [(origin, entry.by)] if entry.by else []
    retention = Retention(tuple(each for each in limits if not _is_inside(each.origin, name)), None)
    own = {by for origin, by in declared if origin == name}
    choices = own or _copies_of(session, dataset_id, _dates_for(session, retention, declared))
    return replace(retention, by=choices.pop() if len(choices) == 1 else None)


def datasets_with_retention(session: Session, policy: Policy) -> list[int]:
    """And maybe some more."""
    names = session.datasets.names_from(0) if policy.has_retention else []
    ids = {dataset_id for dataset_id, name in names if policy.retention_for(name)}
    ids = session.graph.downstream(ids) | session.tags.holders_of_attributes([EXPIRES_ON, RETAIN_DAYS])
    return sorted({each for one in ids for each in (one, *session.datasets.overlapping(one))})


def _origins(session: Session, name: DatasetName) -> list[DatasetName]:
    """The dataset and those upstream, each with all that share rows with it."""
    dataset_id = session.datasets.find(name)
    line = (dataset_id, *session.graph.upstream(dataset_id)) if dataset_id else ()
    ids = dict.fromkeys(each for one in line for each in (one, *session.datasets.overlapping(one)))
    return [session.datasets.get(each).name for each in ids]


def _is_inside(part: DatasetName, whole: DatasetName) -> bool:
    """The period of one file is not that of the others in its folder or pattern."""
    if part == whole or part.namespace != whole.namespace or not is_file_namespace(whole.namespace):
        return False
    pattern = whole.name.replace("**/", "*")
    return any(fnmatchcase(part.name, each) for each in (pattern, f"{pattern}/*"))


def _dates_for(session: Session, retention: Retention, declared: list[tuple[DatasetName, str]]) -> set[ColumnRef]:
    """The declared dates that the shortest period is about. In a join, the other input's can be far earlier."""
    origins = cache(partial(_origins, session))
    setters = {each.origin for each in retention.limits if each.days == retention.days}
    undated = setters - {origin for origin, _ in declared}
    return {
        ColumnRef(origin, fold(by))
        for origin, by in declared
        if setters.intersection(origins(origin)) or any(origin in origins(each) for each in undated)
    }


def _of_tags(session: Session, dataset_id: int) -> Iterator[Limit]:
    name, limits = session.datasets.get(dataset_id).name, dict[Limit, None]()
    columns = [ALL_COLUMNS, *(column.name for column in session.datasets.columns(dataset_id))]
    for tag in (tag for tags in session.tags.by_column(dataset_id, columns).values() for tag in tags):
        days, last_day = tag.attributes.get(RETAIN_DAYS), tag.attributes.get(EXPIRES_ON)
        if tag.status.protects and (days or last_day):
            origin = tag.path[0].source.dataset if tag.path else name
            period = (int(days) if days else None, date.fromisoformat(last_day) if last_day else None)
            limits[Limit(*period, f"the tag {tag.label}: {tag.why}", origin)] = None
    yield from limits


def _copies_of(session: Session, dataset_id: int, declared: set[ColumnRef]) -> set[str]:
    """The dataset's columns that hold a declared date unchanged. One that was masked or computed could be earlier."""
    links, reached = session.graph.links(dataset_id, upstream=True) if declared else [], set(declared)
    sources: dict[ColumnRef, list[ColumnRef | None]] = {}
    for link in links:
        for edge in link.edges:
            is_plain = not (edge.transformed or edge.mask or edge.unresolved)
            source = ColumnRef(link.source, fold(edge.source.column)) if is_plain else None
            sources.setdefault(ColumnRef(link.target, fold(edge.column)), []).append(source)
    while more := {column for column, own in sources.items() if column not in reached and reached.issuperset(own)}:
        reached |= more
    name = session.datasets.get(dataset_id).name
    return {each.name for each in session.datasets.columns(dataset_id) if ColumnRef(name, fold(each.name)) in reached}
