"""What a table's plan means for the definition of its copy."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from airflow_governance.classify.column import PLACEHOLDER
from airflow_governance.datasets.databases.rules import TableRules
from airflow_governance.datasets.databases.schemas.outcome import Effects, Outcome
from airflow_governance.datasets.databases.schemas.target import SchemaTable
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.masking.protection import Protection
from airflow_governance.jobs.storable import without_identifiers
from airflow_governance.masks import Keep, Nullify
from airflow_governance.protect.fit import Fitting
from airflow_governance.protect.plan import Step

# Shorter texts and numbers are more likely limits and codes than somebody's own.
_COULD_BE_SOMEBODYS = re.compile(r"(?:\D*\d){7}|(?:[\W\d_]*[^\W\d_]){4}")
_SPELT_OUT = re.compile(r"\d(?:[-. ()]*\d){6}|[^\W\d_]{3}|[^\W\d_a-zA-Z]{2}")
_PATTERN_SYNTAX = re.compile(r"\[(?:\[:\w++:\]|[^]]){0,255}+\]|\\\w")


def effects_of(protection: Protection, table: SchemaTable) -> Effects:
    masked = {step.column: step for step in protection.plan.steps if not isinstance(step.mask, Keep)}
    personal = {name for name in masked if _points_to_someone(protection, name)}

    @cache
    def rare_values() -> set[str]:
        columns = (each for each in protection.examined.scan.survey.columns if each.name in masked)
        open_ended = (each for each in columns if not ((slot := table.slot(each.name)) and slot.choices))
        return {text for each in open_ended for text in _rare(each.sample)}

    def gives_away(column: str | None, text: str) -> bool:
        if re.fullmatch(PLACEHOLDER, text):
            return False
        is_somebodys = column in personal and _SPELT_OUT.search(_PATTERN_SYNTAX.sub(" ", text))
        return bool(is_somebodys) or text in rare_values() or without_identifiers(text) != text

    built_in = (step for step in masked.values() if step.fallbacks and not isinstance(step.mask, Nullify))
    merged = frozenset(step.column for step in built_in if not step.mask.keeps_values_apart)
    return Effects(frozenset(masked), merged, gives_away)


def outcome_of(protection: Protection, table: SchemaTable) -> Outcome:
    plan, scan = protection.plan, protection.examined.scan
    columns = {column.name: column for column in scan.survey.columns}
    new = [(step, table.new_slots[step.column]) for step in plan.written if step.column in table.new_slots]
    types_alone = TableRules(tuple(_type_alone(table, step, columns[step.column]) for step, _ in new), ())
    # With no fallbacks, a mask is judged only by its values.
    steps = tuple(replace(step, fallbacks=()) for step in plan.steps)
    fitting = Fitting(replace(plan, steps=steps), scan.description, scan.survey, types_alone, protection.subkeys)
    outgrown = {each.column for each in fitting.misfits()} if new else set()
    outgrown |= {step.column for step, slot in new if _writes_text_into_another_type(step, slot, columns[step.column])}
    return Outcome(plan.schema, effects_of(protection, table), outgrown)


def _points_to_someone(protection: Protection, column: str) -> bool:
    vocabulary = protection.workspace.policy.vocabulary
    labels = (tag.label for tag in protection.examined.tags[column] if tag.status.protects)
    classes = (vocabulary.data_classes.get(label.data_class) for label in labels if vocabulary.is_sensitive(label))
    return any(each is None or not each.is_trait for each in classes)


def _type_alone(table: SchemaTable, step: Step, column: SurveyedColumn) -> Slot:
    slot = table.new_slots[step.column]
    type_, ruled = slot.type, table.slot(step.column) or slot
    if slot.length and step.mask.name == "fake" and column.filled > len(column.sample):
        # A row outside the sample can get a longer one.
        type_ = sa.String(slot.length * 3 // 4 or 1)
    # It is by its checks that the database is asked about a type that isn't known here.
    return replace(ruled, type=type_, nullable=True, checks=None if slot.is_known else slot.checks)


def _writes_text_into_another_type(step: Step, slot: Slot, column: SurveyedColumn) -> bool:
    """Where that can't be tried. The built-in policy picks a mask that fits once there are values."""
    is_untried = not (slot.is_known or slot.checks) if column.filled else not step.fallbacks
    return step.mask.gives_text and not (slot.is_text or slot.is_generated) and is_untried


def _rare(sample: pa.Array) -> Iterator[str]:
    counts = pc.value_counts(as_text(sample))
    once = counts.field("values").filter(pc.equal(counts.field("counts"), 1))
    return filter(_COULD_BE_SOMEBODYS.match, once.to_pylist())
