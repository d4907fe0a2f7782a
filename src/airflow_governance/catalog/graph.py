"""Questions about the graph of edges, and a steward's blocks on them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.history import History
from airflow_governance.catalog.ids import among
from airflow_governance.catalog.propagation import Propagation, StoredEdge
from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import ColumnRef, fold
from airflow_governance.model.results import Link
from airflow_governance.model.tags import Label

_edges, _blocks = tables.edges, tables.blocks


class Graph:
    def __init__(
        self, connection: sa.Connection, datasets: Datasets, propagation: Propagation, history: History
    ) -> None:
        self._connection, self._datasets, self._propagation, self._history = connection, datasets, propagation, history

    def upstream(self, dataset_id: int) -> list[int]:
        """Every dataset whose values can reach this one, the nearest first."""
        return [
            *dict.fromkeys(source for _, source, _ in self._walk(dataset_id, upstream=True) if source != dataset_id)
        ]

    def downstream(self, dataset_ids: Iterable[int]) -> set[int]:
        """These, and every dataset that their values can reach."""
        reached = set[int]()
        for dataset_id in dataset_ids:
            if dataset_id not in reached:
                reached |= {dataset_id, *(target for _, _, target in self._walk(dataset_id, upstream=False))}
        return reached

    def links(self, dataset_id: int, upstream: bool) -> list[Link]:
        links = []
        for distance, source_id, target_id in self._walk(dataset_id, upstream):
            source, target = (self._datasets.get(each).name for each in (source_id, target_id))
            by_job = defaultdict(list)
            for edge in self._between(source_id, target_id):
                carried = Edge(
                    ColumnRef(source, edge.source_column),
                    edge.target_column,
                    edge.transformed,
                    edge.mask,
                    edge.unresolved,
                )
                by_job[edge.job, edge.via is not None].append(carried)
            links += [
                Link(source, target, job, distance, tuple(edges), is_indirect)
                for (job, is_indirect), edges in by_job.items()
            ]
        return links

    def block(self, source: tuple[int, str], target: tuple[int, str], labels: Sequence[Label], reason: str) -> bool:
        """Stop the labels on an edge, or all with an empty one, and say whether there is such an edge."""
        edges = self._on_columns(source, target)
        for ends in edges:
            for label in labels:
                if self._connection.scalar(sa.select(_blocks.c.id).filter_by(**ends, **vars(label))) is None:
                    self._connection.execute(_blocks.insert(), ends | vars(label))
            self._propagation.reconsider(source[0], str(ends["source_column"]))
        for around in self._around(source[0], target[0]) if edges else ():
            self._propagation.reconsider(around.source_id, around.source_column)
        if edges:
            self._audit("blocked", source, target, labels=[str(label) or "all" for label in labels], reason=reason)
        return bool(edges)

    def unblock(self, source: tuple[int, str], target: tuple[int, str], reason: str) -> bool:
        """Let every tag through an edge again, and say whether any was stopped."""
        count = sum(
            self._connection.execute(_blocks.delete().filter_by(**ends)).rowcount
            for ends in self._on_columns(source, target)
        )
        if count:
            for source_id in {source[0], *(edge.source_id for edge in self._around(source[0], target[0]))}:
                self._propagation.spread(source_id)
            self._audit("unblocked", source, target, reason=reason)
        return count > 0

    def _audit(self, action: str, source: tuple[int, str], target: tuple[int, str], **detail: Any) -> None:
        self._history.audit(
            action, *target, source=str(ColumnRef(self._datasets.get(source[0]).name, source[1])), **detail
        )

    def _on_columns(self, source: tuple[int, str], target: tuple[int, str]) -> list[dict[str, int | str]]:
        edges = self._between(source[0], target[0])
        columns = {(edge.source_column, edge.target_column) for edge in edges}
        wanted = (source[1], target[1])
        found = (
            [wanted] if wanted in columns else [each for each in columns if [*map(fold, each)] == [*map(fold, wanted)]]
        )
        return [
            {"source_id": source[0], "source_column": one, "target_id": target[0], "target_column": two}
            for one, two in found
        ]

    def _around(self, source_id: int, target_id: int) -> list[StoredEdge]:
        """The edges that stand for one between these datasets, since one of the two was rebuilt."""
        is_near = (_edges.c.source_id == source_id) | (_edges.c.target_id == target_id)
        return [*self._propagation.edges(is_near & _edges.c.via.is_not(None)).values()]

    def _between(self, source_id: int, target_id: int) -> list[StoredEdge]:
        return [
            *self._propagation.edges((_edges.c.source_id == source_id) & (_edges.c.target_id == target_id)).values()
        ]

    def _walk(self, dataset_id: int, upstream: bool) -> list[tuple[int, int, int]]:
        """The distance, source and target of each pair of datasets that an edge joins on one side of this one."""
        near, far = (_edges.c.target_id, 0) if upstream else (_edges.c.source_id, 1)
        pairs: dict[tuple[int, int], int] = {}
        seen, latest, distance = {dataset_id}, {dataset_id}, 1
        while latest:
            ends = {each for end in latest for each in (end, *self._datasets.overlapping(end))}
            query = sa.select(_edges.c.source_id, _edges.c.target_id).where(among(near, ends)).distinct()
            found = sorted((source, target) for source, target in self._connection.execute(query))
            for pair in found:
                pairs.setdefault(pair, distance)
            latest = {pair[far] for pair in found} - seen
            seen |= latest
            distance += 1
        return sorted((distance, *pair) for pair, distance in pairs.items())
