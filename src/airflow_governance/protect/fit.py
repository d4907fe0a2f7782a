"""Whether a plan fits an existing table. It is judged by what each mask declares, and by masking a sample."""

import glob
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from airflow_governance.datasets.databases.rules import TableRules
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.survey import Survey, SurveyedColumn
from airflow_governance.datasets.text import as_text
from airflow_governance.masks import Drop, EncryptFormat, Hash, Keep, Mask, Nullify, Replace, parse_mask
from airflow_governance.masks.keys import Subkeys
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Description
from airflow_governance.policy.built_in import FOR_A_KEY
from airflow_governance.protect.plan import MaskPlan, Step
from airflow_governance.protect.stream import Masker
from airflow_governance.protect.verify import shape_of

# None of these shows a character of the value.
_ALTERNATIVES = ("nullify", "redact", "hash", "encrypt_format", "replace", "drop")
_WAYS_OUT = "Choose one with parameters, such as `replace`, `random` or `fake`, or change the target or the source."


@dataclass(frozen=True)
class Misfit:
    column: str
    problems: tuple[str, ...]
    remedy: str | None = None
    """A mask that would fit."""


@dataclass(frozen=True)
class Fitting:
    plan: MaskPlan
    source: Description
    survey: Survey
    rules: TableRules | None
    """None for a new table, which takes anything."""
    subkeys: Subkeys
    fellows: Mapping[str, Sequence[Slot]] = field(default_factory=dict)
    """By column, those of other tables that have to get the same mask."""

    def fitted_plan(self) -> MaskPlan:
        """Where the table can't take a mask of the built-in policy, the first that may stand in for it and fits."""
        return replace(self.plan, steps=tuple(map(self._fitted, self.plan.steps)))

    def misfits(self) -> list[Misfit]:
        found: list[Misfit] = []
        if self.rules is None:
            return found
        for step in self.plan.steps:
            if problems := tuple(self._problems(step)):
                found.append(Misfit(step.column, problems, self._remedy(step)))
        filled = {self.rules.slot(step.column) for step in self.plan.steps}
        unfilled = (slot for slot in self.rules.slots if slot not in filled and slot.is_required)
        return found + [
            Misfit(each.name, ("it is NOT NULL with no default, and the source lacks it",)) for each in unfilled
        ]

    def _fitted(self, step: Step) -> Step:
        if not step.fallbacks or not any(self._problems(step)):
            return step
        slot, column = self.rules and self.rules.slot(step.column), self._column(step)
        values = [*slot.choices[:1], *_shared_shape(column.sample)] if slot and step.fallbacks != FOR_A_KEY else []
        constants = [Replace(value=each) for each in values]
        # A token shows how often its value occurs, so only an identifier or a column with no repeats gets one.
        may_be_token = isinstance(step.mask, Hash) or not _repeats(column.sample)
        masks = (each for each in (*step.fallbacks, *constants) if may_be_token or "joins" not in each.keeps)
        found = self._first_that_fits(step, masks)
        return replace(found, reason=f"{step.reason}, where the target can't take {step.mask.name}") if found else step

    def _first_that_fits(self, step: Step, masks: Iterable[Mask]) -> Step | None:
        column = self._column(step)
        for each in masks:
            with suppress(ValueError, GovernanceError):
                mask = each.fitted(column.type)
                type_ = column.type if step.blanks_are_null and not mask.gives_text else column.read_type
                changed = replace(step, mask=mask, masked_type=type_, scans_for_strays=False)
                if not any(self._problems(changed)):
                    return changed
        return None

    def _problems(self, step: Step) -> Iterator[str]:
        if step.fallbacks and not isinstance(step.mask, Nullify):
            for fellow in self.fellows.get(step.column, ()):
                yield from _size_problems(step.mask, self._masked_sample(step), fellow)
        if self.rules:
            yield from self._own_problems(step, self.rules)

    def _own_problems(self, step: Step, rules: TableRules) -> Iterator[str]:
        slot, mask = rules.slot(step.column), step.mask
        if isinstance(mask, Drop):
            if slot and slot.is_required:
                yield "it is NOT NULL with no default, and the plan drops it"
        elif slot is None:
            yield "the target has no such column"
        elif any(other.column != step.column and rules.slot(other.column) is slot for other in self.plan.written):
            if step.column != slot.name:
                yield f"another column goes into {slot.name!r} too"
        elif not slot.is_generated:
            yield from self._value_problems(step, slot, rules)

    def _value_problems(self, step: Step, slot: Slot, rules: TableRules) -> Iterator[str]:
        column = self._column(step)
        mask, masked = step.mask, self._masked_sample(step)
        if not slot.nullable:
            has_nulls = column.filled + column.blanks * (not step.blanks_are_null) < self.survey.rows
            if has_nulls and not self.plan.row_filters:
                yield "it is NOT NULL, and the source has nulls, which no mask fills"
            elif isinstance(mask, Nullify) or (column.filled and masked.null_count) or _may_withhold(mask):
                yield f"it is NOT NULL, and {_gives(mask)} nulls"
        is_reference = any(each.name == step.column and each.references for each in self.source.columns)
        if step.fallbacks and is_reference and "uniqueness" not in mask.keeps and not isinstance(mask, Nullify):
            yield f"it is a foreign key, and {mask.name} gives values that lead nowhere"
        if not mask.keeps_values_apart and not isinstance(mask, Nullify) and rules.must_differ(slot):
            yield f"it is UNIQUE, and {mask.name} can give equal values"
        elif isinstance(mask, Keep) and frozenset([slot.name]) in rules.unique and _repeats(column.sample):
            yield "it is UNIQUE, and the source has equal values"
        is_alike = any(each.name == step.column and each.type == slot.type_name for each in self.source.columns)
        if isinstance(mask, Keep) and (self.plan.row_filters or (is_alike and not (slot.choices or slot.checks))):
            return
        yield from _size_problems(mask, masked, slot)

    def _column(self, step: Step) -> SurveyedColumn:
        return next(each for each in self.survey.columns if each.name == step.column)

    def _masked_sample(self, step: Step) -> pa.Array:
        samples = {each.name: each.sample for each in self.survey.columns}
        rows = np.arange(len(samples[step.column]))
        batch = pa.record_batch(
            {
                name: values.take(rows % len(values)) if len(values) else pa.nulls(len(rows), values.type)
                for name, values in samples.items()
                if name == step.column or name in step.mask.reads
            }
        )
        others = (
            replace(each, mask=Drop())
            for each in self.plan.steps
            if each.column in step.mask.reads and each.column != step.column
        )
        plan = replace(self.plan, steps=(step, *others), fails_on_strays=False)
        return pa.Table.from_batches(Masker(plan, self.subkeys).stream([batch]), plan.schema)[0].combine_chunks()

    def _remedy(self, step: Step) -> str | None:
        if isinstance(step.mask, Keep) and self.rules and self.rules.slot(step.column):
            return None
        found = self._first_that_fits(step, map(parse_mask, _ALTERNATIVES))
        return found.mask.name if found else None


