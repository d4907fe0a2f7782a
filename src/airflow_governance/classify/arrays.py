"""Arrow arrays of any type as text, and back without `pyarrow.array`, whose first call imports pandas."""

import re
from array import array
from collections.abc import Iterable
from itertools import accumulate
from operator import add
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f\ufffd]")
_JUDGED_LENGTH = 1024


def bytes_array(values: Iterable[bytes], type_: pa.DataType) -> pa.Array:
    """:param type_: Large binary or large string."""
    listed = list(values)
    offsets = array("q", accumulate(map(len, listed), initial=0))
    return pa.Array.from_buffers(type_, len(listed), [None, pa.py_buffer(offsets), pa.py_buffer(b"".join(listed))])


def text_array(texts: Iterable[str]) -> pa.Array:
    return bytes_array((text.encode(errors="replace") for text in texts), pa.large_string())


def is_binary(type_: pa.DataType) -> bool:
    return type_ in (pa.binary(), pa.large_binary(), pa.binary_view()) or pa.types.is_fixed_size_binary(type_)


def is_text(type_: pa.DataType) -> bool:
    return type_ in (pa.string(), pa.large_string(), pa.string_view())


def plain_type(type_: pa.DataType) -> pa.DataType:
    """The type without its encoding or extension."""
    if isinstance(type_, pa.BaseExtensionType):
        return plain_type(type_.storage_type)
    if pa.types.is_dictionary(type_) or pa.types.is_run_end_encoded(type_):
        return plain_type(type_.value_type)
    return type_


def as_text(values: pa.Array) -> pa.Array | None:
    """The non-null values as text. None if most of them are not text, or can't be written as text."""
    if pa.types.is_nested(plain_type(values.type)):
        return None
    texts = _cast_to_text(values)
    if texts is not None:
        return texts.drop_null()
    written = [text for text in as_python(values) if text is not None]
    return text_array(written) if 2 * len(written) >= len(values) - values.null_count else None


def as_python(values: pa.Array) -> list[Any]:
    """Like `to_pylist`, but with every leaf as text or None: Python can't hold all of Arrow's dates and durations.

    An entry of a map is a tuple.
    """
    type_ = values.type
    if isinstance(values, pa.ExtensionArray):
        return as_python(values.storage)
    if pa.types.is_dictionary(type_):
        entries = as_python(values.dictionary)
        return [None if place is None else entries[place] for place in values.indices.to_pylist()]
    if pa.types.is_run_end_encoded(type_):
        ends, runs = values.run_ends.to_pylist(), as_python(values.values)
        whole = [run for run, start, end in zip(runs, [0, *ends], ends, strict=False) for _ in range(start, end)]
        return whole[values.offset : values.offset + len(values)]
    if pa.types.is_union(type_):
        return _members(values)
    if pa.types.is_struct(type_):
        names = [field.name for field in type_]
        return [dict(zip(names, row, strict=True)) for row in _rows(values)]
    return _lists(values) if pa.types.is_nested(type_) else _written(values)


def _lists(lists: pa.Array) -> list[list[Any]]:
    if pa.types.is_fixed_size_list(lists.type):
        starts = [(lists.offset + row) * lists.type.list_size for row in range(len(lists) + 1)]
    else:
        starts = lists.offsets.to_pylist() if len(lists) else []
    is_view = isinstance(lists, pa.ListViewArray | pa.LargeListViewArray)
    ends = list(map(add, starts, lists.sizes.to_pylist())) if is_view else starts[1:]
    first = min(starts, default=0)
    items = (_rows if pa.types.is_map(lists.type) else as_python)(lists.values[first : max(ends, default=first)])
    bounds = zip(starts, ends, lists.is_valid().to_pylist(), strict=False)
    return [items[start - first : end - first] if is_valid else [] for start, end, is_valid in bounds]


def _members(union: pa.Array) -> list[Any]:
    def buffer(place: int, type_: pa.DataType) -> list[int]:
        # The array's own accessors ignore that it may be a slice.
        view = pa.Array.from_buffers(type_, len(union), [None, union.buffers()[place]], offset=union.offset)
        return list(view.to_pylist())

    fields = {code: as_python(union.field(place)) for place, code in enumerate(union.type.type_codes)}
    rows = buffer(2, pa.int32()) if union.type.mode == "dense" else range(len(union))
    return [fields[code][row] for code, row in zip(buffer(1, pa.int8()), rows, strict=True)]


def _rows(structs: pa.Array) -> list[tuple[Any, ...]]:
    if not structs.type.num_fields:
        return [()] * len(structs)
    # Arrow can't flatten every type of field.
    fields = zip(*(as_python(structs.field(place)) for place in range(structs.type.num_fields)), strict=True)
    absent = (None,) * structs.type.num_fields
    return [row if is_valid else absent for row, is_valid in zip(fields, structs.is_valid().to_pylist(), strict=True)]


def _written(values: pa.Array) -> list[str | None]:
    texts = _cast_to_text(values)
    if texts is not None:
        return list(texts.to_pylist())
    if pa.types.is_floating(values.type):
        # Arrow would write a phone number that was stored as a float with an exponent.
        return [each if each is None else str(int(each) if each.is_integer() else each) for each in values.to_pylist()]
    if is_binary(values.type) or is_text(values.type):
        return [each if each is None else _decoded(each) for each in values.cast(pa.large_binary()).to_pylist()]
    return [None] * len(values)


def _cast_to_text(values: pa.Array) -> pa.Array | None:
    type_ = values.type
    if pa.types.is_floating(type_) or plain_type(type_) != type_:
        return None
    try:
        texts = values.cast(pa.large_string())
        texts.validate(full=True)
    except pa.ArrowException:
        return None
    return pc.replace_substring_regex(texts, r"\.0+$", "") if pa.types.is_decimal(type_) else texts


def _decoded(value: bytes) -> str | None:
    start = value[:_JUDGED_LENGTH].decode(errors="replace")
    # Over half of compressed or random bytes are unprintable.
    return value.decode(errors="replace") if len(_UNPRINTABLE.findall(start)) <= 0.3 * len(start) else None
