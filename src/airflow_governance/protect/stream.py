"""Rows through a plan."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.types import blanks_as_nulls, convert
from airflow_governance.masks import Generalize
from airflow_governance.masks.keys import Subkeys
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.protect.plan import MaskPlan, Step
from airflow_governance.protect.strays import without_strays

_CHANGED = "The source changed while it was being read. Run again when it is complete."


@dataclass
class Counts:
    rows: int = 0
    strays: Counter[str] = field(default_factory=Counter)
    """By column, the values in which a self-evident identifier was replaced."""
    unreadable: Counter[str] = field(default_factory=Counter)
    """By column, the values that could not be generalized and became null."""


class Masker:
    def __init__(self, plan: MaskPlan, subkeys: Subkeys) -> None:
        self.counts = Counts()
        self._schema = plan.schema
        self._planned = {step.column for step in plan.steps}
        self._transforms = [(step, step.mask.bind(subkeys)) for step in plan.written]

    def stream(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for masked, counts in map_in_order(self._mask, (batch for batch in batches if batch.num_rows)):
            self.counts.rows += masked.num_rows
            self.counts.strays += counts.strays
            self.counts.unreadable += counts.unreadable
            yield masked

    def _mask(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, Counts]:
        columns = dict(zip(batch.schema.names, batch.columns, strict=True))
        if not columns.keys() <= self._planned:
            raise GovernanceError(_CHANGED)
        counts, arrays = Counts(), []
        for step, transform in self._transforms:
            values = _prepared(step, columns[step.column] if step.column in columns else pa.nulls(batch.num_rows))
            try:
                masked = transform(values)
            except pa.ArrowInvalid:
                raise UsageError(
                    f"{step.mask} gives a value that {step.column!r}, a {values.type}, can't hold."
                ) from None
            if isinstance(step.mask, Generalize):
                counts.unreadable[step.column] = masked.null_count - blanks_as_nulls(values).null_count
            if step.scans_for_strays:
                masked, counts.strays[step.column] = without_strays(masked, step.spared_classes)
                if step.is_key and counts.strays[step.column]:
                    raise UsageError(
                        f"The key column {step.column!r} holds a personal identifier in some rows. "
                        "Give it a rule: `hash` keeps it a key."
                    )
            arrays.append(masked)
        return pa.RecordBatch.from_arrays(arrays, schema=self._schema), counts


def _prepared(step: Step, values: pa.Array) -> pa.Array:
    try:
        values = convert(values, step.read_type)
        if step.mask.gives_text and pa.types.is_floating(values.type):
            # pandas writes NaN for a missing number, and missing identifiers must not join.
            values = pc.if_else(pc.is_nan(values), None, values)
        return convert(blanks_as_nulls(values) if step.blanks_are_null else values, step.masked_type)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise GovernanceError(
            f"Not every value of {step.column!r} fits {step.masked_type} without loss. "
            "Its types are mixed, or the source changed while it was being read."
        ) from None
