"""A schema as the target of a copy."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.hazards import hazards
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.schemas import postgres_needs, postgres_sequences
from airflow_governance.datasets.databases.schemas.blueprint import Need
from airflow_governance.datasets.databases.schemas.concessions import concede
from airflow_governance.datasets.databases.schemas.leftovers import CopiedColumns, Leftovers
from airflow_governance.datasets.databases.schemas.outcome import Effects, Outcome
from airflow_governance.datasets.databases.schemas.postgres_refresh import PostgresRefresh
from airflow_governance.datasets.databases.schemas.refresh import MysqlRefresh, Refresh, SqliteRefresh
from airflow_governance.datasets.databases.schemas.source import SourceSchema
from airflow_governance.datasets.databases.schemas.tailoring import Tailor
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.datasets.target import Rows
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import spellings_of
from airflow_governance.model.schema_copies import Remark

_DIALECTS = ("postgres", "mysql", "sqlite")


def refuse_other_kinds(database: Database) -> None:
    if database.dialect not in _DIALECTS:
        raise UsageError(
            f"{database.conn_id!r} leads to {database.engine.name}. A schema is copied between PostgreSQL, MariaDB, "
            "MySQL and SQLite. Copy its tables one by one."
        )


class SchemaCopy:
    """Plan for its `tables` and `concede`, then `settle`, and last `publish`. The reflection is needed only here."""

    def __init__(
        self, source: SourceSchema, reflection: Reflection, name: str, copied: CopiedColumns, recreate: bool
    ) -> None:
        """:param recreate: Drops the tables that the target has of the copy, with their types and sequences."""
        self.database, self.changed, self.not_copied = reflection.database, list[Remark](), list[Remark]()
        self.name, self._recreate = min(spellings_of(name, reflection.schemas(None)), default=name), recreate
        if self.database.dialect == "sqlite" and self.name != "main":
            raise UsageError(f"SQLite's one schema is main, and not {name!r}.")
        if self.database.dialect == "mysql" and recreate:
            raise UsageError("MariaDB and MySQL can't undo DROP TABLE, so their tables are not recreated.")
        self.tables = {
            table: SchemaTable(dataset, source.blueprints[table], reflection, self.name, recreate)
            for table, dataset in source.datasets.items()
        }
        shares_database = any(table.beside for table in self.tables.values())
        self._sequences = replace(source.sequences, shares_database=shares_database)
        self._lacking, self._outdated = set[Need](), set[Need]()
        if self.database.dialect == "postgres":
            self._look_for_needs(reflection, source.name if shares_database else None)
        leftovers = Leftovers(source, reflection, self.name, copied)
        self._lost = leftovers.tables()
        self.changed += self._follow_losses(leftovers)
        self._emptied = [table.place for table in self.tables.values() if not table.is_new]
        self._dropped = [table.place for table in self.tables.values() if table.is_dropped]
        (self._dropped if recreate else self._emptied).extend(self._lost)
        self.changed += leftovers.with_rows_of_their_own([*self._emptied, *self._dropped])
        self.hazards = [*self._hazards(reflection)]

    def concede(self, table: str, effects: Effects) -> bool:
        """Gives whether the table has to be planned for again."""
        links = (part.link for each in self.tables.values() for part in each.blueprint.parts if part.link)
        referenced = {frozenset(link.columns) for link in links if link.table == (table,) and link.columns}
        return concede(self.tables[table], effects, referenced)

    def settle(self, outcomes: Mapping[str, Outcome]) -> None:
        changed, self.not_copied = Tailor(self.tables, outcomes, self._lacking).tailor()
        self.changed += changed

    def publish(self, rows: Mapping[str, Rows]) -> None:
        database, tables = self.database, list(self.tables.values())
        with database.errors(f"write {self.name}"), database.transaction(checks_foreign_keys=False) as connection:
            about = (database, connection, self.name, tables, self._emptied, self._dropped)
            refresh: Refresh
            if database.dialect == "postgres":
                needs = [need for need in self._needs if need in self._lacking]
                outdated = [need for need in reversed(needs) if need in self._outdated]
                refresh = PostgresRefresh(*about, needs, outdated, self._sequences)
            else:
                refresh = (MysqlRefresh if database.dialect == "mysql" else SqliteRefresh)(*about)
            refresh.run([table.load(rows[name]) for name, table in self.tables.items()])

    @property
    def _needs(self) -> list[Need]:
        of_tables = (need for table in self.tables.values() for need in table.blueprint.needs)
        return list(dict.fromkeys([*of_tables, *self._sequences.of_no_table]))

    def _look_for_needs(self, reflection: Reflection, source_schema: str | None) -> None:
        """:param source_schema: None unless it is in the same database."""
        for need, home in postgres_needs.homes(reflection.connection, self.name, self._needs).items():
            if self._recreate and home == self.name and need.kind in ("type", "sequence"):
                self._outdated.add(need)
            if need in self._outdated or postgres_needs.is_lacking(need, home, self.name, source_schema):
                self._lacking.add(need)
        if source_schema:
            self.changed += self._borrowed_sequences(reflection)

    def _follow_losses(self, leftovers: Leftovers) -> Iterator[Remark]:
        for _, name in self._lost:
            yield Remark(
                "table", name, f"the source has lost it, so it is {'dropped' if self._recreate else 'emptied'}"
            )
        for name, table in self.tables.items():
            if not table.is_new:
                table.loosen(leftovers.columns(name, table.place))
            for column in table.loosened:
                yield Remark("column", f"{name}.{column}", "the source has lost it, so it may be null")

    def _borrowed_sequences(self, reflection: Reflection) -> Iterator[Remark]:
        for name, table in self.tables.items():
            for column in () if table.is_new else postgres_sequences.borrowed(reflection.connection, table.place):
                yield Remark(
                    "default", f"{name}.{column}", "it draws on a sequence of another schema, which is left alone"
                )

    def _hazards(self, reflection: Reflection) -> Iterator[str]:
        connection, places = reflection.connection, [table.place for table in self.tables.values()]
        for place in self._emptied:
            found = hazards(connection, place, self._emptied, suspends_triggers=self.database.dialect != "mysql")
            yield from (f"The table {'.'.join(place)} can't be the target: {each}." for each in found)
        if len({*places}) < len(places):
            yield "Tables whose names differ only in letter case would go into one table. Exclude all but one."