def _gives(mask: Mask) -> str:
    return "it holds" if isinstance(mask, Keep) else f"{mask.name} gives"


def _size_problems(mask: Mask, masked: pa.Array, slot: Slot) -> Iterator[str]:
    if not slot.holds(masked):
        yield f"it is {slot.type_name}, and {_gives(mask)} values that this can't hold"
    elif slot.length and (longest := pc.max(pc.utf8_length(as_text(masked))).as_py() or 0) > slot.length:
        size = "longer values" if isinstance(mask, Keep) else f"{longest} characters"
        yield f"it is {slot.type_name}, and {_gives(mask)} {size}"


def _shared_shape(values: pa.Array) -> list[str]:
    """A constant such as `00000`, for a CHECK on the form of a value. It says nothing of any one row."""
    shapes = pc.unique(shape_of(values))
    return list(shapes.to_pylist()) if len(shapes) == 1 and pc.string_is_ascii(shapes).true_count else []


def _may_withhold(mask: Mask) -> bool:
    return isinstance(mask, EncryptFormat) and mask.unfit == "nullify"


def _repeats(values: pa.Array) -> bool:
    return len(pc.unique(as_text(values))) < len(values)


@dataclass(frozen=True)
class Unfit:
    """Why one source can't go into one table."""

    source: DatasetName
    target: DatasetName
    misfits: Sequence[Misfit]


def refuse_misfits(tables: Sequence[Unfit], audience: str | None) -> None:
    lines, rules = [], []
    for table in (each for each in tables if each.misfits):
        lines.append(f"The plan doesn't fit {table.target}, so nothing was written.")
        lines += (f"  {each.column!r}: {'; '.join(each.problems)}." for each in table.misfits)
        if others := [repr(each.column) for each in table.misfits if not each.remedy]:
            lines.append(f"None of the usual masks helps {', '.join(others)}. {_WAYS_OUT}")
        selectors = {"dataset": glob.escape(table.source.name)} | ({"audience": audience} if audience else {})
        remedied = (each for each in table.misfits if each.remedy)
        rules += [{"when": selectors | {"column": [each.column]}, "mask": each.remedy} for each in remedied]
    if rules:
        lines += ["These rules fit. Put them in the policy, in place of any for the same columns:", "policies:"]
        lines += ["  fit_the_target:", "    rules:", *(f"      - {_one_line(rule)}" for rule in rules)]
    if lines:
        raise UsageError("\n".join(lines))


def _one_line(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**31).strip()
