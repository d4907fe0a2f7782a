"""Why writing a table could reach beyond it, or could not be undone."""

import re
from collections.abc import Collection, Iterator

import sqlalchemy as sa

from airflow_governance.datasets.databases import internals
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.model.databases import sql_dialect

_FAMILY = """
    WITH RECURSIVE family AS (
        SELECT c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = :schema AND c.relname = :table
        UNION SELECT i.inhrelid FROM pg_inherits i JOIN family ON family.oid = i.inhparent
    )
"""
_WITHOUT_TRANSACTIONS = {
    "postgres": _FAMILY + "SELECT 'a foreign table' FROM pg_class JOIN family USING (oid) WHERE relkind = 'f'",
    "mysql": """
        SELECT concat('stored by ', engine)
        FROM information_schema.tables JOIN information_schema.engines USING (engine)
        WHERE table_schema = :schema AND table_name = :table AND transactions <> 'YES'
    """,
}
_TRIGGERS = {
    "postgres": _FAMILY
    + """
        SELECT tgname, event FROM pg_trigger JOIN family ON family.oid = tgrelid
        JOIN (VALUES (4, 'INSERT'), (8, 'DELETE')) events (bit, event) ON tgtype & bit <> 0
        WHERE NOT tgisinternal AND tgenabled IN ('O', 'A')
    """,
    "mysql": """
        SELECT trigger_name, event_manipulation FROM information_schema.triggers
        WHERE event_object_schema = :schema AND event_object_table = :table
    """,
}
_RULES = {
    "postgres": _FAMILY
    + "SELECT rulename, 'DELETE' FROM pg_rewrite JOIN family f ON f.oid = ev_class AND ev_type = '4'"
}
_SQLITE_EVENT = re.compile(r"\b(INSERT|DELETE)\s+ON\b", re.IGNORECASE)
_FOLLOWERS = {
    "postgres": _FAMILY
    + """
        SELECT n.nspname, c.relname FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE NOT c.relispartition AND c.oid IN (
            SELECT conrelid FROM pg_constraint JOIN family ON family.oid = confrelid
            WHERE confdeltype IN ('c', 'n', 'd')
            UNION SELECT oid FROM family
        )
    """,
    "mysql": """
        SELECT constraint_schema, table_name FROM information_schema.referential_constraints
        WHERE unique_constraint_schema = :schema AND referenced_table_name = :table
            AND delete_rule NOT IN ('RESTRICT', 'NO ACTION')
    """,
    "sqlite": """
        SELECT :schema, m.name FROM sqlite_master m JOIN pragma_foreign_key_list(m.name) k
        WHERE m.type = 'table' AND k."table" = :table COLLATE NOCASE AND k.on_delete NOT IN ('RESTRICT', 'NO ACTION')
    """,
}
_CASCADING_INTO_ITSELF = {
    "postgres": _FAMILY
    + """
        SELECT conname FROM pg_constraint WHERE confdeltype IN ('c', 'n', 'd')
            AND conrelid IN (SELECT oid FROM family) AND confrelid IN (SELECT oid FROM family)
    """
}


def hazards(
    connection: sa.Connection, place: Place, emptied: Collection[Place], suspends_triggers: bool = False
) -> Iterator[str]:
    """:param emptied: All the tables whose rows are deleted in the same transaction."""
    for kind in without_transactions(connection, place):
        yield f"it is {kind}, so a failed write could not be undone"
    rules = _ask(connection, _RULES, place) or []
    for name, event in rules if suspends_triggers else rules + _triggers(connection, place):
        if event == "INSERT" or (event == "DELETE" and place in emptied):
            yield f"its trigger or rule {name!r} fires on {event}, and could change the rows or another table"
    for follower in sorted(_followers(connection, place) - {*emptied}) if place in emptied else ():
        yield f"deleting its rows would cascade into {'.'.join(follower)}"


def hazards_of_deleting(connection: sa.Connection, place: Place) -> Iterator[str]:
    """For some of a table's rows, which can cascade into others of the same table too."""
    for kind in without_transactions(connection, place):
        yield f"it is {kind}, so a failed deletion could not be undone"
    for name, event in (_ask(connection, _RULES, place) or []) + _triggers(connection, place):
        if event == "DELETE":
            yield f"its trigger or rule {name!r} fires on DELETE, and could change other rows"
    followers = _followers(connection, place)
    if sql_dialect(connection.dialect.name) == "postgres" and not _ask(connection, _CASCADING_INTO_ITSELF, place):
        followers.discard(place)
    for follower in sorted(followers):
        yield f"deleting its rows would cascade into {'.'.join(follower)}"


def without_transactions(connection: sa.Connection, place: Place) -> list[str]:
    return [kind for (kind,) in _ask(connection, _WITHOUT_TRANSACTIONS, place) or ()]


def _ask(connection: sa.Connection, queries: dict[str, str], place: Place) -> list[tuple[str, ...]] | None:
    query = queries.get(sql_dialect(connection.dialect.name))
    if query is None:
        return None
    return [tuple(row) for row in connection.execute(sa.text(query), {"schema": place[0], "table": place[1]})]


def _triggers(connection: sa.Connection, place: Place) -> list[tuple[str, ...]]:
    if (found := _ask(connection, _TRIGGERS, place)) is not None:
        return found
    own = (each for each in internals.triggers(connection) if each.table[1].lower() == place[1].lower())
    return [(each.name, event.upper()) for each in own for event in _SQLITE_EVENT.findall(each.body)]


def _followers(connection: sa.Connection, place: Place) -> set[Place]:
    """The tables that a DELETE on this one changes too."""
    if (found := _ask(connection, _FOLLOWERS, place)) is not None:
        return {(schema, table) for schema, table in found}
    inspector = sa.inspect(connection)
    return {
        (schema, table)
        for schema in inspector.get_schema_names()
        for (_, table), keys in inspector.get_multi_foreign_keys(schema).items()
        for key in keys
        if (key["referred_schema"] or schema, key["referred_table"]) == place
        and key.get("options", {}).get("ondelete", "RESTRICT").upper() not in ("RESTRICT", "NO ACTION")
    }
