"""A table, new or existing, as the target of a copy."""

import pyarrow as pa
import sqlalchemy as sa

from airflow_governance.datasets.databases import column_types
from airflow_governance.datasets.databases.dataset import DatabaseDataset, TableDataset
from airflow_governance.datasets.databases.internals import Place, own_address
from airflow_governance.datasets.databases.publication import (
    Load,
    has_rows,
    publish,
    refuse_without_transactions,
)
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection
from airflow_governance.datasets.databases.rules import TableRules, rules_of
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.target import Rows, Target
from airflow_governance.datasets.text import JSON
from airflow_governance.model.errors import MissingError, UsageError
from airflow_governance.model.schemas import Description, Kind
from airflow_governance.model.sources import Table

# PostgreSQL would cut a longer name without a word.
_LONGEST_POSTGRES_NAME = 63


class TableTarget(Target):
    def __init__(self, table: Table, reflection: Reflection, source: Dataset, batch: str | None) -> None:
        if table.where:
            raise UsageError("A target takes no `where`: all of its rows are replaced, or more are appended.")
        self.database, self.batch, self.replaces_all = reflection.database, batch, batch is None
        refuse_without_transactions(self.database)
        self._source, self._given = source, table
        self.rules: TableRules | None = None
        """None for a table that isn't there yet."""
        self.place, found = self._locate(table, reflection)
        if found is None:
            self._refuse_long_names([self.place[1]])
        else:
            if found.description.kind is not Kind.TABLE:
                raise UsageError(f"The target {table.name!r} is a {found.description.kind}. Name a table.")
            self.rules = rules_of(reflection, found)
            self.adds_to_rows = bool(batch) and has_rows(reflection.connection, self.place)
        self.name = self.location = self.database.dataset_name(*self.place)
        self.uri = str(self.name)
        self.beside = source.reflection if isinstance(source, DatabaseDataset) else None
        """The source's side, if that is in the same database."""
        if self.beside and not _is_one_database(self.beside, reflection):
            self.beside = None

    def _locate(self, table: Table, reflection: Reflection) -> tuple[Place, ReflectedTable | None]:
        try:
            found = reflection.find(table.name)
        except MissingError:
            return reflection.place_for(table.name), None
        return (found.schema, found.name), found

    def types_text(self, column: SurveyedColumn) -> bool:
        slot = self.slot(column.name)
        return not (self._is_from_its_kind or (slot and slot.is_text))

    def slot(self, column: str) -> Slot | None:
        return self.rules.slot(column) if self.rules else None

    def spelling(self, column: str) -> str:
        slot = self.slot(column)
        return slot.name if slot else column

    def check(self, schema: pa.Schema) -> None:
        if self.rules is None:
            self._refuse_long_names(schema.names)

    def load(self, rows: Rows) -> Load:
        """This table's part of a publication, which may have others."""
        slots = [self.slot(field.name) or self._new_slot(field, field.name in rows.unchanged) for field in rows.schema]
        return Load(self.place, slots, rows.batches, self.batch)

    def publish(self, rows: Rows) -> bool:
        return publish(self.database, [self.load(rows)], self.beside.connection if self.beside else None)[0]

    def describe(self, schema: pa.Schema) -> Description:
        with self.database.snapshot() as connection, self.database.errors(f"describe {self._given.name}"):
            return Reflection(self.database, connection).tables(self.place[0], [self.place[1]])[0].description

    @property
    def _is_from_its_kind(self) -> bool:
        source = self._source
        return isinstance(source, TableDataset) and source.reflection.database.dialect == self.database.dialect

    def _new_slot(self, field: pa.Field, is_unchanged: bool) -> Slot:
        dialect, type_ = self.database.dialect, None
        declared = self._source.reflected.types.get(field.name) if isinstance(self._source, TableDataset) else None
        # A mask that writes text can write any, and what was decrypted from text can be of any type.
        is_or_was_text = (
            field.type in (pa.string(), JSON) or pa.types.is_nested(field.type) or isinstance(declared, sa.String)
        )
        if isinstance(self._source, TableDataset) and declared is not None and (is_unchanged or not is_or_was_text):
            if self._is_from_its_kind:
                type_ = column_types.carried_over(declared, self.place[0])
            # SQLite doesn't hold values to the length that a column declares.
            elif self._source.reflection.database.dialect != "sqlite":
                type_ = column_types.translated(declared)
        return Slot(field.name, type_ or column_types.for_values(field.type, dialect), dialect)

    def _refuse_long_names(self, names: list[str]) -> None:
        long = [repr(name) for name in names if len(name.encode()) > _LONGEST_POSTGRES_NAME]
        if long and self.database.dialect == "postgres":
            raise UsageError(f"A name in PostgreSQL has at most {_LONGEST_POSTGRES_NAME} bytes: {', '.join(long)}.")


def _is_one_database(one: Reflection, other: Reflection) -> bool:
    address = own_address(one.connection)
    return one.database.scope == other.database.scope or (bool(address) and address == own_address(other.connection))
