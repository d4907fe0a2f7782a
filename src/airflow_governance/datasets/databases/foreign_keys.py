"""Which columns of a database hold the same keys."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

import sqlalchemy as sa

from airflow_governance.model.databases import sql_dialect

# One query for all tables. SQLAlchemy would ask some databases about each.
_REFERENCES = {
    "postgres": """
        SELECT cn.nspname, c.relname, ca.attname, pn.nspname, p.relname, pa.attname
        FROM pg_constraint k CROSS JOIN LATERAL unnest(k.conkey, k.confkey) pair (child, parent)
        JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
        JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
        JOIN pg_attribute ca ON ca.attrelid = c.oid AND ca.attnum = pair.child
        JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = pair.parent
        WHERE k.contype = 'f'
    """,
    "mysql": """
        SELECT table_schema, table_name, column_name,
            referenced_table_schema, referenced_table_name, referenced_column_name
        FROM information_schema.key_column_usage WHERE referenced_table_name IS NOT NULL
    """,
    # A reference can spell its table and column in any case, and can leave the column out.
    "sqlite": """
        SELECT 'main', c.name, k."from", 'main', p.name, a.name
        FROM sqlite_master c JOIN pragma_foreign_key_list(c.name) k
        JOIN sqlite_master p ON p.name = k."table" COLLATE NOCASE AND p.type = 'table'
        JOIN pragma_table_info(p.name) a ON a.name = k."to" COLLATE NOCASE OR (k."to" IS NULL AND a.pk = k.seq + 1)
        WHERE c.type = 'table'
    """,
}


class KeyColumn(NamedTuple):
    schema: str
    table: str
    name: str


class ForeignKeys:
    def __init__(self, connection: sa.Connection) -> None:
        self._parents: dict[KeyColumn, list[KeyColumn]] = defaultdict(list)
        self._neighbours: dict[KeyColumn, list[KeyColumn]] = defaultdict(list)
        for child, parent in _references(connection):
            self._parents[child].append(parent)
            self._neighbours[child].append(parent)
            self._neighbours[parent].append(child)

    @property
    def columns(self) -> Iterable[KeyColumn]:
        return self._neighbours.keys()

    def referenced_by(self, column: KeyColumn) -> list[KeyColumn]:
        """The keys that it points to, directly or through others."""
        return _reached(column, self._parents)

    def family(self, column: KeyColumn) -> list[KeyColumn]:
        """All other columns that foreign keys tie to it."""
        return _reached(column, self._neighbours)


def _reached(start: KeyColumn, steps: Mapping[KeyColumn, list[KeyColumn]]) -> list[KeyColumn]:
    pending, seen = [start], {start}
    while pending:
        new = set(steps.get(pending.pop(), ())) - seen
        seen |= new
        pending += new
    return sorted(seen - {start})


def _references(connection: sa.Connection) -> Iterator[tuple[KeyColumn, KeyColumn]]:
    if query := _REFERENCES.get(sql_dialect(connection.dialect.name)):
        yield from ((KeyColumn(*row[:3]), KeyColumn(*row[3:])) for row in connection.exec_driver_sql(query).all())
        return
    inspector = sa.inspect(connection)
    for schema in inspector.get_schema_names():
        for (_, table), keys in inspector.get_multi_foreign_keys(schema).items():
            for key in keys:
                parent = (key["referred_schema"] or schema, key["referred_table"])
                for own, referred in zip(key["constrained_columns"], key["referred_columns"], strict=False):
                    yield KeyColumn(schema, table, own), KeyColumn(*parent, referred)
