"""The findings that wait for a steward."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.hits import names_of
from airflow_governance.catalog.browsing.sight import Condition, Row, Sight
from airflow_governance.catalog.holdings import label_of
from airflow_governance.catalog.ids import among
from airflow_governance.model.names import fold
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.tags import Label, Status

_tags, _listings = tables.tags, tables.listings


@dataclass(frozen=True)
class WaitingFinding:
    id: int
    dataset_id: int
    dataset: str
    dataset_title: str
    column: str
    label: Label
    confidence: float | None
    reason: str
    found_at: datetime


@dataclass(frozen=True)
class Scope:
    """Which findings are meant. Each part that is given narrows it."""

    dataset_ids: Collection[int] | None = None
    ids: Collection[int] | None = None
    text: str = ""
    """A part of the dataset's name, the column's or the label's."""
    until: datetime | None = None


def waiting(sight: Sight, scope: Scope, window: Window) -> Page[WaitingFinding]:
    """The least sure first."""
    query = sa.select(_tags).join(_listings, _listings.c.dataset_id == _tags.c.dataset_id)
    query = query.where(_tags.c.status == Status.SUGGESTED, sight.listed, *_conditions(scope))
    page = sight.page(query.order_by(_tags.c.confidence, _tags.c.id), window)
    names = names_of(sight, {row.dataset_id for row in page.items})

    def finding(row: Row) -> WaitingFinding:
        place = (row.dataset_id, str(names[row.dataset_id]), names[row.dataset_id].title, row.column)
        return WaitingFinding(row.id, *place, label_of(row), row.confidence, row.reason, row.changed_at)

    return page.map(finding)


def _conditions(scope: Scope) -> list[Condition]:
    chosen = [~_listings.c.is_removed if scope.dataset_ids is None else among(_tags.c.dataset_id, scope.dataset_ids)]
    chosen = [among(_tags.c.id, scope.ids)] if scope.ids is not None else chosen
    chosen += [_tags.c.changed_at <= scope.until] if scope.until else []
    texts = (_listings.c.key, *(_tags.c[name] for name in ("column", "classification", "data_class", "term")))
    words = map(fold, scope.text.split())
    return [*chosen, *(sa.or_(*(each.icontains(word, autoescape=True) for each in texts)) for word in words)]
