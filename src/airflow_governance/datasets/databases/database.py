"""A database behind a connection, read in one read-only snapshot and written in one transaction."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass

import sqlalchemy as sa

from airflow_governance.model.databases import sql_dialect
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.names import DatasetName

_SNAPSHOT_STATEMENTS = {
    # Values are read as text. In a style of the server's own, a day could pass for a month, and a float be rounded.
    "postgresql": (
        "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
        "SET LOCAL datestyle = ISO; SET LOCAL intervalstyle = postgres; SET LOCAL extra_float_digits = 2",
    ),
    "mysql": ("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",),
    "mariadb": ("START TRANSACTION WITH CONSISTENT SNAPSHOT, READ ONLY",),
    "sqlite": ("PRAGMA query_only = ON", "PRAGMA foreign_keys = ON", "BEGIN"),
}
_WRITING_STATEMENTS = {
    # With row security, a DELETE would leave the rows that it can't see.
    "postgres": (
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
        "SET LOCAL row_security = off",
        "SET CONSTRAINTS ALL DEFERRED",
    ),
    # By default MySQL may cut a value to fit, and takes an id of 0 for a request to number the row.
    "mysql": (
        "SET SESSION sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO')",
        "SET SESSION autocommit = 0",
    ),
    "sqlite": ("BEGIN IMMEDIATE", "PRAGMA defer_foreign_keys = ON"),
}
_FOREIGN_KEY_SWITCHES = {"mysql": "SET SESSION foreign_key_checks", "sqlite": "PRAGMA foreign_keys"}
_WRITING_IN_A_SNAPSHOT = ("PRAGMA query_only = OFF", "PRAGMA defer_foreign_keys = ON")
# SQLite's messages go on to quote the statement or a value, so only these beginnings are repeated.
_SQLITE_CAUSES = re.compile(
    r"no such \w+|syntax error|ambiguous column name|unrecognized token|incomplete input|malformed JSON"
    r"|database is locked|file is not a database|attempt to write a readonly database|Could not decode to UTF-8"
    r"|You can only execute one statement at a time|Incorrect number of bindings|unable to open database file"
    r"|database or disk is full|(?:UNIQUE|NOT NULL|CHECK|FOREIGN KEY) constraint failed|datatype mismatch"
)


@dataclass(frozen=True)
class Database:
    conn_id: str
    engine: sa.Engine
    namespace: str
    name: str | None
    """The first part of its tables' OpenLineage names, where they have three."""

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

    def _connect(self) -> sa.Connection:
        try:
            return self.engine.connect()
        except sa.exc.DBAPIError as error:
            raise GovernanceError(f"Cannot connect with {self.conn_id!r}: {connection_failure(error)}") from None

    @contextmanager
    def snapshot(self, waits_for_locks: bool = True) -> Iterator[sa.Connection]:
        with self._connect() as connection:
            with self.errors("start reading"):
                for statement in _SNAPSHOT_STATEMENTS.get(self.engine.name, ()):
                    connection.exec_driver_sql(statement)
                if not waits_for_locks and self.dialect == "postgres":
                    connection.exec_driver_sql("SET LOCAL lock_timeout = '5s'")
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
        with nullcontext(borrowed) if borrowed else self._connect() as connection:
            if (switch := _FOREIGN_KEY_SWITCHES.get(self.dialect)) and not borrowed:
                connection.exec_driver_sql(f"{switch} = {int(checks_foreign_keys)}")
            for statement in _WRITING_IN_A_SNAPSHOT if borrowed else _WRITING_STATEMENTS.get(self.dialect, ()):
                connection.exec_driver_sql(statement)
            try:
                yield connection
            finally:
                with suppress(sa.exc.DBAPIError):
                    connection.rollback()

    @contextmanager
    def errors(self, doing: str) -> Iterator[None]:
        try:
            yield
        except sa.exc.DBAPIError as error:
            raise GovernanceError(f"Cannot {doing} through {self.conn_id!r}: {statement_failure(error)}.") from None


def exact_name(connection: sa.Connection, name: str) -> sa.quoted_name:
    """SQLAlchemy doesn't know every reserved word. Where a plain name is folded, it has to stay plain."""
    return sa.quoted_name(name, quote=None if connection.dialect.requires_name_normalize else True)


def connection_failure(error: sa.exc.DBAPIError) -> str:
    """The driver's own words. No statement has run yet, so they hold no data."""
    return str(error.orig).strip().partition("\n")[0]


def statement_failure(error: sa.exc.DBAPIError) -> str:
    """The kind of failure, without the driver's message, which can quote values and literals."""
    cause = error.orig
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(cause).__name__).lower().rstrip("_")
    if type(cause).__module__ == "sqlite3":
        known = _SQLITE_CAUSES.search(str(cause))
        return known[0] if known else kind
    if error.connection_invalidated:
        return "the connection was lost"
    code = getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)
    if code is None and cause is not None and cause.args and isinstance(cause.args[0], int):
        code = cause.args[0]
    details = getattr(cause, "diag", None)
    if culprit := details and (details.constraint_name or details.column_name):
        kind += f" of {culprit!r}"
    return f"{kind} (error code {code})" if code else kind
