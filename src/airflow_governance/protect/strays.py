"""A sample can miss a value, so every row of the text and bytes that stay in the clear is searched, at any depth."""

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import labels_for_entries, scrub_strays
from airflow_governance.datasets.text import JSON, is_binary


def without_strays(values: pa.Array, spared_classes: frozenset[str]) -> tuple[pa.Array, int]:
    """The values with self-evident identifiers replaced, and how many texts were changed."""
    type_ = values.type
    if pa.types.is_string(type_) or is_binary(type_) or type_ == JSON:
        return scrub_strays(values, spared_classes)
    if pa.types.is_struct(type_):
        results = [without_strays(child, spared_classes) for child in values.flatten()]
        count = sum(count for _, count in results)
        if count:
            values = pa.StructArray.from_arrays(
                [child for child, _ in results], fields=list(type_), mask=values.is_null()
            )
        return values, count
    if pa.types.is_list(type_) or pa.types.is_map(type_):
        first, last = values.offsets[0].as_py(), values.offsets[-1].as_py()
        clean = _entries_without_strays if pa.types.is_map(type_) else without_strays
        items, count = clean(values.values[first:last], spared_classes)
        if count:
            offsets, nulls = pc.subtract(values.offsets, pa.scalar(first, pa.int32())), values.is_null()
            if pa.types.is_map(type_):
                return pa.MapArray.from_arrays(offsets, *items.flatten(), type=type_, mask=nulls), count
            return pa.ListArray.from_arrays(offsets, items, type=type_, mask=nulls), count
    return values, 0


def _entries_without_strays(entries: pa.Array, spared_classes: frozenset[str]) -> tuple[pa.Array, int]:
    """An item whose key names a sensitive class becomes its label, or null where it is not text."""
    keys, items = entries.flatten()
    if labels := labels_for_entries(keys, items, spared_classes):
        is_text = pa.types.is_string(items.type) or items.type in (pa.binary(), pa.large_binary())
        replacements = pa.array(labels.values(), items.type) if is_text else pa.nulls(len(labels), items.type)
        moved = {place: len(items) + order for order, place in enumerate(labels)}
        items = pa.concat_arrays([items, replacements]).take([moved.get(place, place) for place in range(len(items))])
        entries = pa.StructArray.from_arrays([keys, items], fields=list(entries.type))
    entries, count = without_strays(entries, spared_classes)
    return entries, count + len(labels)
