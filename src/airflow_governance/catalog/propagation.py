"""Moves tags along edges.

What a column inherits is stored, and not worked out when it is asked for, because a copy keeps the tags of the
rows that it was made from, whatever has become of its source since.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from typing import Any, NamedTuple

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.holdings import Held, Holdings, Lookback, hop_to_json, label_of
from airflow_governance.catalog.ids import among
from airflow_governance.model.lineage import Flow
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, column_key, fold
from airflow_governance.model.tags import Hop, Label

_edges, _inherited, _blocks = tables.edges, tables.inherited, tables.blocks
_LONGEST_PATH = 40


@dataclass(frozen=True)
class StoredEdge:
    source_id: int
    source_column: str
    target_id: int
    target_column: str
    transformed: bool
    mask: str | None
    unresolved: str | None
    job: str
    live: bool = False
    detached: bool = False
    provisional_run: str | None = None
    via: str | None = None
    replaces: Sequence[Sequence[Any]] = ()
    """For an edge that leads around a rebuilt table: the target and the ends of each edge that it stands for."""

    @property
    def steps(self) -> set[tuple[Any, ...]]:
        return {*map(tuple, self.replaces)} if self.via else {(self.target_id, *self.ends)}

    @property
    def ends(self) -> tuple[int, str, str]:
        return self.source_id, self.source_column, self.target_column

    @property
    def identity(self) -> tuple[Any, ...]:
        return (*self.ends, self.target_id, self.mask, self.transformed, bool(self.unresolved), bool(self.via))


class Arrival(NamedTuple):
    """A tag on a column of the dataset that inherits it."""

    column: str
    tag_id: int
    mask: str | None
    assumed: bool


class Route(NamedTuple):
    from_id: int
    from_column: str
    path: tuple[Hop, ...]


Arrivals = dict[Arrival, Route]


class Propagation:
    def __init__(self, connection: sa.Connection, datasets: Datasets) -> None:
        self._connection, self._datasets = connection, datasets
        self.gained: set[int] = set()
        """The datasets on which a tag may have arrived in this transaction."""

    def holdings(self, dataset_id: int, lookback: Lookback | None = None) -> Holdings:
        return Holdings(self._connection, self._datasets, dataset_id, lookback)

    def edges(self, condition: sa.ColumnElement[bool]) -> dict[int, StoredEdge]:
        rows = self._connection.execute(sa.select(_edges).where(condition).order_by(_edges.c.id))
        return {row.id: StoredEdge(*row[1:]) for row in rows}

    def carried(self, target_id: int, edges: Iterable[StoredEdge], lookback: Lookback | None = None) -> Arrivals:
        """What these edges bring to their target from its sources as they are now."""
        by_source = _grouped(edges, "source_id")
        return self._carried(target_id, [(self.holdings(each, lookback), group) for each, group in by_source.items()])

    def store(self, dataset_id: int, arrivals: Arrivals, replacing: Flow | None = None) -> bool:
        """Add the arrivals, and say whether any is new. A run that is `replacing` the dataset ends all others."""
        rows = self._connection.execute(sa.select(_inherited).where(_inherited.c.dataset_id == dataset_id))
        stored = {_arrival(row): row for row in rows}
        current = {arrival for arrival, row in stored.items() if row.ended_at is None}
        written = {arrival: route for arrival, route in arrivals.items() if replacing or arrival not in current}
        by_id = _inherited.c.id == sa.bindparam("row_id")
        if obsolete := [{"row_id": stored[arrival].id} for arrival in written if arrival in stored]:
            self._connection.execute(_inherited.delete().where(by_id), obsolete)
        if written:
            self._connection.execute(_inherited.insert(), [_row(dataset_id, *each) for each in written.items()])
            self.gained.add(dataset_id)
        if replacing and (lost := [{"row_id": stored[arrival].id} for arrival in current - arrivals.keys()]):
            end = _inherited.update().where(by_id).values(ended_at=replacing.ended_at, ended_by=replacing.run_id)
            self._connection.execute(end, lost)
        if written or replacing:
            self._datasets.changed.add(dataset_id)
        return not current.issuperset(arrivals)

    def spread(self, dataset_id: int) -> None:
        """Carry the dataset's tags to everything downstream. Cycles end because each arrival is stored once."""
        waiting = {dataset_id: None}
        while waiting:
            changed = next(iter(waiting))
            del waiting[changed]
            sources = [changed, *self._datasets.overlapping(changed)]
            self.gained.update(sources)
            for source_id, outgoing in _grouped(
                self.edges(among(_edges.c.source_id, sources)).values(), "source_id"
            ).items():
                holdings = self.holdings(source_id)
                for target_id, edges in _grouped(outgoing, "target_id").items():
                    if self.store(target_id, self._carried(target_id, [(holdings, edges)])):
                        waiting[target_id] = None

    def heirs_of(self, tag_id: int) -> Iterable[int]:
        return self._connection.scalars(sa.select(_inherited.c.dataset_id).filter_by(tag_id=tag_id).distinct())

    def erase(self, tag_id: int) -> None:
        """Take a tag from every column that inherited it."""
        self._datasets.changed.update(self.heirs_of(tag_id))
        self._connection.execute(_inherited.delete().where(_inherited.c.tag_id == tag_id))

    def reconsider(self, source_id: int, column: str) -> None:
        """After a path was cut at this column: take back what came through it, unless another path brings it."""
        sources = [source_id, *self._datasets.overlapping(source_id)]
        tag_ids = self._connection.scalars(
            sa.select(_inherited.c.tag_id).where(among(_inherited.c.from_id, sources)).distinct()
        )
        taken: dict[int, set[Arrival]] = defaultdict(set)
        waiting = deque([(source_id, {(fold(column), tag_id) for tag_id in tag_ids})])
        while waiting:
            holder_id, cuts = waiting.popleft()
            for dataset_id, rows in _grouped(self._came_through(holder_id, cuts), "dataset_id").items():
                self._connection.execute(_inherited.delete().where(among(_inherited.c.id, [row.id for row in rows])))
                self._datasets.changed.add(dataset_id)
                taken[dataset_id].update(map(_arrival, rows))
                waiting.append((dataset_id, {(column_key(row.column), row.tag_id) for row in rows}))
        # The other path may start at a finding that was retired, or lead through a table that was rebuilt.
        ever = Lookback(datetime(1970, 1, 1, tzinfo=UTC), run_id="")
        has_progressed = True
        while has_progressed:
            has_progressed = False
            for dataset_id, lost in taken.items():
                arrivals = self.carried(dataset_id, self.edges(_edges.c.target_id == dataset_id).values(), ever)
                has_progressed |= self.store(dataset_id, {each: arrivals[each] for each in arrivals.keys() & lost})

    def _came_through(self, holder_id: int, cuts: set[tuple[str, int]]) -> Iterator[sa.Row[Any]]:
        holders = [holder_id, *self._datasets.overlapping(holder_id)]
        query = sa.select(_inherited).where(among(_inherited.c.from_id, holders), _inherited.c.ended_at.is_(None))
        tag_ids = {tag_id for _, tag_id in cuts}
        for row in self._connection.execute(query).all():
            is_any_column = row.from_column == ALL_COLUMNS and row.tag_id in tag_ids
            if is_any_column or any((each, row.tag_id) in cuts for each in (fold(row.from_column), ALL_COLUMNS)):
                yield row

    def _blocks(self, target_id: int) -> dict[tuple[int, str, str], list[Label]]:
        """The labels that are stopped on edges into a dataset, by their ends. An empty label stands for all."""
        blocked = defaultdict(list)
        for row in self._connection.execute(sa.select(_blocks).where(_blocks.c.target_id == target_id)):
            blocked[row.source_id, row.source_column, row.target_column].append(label_of(row).identity)
        return blocked

    def _carried(self, target_id: int, sources: Sequence[tuple[Holdings, Sequence[StoredEdge]]]) -> Arrivals:
        blocks = cache(self._blocks)
        arrivals: Arrivals = {}
        for holdings, edges in sources:
            for edge in edges:
                stops = [
                    label
                    for step in {(target_id, *edge.ends), *edge.steps}
                    for label in blocks(step[0]).get(step[1:], ())
                ]
                for held in holdings.on(edge.source_column):
                    tag = held.tag
                    if (
                        tag.propagates
                        and (held.is_own or not edge.detached)
                        and not {Label(), tag.label.identity} & {*stops}
                    ):
                        assumed = tag.assumed or edge.unresolved is not None
                        arrival = Arrival(edge.target_column, held.tag_id, edge.mask or tag.masked_by, assumed)
                        arrivals.setdefault(
                            arrival, Route(edge.source_id, edge.source_column, _path(holdings, held, edge))
                        )
        return arrivals


