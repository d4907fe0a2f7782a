"""Rules of the source that a new table does without. They go before its masks are final, since they steer them."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.schemas.blueprint import Part, Role
from airflow_governance.datasets.databases.schemas.outcome import Effects
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.model.errors import UsageError


def concede(table: SchemaTable, effects: Effects, referenced: Collection[frozenset[str]]) -> bool:
    """Gives whether the table's rules have changed, so that it has to be planned for again.

    :param referenced: Its keys that foreign keys point to.
    """
    rules, uncomputed = table.rules, [*_undoing_a_mask(table, effects)]
    broken = [each for each in _broken_keys(table, effects) if frozenset(each.key) not in referenced]
    table.forgone |= dict.fromkeys(uncomputed, "it would compute the real values of a masked column")
    table.forgone |= {part: f"masked values of {min(part.columns & effects.merged)!r} repeat" for part in broken}
    primary_keys = [part.columns for part in table.blueprint.parts if part.role is Role.PRIMARY_KEY]

    def stays(key: frozenset[str]) -> bool:
        is_broken = key & effects.merged and any(key <= part.columns for part in broken)
        return not is_broken or key in (*primary_keys, *referenced)

    def conceded(slot: Slot) -> Slot:
        if slot.name in (part.owner for part in uncomputed):
            slot = replace(slot, is_generated=False)
        # The built-in policy would fill the column with the first of them.
        if slot.name in table.new_slots and any(effects.gives_away(slot.name, text) for text in slot.choices):
            slot = replace(slot, type=sa.Text() if isinstance(slot.type, sa.Enum) else slot.type, checks=None)
        return slot

    table.rules = replace(
        rules,
        slots=tuple(map(conceded, rules.slots)),
        unique=tuple(filter(stays, rules.unique)),
        partly_unique=tuple(filter(stays, rules.partly_unique)),
    )
    return table.rules != rules


def _undoing_a_mask(table: SchemaTable, effects: Effects) -> Iterator[Part]:
    """The generations of masked columns from columns that are not."""
    for part in (part for part in table.blueprint.parts if part.role is Role.GENERATION):
        slot = table.slot(part.owner or "")
        if slot and slot.is_generated and part.columns & effects.masked == {part.owner}:
            if part.owner not in table.new_slots:
                raise UsageError(
                    f"The target computes {part.owner!r} from columns that are not masked, so it would hold the real "
                    "values. Mask those columns, or have the table made anew with `recreate`."
                )
            yield part


def _broken_keys(table: SchemaTable, effects: Effects) -> Iterator[Part]:
    for part in table.parts_to_make(()):
        is_unique = part.role in (Role.UNIQUE, Role.INDEX) and "UNIQUE" in map(
            ddl.keyword, ddl.words(part.sql, table.database.dialect)
        )
        slots = filter(None, map(table.slot, part.columns & effects.merged))
        if is_unique and any(map(table.rules.must_differ, slots)):
            yield part
