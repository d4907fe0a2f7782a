"""What an existing table demands of its rows."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql
from sqlalchemy.engine.interfaces import ReflectedIndex

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.checks import Checks, checks_of
from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.domains import Declaration, declarations_of
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection, unknown_types_allowed
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.model.names import fold, spellings_of

_SQLITE_UNIQUE_INDEXES = "SELECT sql FROM sqlite_master WHERE tbl_name = :table AND sql LIKE 'CREATE UNIQUE INDEX%'"


@dataclass(frozen=True)
class TableRules:
    slots: tuple[Slot, ...]
    unique: tuple[frozenset[str], ...]
    """The sets of columns in which no two rows may be alike."""
    partly_unique: tuple[frozenset[str], ...] = ()
    """The columns of unique indexes on some of the rows, or on expressions."""
    primary_key: tuple[str, ...] = ()

    def slot(self, column: str) -> Slot | None:
        """The one of that name, or else of that name in another letter case."""
        found = self._by_folded_name.get(fold(column), [])
        found = [slot for slot in found if slot.name == column] or found
        return found[0] if len(found) == 1 else None

    def must_differ(self, slot: Slot) -> bool:
        """Whether a key could depend on this column. It doesn't if the key's other columns are unique without it."""
        keys = (key for key in (*self.unique, *self.partly_unique) if slot.name in key)
        return any(not any(other <= key - {slot.name} for other in self.unique) for key in keys)

    def extended(self, other: "TableRules", slots: Mapping[str, Slot]) -> "TableRules":
        """With these columns of another table, and the keys that they are in."""
        unique, partly = ([key for key in keys if key & {*slots}] for keys in (other.unique, other.partly_unique))
        keys = (*self.unique, *unique), (*self.partly_unique, *partly)
        return TableRules((*self.slots, *slots.values()), *keys, self.primary_key)

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Slot]]:
        slots = defaultdict(list)
        for slot in self.slots:
            slots[fold(slot.name)].append(slot)
        return slots


def rules_of(reflection: Reflection, table: ReflectedTable) -> TableRules:
    inspector, place = reflection.inspector, (table.name, table.schema)
    columns = reflection.columns(table.schema, table.name)
    with unknown_types_allowed():
        indexes = [each for each in inspector.get_indexes(*place, include_auto_indexes=True) if each["unique"]]
        keys: list[Sequence[str | None]] = [each["column_names"] for each in indexes if not _is_partial(each)]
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
            computed_from=tuple(ddl.names_in(found["computed"]["sqltext"], reflection.database.dialect))
            if "computed" in found
            else (),
        )
        for described, found in zip(table.description.columns, columns, strict=True)
    )
    if reflection.database.dialect == "postgres":
        slots = tuple(_judged_by_server(slot, reflection.database, declarations[slot.name]) for slot in slots)
    unique = {frozenset(map(str, key)) for key in keys if key and all(key)}
    partly_unique = {*_indexed_columns(reflection, table, indexes)} - unique
    return TableRules(slots, tuple(unique), tuple(partly_unique), tuple(primary_key))


def _judged_by_server(slot: Slot, database: Database, declared: Declaration) -> Slot:
    """With no condition, a check still tries the type. Values that are respelt as they are loaded can't be tried."""
    is_respelt = isinstance(slot.type, sa.ARRAY | sa.LargeBinary | postgresql.INTERVAL | postgresql.HSTORE)
    if slot.is_known or slot.checks or is_respelt:
        return slot
    return replace(slot, checks=Checks(database, slot.name, declared.type, (), ()))


def _is_partial(index: ReflectedIndex) -> bool:
    return any(option.endswith("_where") for option in index.get("dialect_options", {}))


def _indexed_columns(
    reflection: Reflection, table: ReflectedTable, indexes: Sequence[ReflectedIndex]
) -> Iterator[frozenset[str]]:
    dialect = reflection.database.dialect
    expressions = [" ".join(each["expressions"]) for each in indexes if each.get("expressions")]
    if dialect == "sqlite":
        # SQLAlchemy skips those on expressions.
        statements = reflection.connection.scalars(sa.text(_SQLITE_UNIQUE_INDEXES), {"table": table.name})
        expressions += (next(filter(ddl.is_bracket, ddl.words(each, dialect))) for each in statements)
    yield from (frozenset(filter(None, each["column_names"])) for each in indexes if not each.get("expressions"))
    for sql in expressions:
        yield frozenset(column for name in ddl.names_in(sql, dialect) for column in spellings_of(name, table.types))
