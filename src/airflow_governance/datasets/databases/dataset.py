"""A table, a view or a query as a dataset."""

from abc import abstractmethod
from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects.postgresql import INTERVAL

from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.rows import declared_type, to_array
from airflow_governance.datasets.dataset import BATCH_BYTES, Batches, Dataset, distinct_names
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

    def batches(self) -> Batches:
        with self.reflection.database.errors(f"read {self.name.name}"), self._execute() as result:
            if not result.returns_rows:
                raise UsageError("A Query must be one statement that returns rows.")
            self._names = distinct_names(result.keys())
            declared = pa.schema(map(self._declared, self._names))
            yield pa.RecordBatch.from_pylist([], declared)
            size = _FIRST_BATCH_ROWS
            while rows := result.fetchmany(size):
                batch = _to_batch(declared, [to_array(values) for values in zip(*rows, strict=True)])
                size = min(1 + BATCH_BYTES * len(rows) // max(batch.nbytes, 1), _MOST_BATCH_ROWS)
                yield batch


def _to_batch(declared: pa.Schema, columns: list[pa.Array]) -> pa.RecordBatch:
    fields, arrays = [], []
    for field, values in zip(declared, columns, strict=True):
        is_text = pa.types.is_string(values.type)
        arrays.append(values.cast(JSON) if is_text and field.type == JSON else values)
        fields.append(pa.field(field.name, arrays[-1].type, metadata=field.metadata if is_text else None))
    return pa.RecordBatch.from_arrays(arrays, schema=pa.schema(fields))


class TableDataset(DatabaseDataset):
    def __init__(self, table: Table, reflection: Reflection) -> None:
        super().__init__(reflection)
        with reflection.database.errors(f"describe {table.name}"):
            self.reflected = reflection.find(table.name)
        self._where = table.where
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

    def _execute(self) -> sa.CursorResult[Any]:
        columns = [_selected(name, sql_type) for name, sql_type in self.reflected.types.items()]
        select = sa.select(*columns).select_from(sa.table(self.table, schema=self.schema or None))
        if self._where:
            # The line break ends a comment at the end of the condition.
            select = select.where(sa.literal_column(f"({self._where}\n)"))
        return self.reflection.connection.execute(select, execution_options=_STREAMING)


def _selected(name: str, sql_type: sa.types.TypeEngine[Any]) -> sa.ColumnElement[Any]:
    # A driver would round the numbers in JSON, and turn an interval's months into days.
    is_read_as_text = isinstance(sql_type, sa.JSON | INTERVAL)
    return sa.cast(sa.column(name), sa.Text).label(name) if is_read_as_text else sa.column(name)


class QueryDataset(DatabaseDataset):
    def __init__(self, query: Query, reflection: Reflection, name: str) -> None:
        super().__init__(reflection)
        self.query = query
        self.name = self.location = DatasetName(reflection.database.namespace, name)
        self.is_whole = False
        self.schema, self.table = query.conn_id, name

    def describe(self) -> Description:
        if self._names is None:
            batches = self.batches()
            next(batches)
            batches.close()
        return Description(self.name, Kind.QUERY, None, tuple(map(Column, self._names or ())))

    def _execute(self) -> sa.CursorResult[Any]:
        parameters: Any = self.query.parameters
        return self.reflection.connection.exec_driver_sql(
            self.query.sql.strip().rstrip(";"),
            tuple(parameters) if isinstance(parameters, list) else parameters,
            execution_options=_STREAMING | {"no_parameters": not parameters},
        )
