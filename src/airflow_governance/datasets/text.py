"""Any Arrow array as text or as JSON, and ways to change only some of its values."""

from collections.abc import Callable
from decimal import Decimal

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

JSON = pa.json_()

_to_json = msgspec.json.Encoder(decimal_format="number", enc_hook=str).encode


def is_number(type_: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_decimal(type_))


def is_binary(type_: pa.DataType) -> bool:
    return bool(pa.types.is_binary(type_) or pa.types.is_large_binary(type_) or pa.types.is_fixed_size_binary(type_))


def rewrite_where(texts: pa.Array, chosen: pa.Array, rewrite: Callable[[str], str | None]) -> pa.Array:
    """Pass the chosen values through a Python function. Nothing is copied if none is chosen."""
    if not pc.any(chosen).as_py():
        return texts
    chosen = chosen.fill_null(False)
    rewritten = [rewrite(text) for text in texts.filter(chosen).to_pylist()]
    return pc.replace_with_mask(texts, chosen, pa.array(rewritten, pa.string()))


def joined(*parts: pa.Array | str, separator: str = "") -> pa.Array:
    return pc.binary_join_element_wise(*parts, separator)


def utf8_bytes(texts: pa.Array) -> memoryview:
    """All of the values of a string array, end to end, without a copy."""
    _, offsets, data = texts.buffers()
    if len(texts) == 0 or data is None:
        return memoryview(b"")
    bounds = memoryview(offsets)[: 4 * (texts.offset + len(texts) + 1)].cast("B").cast("i")
    return memoryview(data)[bounds[texts.offset] : bounds[-1]]


def validate_utf8(block: memoryview | bytearray) -> None:
    """Raises ArrowInvalid. A block of CSV is checked in a fraction of the time that its values take one by one."""
    offsets = pa.array([0, len(block)], pa.int64()).buffers()[1]
    pa.LargeStringArray.from_buffers(1, offsets, pa.py_buffer(block)).validate(full=True)


def as_text(values: pa.Array) -> pa.Array:
    """The values as people write them: numbers with no exponent, times with no idle zeros, JSON strings unquoted."""
    type_ = values.type
    if pa.types.is_string(type_):
        return values
    if type_ == JSON:
        return rewrite_where(values.storage, pc.starts_with(values.storage, '"'), msgspec.json.decode)
    if pa.types.is_nested(type_):
        return as_json(values).storage
    if is_binary(type_):
        return _convert_each(values, lambda value: "\\x" + value.hex())
    if type_ == pa.duration("ns"):
        return joined(values.cast(pa.int64()).cast(pa.string()), " ns")
    if isinstance(type_, pa.BaseExtensionType) or pa.types.is_duration(type_) or pa.types.is_interval(type_):
        return _convert_each(values, str)
    texts = values.cast(pa.string())
    if pa.types.is_floating(type_) or pa.types.is_decimal(type_):
        has_exponent = pc.match_substring(texts, "E" if pa.types.is_decimal(type_) else "e")
        return rewrite_where(texts, has_exponent, lambda text: format(Decimal(text), "f"))
    if pa.types.is_timestamp(type_) or pa.types.is_time(type_):
        return pc.replace_substring_regex(texts, r"(?:\.0+|(\.\d*[1-9])0+)(Z|[+-]\d+)?$", r"\1\2")
    return texts


def as_json(values: pa.Array, maps_as_objects: bool = False) -> pa.Array:
    """A map is otherwise a list of pairs, which any key fits."""
    type_ = values.type
    if type_ == JSON:
        return values
    if pa.types.is_nested(type_):
        texts = _convert_each(values.cast(_with_times_as_text(type_)), json_text, maps_as_objects)
    elif is_number(type_) or pa.types.is_boolean(type_):
        texts = as_text(values)
        if pa.types.is_floating(type_):
            texts = rewrite_where(texts, pc.invert(pc.is_finite(values)), json_text)
    else:
        texts = as_text(values)
        needs_escapes = pc.match_substring_regex(texts, r'["\\\x00-\x1f]')
        texts = rewrite_where(joined('"', texts, '"'), needs_escapes, lambda quoted: json_text(quoted[1:-1]))
    return texts.cast(JSON)


def json_text(value: object) -> str:
    return _to_json(value).decode()


def _with_times_as_text(type_: pa.DataType) -> pa.DataType:
    """Python's own times have no nanoseconds and no years past 9999."""
    return map_leaves(type_, lambda leaf: pa.string() if pa.types.is_temporal(leaf) else leaf)


def map_leaves(type_: pa.DataType, change: Callable[[pa.DataType], pa.DataType]) -> pa.DataType:
    """The type with each part that is not nested changed, and each kind of list made the plain kind."""
    if pa.types.is_struct(type_):
        return pa.struct([child.with_type(map_leaves(child.type, change)) for child in type_])
    if pa.types.is_map(type_):
        return pa.map_(map_leaves(type_.key_type, change), map_leaves(type_.item_type, change))
    if pa.types.is_list(type_) or pa.types.is_large_list(type_) or pa.types.is_fixed_size_list(type_):
        return pa.list_(map_leaves(type_.value_type, change))
    return change(type_)


def _convert_each(values: pa.Array, convert: Callable[..., str], maps_as_dicts: bool = False) -> pa.Array:
    listed = values.to_pylist(maps_as_pydicts="strict" if maps_as_dicts else None)
    return pa.array([None if value is None else convert(value) for value in listed], pa.string())
