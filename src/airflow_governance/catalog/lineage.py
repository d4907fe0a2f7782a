"""The graph of column edges, and how a run changes it."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import zip_longest

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets, Sighting
from airflow_governance.catalog.history import WRITTEN, History
from airflow_governance.catalog.holdings import Lookback, label_of
from airflow_governance.catalog.ids import among
from airflow_governance.catalog.propagation import Propagation, StoredEdge
from airflow_governance.catalog.servers import Servers
from airflow_governance.model.databases import ServerIdentity
from airflow_governance.model.lineage import Flow, Write, WriteMode
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName, column_key, fold, spellings_of
from airflow_governance.model.schemas import Column
from airflow_governance.model.sources import Table

_edges = tables.edges


class Lineage:
    def __init__(
        self,
        connection: sa.Connection,
        datasets: Datasets,
        servers: Servers,
        propagation: Propagation,
        history: History,
    ) -> None:
        self._connection, self._datasets, self._servers, self._propagation = connection, datasets, servers, propagation
        self._history = history
        self.reshaped: set[int] = set()
        """The datasets whose new columns a run of this transaction accounts for."""

    def meet(self, database: DatasetName, conn_id: str, identity: ServerIdentity | None) -> None:
        """Note a connection's server. If the catalog knows it by another name too, the two become one."""
        if merged := self._servers.meet(database, conn_id, identity):
            for one, other in self._datasets.move(*merged):
                self.link(one, other)

    def link(self, one: int, other: int) -> None:
        """Two datasets that hold the same rows have each other's tags."""
        if self._datasets.add_overlaps(one, [other]):
            self._propagation.spread(one)
            self._propagation.spread(other)

    def record(self, flow: Flow) -> None:
        self._note_datasets(flow)
        if not flow.is_provisional:
            self._take_back_assumptions(flow)
        written = (
            []
            if flow.is_definition
            else [
                self._datasets.get(self._datasets.register(name)) for name in {write.dataset for write in flow.writes}
            ]
        )
        # Where another run has written since this one began, either's rows may be there. A late event is such a run.
        overlapped = {
            dataset.id
            for dataset in written
            if dataset.written_at and dataset.written_at > flow.started_at and dataset.written_by != flow.run_id
        }
        for write, following in zip_longest(flow.writes, flow.writes[1:]):
            target_id = self._datasets.register(write.dataset)
            self._apply(flow, write, target_id, is_certain=flow.succeeded and target_id not in overlapped)
            if following and following.mode is WriteMode.DROP:
                self._move_with_rename(write, following.dataset)
        for name in flow.shapes.keys() & flow.reshaped:
            # The writes told of the shapes that it went through. The next sighting is compared with its last.
            self._note_columns(self._datasets.register(name), flow.shapes[name], are_all=False, are_in_order=True)
        for dataset in written:
            writer = None if dataset.id in overlapped else flow.run_id
            latest = max(flow.ended_at, dataset.written_at or flow.ended_at)
            self._datasets.update(dataset.id, written_at=latest, written_by=writer)
            if flow.succeeded and self._history.task:
                self._history.audit(WRITTEN, dataset.id)

    def _move_with_rename(self, write: Write, dropped: DatasetName) -> None:
        """A tag that doesn't propagate still stays on its table when that gets another name."""
        if not all(edge.source == ColumnRef(dropped, edge.column) and not edge.transformed for edge in write.edges):
            return
        old_id, new_id = map(self._datasets.register, (dropped, write.dataset))
        taken = {(row.column, label_of(row).identity) for row in self._propagation.holdings(new_id).own}
        for row in self._propagation.holdings(old_id).own if write.edges else ():
            if not row.propagates and (row.column, label_of(row).identity) not in taken:
                values = {key: value for key, value in row._asdict().items() if key != "id"}
                self._connection.execute(tables.tags.insert(), values | {"dataset_id": new_id})
                self._propagation.gained.add(new_id)

    def _note_datasets(self, flow: Flow) -> None:
        stored = {name: self._datasets.get(self._datasets.register(name)) for name in (*flow.sources, *flow.shapes)}
        looked_up = {name for name in flow.shapes if isinstance(flow.sources.get(name), Table)}
        for name, source in flow.sources.items():
            if stored[name].source is None:
                self._datasets.update(stored[name].id, source=source.to_json())
        for name, columns in flow.shapes.items():
            dataset = stored[name]
            before = self._note_columns(dataset.id, columns, are_all=False, are_in_order=name in looked_up)
            is_in_order = name in looked_up and dataset.source is not None
            if dataset.removed_at is None or name not in {write.dataset for write in flow.writes}:
                self._datasets.sightings.append(
                    Sighting(dataset.id, before, [*map(Column, columns)], False, is_in_order)
                )
        # SQL that only adds rows says nothing of how the table got its columns.
        remade = (
            each.dataset for each in flow.writes if each.mode is not WriteMode.ADD or each.dataset not in looked_up
        )
        self.reshaped.update(map(self._datasets.register, () if flow.is_definition else {*flow.reshaped, *remade}))
        for pair in flow.aliases:
            self.link(*map(self._datasets.register, pair))
        for database, description in flow.blind_spots:
            self._servers.add_blind_spot(database, description, flow.job)

    def _take_back_assumptions(self, flow: Flow) -> None:
        targets = {self._datasets.register(write.dataset) for write in flow.writes}
        were_assumed = among(_edges.c.target_id, targets) & (_edges.c.provisional_run == flow.run_id)
        if sources := {edge.source_id for edge in self._propagation.edges(were_assumed).values()}:
            self._connection.execute(_edges.delete().where(were_assumed))
            for source_id in sources:
                self._propagation.reconsider(source_id, ALL_COLUMNS)

    def _apply(self, flow: Flow, write: Write, target_id: int, is_certain: bool) -> None:
        if write.mode is WriteMode.DROP:
            # Its tags and edges stay: the copies that were made from it still hold its data.
            if is_certain:
                self._datasets.update(target_id, removed_at=flow.ended_at)
            return
        edges = [
            StoredEdge(
                self._datasets.register(edge.source.dataset),
                edge.source.column,
                target_id,
                edge.column,
                edge.transformed,
                edge.mask,
                edge.unresolved,
                flow.job,
                live=write.mode is WriteMode.VIEW,
                provisional_run=flow.run_id if flow.is_provisional and edge.unresolved else None,
            )
            for edge in write.edges
        ]
        arrivals = self._propagation.carried(target_id, edges, Lookback(flow.started_at, flow.run_id))
        replaces = is_certain and write.mode is not WriteMode.ADD
        if replaces:
            edges = self._forget_inputs(target_id, edges, detaches=not flow.is_definition)
        self._add_edges(target_id, edges)
        self._datasets.update(target_id, removed_at=None)
        self._note_columns(target_id, write.columns, are_all=replaces and bool(write.columns))
        if self._propagation.store(target_id, arrivals, replacing=flow if replaces else None):
            self._propagation.spread(target_id)

    def _note_columns(
        self, dataset_id: int, columns: Sequence[str], are_all: bool, are_in_order: bool = False
    ) -> Sequence[Column]:
        """Gives those that were known."""
        known = {column.name: column for column in self._datasets.columns(dataset_id)}
        # Another producer may spell a known column in another case.
        spelt = (
            [name for column in columns for name in spellings_of(column, known)[:1] or [column]]
            if not are_all
            else columns
        )
        names = dict.fromkeys(spelt if are_all else [*spelt, *known] if are_in_order else [*known, *spelt])
        self._datasets.set_columns(dataset_id, [known.get(name, Column(name)) for name in names])
        if not names.keys() <= known.keys():
            self._datasets.update(dataset_id, profiled_at=None)
        return [*known.values()]

    def _forget_inputs(self, target_id: int, new_edges: list[StoredEdge], detaches: bool) -> list[StoredEdge]:
        """Remove a replaced dataset's edges, and give those that it has from now on.

        Copies made from its old rows get edges straight from its old inputs, so that a tag that is added there
        later still reaches them. Where the run `detaches` them, tags of its new inputs don't. A view's definition
        can't, since it isn't known which definition a copy was made under.
        """
        old_edges = self._propagation.edges(_edges.c.target_id == target_id)
        reads_itself = [edge for edge in new_edges if edge.source_id == target_id]
        if not reads_itself and {edge.identity for edge in old_edges.values()} == {edge.identity for edge in new_edges}:
            return new_edges
        is_copy = (
            (_edges.c.source_id == target_id) & (_edges.c.target_id != target_id) & ~_edges.c.live & ~_edges.c.detached
        )
        copies = self._propagation.edges(is_copy).values()
        if detaches:
            self._connection.execute(_edges.update().where(is_copy).values(detached=True))
        self._connection.execute(_edges.delete().where(_edges.c.target_id == target_id))
        around = defaultdict(list)
        for edge in self._edges_around(target_id, old_edges.values(), [*copies, *reads_itself]):
            around[edge.target_id].append(edge)
        for copy_id, edges in around.items():
            self._add_edges(copy_id, edges)
        return [replace(edge, detached=edge.source_id == target_id) for edge in new_edges]

    def _edges_around(
        self, dataset_id: int, incoming: Iterable[StoredEdge], outgoing: Iterable[StoredEdge]
    ) -> Iterable[StoredEdge]:
        name = self._datasets.get(dataset_id).name
        into: dict[str, list[StoredEdge]] = defaultdict(list)
        for edge in _through_self(dataset_id, incoming):
            into[column_key(edge.target_column)].append(edge)
        for second in outgoing:
            for column in into if second.source_column == ALL_COLUMNS else {fold(second.source_column), ALL_COLUMNS}:
                for first in into.get(column, ()):
                    via = str(ColumnRef(name, second.source_column))
                    yield replace(
                        _joined(first, second), via=via, detached=first.detached or first.source_id == dataset_id
                    )

    def _add_edges(self, target_id: int, edges: Iterable[StoredEdge]) -> None:
        stored: Mapping[int, StoredEdge] = self._propagation.edges(_edges.c.target_id == target_id)
        by_identity = {edge.identity: (edge_id, edge) for edge_id, edge in stored.items()}
        added = []
        given: dict[tuple[object, ...], StoredEdge] = {}
        for edge in edges:
            given[edge.identity] = _merged(given.get(edge.identity, edge), edge)
        for identity, edge in given.items():
            edge_id, before = by_identity.get(identity, (None, None))
            if before is None:
                added.append(vars(edge))
            elif (merged := _merged(before, edge)) != before:
                self._connection.execute(_edges.update().where(_edges.c.id == edge_id), vars(merged))
        if added:
            self._connection.execute(_edges.insert(), added)


