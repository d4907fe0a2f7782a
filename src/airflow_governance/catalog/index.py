"""Flat copies of datasets and columns, so that pages can search and count a large catalog in a few queries."""

import secrets
from collections.abc import Iterable
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets, StoredDataset
from airflow_governance.catalog.markings import Marking
from airflow_governance.catalog.propagation import Propagation
from airflow_governance.model.names import ALL_COLUMNS, fold
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.schemas import Kind
from airflow_governance.model.tags import Status

_listings, _entries, _markings, _profiles = tables.listings, tables.entries, tables.markings, tables.profiles
_ID = sa.bindparam("id", type_=sa.BigInteger)
_LISTING = sa.select(*_listings.c[1:]).where(_listings.c.dataset_id == _ID)
_ENTRIES = sa.select(*_entries.c[1:]).where(_entries.c.dataset_id == _ID).order_by(_entries.c.id)
_MARKING = sa.select(_markings.c.id).where(_markings.c.id == _ID)
_LIVE_EDGE = sa.select(tables.edges.c.id).where(tables.edges.c.target_id == _ID, tables.edges.c.live).limit(1)
_FIGURES = (
    sa.select(_profiles.c.rows, _profiles.c.score)
    .where(_profiles.c.dataset_id == _ID)
    .order_by(_profiles.c.id.desc())
    .limit(1)
)
# PostgreSQL's indexes take 2,704 bytes.
_LONGEST_KEY = 650


class Index:
    def __init__(self, connection: sa.Connection, datasets: Datasets, propagation: Propagation) -> None:
        self._connection, self._datasets, self._propagation = connection, datasets, propagation
        self._marking_ids: dict[Marking, int] = {Marking(): 0}

    def refresh(self, dataset_ids: Iterable[int]) -> None:
        """Datasets that share their rows with these have their tags too."""
        ids = sorted({each for one in dataset_ids for each in (one, *self._datasets.overlapping(one))})
        if ids:
            self._connection.execute(tables.edition.delete())
            self._connection.execute(tables.edition.insert(), {"token": secrets.token_hex(8)})
        for dataset_id in ids:
            listing, entries = self._rows_of(dataset_id)
            for table, stored, rows in ((_listings, _LISTING, [listing]), (_entries, _ENTRIES, entries)):
                before = [row._asdict() for row in self._connection.execute(stored, {"id": dataset_id})]
                if before and before != rows:
                    self._connection.execute(table.delete().filter_by(dataset_id=dataset_id))
                if rows and before != rows:
                    self._connection.execute(table.insert(), rows)

    def _rows_of(self, dataset_id: int) -> tuple[dict[str, Any], list[dict[str, Any]]]:
        holdings = self._propagation.holdings(dataset_id)
        dataset, name = holdings.dataset, holdings.name
        entries = [
            {
                "dataset_id": dataset_id,
                "name": column.name,
                "key": fold(column.name)[:_LONGEST_KEY],
                "type": column.type,
                "comment": column.comment,
                "words": fold(f"{column.name}\n{column.comment or ''}"),
                "marking_id": self._stored(Marking.of(held.tag for held in holdings.on(column.name))),
            }
            for column in holdings.declared
        ]
        # A dataset that is known only from lineage can have tags and no columns.
        of_all = (held.tag for held in holdings.on(ALL_COLUMNS) if not (entries and held.tag.column))
        rows, score = self._connection.execute(_FIGURES, {"id": dataset_id}).first() or (None, None)
        listing = {
            "dataset_id": dataset_id,
            "key": fold(str(name)),
            "title": fold(name.title),
            "kind": dataset.kind or self._likely_kind(dataset),
            "is_published": dataset.published_at is not None,
            "is_removed": dataset.removed_at is not None,
            "columns": len(entries),
            "waiting": sum(row.status == Status.SUGGESTED for row in holdings.own),
            "rows": rows,
            "score": score,
            "marking_id": self._stored(Marking.of(of_all)),
            "words": "\n".join([fold(f"{name}\n{dataset.comment or ''}"), *(str(each["words"]) for each in entries)]),
        }
        return listing, entries

    def _likely_kind(self, dataset: StoredDataset) -> Kind | None:
        """For one that is known only from lineage."""
        if is_file_namespace(dataset.name.namespace):
            return Kind.FILE
        if self._connection.scalar(_LIVE_EDGE, {"id": dataset.id}):
            return Kind.VIEW
        return Kind.TABLE if dataset.source or ("." in dataset.name.name and "://" in dataset.name.namespace) else None

    def _stored(self, marking: Marking) -> int:
        if marking not in self._marking_ids:
            self._marking_ids[marking] = marking.id
            if self._connection.scalar(_MARKING, {"id": marking.id}) is None:
                self._connection.execute(_markings.insert(), {"id": marking.id, "marks": marking.text})
        return self._marking_ids[marking]
