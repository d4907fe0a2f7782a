"""Ways for a mask to do little of its work in Python."""

from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify.nesting.paths import ITEMS, Path

Change = Callable[[pa.Array], pa.Array]

_ROWS_THAT_SHOW_REPEATS = 4096


def change_where(texts: pa.Array, chosen: pa.Array, change: Change) -> pa.Array:
    """Pass the chosen strings through a function of arrays, and leave the others."""
    if chosen.true_count == len(texts):
        return change(texts)
    if not chosen.true_count:
        return texts
    chosen = chosen.fill_null(False)
    return pc.replace_with_mask(texts, chosen, change(texts.filter(chosen)))


def on_filled(texts: pa.Array, change: Change) -> pa.Array:
    """Nulls and blanks stay as they are. A blank is no identifier, and must not join on other blanks."""
    return change_where(texts, pc.greater(pc.binary_length(texts), 0), change)


def on_distinct(texts: pa.Array, change: Change) -> pa.Array:
    """Like `on_filled`, but where values repeat each is changed once."""
    first = texts[:_ROWS_THAT_SHOW_REPEATS]
    if len(pc.unique(first)) >= 0.99 * (len(first) - first.null_count):
        return on_filled(texts, change)
    encoded = texts.dictionary_encode()
    return on_filled(encoded.dictionary, change).take(encoded.indices)


def each_distinct(texts: pa.Array, change: Callable[[str], str | None]) -> pa.Array:
    return on_distinct(texts, lambda some: pa.array(map(change, some.to_pylist()), pa.string()))


def with_nulls_of(values: pa.Array, results: pa.Array) -> pa.Array:
    """The results, but null in each row that has no value. It serves types that `if_else` doesn't."""
    missing = missing_in(values)
    return results.take(pa.array(np.arange(len(values)), mask=missing)) if missing.any() else results


def missing_in(values: pa.Array) -> "np.typing.NDArray[np.bool_]":
    is_missing = pc.equal(values, "").fill_null(True) if pa.types.is_string(values.type) else values.is_null()
    return np.asarray(is_missing.to_numpy(zero_copy_only=False))


def change_leaves(values: pa.Array, change: Callable[[Path, pa.Array], pa.Array], path: Path = ()) -> pa.Array:
    """Structs and lists with each of their other parts changed. The same array comes back if no part was."""
    if pa.types.is_struct(values.type):
        before = values.flatten()
        names = [field.name for field in values.type]
        after = [change_leaves(part, change, (*path, name)) for name, part in zip(names, before, strict=True)]
        is_changed = any(new is not old for new, old in zip(after, before, strict=True))
        return pa.StructArray.from_arrays(after, names, mask=values.is_null()) if is_changed else values
    if pa.types.is_list(values.type):
        items = values.flatten()
        if (changed := change_leaves(items, change, (*path, ITEMS))) is items:
            return values
        ends = np.cumsum(values.value_lengths().fill_null(0).to_numpy())
        return pa.ListArray.from_arrays(pa.array(np.append(0, ends), pa.int32()), changed, mask=values.is_null())
    return change(path, values)
