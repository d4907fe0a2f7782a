"""What gets encrypted: a type's name, `|` and a value. Stored ciphertexts depend on it, so it is only ever added to."""

import re
import uuid
from collections.abc import Callable, Sequence
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import JSON, as_text, joined
from airflow_governance.masks.dates import is_date

ARROW = "arrow"
"""The name for a value with no exact text, which is stored as an Arrow stream of one row."""
_BY_NAME = {
    "": pa.string(),
    "json": JSON,
    "bytes": pa.binary(),
    "uuid": pa.uuid(),
    "date": pa.date32(),
    "time(s)": pa.time32("s"),
    "time(ms)": pa.time32("ms"),
    "time(us)": pa.time64("us"),
    "time(ns)": pa.time64("ns"),
    **{name: pa.type_for_alias(name) for name in ("bool", "float32", "float64")},
    **{name: pa.type_for_alias(name) for bits in (8, 16, 32, 64) for name in (f"int{bits}", f"uint{bits}")},
}
_FROM_TEXT: dict[str, Callable[[str], bytes]] = {
    "bytes": lambda text: bytes.fromhex(text.removeprefix("\\x")),
    "uuid": lambda text: uuid.UUID(text).bytes,
}


def as_written(values: pa.Array, type_: pa.DataType) -> pa.Array:
    """Text that tells the values of a type apart. A column of untyped text keeps its own spelling."""
    if type_ == JSON:
        return values.cast(pa.string())
    if pa.types.is_timestamp(values.type) and values.type.tz:
        values = values.cast(pa.timestamp(values.type.unit, "UTC"))
    return as_text(values)


def plaintexts(values: pa.Array, type_: pa.DataType) -> pa.Array:
    """Null for a null, and empty for a blank. Their type is string, for its kernels, though not all are UTF-8."""
    name = _name_of(type_)
    if name is None:
        return _as_streams(values)
    texts = as_written(values, type_)
    labelled = pc.if_else(pc.equal(texts, ""), "", joined(f"{name}|", texts))
    # Arrow writes years past 9999 that it can't read.
    if is_date(values.type) and (odd := pc.invert(pc.match_substring_regex(texts, r"^\d{4}-"))).true_count:
        return pc.replace_with_mask(labelled, odd.fill_null(False), _as_streams(values.filter(odd)))
    return labelled


def restored(name: str, contents: Sequence[bytes], as_text_only: bool = False) -> pa.Array:
    """The values of plaintexts that have the same name before their `|`."""
    if name == ARROW:
        values = pa.concat_arrays([pa.ipc.open_stream(each).read_next_batch()[0] for each in contents])
        return as_text(values) if as_text_only else values
    texts, type_ = pa.array(contents, pa.binary()).cast(pa.string()), _type_named(name)
    if as_text_only:
        return as_text(texts.cast(JSON)) if type_ == JSON else texts
    if name in _FROM_TEXT:
        return pa.array(map(_FROM_TEXT[name], texts.to_pylist()), type_)
    if pa.types.is_time(type_):
        texts = joined("1970-01-01 ", texts).cast(pa.timestamp(type_.unit))
    return texts.cast(type_)


def _name_of(type_: pa.DataType) -> str | None:
    if pa.types.is_decimal128(type_) and type_.scale >= 0:
        return f"decimal({type_.precision},{type_.scale})"
    if pa.types.is_timestamp(type_):
        return f"timestamp({type_.unit},{type_.tz})" if type_.tz else f"timestamp({type_.unit})"
    return next((name for name, each in _BY_NAME.items() if each == type_), None)


@cache
def _type_named(name: str) -> pa.DataType:
    if decimal := re.fullmatch(r"decimal\((\d+),(\d+)\)", name):
        return pa.decimal128(*map(int, decimal.groups()))
    if timestamp := re.fullmatch(r"timestamp\((\w+)(?:,(.+))?\)", name):
        return pa.timestamp(*timestamp.groups())
    return _BY_NAME[name]


def _as_streams(values: pa.Array) -> pa.Array:
    def stream(row: int) -> bytes:
        # A slice would bring along the bytes of the rows beside it.
        batch, sink = pa.record_batch([values.take([row])], names=["value"]), pa.BufferOutputStream()
        with pa.ipc.new_stream(sink, batch.schema) as writer:
            writer.write_batch(batch)
        return f"{ARROW}|".encode() + bytes(sink.getvalue())

    present = values.is_valid().to_pylist()
    streams = (stream(row) if is_present else None for row, is_present in enumerate(present))
    return pa.array(streams, pa.binary()).view(pa.string())
