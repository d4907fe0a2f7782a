"""Where a value came from."""

from collections.abc import Iterable
from typing import NamedTuple

from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import ColumnRef

UNKNOWN_SHAPE = "the table's columns are not known"
UNKNOWN_POSITION = "the order of the columns is not known"
UNKNOWN_COLUMN = "a column was not found"
UNKNOWN_FUNCTION = "a function's body is not known"
UNKNOWN_SOURCE = "a source of rows is not understood"
THROUGH_VIEW = "a view was written to"
UNPARSED = "the SQL could not be resolved"


class UnresolvableError(Exception):
    """The statement has a form that is not followed, so its lineage has to be assumed."""


class Origin(NamedTuple):
    source: ColumnRef | None
    """None for a value that the client sent."""
    transformed: bool = False
    unresolved: str | None = None


Flow = frozenset[Origin]

NOTHING: Flow = frozenset()
FROM_CLIENT: Flow = frozenset({Origin(None)})


def merged(flows: Iterable[Flow]) -> Flow:
    return NOTHING.union(*flows)


def derived(flow: Flow) -> Flow:
    """The flow of a value that is computed from the given one."""
    return frozenset(Origin(origin.source, True, origin.unresolved) for origin in flow)


def assumed(flow: Flow, reason: str) -> Flow:
    """The flow of a value that may hold the given one."""
    return frozenset(Origin(origin.source, True, origin.unresolved or reason) for origin in flow)


def edges_of(columns: Iterable[tuple[str, Flow]]) -> tuple[Edge, ...]:
    """One edge for each column and source. It is assumed, or a plain copy, only if every way between the two is."""
    ways: dict[str, dict[ColumnRef, list[Origin]]] = {}
    for column, flow in columns:
        for origin in flow:
            if origin.source:
                ways.setdefault(column, {}).setdefault(origin.source, []).append(origin)
    return tuple(
        Edge(
            source,
            column,
            transformed=any(origin.transformed for origin in origins),
            unresolved=min(origin.unresolved or "" for origin in origins) or None,
        )
        for column, sources in ways.items()
        for source, origins in sorted(sources.items())
    )
