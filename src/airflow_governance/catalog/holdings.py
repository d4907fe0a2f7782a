"""The tags that a dataset has now: its own, those it inherited, and those of datasets that share its files."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.ids import among
from airflow_governance.model.names import (
    ALL_COLUMNS,
    ColumnRef,
    DatasetName,
    column_key,
    fold,
    is_wildcard,
    unrepeated,
    wildcard_covers,
)
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.tags import SAME_ROWS, Hop, Label, Status, Tag

_tags, _inherited = tables.tags, tables.inherited


@dataclass(frozen=True)
class Held:
    """A tag as one column has it. `tag_id` is the tag at the start of its path."""

    tag_id: int
    tag: Tag
    is_own: bool


@dataclass(frozen=True)
class Lookback:
    """Also count what the dataset lost since this time: a run that began before then may have read those rows."""

    since: datetime
    run_id: str


class Holdings:
    def __init__(
        self, connection: sa.Connection, datasets: Datasets, dataset_id: int, lookback: Lookback | None = None
    ) -> None:
        self._connection, self._datasets, self._lookback = connection, datasets, lookback
        self.dataset, self.declared = datasets.get(dataset_id), datasets.columns(dataset_id)
        self.name, self.columns = self.dataset.name, [column.name for column in self.declared]
        self._names = set(self.columns)
        self._twins = {name for name, count in Counter(map(fold, self.columns)).items() if count > 1}
        self._held: dict[str, list[Held]] = defaultdict(list)
        self._rejected: dict[tuple[int, str, Label], list[int] | None] = {}
        self._id = dataset_id
        self.own: list[sa.Row[Any]] = []
        """The rows of the dataset's own tags, whatever their status."""
        self._load([dataset_id, *datasets.overlapping(dataset_id)])

    def key(self, column: str) -> str:
        """What a decision is matched by: its name in any case, unless the dataset has two that differ only in that."""
        return column if fold(column) in self._twins else fold(column)

    def on(self, column: str) -> list[Held]:
        """The tags on the column and on the whole dataset. For ALL_COLUMNS, the tags on any column."""
        if column == ALL_COLUMNS:
            return [held for group in self._held.values() for held in group if self._counts_on(held.tag.column, held)]
        keys = dict.fromkeys([fold(column), fold(unrepeated(column)), ALL_COLUMNS])
        return [held for key in keys for held in self._held.get(key, ()) if self._counts_on(column, held)]

    def _counts_on(self, column: str, held: Held) -> bool:
        if self._is_rejected(self._id, column, held):
            return False
        if is_wildcard(held.tag.column):
            return is_wildcard(column) or wildcard_covers(held.tag.column, column)
        if held.tag.column == column or held.tag.column not in self._names:
            return True
        # It is on a namesake. A person's decision may mean this column too, and in files it is often the same one.
        is_decided_here = held.tag.status is Status.CONFIRMED and not held.tag.path
        return is_file_namespace(self.name.namespace) and (is_decided_here or fold(held.tag.column) == fold(column))

    def _is_rejected(self, dataset_id: int, column: str, held: Held) -> bool:
        overruled = self._rejected.get((dataset_id, self.key(column), held.tag.label.identity), [])
        return overruled is None or held.tag_id in overruled

    def _load(self, dataset_ids: list[int]) -> None:
        rows = self._connection.execute(
            sa.select(_tags).where(among(_tags.c.dataset_id, dataset_ids)).order_by(_tags.c.id)
        ).all()
        self.own = [row for row in rows if row.dataset_id == self._id]
        self._rejected = {
            (row.dataset_id, self.key(row.column), label_of(row).identity): row.overrules
            for row in rows
            if row.status == Status.REJECTED
        }
        names = {self._id: self.name}
        for holder_id, held in (*self._own(rows), *self._inherited(dataset_ids)):
            if self._is_rejected(holder_id, held.tag.column, held):
                continue
            if holder_id != self._id:
                holder = names.get(holder_id) or names.setdefault(holder_id, self._datasets.get(holder_id).name)
                hop = Hop(ColumnRef(holder, held.tag.column), job=SAME_ROWS)
                held = replace(held, tag=replace(held.tag, path=(*held.tag.path, hop)))
            self._held[column_key(held.tag.column)].append(held)

    def _own(self, rows: Iterable[sa.Row[Any]]) -> Iterator[tuple[int, Held]]:
        for row in rows:
            was_just_retired = row.status == Status.RETIRED and self._lookback and row.changed_at > self._lookback.since
            if Status(row.status).protects or was_just_retired:
                yield row.dataset_id, Held(row.id, tag_of(row), is_own=True)

    def _inherited(self, dataset_ids: list[int]) -> Iterator[tuple[int, Held]]:
        counts: sa.ColumnElement[bool] = _inherited.c.ended_at.is_(None)
        if self._lookback:
            counts |= (_inherited.c.ended_at > self._lookback.since) & (_inherited.c.ended_by != self._lookback.run_id)
        here = [_inherited.c[name].label(f"here_{name}") for name in ("dataset_id", "column")]
        query = (
            sa.select(_tags, *here, _inherited.c.mask, _inherited.c.assumed, _inherited.c.path)
            .join(_inherited, _inherited.c.tag_id == _tags.c.id)
            .where(among(_inherited.c.dataset_id, dataset_ids), counts)
            .order_by(_inherited.c.id)
        )
        for row in self._connection.execute(query):
            origin = tag_of(row)
            tag = replace(
                origin,
                column=row.here_column,
                # A copy keeps what its source has since lost.
                status=origin.status if origin.status.protects else Status.SUGGESTED,
                path=tuple(map(_hop_from_json, row.path)),
                masked_by=row.mask,
                assumed=row.assumed,
            )
            yield row.here_dataset_id, Held(row.id, tag, is_own=False)


def label_of(row: sa.Row[Any]) -> Label:
    return Label(row.classification, row.data_class, row.term)


def tag_of(row: sa.Row[Any]) -> Tag:
    return Tag(
        row.column, label_of(row), Status(row.status), row.reason, row.confidence, row.attributes, row.propagates
    )


def hop_to_json(hop: Hop) -> list[Any]:
    dataset = hop.source.dataset
    return [
        dataset.namespace,
        dataset.name,
        hop.source.column,
        hop.job,
        hop.transformed,
        hop.mask,
        hop.unresolved,
        hop.via,
    ]


def _hop_from_json(stored: list[Any]) -> Hop:
    namespace, name, column, *rest = stored
    return Hop(ColumnRef(DatasetName(namespace, name), column), *rest)
