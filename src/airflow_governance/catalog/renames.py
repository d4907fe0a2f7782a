"""Columns that may have been renamed where nobody saw it.

A scan finds again what it found before. What a person decided, or lineage brought, it would not.
"""

from collections.abc import Sequence

from airflow_governance.catalog.holdings import Holdings
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ColumnRef, fold, is_wildcard
from airflow_governance.model.tags import Status

_WHY = "that column is gone and this one is new, so it may have been renamed"


def possible_renames(holdings: Holdings, before: Sequence[str], after: Sequence[str]) -> Flow | None:
    """:param before: The columns that the dataset had."""
    edges = list[Edge]()
    for gone, heirs in _successions(before, after).items():
        tags = (held.tag for held in holdings.on(gone) if not is_wildcard(held.tag.column))
        if any(tag.status is Status.CONFIRMED or (tag.path and not tag.masked_by) for tag in tags):
            edges += assumed_edges([ColumnRef(holdings.name, gone)], heirs, _WHY)
    write = Write(holdings.name, WriteMode.ADD, tuple(edges))
    return Flow("a change of columns", "definition", now(), (write,), is_definition=True) if edges else None


def _successions(before: Sequence[str], after: Sequence[str]) -> dict[str, list[str]]:
    """Each column that is gone, with all that are new. If no other has moved, only with the one in its place."""
    old, new = ({fold(name): name for name in names} for names in (before, after))
    changed = [(one, other) for one, other in zip(old, new, strict=False) if one != other]
    if len(old) == len(new) and not any(one in new or other in old for one, other in changed):
        return {old[one]: [new[other]] for one, other in changed}
    added = [name for key, name in new.items() if key not in old]
    return {name: added for key, name in old.items() if added and key not in new}
