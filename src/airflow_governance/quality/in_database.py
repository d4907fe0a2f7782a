"""SQL in the database that holds a table or runs a query, in the snapshot in which it was scanned."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any

import sqlalchemy as sa
from sqlglot import exp

from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset, TableDataset
from airflow_governance.datasets.databases.rewrites import refuse_rewritten
from airflow_governance.model.errors import GovernanceError
from airflow_governance.quality.dialects import MARIADB, POSTGRES, SQLITE, SQLITE_FUNCTIONS, Dialect, passing_nulls
from airflow_governance.quality.engine import Engine, Rows
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.sql import Sql, column

# A server can lack a collation, store another encoding, or read a backslash in another way.
_PROBE = Sql(
    "SELECT characters(without_case(as_text(:text))), count(*) FROM (SELECT 1 AS one FROM source LIMIT 0) AS no_rows",
    text="\\\N{CYRILLIC CAPITAL LETTER ZHE}",
)

_TOO_DEEP_FOR_SQLITE = ("parser stack overflow", "Recursion limit", "Expression tree is too large")


class DatabaseEngine(Engine):
    falls_back = True

    def __init__(self, dataset: DatabaseDataset, dialect: Dialect, columns: Sequence[str], rows: int) -> None:
        super().__init__(columns, rows)
        self.dialect, self._dataset, self._connection = dialect, dataset, dataset.reflection.connection

    def _statement(self, tables: Sequence[str], select: str, used: Mapping[str, str]) -> tuple[str, Any]:
        dataset, parameters = self._dataset, None
        if isinstance(dataset, QueryDataset):
            parameters = dataset.parameters
            source = f"source ({', '.join(self.aliases.values())}) AS ({dataset.sql}\n)"
        else:
            assert isinstance(dataset, TableDataset)
            # Each column is then read where it lies, with no copy of the table.
            hint = "" if self.dialect is MARIADB else "NOT MATERIALIZED"
            source = f"source AS {hint} ({self._select(dataset, used)})"
        if parameters and self._connection.dialect.paramstyle in ("format", "pyformat"):
            *tables, select = (each.replace("%", "%%") for each in (*tables, select))
        return self.dialect.statement([source, *tables], select), parameters

    def _execute(self, sql: str, parameters: Any) -> Rows:
        # In PostgreSQL an error ends the transaction, and with it the snapshot.
        savepoint = self._connection.begin_nested if self.dialect is POSTGRES else nullcontext
        with self._dataset.reflection.database.errors(f"measure {self._dataset.name.name}"), savepoint():
            try:
                return self._connection.exec_driver_sql(sql, parameters, {"no_parameters": not parameters}).all()
            except sa.exc.OperationalError as error:
                if self.dialect is SQLITE and str(error.orig).startswith(_TOO_DEEP_FOR_SQLITE):
                    raise Unportable from None
                raise

    def _select(self, dataset: TableDataset, used: Mapping[str, str]) -> str:
        columns = [column(name).as_(alias) for name, alias in used.items()] or [exp.convert(1).as_("one")]
        select = exp.select(*columns, copy=False).from_(exp.table_(dataset.table, dataset.schema or None, quoted=True))
        return select.sql(self.dialect.name) + (f" WHERE {dataset.condition}" if dataset.condition else "")


def in_database(dataset: DatabaseDataset, columns: Sequence[str], rows: int) -> DatabaseEngine | None:
    """None where the database would not give the figures that the others do, or can't select from the query."""
    connection = dataset.reflection.connection
    if (dialect := _dialect_of(connection)) is None:
        return None
    if dialect is SQLITE:
        driver: Any = connection.connection.driver_connection
        built_in = set(connection.exec_driver_sql("SELECT name FROM pragma_function_list WHERE builtin").scalars())
        for name, (arguments, function) in SQLITE_FUNCTIONS.items():
            if name not in built_in:
                driver.create_function(name, arguments, passing_nulls(function), deterministic=True)
    engine = DatabaseEngine(dataset, dialect, columns, rows)
    try:
        is_alike = engine.run(_PROBE)[0][0] == 2
    except GovernanceError:
        return None
    refuse_rewritten(connection)
    return engine if is_alike else None


def _dialect_of(connection: sa.Connection) -> Dialect | None:
    name = "mariadb" if getattr(connection.dialect, "is_mariadb", False) else connection.dialect.name
    known = {"postgresql": (POSTGRES, (12,)), "mariadb": (MARIADB, (10, 6)), "sqlite": (SQLITE, (3, 35))}
    dialect, oldest = known.get(name, (None, ()))
    return dialect if (connection.dialect.server_version_info or ()) >= oldest else None
