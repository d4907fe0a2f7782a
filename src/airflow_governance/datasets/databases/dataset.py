"""A table, a view or a query as a dataset."""

from abc import abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import closing
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.names import exact_name, with_gaps
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.rows import declared_type, short_floats, to_array
from airflow_governance.datasets.dataset import BATCH_BYTES, Batches, Dataset, bounded, distinct_names, with_only
from airflow_governance.datasets.text import JSON
from airflow_governance.datasets.types import UNTYPED
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Column, Description, Kind
from airflow_governance.model.sources import Query, Table

_FIRST_BATCH_ROWS, _MOST_BATCH_ROWS = 100, 20_000
_STREAMING = {"stream_results": True, "max_row_buffer": _FIRST_BATCH_ROWS}


class DatabaseDataset(Dataset):
    def __init__(self, reflection: Reflection) -> None:
        self.reflection = reflection
        self._names: list[str] | None = None

    @abstractmethod
    def _execute(self) -> sa.CursorResult[Any]: ...

    def _declared(self, name: str) -> pa.Field:
        return pa.field(name, pa.null())

    def _column_names(self, given: Iterable[str]) -> list[str]:
        return list(given)

    def _array(self, name: str, values: Sequence[Any]) -> pa.Array:
        return to_array(values)

    def batches(self) -> Batches:
        connection, json_codes = self.reflection.connection, tuple[int, ...]()
        if connection.dialect.driver == "psycopg":
            from airflow_governance.datasets.databases.psycopg_loaders import JSON_TYPE_CODES, use_exact_loaders

            json_codes = JSON_TYPE_CODES
            sa.event.listen(
                connection, "before_cursor_execute", lambda _, cursor, *rest: use_exact_loaders(cursor), once=True
            )
        with self.reflection.database.errors(f"read {self.name.name}"), self._execute() as result:
            if not result.returns_rows:
                raise UsageError("A Query must be one statement that returns rows.")
            self._names = self._column_names(result.keys())
            codes = [column[1] for column in result.cursor.description] if result.cursor else [None] * len(self._names)
            declared = pa.schema(
                pa.field(name, JSON) if code in json_codes else self._declared(name)
                for name, code in zip(self._names, codes, strict=True)
            )
            yield pa.RecordBatch.from_pylist([], declared)
            rows = _first_rows(result)
            while rows:
                batch = _to_batch(declared, list(map(self._array, self._names, zip(*rows, strict=True))))
                yield from bounded(batch)
                rows = result.fetchmany(min(1 + BATCH_BYTES * len(rows) // max(batch.nbytes, 1), _MOST_BATCH_ROWS))


def _first_rows(result: sa.CursorResult[Any]) -> Sequence[sa.Row[Any]]:
    """The very first shows how many more fit into a batch."""
    rows = result.fetchmany(1)
    size = sum(len(value) for row in rows for value in row if isinstance(value, str | bytes | memoryview))
    more = min(_FIRST_BATCH_ROWS - 1, BATCH_BYTES // (size + 1))
    return [*rows, *result.fetchmany(more)] if rows and more else rows


def _to_batch(declared: pa.Schema, columns: list[pa.Array]) -> pa.RecordBatch:
    fields, arrays = [], []
    for field, values in zip(declared, columns, strict=True):
        is_text = pa.types.is_string(values.type)
        arrays.append(values.cast(JSON) if is_text and field.type == JSON else values)
        fields.append(pa.field(field.name, arrays[-1].type, metadata=field.metadata if is_text else None))
    return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))


def _is_short_float(type_: object) -> bool:
    return isinstance(type_, mysql.FLOAT) and type_.scale is None


class TableDataset(DatabaseDataset):
    def __init__(self, table: Table, reflection: Reflection) -> None:
        super().__init__(reflection)
        with reflection.database.errors(f"describe {table.name}"):
            self.reflected = reflection.find(table.name)
        # The line break ends a comment at the end of the condition.
        self.condition = f"({table.where}\n)" if table.where else None
        self.name = self.location = self.reflected.description.name
        self.is_whole = not table.where
        self.schema, self.table = self.reflected.schema, self.reflected.name

    def describe(self) -> Description:
        return self.reflected.description

    def _declared(self, name: str) -> pa.Field:
        sql_type = self.reflected.types.get(name, sa.types.NULLTYPE)
        dialect = self.reflection.connection.dialect.name
        is_date_in_text = dialect == "sqlite" and isinstance(sql_type, sa.Date | sa.DateTime)
        return pa.field(name, declared_type(sql_type, dialect), metadata=UNTYPED if is_date_in_text else None)

    def _array(self, name: str, values: Sequence[Any]) -> pa.Array:
        return short_floats(values) if _is_short_float(self.reflected.types.get(name)) else to_array(values)

    @property
    def its_rows(self) -> str:
        """The FROM and the WHERE of a SELECT."""
        return f"FROM {self.reflection.quoted(self.schema, self.table)} WHERE {self.condition or '1 = 1'}"

    @property
    def is_read_by_copy(self) -> bool:
        connection = self.reflection.connection
        if connection.dialect.driver != "psycopg" or self.reflection.database.dialect != "postgres":
            return False
        from airflow_governance.datasets.databases.psycopg_copy import can_copy_out

        return can_copy_out(connection)

    def batches(self) -> Batches:
        if not self.is_read_by_copy:
            return super().batches()
        return self.copied({name: ddl.quoted(self.reflection.connection, name) for name in self.reflected.types})

    def batches_of(self, names: Collection[str]) -> Batches:
        """Asked for only what an index holds, a database reads that, and the order shows how masked values rank."""
        if not (self.is_read_by_copy and self.describe().kind is Kind.TABLE):
            return super().batches_of(names)
        values = {name: ddl.quoted(self.reflection.connection, name) for name in self.reflected.types if name in names}
        # No index holds a system column.
        return with_only(names, self.copied(values | {"tableoid": "tableoid::int8"}))

    def unordered_batches_of(self, names: Collection[str]) -> Batches:
        types = self.reflected.types
        if not names or not types.keys() >= set(names):
            return super().batches_of(names)
        narrow = copy(self)
        narrow.reflected = replace(self.reflected, types={name: types[name] for name in names})
        return narrow.batches()

    def copied(self, values: Mapping[str, str], condition: str = "true") -> Batches:
        """:param values: The SQL for each column that is wanted."""
        from airflow_governance.datasets.databases.psycopg_copy import copy_out

        connection, declared = self.reflection.connection, pa.schema(map(self._declared, values))
        yield pa.RecordBatch.from_pylist([], declared)
        blocks = copy_out(
            connection, f"SELECT {', '.join(values.values())} {self.its_rows} AND ({condition})", declared
        )
        with self.reflection.database.errors(f"read {self.name.name}"), closing(blocks):
            for columns in blocks:
                yield from bounded(_to_batch(declared, columns))

    def _execute(self) -> sa.CursorResult[Any]:
        quoted = partial(exact_name, self.reflection.connection)
        columns: list[sa.ColumnElement[Any]] = [
            # MySQL would send only six digits of a FLOAT.
            sa.column(quoted(name)).op("*")(sa.literal_column("1e0")).label(quoted(name))
            if _is_short_float(type_)
            else sa.column(quoted(name))
            for name, type_ in self.reflected.types.items()
        ]
        select = sa.select(*columns).select_from(sa.table(quoted(self.table), schema=quoted(self.schema) or None))
        if self.condition:
            select = select.where(sa.literal_column(with_gaps(self.condition)))
        return self.reflection.connection.execute(select, execution_options=_STREAMING)


class QueryDataset(DatabaseDataset):
    def __init__(self, query: Query, reflection: Reflection, name: str) -> None:
        super().__init__(reflection)
        self.query, self.sql = query, query.sql.strip().rstrip(";")
        self.parameters: Any = tuple(query.parameters) if isinstance(query.parameters, list) else query.parameters
        self.name = self.location = DatasetName(reflection.database.namespace, name)
        self.is_whole = False
        self.schema, self.table = query.conn_id, name

    def describe(self) -> Description:
        if self._names is None:
            batches = self.batches()
            next(batches)
            batches.close()
        return Description(self.name, Kind.QUERY, None, tuple(map(Column, self._names or ())))

    def _column_names(self, given: Iterable[str]) -> list[str]:
        return distinct_names(map(self._name, given))

    def _name(self, given: str) -> str:
        """SQLite and MySQL name an expression by its text, literals and all. Such a column is left to be numbered."""
        sql = self.query.sql
        is_alias = given.isidentifier() or any(f"{left}{given}{right}" in sql for left, right in ('""', "``", "[]"))
        is_literal = self.reflection.database.dialect == "mysql" and f"'{given}'" in sql
        return "" if is_literal or (given in sql and not is_alias) else given

    def _execute(self) -> sa.CursorResult[Any]:
        options = _STREAMING | {"no_parameters": not self.parameters}
        return self.reflection.connection.exec_driver_sql(self.sql, self.parameters, options)
