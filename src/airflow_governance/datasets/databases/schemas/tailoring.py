"""From the source's blueprints to those that suit the masked rows, and that say nothing of the real ones."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.databases.schemas.blueprint import Link, Need, Part, Role, Spot
from airflow_governance.datasets.databases.schemas.outcome import Outcome
from airflow_governance.datasets.databases.schemas.quotations import quotations
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.model.schema_copies import Remark

Column = tuple[str, str]
"""A table of the source and a column."""

_PRIVATE = "it quotes a personal identifier or a masked value"


@dataclass(frozen=True)
class Tailor:
    tables: Mapping[str, SchemaTable]
    outcomes: Mapping[str, Outcome]
    lacking: Collection[Need]

    def tailor(self) -> tuple[list[Remark], list[Remark]]:
        """Settle each table, and say what is changed and what is left out."""
        changed: list[Remark] = []
        left_out: list[Remark] = []
        new_tables = {name for name, table in self.tables.items() if table.is_new}
        for name, table in self.tables.items():
            widened = {column: slot for (owner, column), slot in self._widened.items() if owner == name}
            types = table.column_types(self.outcomes[name].schema.names, widened)
            verdicts = [(part, self._objection(name, part)) for part in table.parts_to_make(new_tables)]
            if any(reason for part, reason in verdicts if part.role is Role.PARTITIONING):
                verdicts = _unpartitioned(verdicts)
            type_needs = {
                column: needs for column, needs in table.blueprint.type_needs.items() if column not in widened
            }
            parts = [part for part, reason in verdicts if not reason]
            changed += self._changes(name, types, widened)
            left_out += table.untranslated
            left_out += (
                Remark(part.role, ".".join(filter(None, [name, part.name])), reason)
                for part, reason in verdicts
                if reason and (part.owner is None or part.owner in types) and part.role is not Role.COLLATION
            )
            table.become(
                replace(table.blueprint, types=types, parts=parts, type_needs=type_needs),
                widened,
                [part for part, reason in verdicts if reason],
            )
        return changed, left_out

    def _changes(self, name: str, types: Mapping[str, str], widened: Collection[str]) -> Iterator[Remark]:
        table = self.tables[name]
        for column, type_ in types.items():
            if not table.is_new:
                yield Remark("column", f"{name}.{column}", f"it is added, as {type_}")
            elif column in widened and (was := table.new_slots[column].type_name):
                reason = self._type_objection(name, column) or "the masked values need that"
                yield Remark("column", f"{name}.{column}", f"it is {type_} and not {was}: {reason}")

    @cached_property
    def _widened(self) -> dict[Column, Slot]:
        """The new columns that get the type of their values, each with those that have to be of its type."""
        made = {
            (name, field.name): field.type
            for name, outcome in self.outcomes.items()
            for field in outcome.schema
            if field.name in self.tables[name].new_slots
        }
        pending = [(column, type_) for column, type_ in made.items() if self._needs_another_type(*column)]
        widened: dict[Column, Slot] = {}
        ties = [*self._ties()]
        while pending:
            column, type_ = pending.pop()
            if column in made and column not in widened:
                widened[column] = self.tables[column[0]].widened(column[1], type_)
                pending += ((other, type_) for tie in ties if column in tie for other in tie)
        return widened

    def _needs_another_type(self, table: str, column: str) -> bool:
        slot = self.tables[table].new_slots[column]
        is_unknown = isinstance(slot.type, sa.types.NullType)
        is_blank = is_unknown and not self.tables[table].blueprint.types[column] and slot.dialect != "sqlite"
        is_outgrown = column in self.outcomes[table].outgrown
        return is_blank or is_outgrown or bool(self._type_objection(table, column))

    def _ties(self) -> Iterator[tuple[Column, Column]]:
        for name, table in self.tables.items():
            for part in (part for part in table.blueprint.parts if part.link):
                assert part.link
                inherited = ((column, column) for column in table.blueprint.types)
                pairs = inherited if part.role is Role.INHERITANCE else zip(part.key, part.link.columns, strict=False)
                yield from (((name, own), (part.link.table[-1], other)) for own, other in pairs)

    def _type_objection(self, table: str, column: str) -> str | None:
        return self._objection_to(table, self.tables[table].blueprint.type_needs.get(column, ()), column)

    def _objection(self, name: str, part: Part) -> str | None:
        table, outcome = self.tables[name], self.outcomes[name]
        if dropped := sorted(part.columns - {*outcome.schema.names}):
            return f"the policy drops {dropped[0]!r}"
        if part.link and (objection := self._link_objection(name, part, part.link)):
            return objection
        if part in table.forgone:
            return table.forgone[part]
        if part.sql.endswith(" NOT VALID"):
            return "it is NOT VALID, so the source's rows may break it"
        if _sorts_or_compares_values(part) and (masked := sorted(part.columns & outcome.effects.masked)):
            return f"{masked[0]!r} is masked"
        for column in sorted(part.columns) if not (part.key or part.link or part.role is Role.NOT_NULL) else ():
            if (slot := self._widened.get((name, column))) and not _are_alike(table.new_slots[column].type, slot.type):
                return f"{column!r} has another type"
        is_inner = part.spot is Spot.AFTER_COLUMNS or part.role in (Role.PRIMARY_KEY, Role.UNIQUE)
        if is_inner and not table.is_new and table.database.dialect == "sqlite":
            return "SQLite can't add it to a table"
        if part.role is Role.DEFAULT and table.database.dialect == "mysql" and "`.`" in part.sql:
            return "it uses an object of the source"
        return self._objection_to(name, part.needs, None) or (_PRIVATE if self._gives_away(name, part) else None)

    def _link_objection(self, name: str, part: Part, link: Link) -> str | None:
        if len(link.table) > 1 or link.table[0] not in self.tables:
            return f"{'.'.join(link.table)} is not copied"
        other, written = self.tables[link.table[0]], {*self.outcomes[link.table[0]].schema.names}
        if dropped := sorted({*link.columns} - written):
            return f"the policy drops {link.table[0]}.{dropped[0]}"
        if part.role is Role.INHERITANCE:
            dropped = sorted({*other.new_slots} & written - {*self.outcomes[name].schema.names})
            return f"the policy drops {dropped[0]!r}" if dropped else None
        has_key = other.is_new or frozenset(map(other.spelling, link.columns)) in other.rules.unique
        # MySQL can refer to any index.
        return None if has_key or other.database.dialect == "mysql" else f"the target's {link.table[0]} lacks that key"

    def _gives_away(self, table: str, part: Part) -> bool:
        if part.role is Role.NUMBERING:
            return False
        dialect = self.tables[table].database.dialect
        literals = [*((None, text) for text in ddl.literals_in(part.sql, dialect)), *quotations(part, dialect)]
        return any(self.outcomes[table].effects.gives_away(*each) for each in literals)

    def _objection_to(self, table: str, needs: Collection[Need], column: str | None) -> str | None:
        """:param column: The one whose type has these needs."""
        lacking = [need for need in needs if need in self.lacking]
        if function := next((need for need in lacking if need.sql is None), None):
            return f"the target lacks the function {function.name}"
        types = (need.sql or "" for need in lacking if need.kind == "type")
        literals = (text for sql in types for text in ddl.literals_in(sql, "postgres"))
        return _PRIVATE if any(self.outcomes[table].effects.gives_away(column, text) for text in literals) else None


def _sorts_or_compares_values(part: Part) -> bool:
    """No mask is chosen with regard to these, so some night's rows would break them."""
    is_exclusion = part.role is Role.UNIQUE and " EXCLUDE USING " in part.sql
    return part.role is Role.PARTITIONING or is_exclusion or (part.role is Role.CHECK and len(part.columns) > 1)


def _unpartitioned(verdicts: list[tuple[Part, str | None]]) -> list[tuple[Part, str | None]]:
    """Rows would find no partition if only some were made."""
    reason = next(reason for part, reason in verdicts if reason and part.role is Role.PARTITIONING)
    return [(part, reason if part.role is Role.PARTITIONING else own) for part, own in verdicts if not part.partition]


def _are_alike(one: SqlType, other: SqlType) -> bool:
    """Whether what was written for the one means the same for the other."""
    kinds = (sa.String, (sa.Integer, sa.Numeric))
    return not isinstance(one, sa.Enum) and any(isinstance(one, kind) and isinstance(other, kind) for kind in kinds)
