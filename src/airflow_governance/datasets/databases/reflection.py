"""What a database says about its schemas, tables and views."""

import re
import warnings
from collections.abc import Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.engine.interfaces import ReflectedColumn
from sqlalchemy.engine.reflection import ObjectKind

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.internals import DRAFT_PREFIX, LEDGER, Place
from airflow_governance.model.databases import SqlContext, TableShape
from airflow_governance.model.errors import GovernanceError, MissingError, UsageError, did_you_mean
from airflow_governance.model.names import DatasetName, spellings_of
from airflow_governance.model.schemas import Column, Description, Kind
from airflow_governance.model.sources import Table

_SYSTEM_SCHEMAS = {"information_schema", "performance_schema", "mysql", "sys"}
_WITH_WORDS = (sa.String, sa.JSON, sa.ARRAY, postgresql.DOMAIN, postgresql.HSTORE)
_NAME_PART = r'"(?:[^"]|"")+"|[^."]+'
_TABLE_NAME = re.compile(rf"(?:(?:({_NAME_PART})\.)?({_NAME_PART})\.)?({_NAME_PART})")
_SETS_ANSI_QUOTES = re.compile(r"(?i)sql_mode\s*:?=[^;]{0,500}?\b(?:ansi|postgresql|oracle|mssql|db2|maxdb)")


@dataclass(frozen=True)
class ReflectedTable:
    schema: str
    name: str
    description: Description
    types: Mapping[str, sa.types.TypeEngine[Any]]


@dataclass(frozen=True)
class LookedUp:
    shape: TableShape
    kind: Kind
    source: Table
    generated: Mapping[str, str]
    """The SQL of each generated column."""


