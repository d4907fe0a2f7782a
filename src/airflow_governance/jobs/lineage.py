"""Answers from the lineage, and a steward's blocks on it."""

from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.jobs.inspecting.upstream import examine_upstream, look_at
from airflow_governance.jobs.tag import decision_reason, locate
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.results import Explanation, LineageResult
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import Label

End = tuple[Source | StoredDataset, str]
"""A dataset and one of its columns."""


@quotes_no_data
def explain(workspace: Workspace, source: Source, column: str) -> Explanation:
    """The column's tags, each with the path that it came by."""
    dataset, column = locate(workspace, source, column)
    look_at(workspace, dataset)
    blind_spots = examine_upstream(workspace, dataset.id)
    with workspace.catalog.reading() as session:
        tags = session.tags.by_column(dataset.id, [column])[column]
    return Explanation(ColumnRef(dataset.name, column), tuple(tags), tuple(blind_spots))


@quotes_no_data
def lineage(workspace: Workspace, source: Source) -> LineageResult:
    dataset, _ = locate(workspace, source, "*")
    with workspace.catalog.reading() as session:
        upstream, downstream = (tuple(session.graph.links(dataset.id, upstream=side)) for side in (True, False))
    return LineageResult(dataset.name, upstream, downstream)


@quotes_no_data
def block(
    workspace: Workspace,
    source: End,
    target: End,
    name: str | None = None,
    reason: str | None = None,
) -> list[Label]:
    """Stop the tags that now fall under a name, or with none all tags, on the edge between two columns."""
    start, end = _located(workspace, *source), _located(workspace, *target)
    vocabulary, labels = workspace.policy.vocabulary, [Label()]
    with workspace.writing() as session:
        if name:
            label = vocabulary.label(name)
            held = session.tags.by_column(start[0], [start[1]])[start[1]]
            labels = [*dict.fromkeys([label, *(tag.label for tag in held if vocabulary.covers(label, tag.label))])]
        if not session.graph.block(start, end, labels, decision_reason("blocked", workspace, reason)):
            raise UsageError(
                f"No edge leads from {source[1]!r} straight to {target[1]!r}. `governance explain` shows the steps."
            )
    return labels


@quotes_no_data
def unblock(workspace: Workspace, source: End, target: End, reason: str | None = None) -> None:
    start, end = _located(workspace, *source), _located(workspace, *target)
    with workspace.writing() as session:
        if not session.graph.unblock(start, end, decision_reason("unblocked", workspace, reason)):
            raise UsageError(f"Nothing is blocked between {source[1]!r} and {target[1]!r}.")


def _located(workspace: Workspace, source: Source | StoredDataset, column: str) -> tuple[int, str]:
    dataset, column = locate(workspace, source, column)
    return dataset.id, column
