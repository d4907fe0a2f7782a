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
            f"{database.conn_id!r} leads to {database.engine.name}. A schema is copied between PostgreSQL, MariaDB "
            "and SQLite. Copy its tables one by one."
        )


class SchemaCopy:
    """Plan for its `tables` and `concede`, then `settle`, and last `publish`. The reflection is needed only here."""

    def __init__(self, source: SourceSchema, reflection: Reflection, name: str, copied: CopiedColumns) -> None:
        self.database, self.changed, self.not_copied = reflection.database, list[Remark](), list[Remark]()
        self.name = min(spellings_of(name, reflection.schemas(None)), default=name)
        if self.database.dialect == "sqlite" and self.name != "main":
            raise UsageError(f"SQLite's one schema is main, and not {name!r}.")
        self.tables = {
            table: SchemaTable(dataset, source.blueprints[table], reflection, self.name)
            for table, dataset in source.datasets.items()
        }
        shares_database = any(table.beside for table in self.tables.values())
        self._sequences = replace(source.sequences, shares_database=shares_database)
        self._lacking = set[Need]()
        if self.database.dialect == "postgres":
            beside = source.name if shares_database else None
            self._lacking = postgres_needs.lacking(reflection.connection, self.name, self._needs, beside)
        if self.database.dialect == "postgres" and shares_database:
            self.changed += self._borrowed_sequences(reflection)
        leftovers = Leftovers(source, reflection, self.name, copied)
        self._lost = leftovers.tables()
        self.changed += (Remark("table", table, "the source has lost it, so it is emptied") for _, table in self._lost)
        for table_name, table in self.tables.items():
            table.loosen(leftovers.columns(table_name, table.place))
            lost = (f"{table_name}.{column}" for column in table.loosened)
            self.changed += (Remark("column", each, "the source has lost it, so it may be null") for each in lost)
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
            about = (database, connection, self.name, tables, self._lost)
            refresh: Refresh
            if database.dialect == "postgres":
                needs = [need for need in self._needs if need in self._lacking]
                refresh = PostgresRefresh(*about, needs, self._sequences)
            else:
                refresh = (MysqlRefresh if database.dialect == "mysql" else SqliteRefresh)(*about)
            refresh.run([table.load(rows[name]) for name, table in self.tables.items()])

    @property
    def _needs(self) -> list[Need]:
        of_tables = (need for table in self.tables.values() for need in table.blueprint.needs)
        return list(dict.fromkeys([*of_tables, *self._sequences.of_no_table]))

    def _borrowed_sequences(self, reflection: Reflection) -> Iterator[Remark]:
        for name, table in self.tables.items():
            for column in () if table.is_new else postgres_sequences.borrowed(reflection.connection, table.place):
                yield Remark(
                    "default", f"{name}.{column}", "it draws on a sequence of another schema, which is left alone"
                )

    def _hazards(self, reflection: Reflection) -> Iterator[str]:
        connection, places = reflection.connection, [table.place for table in self.tables.values()]
        for place in (*(table.place for table in self.tables.values() if not table.is_new), *self._lost):
            found = hazards(
                connection, place, [*places, *self._lost], suspends_triggers=self.database.dialect != "mysql"
            )
            yield from (f"The table {'.'.join(place)} can't be the target: {each}." for each in found)
        if len({*places}) < len(places):
            yield "Tables whose names differ only in letter case would go into one table. Exclude all but one."
