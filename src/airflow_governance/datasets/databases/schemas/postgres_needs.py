"""The extensions, types, sequences and functions that a table of PostgreSQL stands on."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.schemas.blueprint import Need

Address = tuple[str, int, int]
"""As in pg_depend: a catalog, a row of it, and the number of a column."""

_SEARCH_PATH = """
    SELECT set_config('search_path', concat_ws(',', quote_ident(:schema),
        string_agg(DISTINCT extnamespace::regnamespace::text, ',') FILTER (WHERE extname <> 'plpgsql'),
        nullif(nullif(current_setting('search_path'), ''), '""')), true)
    FROM pg_extension
"""
_DEPENDENCIES = """
    SELECT coalesce(whole.catalog, classid)::regclass::text, coalesce(whole.oid, objid),
        CASE WHEN whole.oid IS NULL THEN objsubid ELSE 0 END, refclassid::regclass::text, refobjid, deptype = 'e'
    FROM pg_depend LEFT JOIN (
        SELECT 'pg_type'::regclass AS catalog, contypid AS oid, tableoid AS part_catalog, oid AS part
        FROM pg_constraint WHERE contypid <> 0
        UNION ALL SELECT 'pg_type'::regclass, reltype, tableoid, oid FROM pg_class WHERE relkind = 'c'
    ) whole ON (part_catalog, part) = (classid, objid)
    WHERE refobjid >= 16384 AND (deptype <> 'i' OR classid = 'pg_type'::regclass)
        AND (classid <> 'pg_proc'::regclass OR deptype = 'e') AND refclassid::regclass::text IN
            ('pg_type', 'pg_proc', 'pg_extension', 'pg_operator', 'pg_opclass', 'pg_am', 'pg_ts_dict')
"""
_DEFINITIONS = """
    SELECT 'pg_extension', oid, 'extension', extname::text, format('CREATE EXTENSION IF NOT EXISTS %I CASCADE', extname)
    FROM pg_extension
    UNION ALL SELECT 'pg_proc', oid, 'function', oid::regprocedure::text, NULL FROM pg_proc WHERE oid >= 16384
    UNION ALL SELECT 'pg_type', t.oid, 'type', t.oid::regtype::text, concat(
        CASE WHEN NOT pg_type_is_visible(t.oid)
            THEN format('CREATE SCHEMA IF NOT EXISTS %s; ', typnamespace::regnamespace) END,
        CASE typtype
        WHEN 'e' THEN format('CREATE TYPE %s AS ENUM (%s)', t.oid::regtype, (
            SELECT string_agg(quote_literal(enumlabel), ', ' ORDER BY enumsortorder)
            FROM pg_enum WHERE enumtypid = t.oid))
        WHEN 'd' THEN concat_ws(' ', 'CREATE DOMAIN', t.oid::regtype, 'AS', format_type(typbasetype, typtypmod),
            'DEFAULT ' || pg_get_expr(typdefaultbin, 0), CASE WHEN typnotnull THEN 'NOT NULL' END, (
            SELECT string_agg(format('CONSTRAINT %I CHECK (%s)', conname, pg_get_expr(conbin, 0)), ' ')
            FROM pg_constraint WHERE contypid = t.oid AND contype = 'c' AND convalidated))
        WHEN 'c' THEN format('CREATE TYPE %s AS (%s)', t.oid::regtype, (
            SELECT string_agg(format('%I %s', attname, format_type(atttypid, atttypmod)), ', ' ORDER BY attnum)
            FROM pg_attribute WHERE attrelid = typrelid AND NOT attisdropped))
        ELSE format('CREATE TYPE %s AS RANGE (SUBTYPE = %s)', t.oid::regtype, (
            SELECT rngsubtype::regtype FROM pg_range WHERE rngtypid = t.oid))
        END)
    FROM pg_type t LEFT JOIN pg_class c ON c.oid = typrelid
    WHERE t.oid >= 16384 AND (typtype IN ('e', 'd', 'r') OR relkind = 'c')
