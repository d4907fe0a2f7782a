"""Whether a plan fits an existing table. It is judged by what each mask declares, and by masking a sample."""

import glob
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import yaml

from airflow_governance.datasets.databases.rules import TableRules
from airflow_governance.datasets.databases.slots import Slot
from airflow_governance.datasets.survey import Survey, SurveyedColumn
from airflow_governance.datasets.text import as_text
from airflow_governance.masks import Drop, Keep, Nullify, parse_mask
from airflow_governance.masks.keys import Subkeys
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Description
from airflow_governance.protect.plan import MaskPlan, Step
from airflow_governance.protect.stream import Masker

# None of these shows a character of the value.
_ALTERNATIVES = ("nullify", "redact", "hash", "encrypt_format", "replace", "drop")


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
    rules: TableRules
    subkeys: Subkeys

    def misfits(self) -> list[Misfit]:
        found = []
        for step in self.plan.steps:
            if problems := tuple(self._problems(step)):
                found.append(Misfit(step.column, problems, self._remedy(step)))
        filled = {self.rules.slot(step.column) for step in self.plan.steps}
        unfilled = (slot for slot in self.rules.slots if slot not in filled and slot.is_required)
        return found + [
            Misfit(each.name, ("it is NOT NULL with no default, and the source lacks it",)) for each in unfilled
        ]

    def _problems(self, step: Step) -> Iterator[str]:
        slot, mask = self.rules.slot(step.column), step.mask
        if isinstance(mask, Drop):
            if slot and slot.is_required:
                yield "it is NOT NULL with no default, and the plan drops it"
        elif slot is None:
            yield "the target has no such column"
        elif any(other.column != step.column and self.rules.slot(other.column) is slot for other in self.plan.written):
            if step.column != slot.name:
                yield f"another column goes into {slot.name!r} too"
        elif not slot.is_generated:
            yield from self._value_problems(step, slot)

    def _value_problems(self, step: Step, slot: Slot) -> Iterator[str]:
        column = self._column(step)
        mask, masked = step.mask, self._masked_sample(step)
        gives = "it holds" if isinstance(mask, Keep) else f"{mask.name} gives"
        if not slot.nullable:
            if column.filled + column.blanks * (not step.blanks_are_null) < self.survey.rows:
                yield "it is NOT NULL, and the source has nulls, which no mask fills"
            elif isinstance(mask, Nullify) or (column.filled and masked.null_count):
                yield f"it is NOT NULL, and {gives} nulls"
        if "uniqueness" not in mask.keeps and not isinstance(mask, Nullify) and self.rules.must_differ(slot):
            yield f"it is UNIQUE, and {mask.name} can give equal values"
        elif isinstance(mask, Keep) and frozenset([slot.name]) in self.rules.unique and _repeats(column.sample):
            yield "it is UNIQUE, and the source has equal values"
        if isinstance(mask, Keep) and any(
            each.name == step.column and each.type == slot.type_name for each in self.source.columns
        ):
            return
        if not slot.holds(masked):
            yield f"it is {slot.type_name}, and {gives} values that this can't hold"
        elif slot.length and (longest := pc.max(pc.utf8_length(as_text(masked))).as_py() or 0) > slot.length:
            size = "longer values" if isinstance(mask, Keep) else f"{longest} characters"
            yield f"it is {slot.type_name}, and {gives} {size}"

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
        plan = replace(self.plan, steps=(step, *others))
        return pa.Table.from_batches(Masker(plan, self.subkeys).stream([batch]), plan.schema)[0].combine_chunks()

    def _remedy(self, step: Step) -> str | None:
        if isinstance(step.mask, Keep) and self.rules.slot(step.column):
            return None
        column = self._column(step)
        for name in _ALTERNATIVES:
            try:
                mask = parse_mask(name).fitted(column.type)
                type_ = column.type if step.blanks_are_null and not mask.gives_text else column.read_type
                if not any(self._problems(replace(step, mask=mask, masked_type=type_, scans_for_strays=False))):
                    return name
            except (ValueError, GovernanceError):
                continue
        return None


def _repeats(values: pa.Array) -> bool:
    return len(pc.unique(as_text(values))) < len(values)


def refuse_misfits(misfits: list[Misfit], source: DatasetName, target: DatasetName, audience: str | None) -> None:
    if not misfits:
        return
    lines = [f"The plan doesn't fit {target}, so nothing was written."]
    lines += (f"  {each.column!r}: {'; '.join(each.problems)}." for each in misfits)
    selectors = {"dataset": glob.escape(source.name)} | ({"audience": audience} if audience else {})
    rules = [{"when": selectors | {"column": [each.column]}, "mask": each.remedy} for each in misfits if each.remedy]
    if others := [repr(each.column) for each in misfits if not each.remedy]:
        lines.append(f"No mask helps {', '.join(others)}. Change the target or the source.")
    if rules:
        lines += ["These rules fit. Put them in the policy, in place of any for the same columns:", "policies:"]
        lines += ["  fit_the_target:", "    rules:", *(f"      - {_one_line(rule)}" for rule in rules)]
    raise UsageError("\n".join(lines))


def _one_line(value: Any) -> str:
    return yaml.safe_dump(value, default_flow_style=True, sort_keys=False, allow_unicode=True, width=2**31).strip()
