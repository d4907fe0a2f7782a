"""Datasets and their columns."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.history import History
from airflow_governance.catalog.servers import Servers
from airflow_governance.model.lineage import now
from airflow_governance.model.names import DatasetName, refuse_unfit
from airflow_governance.model.partitions import fixed_part, is_file_namespace, may_share_files
from airflow_governance.model.schemas import Change, Column, Description, Kind, column_changes
from airflow_governance.model.sources import Source, as_source

_datasets, _columns, _overlaps = tables.datasets, tables.columns, tables.overlaps
_COLUMN_FIELDS = [_columns.c[name] for name in Column.__dataclass_fields__]


@dataclass(frozen=True)
class StoredDataset:
    id: int
    name: DatasetName
    kind: Kind | None
    """None for a dataset that is known only from lineage."""
    source: Source | None
    comment: str | None
    profiled_at: datetime | None
    written_at: datetime | None
    written_by: str | None
    removed_at: datetime | None
    published_at: datetime | None
    """None while it is staged."""


@dataclass(frozen=True)
class Sighting:
    """The columns that a dataset was known to have, and those that it was then seen with."""

    dataset_id: int
    before: Sequence[Column]
    after: Sequence[Column]
    is_description: bool
    is_in_order: bool
    """Whether both lists are from the dataset itself. An event can list columns in any order."""


class Datasets:
    def __init__(self, connection: sa.Connection, servers: Servers, history: History) -> None:
        self._connection, self._servers, self._history = connection, servers, history
        self._ids: dict[DatasetName, int] = {}
        self.changed: set[int] = set()
        """Those whose description or tags may have changed in this transaction."""
        self.sightings: list[Sighting] = []
        """Those of this transaction."""

    def find(self, name: DatasetName) -> int | None:
        name = self._servers.canonical(name)
        if name not in self._ids:
            refuse_unfit(str(name), "A dataset's name")
            if (found := self._connection.scalar(_by_name(name))) is None:
                return None
            self._ids[name] = found
        return self._ids[name]

    def register(self, name: DatasetName) -> int:
        """The dataset's id. It is added if it is new."""
        if (found := self.find(name)) is not None:
            return found
        name = self._servers.canonical(name)
        root = fixed_part(name.name) if is_file_namespace(name.namespace) else None
        row = {"namespace": name.namespace, "name": name.name, "root": root}
        added: int = self._connection.execute(_datasets.insert().returning(_datasets.c.id), row).scalar_one()
        self._ids[name] = added
        self.changed.add(added)
        if root is not None:
            self.add_overlaps(added, self._sharing_files(name, root))
        return added

    def get(self, dataset_id: int) -> StoredDataset:
        return _stored(self._connection.execute(sa.select(_datasets).where(_datasets.c.id == dataset_id)).one())

    def all(self) -> list[StoredDataset]:
        query = sa.select(_datasets).order_by(_datasets.c.namespace, _datasets.c.name)
        return [_stored(row) for row in self._connection.execute(query)]

    def names_from(self, first_id: int) -> list[tuple[int, DatasetName]]:
        """In the order in which they were added."""
        query = sa.select(_datasets.c.id, _datasets.c.namespace, _datasets.c.name).where(_datasets.c.id >= first_id)
        return [(row.id, DatasetName(*row[1:])) for row in self._connection.execute(query.order_by(_datasets.c.id))]

    def update(self, dataset_id: int, **values: Any) -> None:
        self._connection.execute(_datasets.update().where(_datasets.c.id == dataset_id), values)
        self.changed.add(dataset_id)

    def publish(self, dataset_id: int, is_published: bool, reason: str | None) -> bool:
        """Say whether that is a change."""
        if is_change := is_published != (self.get(dataset_id).published_at is not None):
            self.update(dataset_id, published_at=now() if is_published else None)
            self._history.audit("published" if is_published else "unpublished", dataset_id, reason=reason)
        return is_change

    def describe(self, description: Description) -> int:
        """Store what was just read from the dataset itself."""
        dataset_id = self.register(description.name)
        was_opened = self.get(dataset_id).source is not None
        source = {"source": description.source.to_json()} if description.source else {}
        self.update(dataset_id, kind=description.kind, comment=description.comment, removed_at=None, **source)
        before = self.set_columns(dataset_id, description.columns)
        self.sightings.append(Sighting(dataset_id, before, description.columns, True, was_opened))
        # Read together, files show the old name beside the new one. Their paths don't say which is which.
        for one, other in pairwise([*map(Column, layout)] for layout in description.layouts):
            self.sightings += (Sighting(dataset_id, *pair, True, False) for pair in ((one, other), (other, one)))
        return dataset_id

    def columns(self, dataset_id: int) -> tuple[Column, ...]:
        query = sa.select(*_COLUMN_FIELDS).where(_columns.c.dataset_id == dataset_id).order_by(_columns.c.id)
        return tuple(Column(*row) for row in self._connection.execute(query))

    def set_columns(self, dataset_id: int, columns: Sequence[Column]) -> tuple[Column, ...]:
        """Gives those that it had."""
        if tuple(columns) != (before := self.columns(dataset_id)):
            self.changed.add(dataset_id)
            self._connection.execute(_columns.delete().where(_columns.c.dataset_id == dataset_id))
            if columns:
                self._connection.execute(
                    _columns.insert(), [vars(each) | {"dataset_id": dataset_id} for each in columns]
                )
        return before

    def record_discovery(
        self, namespace: str, found: Sequence[Description], was_sought: Callable[[StoredDataset], bool]
    ) -> list[Change]:
        """Store what a discovery found, and say how it differs from what earlier ones found where it looked."""
        namespace = self._servers.canonical(DatasetName(namespace, "")).namespace
        query = sa.select(_datasets).where(_datasets.c.namespace == namespace, _datasets.c.discovered.is_not(None))
        earlier = {row.id: row for row in self._connection.execute(query)}
        changes = []
        for description in found:
            dataset_id, name = self.describe(description), description.name
            self.update(dataset_id, discovered=[vars(column) for column in description.columns])
            if (before := earlier.pop(dataset_id, None)) is None:
                changes.append(Change("added", name, detail=description.kind))
            else:
                changes += column_changes(name, [Column(**column) for column in before.discovered], description.columns)
        for missing in filter(was_sought, map(_stored, earlier.values())):
            self.update(missing.id, discovered=None, removed_at=now())
            changes.append(Change("removed", missing.name))
        for change in changes:
            self._history.audit(change.change, self.register(change.dataset), change.column, detail=change.detail)
        return changes

    def overlapping(self, dataset_id: int) -> list[int]:
        return list(
            self._connection.scalars(sa.select(_overlaps.c.other_id).where(_overlaps.c.dataset_id == dataset_id))
        )

    def add_overlaps(self, dataset_id: int, others: Iterable[int]) -> bool:
        new = set(others) - {dataset_id, *self.overlapping(dataset_id)}
        pairs = [pair for other in new for pair in ((dataset_id, other), (other, dataset_id))]
        if pairs:
            self.changed.add(dataset_id)
            self._connection.execute(_overlaps.insert(), [{"dataset_id": one, "other_id": two} for one, two in pairs])
        return bool(pairs)

    def move(self, namespace: str, into: str) -> list[tuple[int, int]]:
        """Move a namespace's datasets to another. Gives the pairs of ids for the names that are in both, which stay."""
        twins = []
        for row in self._connection.execute(sa.select(_datasets).where(_datasets.c.namespace == namespace)).all():
            twin = self._connection.scalar(_by_name(DatasetName(into, row.name)))
            if twin is None:
                self.update(row.id, namespace=into)
            else:
                twins.append((row.id, twin))
        self._ids.clear()
        return twins

    def _sharing_files(self, name: DatasetName, root: str) -> list[int]:
        parts = root.split("/")
        above = _datasets.c.root.in_(["/".join(parts[:length]) for length in range(len(parts) + 1)])
        # "0" is the character after "/".
        below = (
            (_datasets.c.root >= f"{root}/") & (_datasets.c.root < f"{root}0")
            if root
            else _datasets.c.root.is_not(None)
        )
        named = sa.select(_datasets.c.id, _datasets.c.namespace, _datasets.c.name)
        rows = self._connection.execute(sa.union_all(named.where(above), named.where(below)))
        return [row.id for row in rows if row.namespace == name.namespace and may_share_files(name.name, row.name)]


def _by_name(name: DatasetName) -> sa.Select[int]:
    return sa.select(_datasets.c.id).where(_datasets.c.namespace == name.namespace, _datasets.c.name == name.name)


def _stored(row: sa.Row[Any]) -> StoredDataset:
    return StoredDataset(
        row.id,
        DatasetName(row.namespace, row.name),
        row.kind and Kind(row.kind),
        row.source and as_source(row.source),
        row.comment,
        row.profiled_at,
        row.written_at,
        row.written_by,
        row.removed_at,
        row.published_at,
    )
