"""Blueprints from PostgreSQL's catalog, in the server's own words and without the name of their schema."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.schemas.blueprint import Blueprint, Link, Part, PartReader, Role, Spot
from airflow_governance.datasets.databases.schemas.members import Member
from airflow_governance.datasets.databases.schemas.postgres_needs import SEQUENCE_OPTIONS, Needs

_COLUMNS = f"""
    SELECT attname AS name, attrelid, attnum, format_type(atttypid, atttypmod) AS type, attnotnull, attidentity,
        attgenerated, d.oid AS default_oid, pg_get_expr(adbin, adrelid) AS expression,
        CASE WHEN attcollation <> typcollation THEN attcollation::regcollation::text END AS collation,
        (SELECT relname FROM pg_class WHERE oid = seqrelid) AS sequence, {SEQUENCE_OPTIONS} AS sequence_options
    FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
    LEFT JOIN pg_attrdef d ON (adrelid, adnum) = (attrelid, attnum)
    LEFT JOIN pg_sequence ON seqrelid = pg_get_serial_sequence(attrelid::regclass::text, attname)::regclass
    WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
# A partition gets those of its parent by itself.
_CONSTRAINTS = """
    SELECT conname, contype, pg_get_constraintdef(k.oid), k.oid, CASE WHEN contype <> 'f' THEN conindid END
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE conrelid = CAST(:table AS regclass) AND contype IN ('p', 'u', 'x', 'c', 'f') AND conparentid = 0
        AND NOT (relispartition AND coninhcount > 0)
    ORDER BY conname
"""
_INDEXES = """
    SELECT relname, indisunique, substring(pg_get_indexdef(indexrelid) from ' USING \\w+ \\(.*'), indexrelid
    FROM pg_index JOIN pg_class c ON c.oid = indexrelid
    WHERE indrelid = CAST(:table AS regclass) AND indisvalid AND NOT relispartition
        AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = indexrelid AND contype <> 'f')
    ORDER BY relname
"""
_PARTITIONING = """
    SELECT 'PARTITION BY ' || pg_get_partkeydef(oid), pg_get_expr(relpartbound, oid)
    FROM pg_class WHERE oid = CAST(:table AS regclass)
"""
_ROLES = {"p": Role.PRIMARY_KEY, "u": Role.UNIQUE, "x": Role.UNIQUE, "c": Role.CHECK, "f": Role.FOREIGN_KEY}


class PostgresBlueprints:
    """Make and use it within `seen_from` the schema."""

    def __init__(self, connection: sa.Connection) -> None:
        self._connection, self.needs = connection, Needs(connection)
        self._quote = partial(ddl.quoted, connection)

    def of(self, member: Member) -> Blueprint:
        columns, table = self._ask(_COLUMNS, member.place), member.place[1]
        reader = PartReader([column.name for column in columns], "postgres")
        parts = [part for column in columns for part in self._of_column(reader, table, column)]
        parts += self._constraints_and_indexes(reader, member.place)
        if partitioning := self._ask(_PARTITIONING, member.place)[0][0]:
            parts.append(reader.read(Role.PARTITIONING, "", Spot.AFTER_BRACKET, partitioning))
        for place, parent in member.partitions.items():
            ((further, bounds),) = self._ask(_PARTITIONING, place)
            sql = f"CREATE TABLE {self._quote(place[1])} PARTITION OF {self._quote(parent[1])} {bounds} {further or ''}"
            own = [reader.read(Role.PARTITIONING, place[1], Spot.BEFORE_ROWS, sql)]
            parts += (
                replace(part, partition=place[1]) for part in (*own, *self._constraints_and_indexes(reader, place))
            )
        for _, parent_name in member.inherits:
            sql = f"ALTER TABLE {self._quote(table)} INHERIT {self._quote(parent_name)}"
            parts.append(Part(Role.INHERITANCE, parent_name, Spot.AFTER_ROWS, sql, link=Link((parent_name,), ())))
        type_needs = {each.name: self.needs.of(("pg_class", each.attrelid, each.attnum)) for each in columns}
        return Blueprint(table, {column.name: column.type for column in columns}, parts, type_needs)

    def _ask(self, query: str, place: tuple[str, str]) -> Sequence[Any]:
        return self._connection.execute(sa.text(query), {"table": self._quote(*place)}).all()

    def _of_column(self, reader: PartReader, table: str, column: Any) -> Iterator[Part]:
        beside = partial(reader.read, name=column.name, spot=Spot.BESIDE_COLUMN, owner=column.name)
        needs = self.needs.of(("pg_attrdef", column.default_oid, 0))
        if column.collation:
            yield beside(Role.COLLATION, sql=f"COLLATE {column.collation}")
        if column.attnotnull:
            yield beside(Role.NOT_NULL, sql="NOT NULL")
        if column.attidentity:
            when = "ALWAYS" if column.attidentity == "a" else "BY DEFAULT"
            options = f"SEQUENCE NAME {self._quote(column.sequence)} {column.sequence_options}"
            sql = f"GENERATED {when} AS IDENTITY ({options})"
            yield Part(Role.NUMBERING, column.name, Spot.BESIDE_COLUMN, sql, frozenset([column.name]), column.name)
        elif column.attgenerated:
            sql = f"GENERATED ALWAYS AS ({column.expression}) {'STORED' if column.attgenerated == 's' else 'VIRTUAL'}"
            yield replace(beside(Role.GENERATION, sql=sql), needs=needs)
        elif column.expression:
            expression, sequences = self.needs.with_own_sequences(column.expression)
            # A default can't use a column, whatever in it is spelt like one.
            default = replace(beside(Role.DEFAULT, sql="DEFAULT"), needs=needs + sequences)
            yield replace(default, sql=f"DEFAULT {expression}")
            if column.sequence and sequences:
                sql = f"ALTER SEQUENCE {sequences[0].name} OWNED BY {self._quote(table, column.name)}"
                yield replace(default, role=Role.NUMBERING, spot=Spot.AFTER_ROWS, sql=sql)

    def _constraints_and_indexes(self, reader: PartReader, place: tuple[str, str]) -> Iterator[Part]:
        table = self._quote(place[1])
        for name, kind, definition, oid, index in self._ask(_CONSTRAINTS, place):
            sql = f"ALTER TABLE {table} ADD CONSTRAINT {self._quote(name)} {definition}"
            needs = self.needs.of(("pg_constraint", oid, 0)) + self.needs.of(("pg_class", index, 0))
            yield replace(reader.read(_ROLES[kind], name, Spot.AFTER_ROWS, sql), needs=needs)
        for name, is_unique, definition, oid in self._ask(_INDEXES, place):
            sql = f"CREATE {'UNIQUE ' * is_unique}INDEX {self._quote(name)} ON {table}{definition}"
            yield replace(
                reader.read(Role.INDEX, name, Spot.AFTER_ROWS, sql), needs=self.needs.of(("pg_class", oid, 0))
            )
