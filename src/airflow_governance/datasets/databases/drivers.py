"""What each driver is told, where its defaults would hang a task or lose values. A connection's own options win."""

import os
import socket
from typing import Any

import sqlalchemy as sa

_IDLE, _INTERVAL, _PROBES = 60, 10, 6
"""A peer that has vanished is noticed in two minutes, where the system would take over two hours."""
_LIBPQ = {"keepalives_idle": _IDLE, "keepalives_interval": _INTERVAL, "keepalives_count": _PROBES}
_SOCKET = {"TCP_KEEPIDLE": _IDLE, "TCP_KEEPINTVL": _INTERVAL, "TCP_KEEPCNT": _PROBES}
_OPTIONS: dict[str, dict[str, object]] = {
    # Behind a pooler, a prepared statement would be left on a connection that another client gets.
    "psycopg": _LIBPQ | {"prepare_threshold": None},
    "psycopg2": {**_LIBPQ},
    # MySQL would take bytes for text, which a VECTOR refuses.
    "mysqldb": {"charset": "utf8mb4", "binary_prefix": True},
    "pymysql": {},
}

WATCH_THE_CLIENT = (
    f"SET LOCAL tcp_keepalives_idle = {_IDLE}; SET LOCAL tcp_keepalives_interval = {_INTERVAL}; "
    f"SET LOCAL tcp_keepalives_count = {_PROBES}"
)
"""For PostgreSQL, which would keep the locks of a machine that has vanished."""


class _Vector(sa.types.NullType):
    """SQLAlchemy can't describe a table of MySQL with a type that it doesn't know, if that has a size."""

    def __init__(self, *size: int) -> None:
        super().__init__()


def tune(engine: sa.Engine, connect_seconds: int) -> None:
    if engine.name in ("mysql", "mariadb"):
        dialect: Any = engine.dialect
        dialect.ischema_names = {"vector": _Vector, **dialect.ischema_names}
    if (options := _OPTIONS.get(engine.driver)) is None:
        return

    def add_options(dialect: object, record: object, arguments: object, given: dict[str, Any]) -> None:
        given.update({"connect_timeout": connect_seconds} | options | given)

    sa.event.listen(engine, "do_connect", add_options)
    if engine.driver == "mysqldb":
        sa.event.listen(engine, "connect", _keep_alive)
        sa.event.listen(engine, "connect", _keep_odd_dates)


def _keep_alive(connection: Any, record: object) -> None:
    """mysqlclient has no option for it, and its `read_timeout` would also end a long query."""
    with socket.socket(fileno=os.dup(connection.fileno())) as line:
        if line.family != socket.AF_UNIX:
            line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name in _SOCKET.keys() & vars(socket):
                line.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _SOCKET[name])


def _keep_odd_dates(connection: Any, record: object) -> None:
    """mysqlclient gives null for 0000-00-00 and 1983-04-00, which Python has no date for. They are read as text."""
    from MySQLdb.constants import FIELD_TYPE  # type: ignore[import-untyped]

    for code in (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP):
        connection.converter[code] = lambda text, parse=connection.converter[code]: parse(text) or text
