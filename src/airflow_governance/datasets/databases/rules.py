"""What an existing table demands of its rows."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from airflow_governance.datasets.databases.checks import checks_of
from airflow_governance.datasets.databases.domains import Declaration, declarations_of
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection, unknown_types_allowed
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.model.names import fold


@dataclass(frozen=True)
class TableRules:
    slots: tuple[Slot, ...]
    unique: tuple[frozenset[str], ...]
    """The sets of columns in which no two rows may be alike."""

    def slot(self, column: str) -> Slot | None:
        """The one of that name, or else of that name in another letter case."""
        found = self._by_folded_name.get(fold(column), [])
        found = [slot for slot in found if slot.name == column] or found
        return found[0] if len(found) == 1 else None

    def must_differ(self, slot: Slot) -> bool:
        """Whether a key could depend on this column. It doesn't if the key's other columns are unique without it."""
        return any(
            slot.name in key and not any(other <= key - {slot.name} for other in self.unique) for key in self.unique
        )

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Slot]]:
        slots = defaultdict(list)
        for slot in self.slots:
            slots[fold(slot.name)].append(slot)
        return slots


def rules_of(reflection: Reflection, table: ReflectedTable) -> TableRules:
    inspector, place = reflection.inspector, (table.name, table.schema)
    with unknown_types_allowed():
        columns = inspector.get_columns(*place)
        keys: list[Sequence[str | None]] = [
            each["column_names"] for each in inspector.get_indexes(*place, include_auto_indexes=True) if each["unique"]
        ]
        with suppress(NotImplementedError):
            keys += (list(each["column_names"]) for each in inspector.get_unique_constraints(*place))
    primary_key = [column.name for column in table.description.columns if column.primary_key]
    keys.append(primary_key)
    is_sqlite, declarations = reflection.database.dialect == "sqlite", declarations_of(reflection, table)
    checks = checks_of(reflection, table, declarations)
    slots = tuple(
        Slot(
            described.name,
            (declared := declarations.get(described.name, Declaration())).beneath_domains(found["type"]),
            reflection.database.dialect,
            described.type,
            described.nullable and not (described.primary_key or declared.refuses_null),
            has_default=found["default"] is not None
            or bool(found.get("autoincrement") or found.get("identity"))
            or (is_sqlite and primary_key == [described.name] and described.type == "INTEGER"),
            is_generated="computed" in found,
            checks=checks.get(described.name),
        )
        for described, found in zip(table.description.columns, columns, strict=True)
    )
    # An index on an expression is left for the database to judge.
    return TableRules(slots, tuple({frozenset(map(str, key)) for key in keys if key and all(key)}))
