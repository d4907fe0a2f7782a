"""The rows of a table that are dated before a day."""

from datetime import UTC, date, datetime, time
from functools import partial
from typing import Any

import sqlalchemy as sa

from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.hazards import hazards_of_deleting
from airflow_governance.datasets.databases.names import exact_name
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import spellings_of
from airflow_governance.model.retention import Ages
from airflow_governance.model.schemas import Kind

# Earlier dates stand for "unknown", as MySQL's 0000-00-00 does.
_EARLIEST = date(1000, 1, 1)


class ExpiringRows:
    def __init__(self, dataset: TableDataset, by: str, cutoff: date) -> None:
        self._dataset, self._connection = dataset, dataset.reflection.connection
        self._database, types = dataset.reflection.database, dataset.reflected.types
        if len(found := spellings_of(by, types)) != 1:
            raise UsageError(f"{dataset.name} has no date column {by!r}.{did_you_mean(by, types)}")
        quoted = partial(exact_name, self._connection)
        self._table = sa.table(quoted(dataset.table), schema=quoted(dataset.schema) if dataset.schema else None)
        self._is_dated, self._is_due = self._conditions(sa.column(quoted(found[0])), types[found[0]], cutoff)

    def ages(self) -> Ages:
        counts = (sa.func.count(sa.case((each, 1))) for each in (self._is_due, self._is_dated))
        with self._database.errors(f"count the rows of {self._dataset.name.name}"):
            due, dated, total, *_ = self._connection.execute(
                sa.select(*counts, sa.func.count()).select_from(self._table)
            ).one()
        return Ages("row", due, total - dated, total)

    def check(self) -> None:
        dataset = self._dataset
        if (kind := dataset.describe().kind) is not Kind.TABLE:
            raise UsageError(f"{dataset.name} is a {kind}, and rows are deleted only from tables.")
        if reasons := list(hazards_of_deleting(self._connection, (dataset.schema, dataset.table))):
            raise UsageError(f"Nothing is deleted from {dataset.name}: {'; '.join(reasons)}.")

    def delete(self) -> int:
        """In one transaction. A row that another table refers to stops all of it."""
        doing = f"delete the due rows of {self._dataset.name.name}"
        with self._database.errors(doing), self._database.transaction(self._connection) as connection:
            count = connection.execute(sa.delete(self._table).where(self._is_due)).rowcount
            connection.commit()
        return count

    def _conditions(
        self, column: sa.ColumnClause[Any], type_: sa.types.TypeEngine[Any], cutoff: date
    ) -> tuple[sa.ColumnElement[bool], sa.ColumnElement[bool]]:
        day: sa.ColumnElement[Any] = column
        bounds: list[Any] = [_EARLIEST, max(cutoff, _EARLIEST)]
        if self._database.dialect == "sqlite":
            # SQLite would read the number 2024 as a day in 4708 BC.
            day = sa.case((column.op("GLOB")("[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9]*"), sa.func.date(column)))
            bounds = [each.isoformat() for each in bounds]
        elif not isinstance(type_, sa.Date | sa.DateTime):
            raise UsageError(f"{column.name!r} of {self._dataset.name} is {type_}, and not a date or a timestamp.")
        elif getattr(type_, "timezone", False):
            bounds = [datetime.combine(each, time(), UTC) for each in bounds]
        is_dated = day >= bounds[0]
        return is_dated, is_dated if cutoff == date.max else is_dated & (day < bounds[1])
