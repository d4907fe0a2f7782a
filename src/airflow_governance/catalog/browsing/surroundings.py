"""The lineage around a dataset. It never leads through one that may not be seen."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.catalog.browsing.trail import task_of
from airflow_governance.catalog.history import WRITTEN
from airflow_governance.catalog.holdings import label_of
from airflow_governance.catalog.ids import among
from airflow_governance.model.names import ALL_COLUMNS, column_key, is_wildcard
from airflow_governance.model.tags import SAME_ROWS
from airflow_governance.model.tasks import TaskRun

_edges, _overlaps, _blocks, _audit = tables.edges, tables.overlaps, tables.blocks, tables.audit
MOST_DATASETS = 300
_UP, _DOWN = 0, 1

_End = tuple[int, str]


@dataclass(frozen=True)
class Strand:
    """An edge between two columns. `*` stands for any."""

    source: str
    target: str
    mask: str | None
    assumed: str | None
    blocked: tuple[str, ...] = ()
    """The labels that a steward stopped here, or `all`."""


@dataclass
class Passage:
    """What one job carries from one dataset to another."""

    source_id: int
    target_id: int
    job: str
    masks: bool = False
    assumed: bool = False
    task: TaskRun | None = None
    """The job's last run that wrote the target."""
    strands: list[Strand] = field(default_factory=list)


class _Edge(NamedTuple):
    source_id: int
    target_id: int
    job: str
    mask: str | None = None
    unresolved: str | None = None
    source_column: str = ALL_COLUMNS
    target_column: str = ALL_COLUMNS

    def end(self, side: int) -> _End:
        return (self.target_id, self.target_column) if side else (self.source_id, self.source_column)


class Surroundings:
    """:param column: Follow only this column's values."""

    def __init__(self, sight: Sight, dataset_id: int, depth: int, column: str | None) -> None:
        self._sight, self._is_of_a_column = sight, column is not None
        self.distances = {dataset_id: 0}
        """The datasets, the nearest first, each with how many steps away it is."""
        self.unshown = defaultdict[tuple[int, bool], set[int]](set)
        """By a dataset and whether they are downstream of it, its neighbours past the depth or the limit."""
        self._edges: dict[_Edge, None] = {}
        self._walk((dataset_id, column_key(column or ALL_COLUMNS)), depth)

    def passages(self, opened: Collection[int]) -> list[Passage]:
        """:param opened: The datasets whose edges are wanted column by column."""
        passages = {edge[:3]: Passage(*edge[:3]) for edge in self._edges}
        for edge in self._edges:
            passages[edge[:3]].masks |= bool(edge.mask)
            passages[edge[:3]].assumed |= bool(edge.unresolved)
        touches = among(_edges.c.source_id, opened) | among(_edges.c.target_id, opened)
        detailed = self._edges if self._is_of_a_column else self._select(touches, by_column=True)
        blocked = self._blocked() if detailed else {}
        for edge in (edge for edge in detailed if edge[:3] in passages):
            ends = ("*" if is_wildcard(each) else each for each in (edge.source_column, edge.target_column))
            strand = Strand(next(ends), next(ends), edge.mask, edge.unresolved)
            passages[edge[:3]].strands.append(replace(strand, blocked=blocked.get((edge.end(0), edge.end(1)), ())))
        tasks = self._last_writers()
        return [replace(each, task=tasks.get((each.target_id, each.job))) for each in passages.values()]

    def _walk(self, start: _End, depth: int) -> None:
        """Both sides advance together, so that it is the farthest datasets that are left out."""
        latest, seen = {_UP: {start}, _DOWN: {start}}, {_UP: {start}, _DOWN: {start}}
        for distance in range(1, depth + 2):
            for side in (_UP, _DOWN):
                edges = list(self._edges_from(latest[side], side))
                allowed = self._sight.seen_among(edge.end(side)[0] for edge in edges) if edges else set()
                kept = [
                    edge for edge in edges if edge.end(side)[0] in allowed and self._takes(edge, side, distance, depth)
                ]
                latest[side] = {(other, column_key(column)) for other, column in (e.end(side) for e in kept)} - seen[
                    side
                ]
                seen[side] |= latest[side]
            if not any(latest.values()):
                break

    def _takes(self, edge: _Edge, side: int, distance: int, depth: int) -> bool:
        near, far = edge.end(1 - side)[0], edge.end(side)[0]
        if far not in self.distances and (distance > depth or len(self.distances) >= MOST_DATASETS):
            self.unshown[near, side == _DOWN].add(far)
            return False
        self.distances.setdefault(far, distance)
        self._keep(edge)
        return True

    def _keep(self, edge: _Edge) -> None:
        mirrored = edge._replace(source_id=edge.target_id, target_id=edge.source_id)
        if edge.source_id != edge.target_id and not (edge.job == SAME_ROWS and mirrored in self._edges):
            self._edges[edge] = None

    def _edges_from(self, ends: set[_End], side: int) -> Iterator[_Edge]:
        if not ends:
            return
        columns = defaultdict(set)
        for dataset_id, column in ends:
            columns[dataset_id].add(column)
        near = _edges.c.source_id if side else _edges.c.target_id
        for edge in self._select(among(near, columns), self._is_of_a_column):
            dataset_id, column = edge.end(1 - side)
            if is_wildcard(column) or {ALL_COLUMNS, column_key(column)} & columns[dataset_id]:
                yield edge
        sharing = sa.select(_overlaps.c.dataset_id, _overlaps.c.other_id).where(among(_overlaps.c.dataset_id, columns))
        for own, other in self._sight.rows(sharing.order_by(_overlaps.c.id)):
            pair = (own, other) if side else (other, own)
            yield from (_Edge(*pair, SAME_ROWS, None, None, column, column) for column in sorted(columns[own]))

    def _select(self, condition: sa.ColumnElement[bool], by_column: bool) -> list[_Edge]:
        fields = [_edges.c[name] for name in _Edge._fields]
        if by_column:
            return [_Edge(*row) for row in self._sight.rows(sa.select(*fields).where(condition).order_by(_edges.c.id))]
        query = sa.select(*fields[:3], *map(sa.func.max, fields[3:5])).where(condition).group_by(*fields[:3])
        return [_Edge(*row) for row in self._sight.rows(query.order_by(*fields[:3]))]

    def _blocked(self) -> dict[tuple[_End, _End], tuple[str, ...]]:
        labels = defaultdict[tuple[_End, _End], tuple[str, ...]](tuple)
        for row in self._sight.rows(sa.select(_blocks).where(among(_blocks.c.target_id, self.distances))):
            ends = ((row.source_id, row.source_column), (row.target_id, row.target_column))
            labels[ends] += (label_of(row).short or "all",)
        return labels

    def _last_writers(self) -> dict[tuple[int, str], TaskRun | None]:
        written = (among(_audit.c.dataset_id, self.distances), _audit.c.action == WRITTEN)
        last = sa.select(sa.func.max(_audit.c.id)).where(*written).group_by(_audit.c.dataset_id, _audit.c.actor)
        rows = self._sight.rows(sa.select(_audit).where(_audit.c.id.in_(last)))
        return {(row.dataset_id, row.actor): task_of(row) for row in rows}
