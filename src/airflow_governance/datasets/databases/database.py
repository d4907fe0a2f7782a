"""A database behind a connection, read in one read-only snapshot and written in one transaction."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass

import sqlalchemy as sa

from airflow_governance.datasets.databases.drivers import WATCH_THE_CLIENT, tune
from airflow_governance.datasets.databases.failures import connection_errors, statement_errors
from airflow_governance.datasets.databases.names import keep_names_as_text
from airflow_governance.model.databases import sql_dialect
from airflow_governance.model.names import DatasetName

_CONNECT_SECONDS = 30
_SESSION_STATEMENTS = {
    # The server would hang up on a reader that pauses for a minute, and can have a default LIMIT for every query.
    # A TIMESTAMP travels in the session's zone, which two servers may not share, and where an hour can come twice.
    "mysql": (f"SET SESSION net_write_timeout = {24 * 3600}, sql_select_limit = {2**64 - 1}, time_zone = '+00:00'",),
    "sqlite": ("PRAGMA busy_timeout = 300000",),
}
_SHORT_WAITS = {
    "postgres": "SET LOCAL lock_timeout = '5s'",
    "mysql": "SET SESSION lock_wait_timeout = 5",
    "sqlite": "PRAGMA busy_timeout = 5000",
}
_SNAPSHOT_STATEMENTS = {
    # Values are read as text. In a style of the server's own, a day could pass for a month, and a float be rounded.
    "postgres": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 2",
    ),
    # At any other level, which can be the server's default, a request for a snapshot is ignored.
    "mysql": (
        "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ",
        "START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",
    ),
    "sqlite": ("PRAGMA query_only = ON", "PRAGMA foreign_keys = ON", "BEGIN"),
}
_WRITING_STATEMENTS = {
    # With row security, a DELETE would leave the rows that it can't see.
    "postgres": (
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
        "SET LOCAL row_security = off",
        "SET CONSTRAINTS ALL DEFERRED",
        WATCH_THE_CLIENT,
    ),
    # MySQL may cut a value to fit, take an id of 0 for a request to number the row, and store '' as null.
    "mysql": (
        "SET SESSION sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')",
        "SET SESSION sql_mode = replace(@@sql_mode, 'EMPTY_STRING_IS_NULL', 'STRICT_ALL_TABLES')",
        "SET SESSION autocommit = 0",
    ),
    "sqlite": ("BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON"),
}
_FOREIGN_KEY_SWITCHES = {"mysql": "SET SESSION foreign_key_checks", "sqlite": "PRAGMA foreign_keys"}
_WRITING_IN_A_SNAPSHOT = ("PRAGMA query_only = OFF", "PRAGMA defer_foreign_keys = ON")


@dataclass(frozen=True)
class Database:
    conn_id: str
    engine: sa.Engine
    namespace: str
    name: str | None
    """The first part of its tables' OpenLineage names, where they have three."""

    def __post_init__(self) -> None:
        tune(self.engine, _CONNECT_SECONDS)
        keep_names_as_text(self.engine)

    @property
    def dialect(self) -> str:
        return sql_dialect(self.engine.name)

    @property
    def usual_schema(self) -> str:
        """Where a table is that is named without a schema, for when the database can't be asked."""
        return {"postgres": "public", "sqlite": "main", "tsql": "dbo"}.get(self.dialect, self.engine.url.database or "")

    @property
    def scope(self) -> DatasetName:
        return DatasetName(self.namespace, self.name or "")

    def dataset_name(self, schema: str, table: str) -> DatasetName:
        return DatasetName(self.namespace, ".".join(part for part in (self.name, schema, table) if part))

    @contextmanager
    def _connected(self) -> Iterator[sa.Connection]:
        with connection_errors(f"Cannot connect with {self.conn_id!r}"):
            connection = self.engine.connect()
        try:
            with self.errors("start"):
                for statement in _SESSION_STATEMENTS.get(self.dialect, ()):
                    connection.exec_driver_sql(statement)
            yield connection
        finally:
            # A connection that is lost has nothing left to undo, and must not hide the error that matters.
            with suppress(sa.exc.DBAPIError):
                connection.rollback()
            connection.close()

    @contextmanager
    def snapshot(self, waits_for_locks: bool = True) -> Iterator[sa.Connection]:
        with self._connected() as connection:
            with self.errors("start reading"):
                for statement in _SNAPSHOT_STATEMENTS.get(self.dialect, ()):
                    connection.exec_driver_sql(statement)
                if not waits_for_locks and self.dialect in _SHORT_WAITS:
                    connection.exec_driver_sql(_SHORT_WAITS[self.dialect])
            yield connection

    @contextmanager
    def transaction(
        self, reader: sa.Connection | None = None, checks_foreign_keys: bool = True
    ) -> Iterator[sa.Connection]:
        """A connection to write with. What is not committed within the block is undone.

        :param reader: An open snapshot of this database. In SQLite it would hold up any other writer, so it writes.
        :param checks_foreign_keys: With False, SQLite and MySQL leave that to the caller.
        """
        borrowed = reader if self.dialect == "sqlite" else None
        with nullcontext(borrowed) if borrowed else self._connected() as connection:
            if (switch := _FOREIGN_KEY_SWITCHES.get(self.dialect)) and not borrowed:
                connection.exec_driver_sql(f"{switch} = {int(checks_foreign_keys)}")
            for statement in _WRITING_IN_A_SNAPSHOT if borrowed else _WRITING_STATEMENTS.get(self.dialect, ()):
                connection.exec_driver_sql(statement)
            try:
                yield connection
            finally:
                with suppress(sa.exc.DBAPIError):
                    connection.rollback()

    def errors(self, doing: str, own: sa.Connection | None = None) -> AbstractContextManager[None]:
        return statement_errors(f"Cannot {doing} through {self.conn_id!r}", own=own)
