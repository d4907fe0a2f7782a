"""What a table's plan means for the definition of its copy."""

from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from airflow_governance.datasets.databases.rules import TableRules
from airflow_governance.datasets.databases.schemas.target import Outcome, SchemaTable
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.delivery import Delivery
from airflow_governance.masks import Keep
from airflow_governance.protect.fit import Fitting
from airflow_governance.protect.plan import Step

# Shorter texts and numbers are more likely limits and codes than somebody's own.
_COULD_BE_SOMEBODYS = r"^(?:.*\d.*){7}|^(?:.*\pL){4}"


def outcome_of(delivery: Delivery, table: SchemaTable) -> Outcome:
    plan, scan = delivery.plan, delivery.protection.examined.scan
    columns = {column.name: column for column in scan.survey.columns}
    masked = [step.column for step in plan.steps if not isinstance(step.mask, Keep)]
    new = [(step, table.new_slots[step.column]) for step in plan.written if step.column in table.new_slots]
    types_alone = TableRules(tuple(_type_alone(slot, step, columns[step.column]) for step, slot in new), ())
    # With no fallbacks, a mask is judged only by its values.
    steps = tuple(replace(step, fallbacks=()) for step in plan.steps)
    fitting = Fitting(
        replace(plan, steps=steps), scan.description, scan.survey, types_alone, delivery.protection.subkeys
    )
    outgrown = {each.column for each in fitting.misfits()}
    outgrown |= {step.column for step, slot in new if _writes_text_into_another_type(step, slot, columns[step.column])}
    open_ended = (name for name in masked if not ((slot := table.slot(name)) and slot.choices))
    return Outcome(plan.schema, masked, outgrown, {text for name in open_ended for text in _rare(columns[name].sample)})


def _type_alone(slot: Slot, step: Step, column: SurveyedColumn) -> Slot:
    type_ = slot.type
    if slot.length and step.mask.name == "fake" and column.filled > len(column.sample):
        # A row outside the sample can get a longer one.
        type_ = sa.String(slot.length * 3 // 4 or 1)
    return replace(slot, type=type_, nullable=True, checks=None)


def _writes_text_into_another_type(step: Step, slot: Slot, column: SurveyedColumn) -> bool:
    """Where there is no value to try, or the type is one of which nothing is known here."""
    is_untried = not column.filled or not slot.is_known
    return step.mask.gives_text and not slot.is_text and is_untried


def _rare(sample: pa.Array) -> Iterator[str]:
    counts = pc.value_counts(as_text(sample))
    once = counts.field("values").filter(pc.equal(counts.field("counts"), 1))
    yield from once.filter(pc.match_substring_regex(once, _COULD_BE_SOMEBODYS)).to_pylist()