def _path(holdings: Holdings, held: Held, edge: StoredEdge) -> tuple[Hop, ...]:
    source = ColumnRef(holdings.name, edge.source_column or held.tag.column)
    # A table that is rebuilt from itself every day would otherwise lengthen the path each time.
    loop_start = next((index for index, hop in enumerate(held.tag.path) if hop.source == source), None)
    earlier = held.tag.path[:loop_start]
    transformed = edge.transformed or any(hop.transformed for hop in held.tag.path)
    if len(earlier) >= _LONGEST_PATH:
        earlier = (earlier[0], *earlier[2:])
    return (*earlier, Hop(source, edge.job, transformed, edge.mask, edge.unresolved, edge.via))


def _arrival(row: sa.Row[Any]) -> Arrival:
    return Arrival(row.column, row.tag_id, row.mask, row.assumed)


def _row(dataset_id: int, arrival: Arrival, route: Route) -> Mapping[str, Any]:
    return {
        "dataset_id": dataset_id,
        **arrival._asdict(),
        **route._asdict(),
        "path": list(map(hop_to_json, route.path)),
    }


def _grouped(items: Iterable[Any], attribute: str) -> dict[int, list[Any]]:
    groups = defaultdict(list)
    for item in items:
        groups[getattr(item, attribute)].append(item)
    return groups
