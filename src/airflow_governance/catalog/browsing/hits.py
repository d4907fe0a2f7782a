"""Datasets and columns as lists show them."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.sight import Condition, Row, Sight
from airflow_governance.catalog.ids import among
from airflow_governance.catalog.markings import Mark
from airflow_governance.model.names import DatasetName

_datasets, _listings, _entries = tables.datasets, tables.listings, tables.entries
_MOST_HIGHLIGHTS = 8


@dataclass(frozen=True)
class Badge:
    label: str
    classification: str | None
    sensitive: bool
    masked_by: str | None
    waiting: bool
    inherited: bool


@dataclass(frozen=True)
class ColumnHit:
    dataset_id: int
    dataset: str
    dataset_title: str
    name: str
    type: str
    comment: str | None
    sensitive: bool
    masked: bool
    tags: list[Badge]


@dataclass(frozen=True)
class DatasetHit:
    id: int
    name: str
    title: str
    kind: str | None
    published: bool
    removed: bool
    columns: int
    sensitive: int
    """How many of its columns are."""
    masked: int
    """How many of those came here masked."""
    waiting: int
    rows: int | None
    score: float | None
    classifications: list[str]
    highlights: list[ColumnHit]
    """The first few columns that the search matched, or else that are sensitive."""


def names_of(sight: Sight, dataset_ids: Collection[int]) -> dict[int, DatasetName]:
    """Of those that may be seen."""
    query = sa.select(_datasets.c.id, _datasets.c.namespace, _datasets.c.name)
    rows = sight.rows(query.where(among(_datasets.c.id, sight.seen_among(dataset_ids))))
    return {row.id: DatasetName(row.namespace, row.name) for row in rows}


def column_hits(sight: Sight, entries: Sequence[Row]) -> list[ColumnHit]:
    names = names_of(sight, {entry.dataset_id for entry in entries})
    return [_column_hit(sight, entry, names[entry.dataset_id]) for entry in entries if entry.dataset_id in names]


def columns_of(sight: Sight, dataset_ids: Collection[int]) -> list[ColumnHit]:
    query = sa.select(_entries).where(among(_entries.c.dataset_id, dataset_ids)).order_by(_entries.c.id)
    return column_hits(sight, sight.rows(query))


def dataset_hits(sight: Sight, dataset_ids: Sequence[int], matched: Condition | None = None) -> list[DatasetHit]:
    """In the order given, without those that may not be seen.

    :param matched: Holds for the columns that a search found.
    """
    names = names_of(sight, dataset_ids)
    figures = (each for each in _listings.c if each.name != "words")
    listings = {
        row.dataset_id: row for row in sight.rows(sa.select(*figures).where(among(_listings.c.dataset_id, names)))
    }
    is_found = sa.false() if matched is None else matched
    query = sa.select(_entries, is_found.label("is_found")).where(among(_entries.c.dataset_id, names))
    entries = defaultdict(list)
    for entry in sight.rows(query.where((_entries.c.marking_id > 0) | is_found).order_by(_entries.c.id)):
        entries[entry.dataset_id].append(entry)
    return [_dataset_hit(sight, names[each], listings[each], entries[each]) for each in dataset_ids if each in names]


def _dataset_hit(sight: Sight, name: DatasetName, listing: Row, entries: list[Row]) -> DatasetHit:
    sensitive = [entry for entry in entries if sight.sensitive_in(sight.markings[entry.marking_id])]
    marks = (mark for each in (listing, *entries) for mark in sight.markings[each.marking_id])
    shown = ([entry for entry in entries if entry.is_found] or sensitive)[:_MOST_HIGHLIGHTS]
    return DatasetHit(
        listing.dataset_id,
        str(name),
        name.title,
        listing.kind,
        listing.is_published,
        listing.is_removed,
        listing.columns,
        len(sensitive),
        sum(sight.is_masked(sight.markings[entry.marking_id]) for entry in sensitive),
        listing.waiting,
        listing.rows,
        listing.score,
        sorted({mark.label.classification for mark in marks} - {""}),
        [_column_hit(sight, entry, name) for entry in shown],
    )


def _column_hit(sight: Sight, entry: Row, dataset: DatasetName) -> ColumnHit:
    marking = sight.markings[entry.marking_id]
    about = (entry.name, entry.type, entry.comment, bool(sight.sensitive_in(marking)), sight.is_masked(marking))
    return ColumnHit(entry.dataset_id, str(dataset), dataset.title, *about, [_badge(sight, mark) for mark in marking])


def _badge(sight: Sight, mark: Mark) -> Badge:
    label = mark.label
    return Badge(label.short, label.classification or None, sight.is_sensitive(label), *mark[1:])
