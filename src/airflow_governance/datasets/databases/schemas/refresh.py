"""Making what the target lacks and replacing all rows, in one transaction. This is the way of SQLite and MySQL."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl, internals
from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.publication import Load, fill, take_turn
from airflow_governance.datasets.databases.schemas.blueprint import Role, Spot
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.model.errors import GovernanceError, UsageError

_NAME_IS_TAKEN = "42P07"
_MYSQL_FOREIGN_KEYS = """
    SELECT table_schema, table_name, constraint_name, referenced_table_schema, referenced_table_name,
        column_name, referenced_column_name
    FROM information_schema.key_column_usage
    WHERE referenced_table_name IS NOT NULL AND :schema IN (table_schema, referenced_table_schema)
    ORDER BY 1, 2, 3
"""
_SQLITE_CHILDREN = """
    SELECT DISTINCT m.name, k."table" FROM sqlite_master m JOIN pragma_foreign_key_list(m.name) k WHERE m.type = 'table'
"""


@dataclass
class Refresh:
    database: Database
    connection: sa.Connection
    schema: str
    tables: Sequence[SchemaTable]
    emptied: Sequence[Place]
    dropped: Sequence[Place]

    def __post_init__(self) -> None:
        self.quote = partial(ddl.quoted, self.connection)
        self.places = sorted({*self.emptied, *self.dropped, *(table.place for table in self.tables)})

    def run(self, loads: Sequence[Load]) -> None:
        for place in self.places:
            take_turn(self.connection, self.database, place)
        with self.prepared():
            self.empty()
            for table in self.tables:
                self.execute(self._making(table), f"create {table.place[1]}")
            self.fill(loads)
            self.finish()
        self.connection.commit()

    def execute(self, statements: Iterable[str], doing: str) -> None:
        with self.database.errors(doing):
            try:
                for statement in statements:
                    ddl.run(self.connection, statement)
            except sa.exc.DBAPIError as error:
                cause = error.orig
                if getattr(cause, "sqlstate", None) == _NAME_IS_TAKEN or str(cause).endswith("already exists"):
                    raise UsageError(
                        f"Cannot {doing}: the target has something else under a name that this needs. "
                        "If a table or a column of the source was renamed, have the tables made anew with `recreate`."
                    ) from None
                raise

    @contextmanager
    def prepared(self) -> Iterator[None]:
        yield

    def empty(self) -> None:
        self.execute((f"DELETE FROM {self.quote(*place)}" for place in self.emptied), "delete the earlier rows")

    def fill(self, loads: Sequence[Load]) -> None:
        for load in loads:
            with self.database.errors(f"write {'.'.join(load.place)}"):
                fill(self.connection, load, load.place)

    def finish(self) -> None:
        """Keys and indexes are built faster over all rows, and the foreign keys need them."""
        for is_link in (False, True):
            for table in self.tables:
                parts = (part for part in table.blueprint.parts if part.spot is Spot.AFTER_ROWS)
                for part in (part for part in parts if bool(part.link) is is_link):
                    self.execute([part.sql], f"add the {part.role} {part.name!r} to {table.place[1]}")

    def _making(self, table: SchemaTable) -> Iterator[str]:
        blueprint = table.blueprint
        if table.is_new:
            yield blueprint.create_table(self.quote)
        else:
            # A table may have been given the column already, by the one that it inherits from.
            add = f"ALTER TABLE {self.quote(blueprint.name)} ADD COLUMN "
            add += "IF NOT EXISTS " * (self.database.dialect == "postgres")
            yield from (add + definition for definition in blueprint.column_definitions(self.quote))
            for column in table.loosened:
                yield f"ALTER TABLE {self.quote(blueprint.name)} ALTER {self.quote(column)} DROP NOT NULL"
        yield from blueprint.sql_at(Spot.BEFORE_ROWS)


class SqliteRefresh(Refresh):
    @contextmanager
    def prepared(self) -> Iterator[None]:
        names = {name.lower() for _, name in self.places}
        kept = {name.lower() for _, name in self.emptied}
        self.execute((f"DROP TABLE {self.quote(*place)}" for place in self.dropped), "drop the earlier tables")
        triggers = [each for each in internals.triggers(self.connection) if each.table[1].lower() in kept]
        self.execute((f"DROP TRIGGER {self.quote(each.name)}" for each in triggers), "suspend the triggers")
        yield
        self.execute((each.body for each in triggers), "restore the triggers")
        for child, parent in ddl.run(self.connection, _SQLITE_CHILDREN).all():
            query = sa.text("SELECT 1 FROM pragma_foreign_key_check(:child) WHERE parent = :parent")
            is_touched = not names.isdisjoint([child.lower(), parent.lower()])
            if is_touched and self.connection.execute(query, {"child": child, "parent": parent}).first():
                raise _orphans(child, parent)


class MysqlRefresh(Refresh):
    """It commits each CREATE at once. So the tables are made first, and stay empty until all have their rows."""

    def run(self, loads: Sequence[Load]) -> None:
        for place in self.places:
            take_turn(self.connection, self.database, place)
        with self._created():
            self.empty()
            self.fill(loads)
            self._refuse_orphans()
            self.connection.commit()

    @contextmanager
    def _created(self) -> Iterator[None]:
        undoing = []
        try:
            if self.schema not in sa.inspect(self.connection).get_schema_names():
                self.execute([f"CREATE DATABASE {self.quote(self.schema)} CHARSET utf8mb4"], f"create {self.schema}")
            ddl.run(self.connection, f"USE {self.quote(self.schema)}")
            for table in (table for table in self.tables if table.is_new):
                self.execute(self._making(table), f"create {table.place[1]}")
                undoing.append(f"DROP TABLE {self.quote(*table.place)}")
            yield
        except BaseException:
            # With its connection this run has lost its turn, and the next one may have filled the tables by now.
            if not self.connection.invalidated:
                with suppress(sa.exc.SQLAlchemyError, GovernanceError):
                    self.connection.rollback()
                    self.execute(undoing, "drop the new tables")
            raise

    def _refuse_orphans(self) -> None:
        places = {*self.places}
        rows = self.connection.execute(sa.text(_MYSQL_FOREIGN_KEYS), {"schema": self.schema}).all()
        for key, columns in groupby(rows, lambda row: tuple(row[:5])):
            child, parent, pairs = key[:2], key[3:], [(self.quote(row[5]), self.quote(row[6])) for row in columns]
            filled = " AND ".join(f"c.{own} IS NOT NULL" for own, _ in pairs)
            equal = " AND ".join(f"c.{own} = p.{referred}" for own, referred in pairs)
            found = f"SELECT 1 FROM {self.quote(*parent)} p WHERE {equal}"
            query = f"SELECT 1 FROM {self.quote(*child)} c WHERE {filled} AND NOT EXISTS ({found}) LIMIT 1"
            if {child, parent} & places and ddl.run(self.connection, query).first():
                raise _orphans(child[1], parent[1])


def _orphans(child: str, parent: str) -> GovernanceError:
    return GovernanceError(
        f"Rows of {child} would break its {Role.FOREIGN_KEY} to {parent}, so nothing was published. "
        "A row that they refer to is filtered out, masked differently, or missing from the source."
    )