def _merged(before: StoredEdge, again: StoredEdge) -> StoredEdge:
    """An edge that is recorded again carries whatever either record would."""
    is_provisional = before.provisional_run == again.provisional_run
    return replace(
        again,
        detached=before.detached and again.detached,
        live=before.live or again.live,
        # One open way is enough for a tag.
        replaces=[step for step in again.replaces if step in before.replaces],
        provisional_run=again.provisional_run if is_provisional else None,
    )


def _joined(first: StoredEdge, second: StoredEdge) -> StoredEdge:
    return replace(
        second,
        source_id=first.source_id,
        source_column=first.source_column,
        transformed=first.transformed or second.transformed,
        mask=second.mask or first.mask,
        unresolved=second.unresolved or first.unresolved,
        detached=first.detached,
        live=False,
        via=second.via or first.via or "itself",
        replaces=sorted(map(list, first.steps | second.steps)),
        provisional_run=None,
    )


def _through_self(dataset_id: int, incoming: Iterable[StoredEdge]) -> list[StoredEdge]:
    """The edges into a dataset, with those that go on from one of its columns to another, as an UPDATE's do."""
    edges = {(edge.identity, edge.detached): edge for edge in incoming}
    inner = [edge for edge in edges.values() if edge.source_id == dataset_id and not edge.detached]
    waiting = list(edges.values())
    while waiting and inner:
        first = waiting.pop()
        for second in inner:
            ends = {column_key(first.target_column), fold(second.source_column)}
            if len(ends) == 1 or ALL_COLUMNS in ends:
                edge = _joined(first, second)
                if edges.setdefault((edge.identity, edge.detached), edge) is edge:
                    waiting.append(edge)
    return list(edges.values())
