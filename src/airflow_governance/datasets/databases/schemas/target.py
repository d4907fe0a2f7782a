"""One table of a schema's copy. What the target lacks of it is made like the source's."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import partial

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql

from airflow_governance.datasets.databases import column_types, ddl, internals
from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.internals import Place
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection, qualified_name
from airflow_governance.datasets.databases.rules import TableRules, rules_of
from airflow_governance.datasets.databases.schemas.blueprint import Blueprint, Part, Role, Spot
from airflow_governance.datasets.databases.schemas.translation import Translation, portable_type
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.model.names import spellings_of
from airflow_governance.model.schema_copies import Remark
from airflow_governance.model.sources import Table

_LONGEST_MYSQL_KEY = 255


class SchemaTable(TableTarget):
    rules: TableRules

    def __init__(
        self, source: TableDataset, blueprint: Blueprint, reflection: Reflection, schema: str, recreate: bool
    ) -> None:
        self._place = (schema, source.table)
        super().__init__(Table(qualified_name(*self._place), reflection.database.conn_id), reflection, source, None)
        self.quote = partial(ddl.quoted, reflection.connection)
        self.is_dropped = recreate and self.rules is not None
        self.is_new = recreate or self.rules is None
        own = TableRules((), ()) if self.is_new else self.rules
        like, dialect = rules_of(source.reflection, source.reflected), self.database.dialect
        self.blueprint, self.untranslated = blueprint, list[Remark]()
        if not self._is_from_its_kind:
            kinds = (source.reflection.database.dialect, dialect)
            self.blueprint, untranslated = Translation(blueprint, like, *kinds, self.quote).result()
            self.untranslated = untranslated if self.is_new else []
            like = replace(like, slots=tuple(self._translated(slot) for slot in like.slots))
        # MySQL can't add a column and its values in one step.
        can_grow = self.is_new or dialect != "mysql"
        self.new_slots = {slot.name: slot for slot in like.slots if can_grow and not own.slot(slot.name)}
        self.rules = own.extended(like, self.new_slots)
        self._new_partitions = self._lacking_partitions(reflection)
        self.forgone: dict[Part, str] = {}
        """The parts that were given up while it was planned for, and why."""
        self.loosened: list[str] = []
        """The columns that lose their NOT NULL."""

    def loosen(self, columns: Collection[str]) -> None:
        """Let these be null, unless they are the primary key. Only PostgreSQL can do that within a transaction."""
        slots = filter(None, map(self.slot, columns if self.database.dialect == "postgres" else ()))
        self.loosened = [slot.name for slot in slots if slot.is_required and slot.name not in self.rules.primary_key]
        loose = (replace(slot, nullable=True) if slot.name in self.loosened else slot for slot in self.rules.slots)
        self.rules = replace(self.rules, slots=tuple(loose))

    def _locate(self, table: Table, reflection: Reflection) -> tuple[Place, ReflectedTable | None]:
        schema, name = self._place
        names = list(reflection.kinds(schema)) if schema in reflection.schemas(None) else []
        minds_case = self._is_from_its_kind and self.database.dialect != "sqlite"
        found = [name] * (name in names) if minds_case else spellings_of(name, names)
        return ((schema, found[0]), reflection.tables(schema, found)[0]) if len(found) == 1 else (self._place, None)

    def _translated(self, slot: Slot) -> Slot:
        type_ = portable_type(slot.type, slot.dialect, self.database.dialect)
        return replace(self._retyped(slot, type_), checks=slot.checks, is_generated=False)

    def _retyped(self, slot: Slot, type_: SqlType) -> Slot:
        dialect, own_parts = self.database.dialect, [each for each in self.blueprint.parts if slot.name in each.columns]
        if dialect == "mysql" and any(part.key for part in own_parts) and isinstance(type_, sa.Text | sa.LargeBinary):
            type_ = (mysql.VARCHAR if isinstance(type_, sa.Text) else mysql.VARBINARY)(_LONGEST_MYSQL_KEY)
        name = "" if isinstance(type_, sa.types.NullType) else type_.compile(self.database.engine.dialect)
        if dialect == "sqlite" and name == "BIGINT":
            # Its integers are all that wide, and only under this name does it number a key.
            name = "INTEGER"
        return replace(slot, type=type_, dialect=dialect, type_name=name)

    def _lacking_partitions(self, reflection: Reflection) -> set[str]:
        """Unless the target's table is partitioned in a way of its own, or not at all."""
        wanted = {part.partition for part in self.blueprint.parts if part.partition}
        if self.is_new or not wanted:
            return wanted
        present = {name for schema, name in internals.parents(reflection.connection) if schema == self.place[0]}
        return wanted - present if wanted & present else set()

    def parts_to_make(self, new_tables: Collection[str]) -> Iterator[Part]:
        for part in self.blueprint.parts:
            # A foreign key went with the table that it referred to.
            is_to_new_table = part.link and part.link.table[-1] in new_tables and part.spot is Spot.AFTER_ROWS
            is_for_new_column = part.role is not Role.PARTITIONING and not part.columns.isdisjoint(self.new_slots)
            if self.is_new or part.partition in self._new_partitions or is_to_new_table or is_for_new_column:
                yield part

    def widened(self, column: str, values: pa.DataType) -> Slot:
        return self._retyped(self.new_slots[column], column_types.for_values(values, self.database.dialect))

    def column_types(self, written: Collection[str], widened: Mapping[str, Slot]) -> dict[str, str]:
        return {
            name: widened[name].type_name if name in widened else self.blueprint.types[name] or slot.type_name
            for name, slot in self.new_slots.items()
            if name in written
        }

    def become(self, blueprint: Blueprint, widened: Mapping[str, Slot], left_out: Collection[Part]) -> None:
        """Take on the rules of what will be made."""
        self.blueprint = replace(blueprint, name=self.place[1])
        generated = {part.owner for part in blueprint.parts if part.role is Role.GENERATION}
        checked = {column for part in blueprint.parts if part.role is Role.CHECK for column in part.columns}
        unchecked = {min(part.columns) for part in left_out if part.role is Role.CHECK and len(part.columns) == 1}
        made = {
            name: replace(
                widened.get(name, slot),
                is_generated=name in generated,
                checks=None if name in unchecked or (name in widened and name not in checked) else slot.checks,
            )
            for name, slot in self.new_slots.items()
            if name in blueprint.types
        }
        kept = (slot for slot in self.rules.slots if slot.name not in self.new_slots)
        self.rules = replace(self.rules, slots=(*kept, *made.values()))
