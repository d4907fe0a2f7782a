"""A sample can miss a value, so every row of the text that stays in the clear is searched, at any depth."""

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import scrub_strays
from airflow_governance.datasets.text import JSON


def without_strays(values: pa.Array, spared_classes: frozenset[str]) -> tuple[pa.Array, int]:
    """The values with self-evident identifiers replaced, and how many texts were changed."""
    type_ = values.type
    if pa.types.is_string(type_):
        return scrub_strays(values, spared_classes)
    if type_ == JSON:
        texts, count = scrub_strays(values.storage, spared_classes)
        return texts.cast(JSON), count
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
        items, count = without_strays(values.values[first:last], spared_classes)
        if count:
            offsets, nulls = pc.subtract(values.offsets, pa.scalar(first, pa.int32())), values.is_null()
            if pa.types.is_map(type_):
                return pa.MapArray.from_arrays(offsets, *items.flatten(), type=type_, mask=nulls), count
            return pa.ListArray.from_arrays(offsets, items, type=type_, mask=nulls), count
    return values, 0
