"""Rows that checks can run on: those of a dataset, or the values nested in one of its columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import duckdb
import pyarrow as pa

from airflow_governance.model.errors import GovernanceError, did_you_mean
from airflow_governance.model.names import spellings_of
from airflow_governance.quality.contracts.data.fields import Field, Unmet
from airflow_governance.quality.dialects import DUCKDB
from airflow_governance.quality.engine import Engine, Rows, SelectEngine
from airflow_governance.quality.sql import Fragment

_ROWS_IN_A_BATCH = 50_000
_CAUSES: dict[type[duckdb.Error], str] = {
    duckdb.BinderException: "it names a column that is not there, or mixes types",
    duckdb.CatalogException: "it names a function, a type or a table that is not there",
    duckdb.ConversionException: "a value can't be converted to the type that it asks for",
    duckdb.OutOfMemoryException: "there is too little memory or disk space",
    duckdb.IOException: "a file is damaged or gone, or the disk is full",
    duckdb.PermissionException: "it tries to reach a file",
}


class Relation:
    """:param copy: Gives the same rows in DuckDB, if they are in a database."""

    def __init__(self, engine: Engine, fields: Iterable[Field], copy: Callable[[], "Relation"] | None = None) -> None:
        self.engine, self.fields = engine, {each.name: each for each in fields}
        self.in_duckdb = copy or (lambda: self)

    def find(self, *names: str) -> Field | None:
        """The column that has the first of these names, in whichever case."""
        exact = self.fields.get(names[0])
        return exact or next((self.fields[each] for name in names for each in spellings_of(name, self.fields)), None)

    def field(self, *names: str) -> Field:
        if found := self.find(*names):
            return found
        has_no_header = bool(self.fields) and all(name.startswith("column_") for name in self.fields)
        hint = " The file has no header row." if has_no_header else did_you_mean(names[0], self.fields)
        raise Unmet(f"There is no column {names[0]!r}.{hint}")


class DuckDbSelect(SelectEngine):
    dialect = DUCKDB

    def __init__(self, connection: duckdb.DuckDBPyConnection, select: str, columns: Iterable[str]) -> None:
        super().__init__(columns, rows=0)
        self.connection, self._select = connection, select

    def over(self, select: str, columns: Iterable[str]) -> "DuckDbSelect":
        return DuckDbSelect(self.connection, select, columns)

    def total(self, select: Fragment, count: Callable[[pa.Array], int]) -> int:
        with duckdb_errors():
            batches = self.connection.sql(self.statement(select)[0]).to_arrow_reader(_ROWS_IN_A_BATCH)
            return sum(count(batch[0]) for batch in batches)

    def _statement(self, tables: Sequence[str], select: str, used: Mapping[str, str]) -> tuple[str, None]:
        return self.dialect.statement([f"source AS NOT MATERIALIZED ({self._select})", *tables], select), None

    def _execute(self, sql: str, parameters: Any) -> Rows:
        return run_in_duckdb(self.connection, sql)


def run_in_duckdb(connection: duckdb.DuckDBPyConnection, sql: str) -> Rows:
    with duckdb_errors():
        return connection.execute(sql).fetchall()


@contextmanager
def duckdb_errors() -> Iterator[None]:
    try:
        yield
    except duckdb.Error as error:
        cause = _CAUSES.get(type(error), type(error).__name__)
        raise GovernanceError(f"DuckDB could not run the SQL: {cause}.") from None
