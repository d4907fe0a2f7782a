"""Airflow's connections as databases and file systems. Airflow is imported only when one is asked for."""

from __future__ import annotations

import os
import re
import sys
from functools import lru_cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from airflow_governance.hooks.running_task import running_task
from airflow_governance.hooks.settings import setting
from airflow_governance.model.errors import GovernanceError, UsageError

if TYPE_CHECKING:
    from airflow.sdk import Connection
    from fsspec import AbstractFileSystem

    from airflow_governance.datasets.databases.database import Database

_EXTRAS = {"postgres": "postgres", "mysql": "mysql", "s3": "s3"}
_POSTGRES_PORT = 5432
_PLAIN_POSTGRES = re.compile(
    r"postgres(?:ql)?://[\w.%~-]+(?::[\w.%~-]+)?@[a-z\d.-]+(?::[1-9]\d{0,3}|:[1-5]\d{4})?/[\w-]+", re.ASCII
)


def connection(conn_id: str) -> Connection:
    from airflow.sdk import BaseHook
    from airflow.sdk.exceptions import AirflowNotFoundException

    if running_task() is None:
        # This is how Airflow's own commands get to see the connections in its database, if there is one.
        os.environ.setdefault("_AIRFLOW_PROCESS_CONTEXT", "server")
    try:
        return BaseHook.get_connection(conn_id)
    except AirflowNotFoundException:
        # Airflow says the same when a secrets backend is down, so a retry may help.
        raise GovernanceError(f"There is no Airflow connection {conn_id!r}.") from None


def database(conn_id: str, database: str | None = None) -> Database:
    if "airflow" not in sys.modules and (plain := plain_postgres(conn_id, database)):
        return plain
    hook = _sql_hook(conn_id)
    if database and hook.conn_type == "postgres":
        hook.database = database
    return database_of(hook)


def plain_postgres(conn_id: str, database: str | None = None) -> Database | None:
    """What the hook would give for a URI in the environment that has no options, without the wait for Airflow."""
    import sqlalchemy as sa

    from airflow_governance.datasets.databases.database import Database

    uri = os.environ.get(f"AIRFLOW_CONN_{conn_id.upper()}", "")
    # Airflow asks a secrets backend first.
    has_backend = setting("backend", "secrets") or setting("secrets_backend", "workers")
    if has_backend or not _PLAIN_POSTGRES.fullmatch(uri) or find_spec("psycopg") is None:
        return None
    url = sa.make_url(uri).set(drivername="postgresql+psycopg", database=database or None)
    engine = sa.create_engine(url, **_engine_options())
    return Database(conn_id, engine, f"postgres://{url.host}:{url.port or _POSTGRES_PORT}", url.database)


def _engine_options() -> dict[str, Any]:
    import sqlalchemy as sa

    return {"poolclass": sa.NullPool, "pool_reset_on_return": None, "hide_parameters": True}


def database_of(hook: Any) -> Database:
    import sqlalchemy as sa

    from airflow_governance.datasets.databases.database import Database

    conn_id, settings = hook.get_conn_id(), hook.connection
    options = _engine_options()
    if settings.conn_type == "postgres":
        # The hook's URL lacks what its own connections have, such as sslmode and the search path.
        extras = {key: value for key, value in settings.extra_dejson.items() if key not in hook.ignored_extra_options}
        options["connect_args"] = ({"options": hook.options} if hook.options else {}) | extras
    try:
        if settings.conn_type == "sqlite":
            engine = sa.create_engine("sqlite://", creator=hook.get_conn, **options)
            return Database(conn_id, engine, f"sqlite://{_sqlite_path(conn_id, hook.get_uri())}", None)
        engine = hook.get_sqlalchemy_engine(options)
    except (sa.exc.ArgumentError, ImportError):
        raise UsageError(
            f"The connection {conn_id!r} needs SQLAlchemy's dialect and driver for {settings.conn_type}."
        ) from None
    if settings.conn_type == "postgres" and not settings.extra_dejson.get("redshift"):
        # The name that the hook would give, without the wait for the OpenLineage provider to be imported.
        authority = hook.get_openlineage_authority_part(settings, default_port=_POSTGRES_PORT)
        return Database(conn_id, engine, f"postgres://{authority}", engine.url.database or engine.url.username)
    if info := hook.get_openlineage_database_info(settings):
        namespace = f"{info.scheme}://{info.authority}" if info.authority else info.scheme
        return Database(conn_id, engine, namespace, info.database)
    url = engine.url
    return Database(
        conn_id, engine, f"{engine.name}://{url.host or ''}" + (f":{url.port}" if url.port else ""), url.database
    )


def file_system(scheme: str, conn_id: str | None) -> AbstractFileSystem:
    from airflow.sdk.io import has_fs

    if not has_fs(scheme):
        raise UsageError(f"No installed provider reads {scheme}:// paths.{_install_hint(scheme)}")
    # Some providers fall back on the machine's own credentials when a connection is unknown.
    return _file_system(scheme, conn_id, (connection(conn_id).as_json() if conn_id else "", os.getpid()))


@lru_cache
def _file_system(scheme: str, conn_id: str | None, valid_for: tuple[str, int]) -> AbstractFileSystem:
    """Airflow's own cache would outlive a change of the connection's keys, and a fork, in which s3fs can't work."""
    from airflow.sdk.io import get_fs

    return get_fs(scheme, conn_id)


def _sql_hook(conn_id: str) -> Any:
    from airflow.providers.common.sql.hooks.sql import DbApiHook
    from airflow.sdk.exceptions import AirflowException

    settings = connection(conn_id)
    try:
        hook = settings.get_hook()
    except (AirflowException, ImportError):
        hint = _install_hint(settings.conn_type or "")
        raise UsageError(f"No installed provider handles {conn_id!r}, of type {settings.conn_type!r}.{hint}") from None
    if not isinstance(hook, DbApiHook):
        raise UsageError(f"The connection {conn_id!r}, of type {settings.conn_type!r}, is not to a SQL database.")
    return hook


def _sqlite_path(conn_id: str, uri: str) -> str:
    path = os.path.realpath(uri.removeprefix("sqlite:///").partition("?")[0])
    # SQLite would create an empty database, in which nothing is found.
    if not os.path.isfile(path):
        raise GovernanceError(f"The connection {conn_id!r} leads to {path}, which does not exist.")
    return "/" + path.lstrip("/")


def _install_hint(kind: str) -> str:
    return f" Install this package's `{_EXTRAS[kind]}` extra." if kind in _EXTRAS else ""
