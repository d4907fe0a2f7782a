"""Before anything is published, each mask is held to what it declares."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import as_text, is_number
from airflow_governance.masks import Mask
from airflow_governance.masks.arrays import missing_in
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.dates import is_date
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Transform

_COMPARED_ROWS = 256
"""How many rows of each batch are compared with each other. To remember all would take memory for each row."""
_SYMBOLS = (("[0-9]", "0"), ("[a-z]", "a"), ("[A-Z]", "A"))


class BrokenPromiseError(Exception):
    """Its message wants the name of the column."""


def applied(mask: Mask, transform: Transform, subkeys: Subkeys, values: pa.Array, *others: pa.Array) -> pa.Array:
    """The masked values. Raises unless the mask kept all that it declares."""
    masking = Masking(mask, transform, subkeys, values, others, transform(values, *others))
    if broken := next(masking.broken_promises(), None):
        raise BrokenPromiseError(f"{mask} did not keep the {broken}")
    return masking.masked


@dataclass(frozen=True)
class Masking:
    """One column or field of one batch, before and after."""

    mask: Mask
    transform: Transform
    subkeys: Subkeys
    values: pa.Array
    others: tuple[pa.Array, ...]
    masked: pa.Array

    def broken_promises(self) -> Iterator[str]:
        if len(self.masked) != len(self.values):
            yield "number of rows"
            return
        if self.values.null_count and self.masked.filter(self.values.is_null()).null_count < self.values.null_count:
            yield "nulls"
        some = self._spread_sample()
        for kept in self.mask.keeps:
            if not _CHECKS[kept](self if kept == "values" else some):
                yield kept

    def _spread_sample(self) -> "Masking":
        rows = np.arange(0, len(self.values), max(len(self.values) // _COMPARED_ROWS, 1))
        rows = rows[~(missing_in(self.values.take(rows)) | missing_in(self.masked.take(rows)))]
        values, masked, *others = (each.take(rows) for each in (self.values, self.masked, *self.others))
        return Masking(self.mask, self.transform, self.subkeys, values, tuple(others), masked)


def _joins(it: Masking) -> bool:
    """A result that is the same in another batch and another place depends on the value alone."""
    return bool(as_text(it.transform(it.values[::-1])).equals(as_text(it.masked[::-1])))


def _uniqueness(it: Masking) -> bool:
    before, after = canonical(it.values).to_pylist(), as_text(it.masked).to_pylist()
    # A token that was passed as it is may stand beside the value that it was made from.
    pairs = {pair for pair in zip(before, after, strict=True) if pair[0] != pair[1]}
    return len({result for _, result in pairs}) == len(pairs)


def _type(it: Masking) -> bool:
    return it.mask.gives_text or it.masked.type == it.values.type


def shape_of(values: pa.Array) -> pa.Array:
    texts = as_text(values)
    for pattern, symbol in _SYMBOLS:
        texts = pc.replace_substring_regex(texts, pattern, symbol)
    return texts


def _format(it: Masking) -> bool:
    return bool(shape_of(it.values).equals(shape_of(it.masked)))


def _order(it: Masking) -> bool:
    if it.mask.gives_text or not (is_number(it.values.type) or is_date(it.values.type)):
        return True
    results = it.masked.take(pc.sort_indices(it.values))
    return not pc.greater(results[:-1], results[1:]).true_count


def _intervals(it: Masking) -> bool:
    """Each person's dates move as that person's first one does."""
    people = canonical(it.others[0])
    firsts = pc.index_in(people, people)
    as_if_first = it.transform(it.values.take(firsts), *it.others)
    if not as_text(as_if_first).equals(as_text(it.masked.take(firsts))):
        return False
    if not is_date(it.values.type):
        return True
    shifts = pc.subtract(it.masked, it.values)
    return bool(shifts.equals(shifts.take(firsts)))


def _values(it: Masking) -> bool:
    """A value with no other to change places with is withheld, so some may be gone."""
    before, after = (pc.value_counts(as_text(each).drop_null()).flatten() for each in (it.values, it.masked))
    had = before[1].take(pc.index_in(after[0], before[0])).fill_null(0)
    return not pc.greater(after[1], had).true_count


_CHECKS: dict[str, Callable[[Masking], bool]] = {
    "joins": _joins,
    "uniqueness": _uniqueness,
    "type": _type,
    "format": _format,
    "order": _order,
    "intervals": _intervals,
    "values": _values,
    "reversibility": lambda it: it.mask.restores(it.values, it.masked, it.subkeys),
}
