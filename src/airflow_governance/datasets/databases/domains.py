"""What a column in PostgreSQL gets from its domains. SQLAlchemy leaves out lengths, and all checks but one."""

from dataclasses import dataclass

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection

_DECLARATIONS = """
    WITH RECURSIVE layers AS (
        SELECT attname, format_type(atttypid, atttypmod) AS declared, atttypid AS type FROM pg_attribute
        WHERE attrelid = CAST(:table AS regclass) AND attnum > 0 AND NOT attisdropped
        UNION ALL SELECT attname, declared, typbasetype FROM layers JOIN pg_type ON oid = type WHERE typtype = 'd'
    )
    SELECT attname, declared, array_remove(array_agg(pg_get_expr(conbin, 0)), NULL), bool_or(typnotnull),
        min(information_schema._pg_char_max_length(typbasetype, typtypmod))
    FROM layers JOIN pg_type ON oid = type LEFT JOIN pg_constraint ON contypid = type GROUP BY attname, declared
"""


@dataclass(frozen=True)
class Declaration:
    type: str = ""
    domain_checks: tuple[str, ...] = ()
    refuses_null: bool = False
    length: int | None = None

    def beneath_domains(self, type_: SqlType) -> SqlType:
        if isinstance(type_, postgresql.DOMAIN):
            return sa.VARCHAR(self.length) if self.length else self.beneath_domains(type_.data_type)
        return type_


def declarations_of(reflection: Reflection, table: ReflectedTable) -> dict[str, Declaration]:
    if reflection.database.dialect != "postgres":
        return {}
    place = {"table": ddl.quoted(reflection.connection, table.schema, table.name)}
    rows = reflection.connection.execute(sa.text(_DECLARATIONS), place)
    return {name: Declaration(type_, tuple(checks), *rest) for name, type_, checks, *rest in rows}
