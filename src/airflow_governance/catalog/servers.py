"""Database servers: the names that each goes by, the connections that reach it, and its blind spots."""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.model.databases import ServerIdentity
from airflow_governance.model.names import ANYWHERE, DatasetName

_servers, _blind_spots = tables.servers, tables.blind_spots

_SCHEMES = {"postgresql": "postgres", "mariadb": "mysql"}
_PORTS = {"postgres": "5432", "mysql": "3306", "redshift": "5439"}
_ADDRESS = re.compile(r"(?P<scheme>\w+)://(?P<host>\[.*\]|[^:/]*)(?::(?P<port>\d+))?/?")
_LOOPBACK = {"localhost", "[::1]"}
# SQLAlchemy and OpenLineage spell their names in different cases.
_IGNORE_CASE = ("snowflake:", "oracle:", "mssql:")


class Servers:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection

    @cached_property
    def _known(self) -> dict[str, sa.Row[Any]]:
        return {row.namespace: row for row in self._connection.execute(sa.select(_servers).order_by(_servers.c.id))}

    def spellings(self) -> dict[str, str]:
        return {namespace: row.canonical for namespace, row in self._known.items()}

    def canonical(self, name: DatasetName) -> DatasetName:
        """The name that a dataset is stored under, however its server was spelt."""
        namespace = _tidied(name.namespace)
        if namespace in self._known:
            namespace = self._known[namespace].canonical
        return DatasetName(namespace, name.name.lower() if namespace.startswith(_IGNORE_CASE) else name.name)

    def conn_id(self, name: DatasetName) -> str | None:
        """A connection that has reached the database in which this table is."""
        name = self.canonical(name)
        rows = (row for row in self._known.values() if row.canonical == name.namespace)
        return next((conn_id for row in rows for db, conn_id in row.conn_ids.items() if _is_in(name, db)), None)

    def full_names(self, name: DatasetName) -> list[DatasetName]:
        """What a PostgreSQL table may be called in full, where a producer gave `db.table` or `schema.table`."""
        parts, namespace = name.name.split("."), self.canonical(name).namespace
        if not namespace.startswith("postgres:") or len(parts) > 2:
            return []
        databases = {db for row in self._known.values() if row.canonical == namespace for db in row.conn_ids}
        if len(parts) == 2 and (parts[0] in databases or not databases):
            return [DatasetName(name.namespace, f"{parts[0]}.public.{parts[1]}")]
        return [DatasetName(name.namespace, ".".join([db, *["public", *parts][-2:]])) for db in sorted(databases)]

    def meet(self, database: DatasetName, conn_id: str, identity: ServerIdentity | None) -> tuple[str, str] | None:
        """Note a server. If it turns out to be a known one, gives its namespace so far and the one from now on."""
        namespace = _tidied(database.namespace)
        row = self._known.get(namespace)
        before = row.canonical if row else namespace
        same = (
            other.canonical
            for other in self._known.values()
            if identity
            and other.identity
            and other.canonical != before
            and identity.is_same_as(ServerIdentity(**other.identity))
        )
        canonical = next(same, before)
        conn_ids = {**(row.conn_ids if row else {}), self.canonical(database).name: conn_id}
        values = {
            "namespace": namespace,
            "canonical": canonical,
            "identity": identity and vars(identity),
            "conn_ids": conn_ids,
        }
        if row is None:
            self._connection.execute(_servers.insert(), values)
        elif any(row._mapping[key] != value for key, value in values.items()):
            self._connection.execute(_servers.update().where(_servers.c.id == row.id), values)
        del self._known
        if canonical == before:
            return None
        self._connection.execute(_servers.update().where(_servers.c.canonical == before).values(canonical=canonical))
        for spot in self._connection.execute(sa.select(_blind_spots).where(_blind_spots.c.namespace == before)).all():
            self.add_blind_spot(DatasetName(canonical, spot.database), spot.description, spot.job)
        return before, canonical

    def add_blind_spot(self, database: DatasetName, description: str, job: str) -> None:
        database = self.canonical(database)
        row = {"namespace": database.namespace, "database": database.name, "description": description, "job": job}
        if self._connection.scalar(sa.select(_blind_spots.c.id).filter_by(**row)) is None:
            self._connection.execute(_blind_spots.insert(), row)

    def blind_spots(self, names: Iterable[DatasetName]) -> list[str]:
        """What could not be seen into, in the databases that hold these datasets."""
        canonical = set(map(self.canonical, names))
        query = sa.select(_blind_spots).where(
            _blind_spots.c.namespace.in_({ANYWHERE.namespace, *(name.namespace for name in canonical)})
        )
        return [
            f"{row.description}, in {row.job}"
            for row in self._connection.execute(query.order_by(_blind_spots.c.id))
            if row.namespace == ANYWHERE.namespace
            or any(name.namespace == row.namespace and _is_in(name, row.database) for name in canonical)
        ]


def _is_in(name: DatasetName, database: str) -> bool:
    return not database or f"{name.name}.".startswith(f"{database}.")


def _tidied(namespace: str) -> str:
    address = _ADDRESS.fullmatch(namespace.lower())
    scheme = address and _SCHEMES.get(address["scheme"], address["scheme"])
    if address is None or scheme not in _PORTS:
        return namespace
    host = "127.0.0.1" if address["host"] in _LOOPBACK else address["host"]
    return f"{scheme}://{host}:{address['port'] or _PORTS[scheme]}"
