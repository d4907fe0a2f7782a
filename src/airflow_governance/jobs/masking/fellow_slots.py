"""The other columns of a target's database that take the same keys. One mask has to fit them all."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

import sqlalchemy as sa

from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.foreign_keys import KeyColumn
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.databases.rules import TableRules, rules_of
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.masking.relatives import foreign_keys
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.names import fold, spellings_of
from airflow_governance.model.schemas import Kind
from airflow_governance.protect.key_families import Family


def fellow_slots(
    workspace: Workspace, source: Dataset, target: TableTarget, columns: Iterable[str], families: Mapping[str, Family]
) -> dict[str, list[Slot]]:
    """By column: those that the target's foreign keys tie to it, and those that copies of its relatives go into."""
    # A schema's copy has its source's keys, and too many tables to ask about each.
    columns = [each for each in columns if each in families or not isinstance(target, SchemaTable)]
    if not columns:
        return {}

    def fellows(column: str) -> Iterator[Slot | None]:
        own = KeyColumn(*target.place, target.spelling(column))
        yield from (slot_at(reflection, each) for each in foreign_keys(reflection).family(own))
        for relative in families[column].relatives if column in families else ():
            # If users goes to stg_users, then orders goes to stg_orders.
            table = fold(target.place[1]).replace(fold(source.table), fold(relative.key.table), 1)
            copy = KeyColumn(target.place[0], table if fold(source.table) in fold(own.table) else "", relative.key.name)
            slot = None if target.beside and copy[:2] == relative.key[:2] else slot_at(reflection, copy)
            if slot is None and isinstance(target, SchemaTable) and isinstance(source, TableDataset):
                slot = _as_wide_as(slot_at(source.reflection, relative.key))
            yield slot

    @cache
    def rules(side: Reflection, schema: str, table: str) -> TableRules | None:
        kinds = side.kinds(schema) if schema in side.schemas(None) else {}
        found = [name for name in spellings_of(table, kinds) if kinds[name] is Kind.TABLE]
        return rules_of(side, side.tables(schema, found)[0]) if len(found) == 1 else None

    def slot_at(side: Reflection, column: KeyColumn) -> Slot | None:
        found = rules(side, column.schema, column.table)
        return found.slot(column.name) if found else None

    with reflecting(workspace, target.database) as reflection, target.database.errors("describe the target's keys"):
        return {column: list(filter(None, fellows(column))) for column in columns}


def _as_wide_as(slot: Slot | None) -> Slot | None:
    """A column that is yet to be made keeps its length."""
    return Slot(slot.name, sa.String(slot.length), slot.dialect) if slot and slot.length else None