"""
SEQUENCE_OPTIONS = """format('INCREMENT %s MINVALUE %s MAXVALUE %s START %s %s CYCLE',
    seqincrement, seqmin, seqmax, seqstart, CASE WHEN NOT seqcycle THEN 'NO' END)"""
_SEQUENCE = f"""
    SELECT quote_ident(relname), format('CREATE SEQUENCE %I AS %s %s', relname, seqtypid::regtype, {SEQUENCE_OPTIONS})
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid WHERE seqrelid = to_regclass(:name)
"""
_HOME = """
    SELECT CASE :kind
        WHEN 'type' THEN (SELECT typnamespace FROM pg_type WHERE oid = to_regtype(:name))
        WHEN 'function' THEN (SELECT min(pronamespace) FROM pg_proc WHERE oid::regprocedure::text = :name)
        WHEN 'extension' THEN (SELECT extnamespace FROM pg_extension WHERE extname = :name)
        ELSE (SELECT relnamespace FROM pg_class WHERE oid = to_regclass(:name))
    END
"""
NEXTVAL = re.compile(r"nextval\(\(?'((?:[^']|'')+)'(?:::text\))?::regclass\)")


def put_first(connection: sa.Connection, schema: str) -> None:
    """Until the transaction ends, names are printed without this schema, and bare names mean those in it."""
    connection.execute(sa.text(_SEARCH_PATH), {"schema": schema})


@contextmanager
def seen_from(connection: sa.Connection, schema: str) -> Iterator[None]:
    with connection.begin_nested() as savepoint:
        put_first(connection, schema)
        yield
        savepoint.rollback()


def homes(connection: sa.Connection, schema: str, needs: Iterable[Need]) -> dict[Need, str | None]:
    """The schema in which each is found from this one, if it is."""
    query = sa.text(f"SELECT nspname FROM pg_namespace WHERE oid = ({_HOME})")
    with seen_from(connection, schema):
        return {need: connection.scalar(query, {"kind": need.kind, "name": need.name}) for need in needs}


def is_lacking(need: Need, home: str | None, schema: str, source_schema: str | None) -> bool:
    """:param source_schema: Where the source is in this database, what it has doesn't count."""
    if need.kind == "sequence":
        return home != schema
    return home is None or (home == source_schema and need.kind != "extension")


class Needs:
    def __init__(self, connection: sa.Connection) -> None:
        self._connection = connection
        self._used: dict[Address, list[Address]] = defaultdict(list)
        self._extensions: dict[Address, Address] = {}
        rows = connection.execute(sa.text(_DEPENDENCIES))
        for catalog, oid, column, used_catalog, used, is_member in rows:
            self._used[catalog, oid, column].append((used_catalog, used, 0))
            if is_member:
                self._extensions[catalog, oid, column] = (used_catalog, used, 0)
        rows = connection.execute(sa.text(_DEFINITIONS))
        self._defined = {(catalog, oid, 0): Need(*definition) for catalog, oid, *definition in rows}

    def of(self, address: Address) -> tuple[Need, ...]:
        """Each after those that it needs itself."""
        if address in self._extensions:
            return (self._defined[self._extensions[address]],)
        needs = [need for used in self._used.get(address, ()) if used != address for need in self.of(used)]
        if own := self._defined.get(address):
            sql, sequences = self.with_own_sequences(own.sql or "")
            needs += (*sequences, Need(own.kind, own.name, sql or None))
        return tuple(dict.fromkeys(needs))

    def with_own_sequences(self, sql: str) -> tuple[str, tuple[Need, ...]]:
        """The SQL with sequences beside the copy, wherever the source has them, so that it never uses those up."""
        needs = []

        def moved(call: re.Match[str]) -> str:
            if (need := self.sequence(call[1].replace("''", "'"))) is None:
                return call[0]
            needs.append(need)
            return f"nextval({ddl.literal(need.name)}::regclass)"

        return NEXTVAL.sub(moved, sql), tuple(needs)

    def sequence(self, name: str) -> Need | None:
        found = self._connection.execute(sa.text(_SEQUENCE), {"name": name}).first()
        return Need("sequence", *found) if found else None