class Reflection:
    def __init__(self, database: Database, connection: sa.Connection) -> None:
        self.database, self.connection = database, connection
        self.inspector = sa.inspect(connection)
        self.looked_up: dict[DatasetName, LookedUp] = {}
        """The tables that `sql_context` has found."""
        self.kinds = cache(self._kinds)

    @cached_property
    def _all_schemas(self) -> list[str]:
        return self.inspector.get_schema_names()

    @cached_property
    def search_path(self) -> tuple[str, ...]:
        if self.connection.dialect.name == "postgresql":
            return tuple(self.connection.exec_driver_sql("SELECT unnest(current_schemas(false))").scalars())
        return (self.inspector.default_schema_name or "",)

    def schemas(self, wanted: Sequence[str] | None) -> list[str]:
        existing = self._all_schemas
        if wanted is None:
            return [schema for schema in existing if schema.lower() not in _SYSTEM_SCHEMAS]
        for name in wanted:
            if not spellings_of(name, existing):
                hint = did_you_mean(name, existing)
                raise MissingError(f"There is no schema {name!r} in {self.database.conn_id!r}.{hint}")
        return list(dict.fromkeys(schema for name in wanted for schema in spellings_of(name, existing)))

    def _kinds(self, schema: str) -> dict[str, Kind]:
        """The schema's tables and views by name."""
        kinds = dict.fromkeys(self.inspector.get_table_names(schema), Kind.TABLE)
        kinds |= dict.fromkeys(self.inspector.get_view_names(schema), Kind.VIEW)
        if self.connection.dialect.name == "postgresql":
            kinds |= dict.fromkeys(self.inspector.get_foreign_table_names(schema), Kind.TABLE)  # type: ignore[attr-defined]
            kinds |= dict.fromkeys(self.inspector.get_materialized_view_names(schema), Kind.MATERIALIZED_VIEW)
        return {name: kind for name, kind in kinds.items() if name != LEDGER and not name.startswith(DRAFT_PREFIX)}

    def find(self, name: str) -> ReflectedTable:
        """The table that `table`, `schema.table` or `database.schema.table` means."""
        database, schema, table = name_parts(name)
        if database and not spellings_of(database, [self.database.name or ""]):
            raise UsageError(f"The connection {self.database.conn_id!r} does not lead to the database {database!r}.")
        seen: list[str] = []
        for each_schema in self.schemas([schema]) if schema else self.search_path:
            names = list(self.kinds(each_schema))
            found = spellings_of(table, names)
            if len(found) > 1:
                raise UsageError(f"{name!r} could mean {' or '.join(map(repr, found))}. Spell it exactly.")
            if found:
                return self.tables(each_schema, found)[0]
            seen += names
        raise MissingError(f"There is no table {name!r} in {self.database.conn_id!r}.{did_you_mean(table, seen)}")

    def place_for(self, name: str) -> Place:
        """Where a new table of this name goes."""
        _, schema, table = name_parts(name)
        return (self.schemas([schema])[0] if schema else self.default_schema), table

    @property
    def default_schema(self) -> str:
        if not self.search_path:
            raise UsageError(f"The connection {self.database.conn_id!r} has no default schema. Name one.")
        return self.search_path[0]

    def search_path_as(self, role: str) -> tuple[str, ...]:
        """The search path after SET ROLE, where it starts at the user's own schema."""
        follows_role = self.database.dialect == "postgres" and role in self._all_schemas
        setting = self.connection.exec_driver_sql("SHOW search_path").scalar_one() if follows_role else ""
        return (role, *self.search_path) if "$user" in setting else self.search_path

    def possible_names(self, name: str) -> list[DatasetName]:
        _, schema, table = name_parts(name)
        return [self.database.dataset_name(each, table) for each in ([schema] if schema else self.search_path)]

    def tables(self, schema: str, names: Sequence[str]) -> list[ReflectedTable]:
        if not names:
            return []
        inspector, dialect = self.inspector, self.connection.dialect
        chosen: dict[str, Any] = {"schema": schema, "filter_names": names, "kind": ObjectKind.ANY}
        with unknown_types_allowed():
            for name in names:
                self.refuse_broken(schema, name)
            columns = inspector.get_multi_columns(**chosen)
            primary_keys = inspector.get_multi_pk_constraint(**chosen)
            foreign_keys = inspector.get_multi_foreign_keys(**chosen)
            comments = inspector.get_multi_table_comment(**chosen) if dialect.supports_comments else {}
        kinds, tables = self.kinds(schema), []
        for name in names:
            key = (schema, name)
            columns[key] = self._completed(columns[key], schema, name)
            references = {
                column: f"{link['referred_schema'] or self.search_path[0]}.{link['referred_table']}.{referred}"
                for link in foreign_keys.get(key, [])
                for column, referred in zip(link["constrained_columns"], link["referred_columns"], strict=False)
            }
            primary_key = primary_keys[key]["constrained_columns"] if key in primary_keys else []
            described = tuple(
                Column(
                    column["name"],
                    "" if isinstance(column["type"], sa.types.NullType) else column["type"].compile(dialect),
                    nullable=column["nullable"],
                    primary_key=column["name"] in primary_key,
                    references=references.get(column["name"]),
                    comment=column.get("comment"),
                )
                for column in columns[key]
            )
            source = self.source_of(schema, name)
            comment = comments[key]["text"] if key in comments else None
            description = Description(self.database.dataset_name(schema, name), kinds[name], source, described, comment)
            tables.append(
                ReflectedTable(schema, name, description, {each["name"]: each["type"] for each in columns[key]})
            )
        return tables

    def refuse_broken(self, schema: str, name: str) -> None:
        """SQLite and MySQL let a view outlive what it needs, and MySQL lists tables that it won't describe."""
        if self.database.dialect not in ("sqlite", "mysql"):
            return
        try:
            with self.database.errors(f"describe {name}"), unknown_types_allowed():
                self.inspector.get_columns(name, schema)
        except (sa.exc.UnreflectableTableError, sa.exc.NoSuchTableError):
            raise GovernanceError(
                f"Cannot describe {name}: it needs a table, a column or a right that is gone."
            ) from None

    def columns(self, schema: str, table: str) -> list[ReflectedColumn]:
        with unknown_types_allowed():
            return self._completed(self.inspector.get_columns(table, schema), schema, table)

    def _completed(self, columns: list[ReflectedColumn], schema: str, table: str) -> list[ReflectedColumn]:
        """SQLAlchemy reads MySQL's DDL by lines. It misses a name with a line break, and leaves backticks doubled."""
        if self.database.dialect != "mysql":
            return columns
        known = {each["name"].replace("``", "`"): each for each in columns}
        unknown: ReflectedColumn = {"name": "", "type": sa.types.NULLTYPE, "nullable": True, "default": None}
        listed = ddl.run(self.connection, f"SHOW COLUMNS FROM {self.quoted(schema, table)}").scalars()
        return [{**known.get(name, unknown), "name": name} for name in listed]

    @cached_property
    def sql_context(self) -> SqlContext:
        database = self.database
        return SqlContext(
            database.namespace, database.dialect, database.name, self.search_path, cache(self._shape), self._table_names
        )

    def _table_names(self, schema: str) -> list[str]:
        return [name for each in spellings_of(schema, self.schemas(None)) for name in self.kinds(each)]

    def _shape(self, schema: str, table: str) -> TableShape | None:
        def spellings(wanted: str, names: Collection[str]) -> list[str]:
            is_exact = wanted in names or self.connection.dialect.name == "postgresql"
            return [wanted] * (wanted in names) if is_exact else spellings_of(wanted, names)

        for its_schema in spellings(schema, self.schemas(None)):
            for name in spellings(table, self.kinds(its_schema)):
                columns = self.columns(its_schema, name)
                shape = TableShape(its_schema, name, tuple(column["name"] for column in columns))
                generated = {each["name"]: each["computed"]["sqltext"] for each in columns if each.get("computed")}
                generated = self._search_vectors(columns) | generated
                found = LookedUp(shape, self.kinds(its_schema)[name], self.source_of(its_schema, name), generated)
                self.looked_up[self.database.dataset_name(its_schema, name)] = found
                return shape
        return None

    def _search_vectors(self, columns: Sequence[ReflectedColumn]) -> dict[str, str]:
        """Triggers and applications fill them with the words of other columns, and no definition says of which."""
        texts = [self.quoted(each["name"]) for each in columns if isinstance(each["type"], _WITH_WORDS)]
        vectors = [each["name"] for each in columns if isinstance(each["type"], postgresql.TSVECTOR)]
        return dict.fromkeys(vectors, f"concat({', '.join(texts)})") if texts else {}

    def source_of(self, schema: str, name: str) -> Table:
        return Table(qualified_name(schema, name), self.database.conn_id)

    def view_definition(self, view: TableShape) -> str:
        if self.database.dialect == "mysql":
            return self.create_statement(view.schema, view.name)
        return self.inspector.get_view_definition(view.name, view.schema)

    def create_statement(self, schema: str, table: str) -> str:
        """What SQLite or MySQL keeps of the definition of a table or a view."""
        if self.database.dialect == "sqlite":
            query = sa.text("SELECT sql FROM sqlite_master WHERE name = :table AND type <> 'trigger'")
            return str(self.connection.scalar(query, {"table": table}))
        # MySQL spells it by the session's mode. With ANSI_QUOTES, its names would be taken for literals.
        ddl.run(self.connection, "SET @own_mode = @@sql_mode, sql_mode = ''")
        try:
            return ddl.uncommented(ddl.run(self.connection, f"SHOW CREATE TABLE {self.quoted(schema, table)}").one()[1])
        finally:
            if not self.connection.invalidated:
                ddl.run(self.connection, "SET sql_mode = @own_mode")

    def plainly_quoted(self, *statements: str) -> list[str]:
        """Where MySQL's mode is ANSI_QUOTES, a parser would take the names in double quotes for literals."""
        if self.database.dialect != "mysql":
            return [*statements]
        starts_so = self.connection.dialect.identifier_preparer.initial_quote == '"'
        may_be_so = starts_so or any(map(_SETS_ANSI_QUOTES.search, statements))
        return [ddl.with_backticks(each) if may_be_so else each for each in statements]

    def quoted(self, *parts: str) -> str:
        return ddl.quoted(self.connection, *parts)


def unknown_types_allowed() -> AbstractContextManager[None]:
    """SQLAlchemy warns of each type that it doesn't know. Such values are read as text."""
    return warnings.catch_warnings(action="ignore", category=sa.exc.SAWarning)


def name_parts(name: str) -> list[str]:
    """The database, the schema and the table. The first two may be empty."""
    match = _TABLE_NAME.fullmatch(name)
    if match is None:
        raise UsageError(f"{name!r} is not a table's name. Write table or schema.table.")
    return [_unquoted(part) for part in match.groups("")]


def qualified_name(*parts: str) -> str:
    return ".".join(_quoted(part) for part in parts if part)


def _quoted(part: str) -> str:
    return '"' + part.replace('"', '""') + '"' if re.search(r'[."]', part) else part


def _unquoted(part: str) -> str:
    return part[1:-1].replace('""', '"') if part.startswith('"') else part
