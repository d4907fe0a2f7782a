"""Moving a copy's sequences past its rows, so that the next insert works."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.schemas.blueprint import Need
from airflow_governance.datasets.databases.schemas.postgres_needs import NEXTVAL, Needs

# Reading a position locks the sequence until the snapshot ends, so only the schema's own and those it uses are read.
_POSITIONS = """
    SELECT DISTINCT ON (relname) relname,
        CASE WHEN has_sequence_privilege(c.oid, 'SELECT,USAGE') THEN pg_sequence_last_value(c.oid) END
    FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind = 'S' AND (nspname = :schema OR c.oid IN (
        SELECT refobjid FROM pg_depend JOIN pg_attrdef d ON (classid, objid) = (d.tableoid, d.oid)
        JOIN pg_class t ON t.oid = adrelid JOIN pg_namespace home ON home.oid = t.relnamespace
        WHERE home.nspname = :schema))
    ORDER BY relname, nspname <> :schema
"""
_OF_NO_TABLE = """
    SELECT c.oid::regclass::text FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace
    WHERE relkind = 'S' AND nspname = :schema AND NOT EXISTS (
        SELECT FROM pg_depend WHERE (classid, objid) = (c.tableoid, c.oid) AND deptype IN ('a', 'i', 'e'))
"""
_COLUMNS = """
    SELECT attname, typcategory = 'N', pg_get_serial_sequence(:table, attname),
        coalesce(pg_get_expr(adbin, adrelid), typdefault, '')
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid LEFT JOIN pg_attrdef ON (adrelid, adnum) = (attrelid, attnum)
    WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND NOT attisdropped
"""
_SEQUENCE = """
    SELECT seqrelid, nspname, relname, seqincrement > 0 AS rises, seqmin, seqmax, seqstart, (
        SELECT last_value FROM pg_sequences WHERE (schemaname, sequencename) = (nspname, relname)) AS position
    FROM pg_sequence JOIN pg_class c ON c.oid = seqrelid JOIN pg_namespace n ON n.oid = relnamespace
    WHERE seqrelid = to_regclass(:name)
"""


@dataclass(frozen=True)
class Sequences:
    positions: Mapping[str, int | None]
    """Where the source's are. A number inside a text, such as an invoice's, can't be told from the rows."""
    of_no_table: Sequence[Need] = ()
    shares_database: bool = False

    @classmethod
    def of(cls, connection: sa.Connection, schema: str, needs: Needs) -> "Sequences":
        positions: dict[str, int | None] = dict(connection.execute(sa.text(_POSITIONS), {"schema": schema}).all())
        names = connection.execute(sa.text(_OF_NO_TABLE), {"schema": schema}).scalars().all()
        return cls(positions, [*filter(None, map(needs.sequence, names))])

    def advance(self, connection: sa.Connection, schema: str, places: Sequence[Place]) -> None:
        """PostgreSQL doesn't undo this. They only move forward, so they still suit the earlier rows."""
        unused = ((need.name, None, None) for need in self.of_no_table)
        for name, lowest, highest in (*unused, *(use for place in places for use in _uses(connection, place))):
            sequence = connection.execute(sa.text(_SEQUENCE), {"name": name}).first()
            if sequence is None or (self.shares_database and sequence.nspname != schema):
                continue
            known = (highest if sequence.rises else lowest, self.positions.get(sequence.relname), sequence.position)
            taken = [int(each) for each in known if each is not None and sequence.seqmin <= each <= sequence.seqmax]
            if not taken:
                continue
            last = max(taken) if sequence.rises else min(taken)
            if last != sequence.position and (
                last >= sequence.seqstart if sequence.rises else last <= sequence.seqstart
            ):
                connection.execute(sa.text("SELECT setval(:oid, :last)"), {"oid": str(sequence.seqrelid), "last": last})


def _sequences_of(connection: sa.Connection, place: Place) -> Iterator[tuple[str, bool, str]]:
    """Each column that draws on a sequence, whether it holds numbers, and the sequence."""
    rows = connection.execute(sa.text(_COLUMNS), {"table": ddl.quoted(connection, *place)}).all()
    for column, is_number, owned, default in rows:
        for name in [each.replace("''", "'") for each in NEXTVAL.findall(default)] or filter(None, [owned]):
            yield column, is_number, name


def _uses(connection: sa.Connection, place: Place) -> Iterator[tuple[str, int | None, int | None]]:
    for column, is_number, sequence in _sequences_of(connection, place):
        name = ddl.quoted(connection, column)
        query = f"SELECT min({name}), max({name}) FROM {ddl.quoted(connection, *place)}"
        lowest, highest = ddl.run(connection, query).one() if is_number else (None, None)
        yield sequence, lowest, highest


def borrowed(connection: sa.Connection, place: Place) -> Iterator[str]:
    """The columns that draw on a sequence in another schema."""
    for column, _, name in _sequences_of(connection, place):
        sequence = connection.execute(sa.text(_SEQUENCE), {"name": name}).first()
        if sequence and sequence.nspname != place[0]:
            yield column
