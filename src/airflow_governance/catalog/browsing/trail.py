"""The audit trail, and the outcomes of checks."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.hits import names_of
from airflow_governance.catalog.browsing.sight import Condition, Row, Sight
from airflow_governance.catalog.ids import among
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.tasks import TaskRun

_audit, _runs, _checked, _listings = tables.audit, tables.check_runs, tables.checked, tables.listings
LOOKS = PREVIEWED, SAW_CLEAR_VALUES, FETCHED_FAILED_ROWS = "previewed", "saw clear values", "fetched failed rows"


@dataclass(frozen=True)
class Entry:
    at: datetime
    actor: str
    task: TaskRun | None
    action: str
    dataset_id: int | None
    dataset: str | None
    dataset_title: str | None
    column: str | None
    detail: dict[str, Any]


@dataclass(frozen=True)
class Result:
    """A run of a contract or of a data rule."""

    id: int
    at: datetime
    actor: str
    task: TaskRun | None
    contract_id: str | None
    title: str
    status: str
    datasets: dict[str, int | None]
    """The id of each, by what the run calls it."""
    checks: list[dict[str, Any]]
    listed: list[dict[str, Any]]


Values = Mapping[str, object]
"""The value that each of some columns has to have, such as `dag_id`. None stands for any."""


def entries(sight: Sight, values: Values, window: Window) -> Page[Entry]:
    """The newest first. Who looked at which rows is only for those who see all."""
    private = [] if sight.sees_all else [_audit.c.action.not_in(LOOKS)]
    return _entries(sight, [*_having(_audit, values), *private], window)


def copies(sight: Sight, dataset_id: int, name: str, action: str, window: Window) -> Page[Entry]:
    """The entries of the dataset, and those of the datasets next downstream that name it as their source."""
    targets = sa.select(tables.edges.c.target_id).where(tables.edges.c.source_id == dataset_id)
    near = {dataset_id, *(row.target_id for row in sight.rows(targets.distinct()))}
    is_meant = (_audit.c.dataset_id == dataset_id) | (_audit.c.detail["source"].as_string() == name)
    return _entries(sight, [among(_audit.c.dataset_id, near), _audit.c.action == action, is_meant], window)


def _entries(sight: Sight, conditions: list[Condition], window: Window) -> Page[Entry]:
    query = sa.select(_audit).where(*conditions, _is_seen(sight, _audit.c.dataset_id))
    page = sight.page(query.order_by(_audit.c.id.desc()), window)
    names = names_of(sight, {row.dataset_id for row in page.items} - {None})

    def entry(row: Row) -> Entry:
        name = names.get(row.dataset_id)
        place = (row.dataset_id, str(name) if name else None, name.title if name else None, row.column)
        return Entry(row.at, row.actor, task_of(row), row.action, *place, row.detail)

    return page.map(entry)


def datasets_in(sight: Sight, values: Values, window: Window) -> Page[int]:
    """Those that such entries are about, in the order of their first."""
    query = sa.select(_audit.c.dataset_id).where(*_having(_audit, values), _audit.c.dataset_id.is_not(None))
    query = query.where(_is_seen(sight, _audit.c.dataset_id)).group_by(_audit.c.dataset_id)
    return sight.page(query.order_by(sa.func.min(_audit.c.id)), window).map(lambda row: row.dataset_id)


def results(sight: Sight, values: Values, window: Window, dataset_id: int | None = None) -> Page[Result]:
    """The newest first."""
    of_dataset = [_runs.c.id.in_(sa.select(_checked.c.run_id).filter_by(dataset_id=dataset_id))] if dataset_id else []
    query = sa.select(_runs).where(*_having(_runs, values), *of_dataset, _is_wholly_seen(sight))
    page = sight.page(query.order_by(_runs.c.id.desc()), window)
    read = defaultdict[int, dict[str, int | None]](dict)
    named = sa.select(_checked).where(among(_checked.c.run_id, [row.id for row in page.items]), _checked.c.name != "")
    for each in sight.rows(named):
        read[each.run_id][each.name] = each.dataset_id
    return page.map(
        lambda row: Result(
            *(row.id, row.at, row.actor, task_of(row), row.contract_id, row.title, row.status, read[row.id]),
            *(row.outcome["checks"], row.outcome["listed"]),
        )
    )


def latest_of_contracts(sight: Sight) -> dict[str, Row]:
    """By contract, the id, time, title and status of its last run, if that may be seen."""
    last = sa.select(sa.func.max(_runs.c.id)).where(_runs.c.contract_id.is_not(None)).group_by(_runs.c.contract_id)
    query = sa.select(_runs.c.id, _runs.c.contract_id, _runs.c.at, _runs.c.title, _runs.c.status)
    return {row.contract_id: row for row in sight.rows(query.where(_runs.c.id.in_(last), _is_wholly_seen(sight)))}


def datasets_tested_by(sight: Sight, contract_id: str) -> Collection[int]:
    """From the audit trail, since results can be deleted."""
    is_meant = (_audit.c.action == "checked") & (_audit.c.detail["contract"].as_string() == contract_id)
    return {row.dataset_id for row in sight.rows(sa.select(_audit.c.dataset_id).where(is_meant).distinct())}


def task_of(row: Row) -> TaskRun | None:
    return TaskRun(row.dag_id, row.dag_run_id, row.task_id, row.map_index) if row.dag_id else None


def _having(table: sa.Table, values: Values) -> list[Condition]:
    return [table.c[name] == value for name, value in values.items() if value is not None]


def _is_seen(sight: Sight, dataset_id: sa.ColumnElement[int]) -> Condition:
    return sa.true() if sight.sees_all else sa.exists().where(_listings.c.dataset_id == dataset_id, sight.listed)


def _is_wholly_seen(sight: Sight) -> Condition:
    """A check on one dataset can name another of its run."""
    if sight.sees_all:
        return sa.true()
    own = sa.exists().where(_checked.c.run_id == _runs.c.id)
    return own & ~own.where(~_is_seen(sight, _checked.c.dataset_id))
