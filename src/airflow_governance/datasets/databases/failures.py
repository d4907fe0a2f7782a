"""A driver's error as a cause that is safe to show. Its own message can quote values and literals."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from airflow_governance.model.errors import GovernanceError, OutageError

_LOST = "the connection was lost"
# SQLite's messages go on to quote the statement or a value, so only these beginnings are repeated.
_SQLITE_CAUSES = re.compile(
    r"no such \w+|syntax error|ambiguous column name|unrecognized token|incomplete input|malformed JSON"
    r"|database is locked|file is not a database|attempt to write a readonly database|Could not decode to UTF-8"
    r"|You can only execute one statement at a time|Incorrect number of bindings|unable to open database file"
    r"|database or disk is full|disk I/O error|database disk image is malformed|too many columns"
    r"|(?:UNIQUE|NOT NULL|CHECK|FOREIGN KEY) constraint failed|datatype mismatch"
)
# MySQL's drivers call nearly all of theirs an operational error. Those of PostgreSQL mostly have telling names.
_CAUSES: dict[object, str] = {
    "22021": "a text holds a null character or an invalid byte",
    1021: "the disk is full",
    1044: "access is denied",
    1054: "no such column",
    1114: "the table or its disk is full",
    1117: "too many columns",
    1118: "a row would be too large",
    1142: "access is denied",
    1146: "no such table",
    1153: "a row is larger than the server's max_allowed_packet",
    1205: "the wait for a lock timed out",
    1213: "a deadlock",
    1290: "the server's settings forbid it, as read_only does",
    1292: "a value doesn't suit its type, as a date of zeros doesn't under NO_ZERO_DATE",
    1317: "the query was cancelled",
    1412: "the table was truncated or altered just as the snapshot began",
    1969: "it took longer than max_statement_time",
}
_TURNED_AWAY = re.compile(
    r"authentication|password|pg_hba|denied|does not exist|Unknown database|not permitted|unable to open", re.IGNORECASE
)


@contextmanager
def statement_errors(
    opening: str, kind: type[GovernanceError] = GovernanceError, own: sa.Connection | None = None
) -> Iterator[None]:
    """
    :param opening: What the message says before the cause.
    :param own: Where several connections are in use, the loss of another than this one is left to its own handler.
    """
    try:
        yield
    except sa.exc.PendingRollbackError:
        # What a connection raises from the time that it was lost.
        raise OutageError(f"{opening}: {_LOST}.") from None
    except sa.exc.DBAPIError as error:
        if own and error.connection_invalidated and not own.invalidated:
            raise
        raise (OutageError if error.connection_invalidated else kind)(f"{opening}: {_cause(error)}.") from None


@contextmanager
def connection_errors(opening: str, kind: type[GovernanceError] = GovernanceError) -> Iterator[None]:
    """It gives the driver's own words. No statement of a user's has run yet, so they hold no data."""
    try:
        yield
    except sa.exc.DBAPIError as error:
        words = str(error.orig).strip().partition("\n")[0]
        raise (kind if _TURNED_AWAY.search(words) else OutageError)(f"{opening}: {words}") from None


def _cause(error: sa.exc.DBAPIError) -> str:
    cause = error.orig
    kind = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", type(cause).__name__).lower().rstrip("_")
    if type(cause).__module__ == "sqlite3":
        known = _SQLITE_CAUSES.search(str(cause))
        return known[0] if known else kind
    sqlstate = getattr(cause, "sqlstate", None) or getattr(cause, "pgcode", None)
    code = cause.args[0] if cause is not None and cause.args and isinstance(cause.args[0], int) else sqlstate
    if error.connection_invalidated:
        # PostgreSQL says why it hangs up: a shutdown, or a session that was idle for too long.
        return f"{_LOST} ({kind})" if sqlstate else _LOST
    kind, details = _CAUSES.get(code, kind), getattr(cause, "diag", None)
    if culprit := details and (details.constraint_name or details.column_name):
        kind += f" of {culprit!r}"
    return f"{kind} (error code {code})" if code else kind
