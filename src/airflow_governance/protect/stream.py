"""Rows through a plan."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import partial

import pyarrow as pa

from airflow_governance.datasets.dataset import columns_of, gathered
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.types import blanks_as_nulls, convert, nans_as_nulls
from airflow_governance.masks import Keep, Nullify
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Transform, UnfitValueError
from airflow_governance.model.errors import FailedCheckError, GovernanceError, UsageError
from airflow_governance.protect.fields import FieldMasker
from airflow_governance.protect.plan import MaskPlan, Step
from airflow_governance.protect.strays import without_strays
from airflow_governance.protect.verify import BrokenPromiseError, applied

_CHANGED = "The source changed while it was being read. Run again when it is complete."


@dataclass
class Counts:
    rows: int = 0
    strays: Counter[str] = field(default_factory=Counter)
    """By column, the values in which a self-evident identifier was replaced."""
    unreadable: Counter[str] = field(default_factory=Counter)
    """By column, the values that its mask could not handle, and that became null."""

    def add(self, other: "Counts") -> None:
        self.rows += other.rows
        self.strays += other.strays
        self.unreadable += other.unreadable


class Masker:
    def __init__(self, plan: MaskPlan, subkeys: Subkeys) -> None:
        self.counts = Counts()
        self._schema, self._subkeys, self._fails_on_strays = plan.schema, subkeys, plan.fails_on_strays
        self._steps = {step.column: step for step in plan.steps}
        self._transforms = [(step, step.mask.bind(subkeys)) for step in plan.written]
        self._read = plan.read
        self._rows_at_once = max(step.mask.rows_at_once for step in plan.written)

    def stream(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        filled: Iterable[pa.RecordBatch] = gathered(batch for batch in batches if batch.num_rows)
        if self._rows_at_once > 1:
            filled = _in_windows(map(self._as_read, filled), self._rows_at_once)
        for masked, counts in map_in_order(self._mask, filled):
            self.counts.add(counts)
            yield masked

    def _as_read(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        """The columns that are needed, each in the one type that it has in all batches."""
        if not self._steps.keys() >= set(batch.schema.names):
            raise GovernanceError(_CHANGED)
        columns = zip(self._read, columns_of(batch, self._read), strict=True)
        return pa.record_batch(
            {name: _converted(name, values, self._steps[name].read_type) for name, values in columns}
        )

    def _mask(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, Counts]:
        counts, arrays, batch = Counts(batch.num_rows), [], self._as_read(batch)
        for step, transform in self._transforms:
            of_column = Counter[str]()
            arrays.append(self._mask_column(step, transform, batch, of_column))
            counts.strays[step.column], counts.unreadable[step.column] = of_column["strays"], of_column["unreadable"]
            if of_column["strays"]:
                self._refuse_strays(step)
        return pa.RecordBatch.from_arrays(arrays, schema=self._schema), counts

    def _mask_column(self, step: Step, transform: Transform, batch: pa.RecordBatch, counts: Counter[str]) -> pa.Array:
        values = _prepared(step, batch[step.column])
        if isinstance(transform, FieldMasker):
            return _naming_the_column(step, partial(transform, counts=counts), values)
        if isinstance(step.mask, Keep):
            if step.scans_for_strays:
                values, counts["strays"] = without_strays(values, step.spared_classes)
            return values
        others = tuple(nans_as_nulls(batch[name]) for name in step.mask.reads)
        masked = _naming_the_column(step, partial(applied, step.mask, transform, self._subkeys), values, *others)
        if masked.null_count > values.null_count and not isinstance(step.mask, Nullify):
            counts["unreadable"] = masked.null_count - blanks_as_nulls(values).null_count
        return masked

    def _refuse_strays(self, step: Step) -> None:
        if step.is_key:
            raise UsageError(
                f"The key column {step.column!r} holds a personal identifier in some rows. "
                "Give it a rule: `hash` keeps it a key."
            )
        if self._fails_on_strays:
            raise FailedCheckError(f"{step.column!r} holds a stray identifier in some rows, so nothing was published.")


def _naming_the_column(step: Step, transform: Transform, values: pa.Array, *others: pa.Array) -> pa.Array:
    try:
        return transform(values, *others)
    except pa.ArrowInvalid:
        raise UsageError(f"{step.mask} gives a value that {step.column!r}, a {values.type}, can't hold.") from None
    except BrokenPromiseError as error:
        raise UsageError(f"{error} of {step.column!r}, so nothing was published.") from None
    except UnfitValueError as error:
        raise UsageError(f"{step.mask} can't take {step.column!r}: {error}.") from None


def _prepared(step: Step, values: pa.Array) -> pa.Array:
    if step.mask.gives_text and "reversibility" not in step.mask.keeps:
        # Missing identifiers must not join.
        values = nans_as_nulls(values)
    return _converted(step.column, blanks_as_nulls(values) if step.blanks_are_null else values, step.masked_type)


def _converted(column: str, values: pa.Array, type_: pa.DataType) -> pa.Array:
    try:
        return convert(values, type_)
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        raise GovernanceError(
            f"Not every value of {column!r} fits {type_} without loss. "
            "Its types are mixed, or the source changed while it was being read."
        ) from None


def _in_windows(batches: Iterable[pa.RecordBatch], window: int) -> Iterator[pa.RecordBatch]:
    """Batches of whole windows. The last also has the rows that are left over."""
    held, rows = [], 0
    for batch in batches:
        held.append(batch)
        rows += batch.num_rows
        if rows >= 2 * window:
            together, ready = pa.concat_batches(held), (rows // window - 1) * window
            yield together[:ready]
            held, rows = [together[ready:]], rows - ready
    if rows:
        yield pa.concat_batches(held)
