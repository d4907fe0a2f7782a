"""What SQLAlchemy doesn't reflect: a server's identity, routines, triggers and partitions."""

from collections.abc import Collection
from dataclasses import dataclass

import sqlalchemy as sa

from airflow_governance.model.databases import ServerIdentity, sql_dialect

LEDGER, DRAFT_PREFIX = "governance_appends", "governance_draft_"
"""The names of the tables that a copy keeps beside its target."""

_ADDRESSES = {
    "postgres": "SELECT extract(epoch FROM pg_postmaster_start_time()), current_database()",
    "mysql": "SELECT @@hostname, @@port, @@datadir",
}
_IDENTITY = """
    SELECT system_identifier::text, extract(epoch FROM pg_postmaster_start_time())::text,
        host(inet_server_addr()) || ':' || inet_server_port(), pg_is_in_recovery()
    FROM pg_control_system()
"""
_ROUTINES = """
    SELECT lower(p.proname), CASE WHEN l.lanname NOT IN ('c', 'internal') THEN pg_get_functiondef(p.oid) END
    FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
    WHERE p.prokind IN ('f', 'p') AND lower(p.proname) = ANY(:names)
"""
_TRIGGERS = {
    "postgres": """
        SELECT t.tgname, n.nspname, c.relname, p.prosrc
        FROM pg_trigger t JOIN pg_proc p ON p.oid = t.tgfoid
        JOIN pg_class c ON c.oid = t.tgrelid JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE NOT t.tgisinternal
        UNION ALL
        SELECT rulename, schemaname, tablename, definition FROM pg_rules WHERE schemaname <> 'pg_catalog'
    """,
    "sqlite": "SELECT name, 'main', tbl_name, sql FROM sqlite_master WHERE type = 'trigger'",
    "mysql": """
        SELECT trigger_name, event_object_schema, event_object_table, action_statement
        FROM information_schema.triggers WHERE trigger_schema <> 'sys'
    """,
}
_PARTITIONS = """
    SELECT pn.nspname, p.relname, cn.nspname, c.relname
    FROM pg_inherits i
    JOIN pg_class c ON c.oid = i.inhrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
    JOIN pg_class p ON p.oid = i.inhparent JOIN pg_namespace pn ON pn.oid = p.relnamespace
    WHERE c.relkind IN ('r', 'p', 'f')
"""

Place = tuple[str, str]
"""A schema and a table."""


@dataclass(frozen=True)
class Trigger:
    name: str
    table: Place
    body: str


def server_identity(connection: sa.Connection) -> ServerIdentity | None:
    if connection.dialect.name != "postgresql":
        return None
    try:
        with connection.begin_nested():
            return ServerIdentity(*connection.exec_driver_sql(_IDENTITY).one())
    except sa.exc.DBAPIError:
        # Some hosted servers withhold it. Such a server is known by its host name alone.
        return None


def own_address(connection: sa.Connection) -> tuple[object, ...] | None:
    """What tells this database from others, by whichever host name or tunnel it was reached."""
    query = _ADDRESSES.get(sql_dialect(connection.dialect.name))
    return tuple(connection.exec_driver_sql(query).one()) if query else None


def routine_definitions(connection: sa.Connection, names: Collection[str]) -> dict[str, str]:
    """The SQL that made each routine, by its lower-case name. It is empty for one that is compiled in."""
    definitions: dict[str, str] = {}
    if connection.dialect.name == "postgresql" and names:
        for name, definition in connection.execute(sa.text(_ROUTINES), {"names": list(names)}):
            definitions[name] = definitions.get(name, "") + (f"{definition};\n" if definition else "")
    return definitions


def triggers(connection: sa.Connection) -> list[Trigger]:
    query = _TRIGGERS.get(sql_dialect(connection.dialect.name))
    rows = connection.exec_driver_sql(query).all() if query else []
    return [Trigger(name, (schema, table), body) for name, schema, table, body in rows]


def parents(connection: sa.Connection) -> dict[Place, list[Place]]:
    """For each partition or child table, the tables right above it, which show its rows."""
    found: dict[Place, list[Place]] = {}
    for *parent, schema, table in (
        connection.exec_driver_sql(_PARTITIONS) if connection.dialect.name == "postgresql" else ()
    ):
        found.setdefault((schema, table), []).append((parent[0], parent[1]))
    return found
