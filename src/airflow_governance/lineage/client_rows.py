"""Rows that a task's own code read from one place and wrote to another."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from airflow_governance.lineage.naming import is_system_table
from airflow_governance.lineage.sql import Resolution, Selection
from airflow_governance.lineage.sql.flows import UNPARSED
from airflow_governance.model.lineage import Edge, Write, WriteMode, assumed_edges
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName

THROUGH_CODE = "a task's own code moved the rows"


def selected_columns(selections: Sequence[Selection]) -> list[ColumnRef]:
    sources = (edge.source for selection in selections for edge in selection.edges_into([ALL_COLUMNS]))
    return [source for source in dict.fromkeys(sources) if not is_system_table(source.dataset)]


def with_client_rows(
    resolution: Resolution, in_hand: Sequence[ColumnRef], passed_on: Sequence[Selection]
) -> list[Write]:
    """The script's writes, with edges for the values that the task sent.

    :param in_hand: Values that the task may have put in any column.
    :param passed_on: Rows that it is known to have sent as it got them.
    """
    sent: dict[DatasetName, list[Edge]] = {}
    for upload in resolution.uploads:
        edges = sent.setdefault(upload.dataset, [])
        edges += assumed_edges(in_hand, upload.columns, THROUGH_CODE)
        edges += (edge for selection in passed_on for edge in upload.edges_from(selection))
    for write in resolution.writes:
        # SQL that could not be parsed may have stored its parameters anywhere.
        if any(edge.unresolved == UNPARSED and edge.column == ALL_COLUMNS for edge in write.edges):
            sent.setdefault(write.dataset, []).extend(
                assumed_edges([*in_hand, *selected_columns(passed_on)], [ALL_COLUMNS], THROUGH_CODE)
            )
    # The edges go where the rows went in the order of things, because a later statement may copy them on.
    return [
        write if write.mode is WriteMode.DROP else replace(write, edges=(*write.edges, *sent.get(write.dataset, ())))
        for write in resolution.writes
    ]


def sparing(writes: Sequence[Write], datasets: Collection[DatasetName]) -> list[Write]:
    """The writes, with these datasets keeping their tags. Their rows may have been read before they were cleared."""
    return [
        replace(write, mode=WriteMode.ADD) if write.dataset in datasets and write.mode is not WriteMode.ADD else write
        for write in writes
    ]
