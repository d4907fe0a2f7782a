"""Running a search."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.conditions import COLUMN, DATASET, VALUES, Conditions
from airflow_governance.catalog.browsing.hits import ColumnHit, DatasetHit, column_hits, dataset_hits
from airflow_governance.catalog.browsing.query import Query, mistake, parse
from airflow_governance.catalog.browsing.sight import Condition, Row, Select, Sight
from airflow_governance.model.errors import UsageError
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.schemas import Kind
from airflow_governance.model.tags import Label

_listings, _entries = tables.listings, tables.entries
_KINDS = {"table": [Kind.TABLE], "view": [Kind.VIEW, Kind.MATERIALIZED_VIEW], "file": [Kind.FILE]}
_MOST_REMEMBERED_HITS = 100
STATES = ("sensitive", "masked", "clear", "waiting", "staged", "published")


@dataclass(frozen=True)
class Search:
    """
    :param text: A query, the name of a tag, or free text.
    :param kind: What to list, where the text doesn't say: column, dataset, table, view or file.
    :param tag: Only what has this classification, term or data class.
    :param state: Only what is in one of STATES. `clear` is sensitive and not masked.
    """

    text: str = ""
    kind: str | None = None
    tag: str | None = None
    state: str | None = None


@dataclass(frozen=True)
class Found:
    kind: str
    """Column or dataset."""
    page: Page[ColumnHit] | Page[DatasetHit]


def find(sight: Sight, search: Search, window: Window) -> Found:
    answer = partial(_find, sight, search, window)
    return sight.remembered((search, window), answer) if window.limit <= _MOST_REMEMBERED_HITS else answer()


def _find(sight: Sight, search: Search, window: Window) -> Found:
    query = parse(search.text)
    bare = Conditions(sight, COLUMN).label_called(" ".join(query.words))
    kind = query.kind or search.kind or (COLUMN if bare or query.condition else DATASET)
    if kind not in (COLUMN, DATASET, *_KINDS):
        raise UsageError(f"A search lists a column, dataset, table, view or file, and not {kind!r}.")
    conditions = Conditions(sight, COLUMN if kind == COLUMN else DATASET)
    chosen = [*_filters(conditions, search), *([conditions.of(query.condition)] if query.condition else ())]
    if bare:
        query = replace(query, words=(" ".join(query.words),))
    # Unlike `PII`, a term or a data class such as `email` is also what people call columns and tables.
    chosen += (
        [conditions.isa(bare)] if bare and bare == Label(bare.classification) else map(conditions.mentions, query.words)
    )
    chosen += [_listings.c.kind.in_(_KINDS[kind])] if kind in _KINDS else []
    listed = sa.select(_entries).join(_listings, _listings.c.dataset_id == _entries.c.dataset_id)
    select = (listed if kind == COLUMN else sa.select(_listings.c.dataset_id)).where(sight.listed, *chosen)
    page = _limited(sight, select.order_by(*_order(conditions, query)), query, window, kind != COLUMN and not chosen)
    if kind == COLUMN:
        return Found(COLUMN, page.with_items(column_hits(sight, page.items)))
    ids = [row.dataset_id for row in page.items]
    return Found(DATASET, page.with_items(dataset_hits(sight, ids, _matched_columns(sight, query, search))))


def _filters(conditions: Conditions, search: Search) -> list[Condition]:
    chosen, scope, state = [], conditions.scope, search.state
    if search.tag:
        chosen.append(
            conditions.isa(conditions.label_called(search.tag) or conditions.sight.vocabulary.label(search.tag))
        )
    if state == "clear":
        chosen.append(conditions.flag(f"{scope}.sensitive") & ~conditions.flag(f"{scope}.masked"))
    elif state in STATES:
        chosen.append(conditions.flag(f"{DATASET if state in ('staged', 'published') else scope}.{state}"))
    elif state:
        raise UsageError(f"The state has to be one of {', '.join(STATES)}, and not {state!r}.")
    return chosen


def _order(conditions: Conditions, query: Query) -> list[sa.ColumnElement[Any]]:
    is_of_columns = conditions.scope == COLUMN
    usual: list[sa.ColumnElement[Any]] = [_listings.c.key, _entries.c.id if is_of_columns else _listings.c.dataset_id]
    if query.order:
        field = conditions.field(query.order, set(VALUES))
        if field.startswith(COLUMN) and not is_of_columns:
            raise mistake(query.order.start_pos, "datasets can't be ordered by what their columns have.")
        value = VALUES[field].desc() if query.is_descending else VALUES[field].asc()
        return [value.nulls_last() if getattr(VALUES[field], "nullable", False) else value, usual[-1]]
    if query.words and not is_of_columns:
        return [sa.and_(*map(conditions.named_like, query.words)).desc(), *usual]
    return usual


def _limited(sight: Sight, select: Select, query: Query, window: Window, counts_all: bool) -> Page[Row]:
    """The window lies within the query's own offset and limit."""
    room = window.limit if query.limit is None else max(0, min(window.limit, query.limit - window.offset))
    page = sight.page(select, Window(room, query.offset + window.offset), counts_all)
    total = max(0, page.total - query.offset)
    is_cut = query.limit is not None and query.limit <= total
    return Page.of(page.items, query.limit or 0 if is_cut else total, window, page.total_is_exact or is_cut)


def _matched_columns(sight: Sight, query: Query, search: Search) -> Condition | None:
    columns = Conditions(sight, COLUMN)
    labels = filter(None, map(columns.label_called, (*query.words, search.tag or "")))
    matches = [*map(columns.named_like, query.words), *map(columns.isa, labels)]
    return sa.or_(*matches) if matches else None
