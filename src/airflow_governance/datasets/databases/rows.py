"""A driver's rows as Arrow batches."""

import datetime as dt
from collections.abc import Sequence
from decimal import Decimal
from types import NoneType
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from airflow_governance.datasets.text import JSON, json_text

_LARGEST_SHORT_FLOAT = 2.0**128 - 2.0**104
_ARROW_TYPES: dict[frozenset[type], pa.DataType | None] = {
    frozenset(): pa.null(),
    frozenset({str}): pa.string(),
    frozenset({int}): pa.int64(),
    frozenset({float}): pa.float64(),
    frozenset({int, float}): pa.float64(),
    frozenset({bool}): pa.bool_(),
    frozenset({bytes}): pa.binary(),
    frozenset({memoryview}): pa.binary(),
    frozenset({dt.date}): pa.date32(),
    frozenset({dt.timedelta}): pa.duration("us"),
    # Arrow finds the precision or the type of the items.
    frozenset({Decimal}): None,
    frozenset({list}): None,
}


def declared_type(sql_type: sa.types.TypeEngine[Any], dialect: str) -> pa.DataType:
    """The type that a column has even with no values, or null where only the values can tell."""
    if isinstance(sql_type, sa.Integer):
        return pa.int64()
    if isinstance(sql_type, sa.Float):
        return pa.float64()
    if isinstance(sql_type, sa.LargeBinary):
        return pa.binary()
    # SQLite keeps all other types as plain numbers or text.
    if dialect == "sqlite":
        return pa.null()
    if isinstance(sql_type, sa.Boolean):
        return pa.bool_()
    if (
        isinstance(sql_type, sa.Numeric)
        and sql_type.precision
        and 0 <= (sql_type.scale or 0) <= sql_type.precision <= 38
    ):
        return pa.decimal128(sql_type.precision, sql_type.scale or 0)
    if isinstance(sql_type, sa.DateTime):
        return pa.timestamp("us", "UTC" if sql_type.timezone else None)
    if isinstance(sql_type, sa.Date):
        return pa.date32()
    return JSON if isinstance(sql_type, sa.JSON) else pa.null()


def to_array(values: Sequence[Any]) -> pa.Array:
    """The values in their own type, or as text where Arrow has none that holds them all exactly."""
    kinds = frozenset(map(type, values)) - {NoneType}
    try:
        if kinds == {dt.datetime} or kinds == {dt.time}:
            has_zone = next(value for value in values if value is not None).tzinfo is not None
            if kinds == {dt.datetime}:
                return pa.array(values, pa.timestamp("us", "UTC" if has_zone else None))
            if not has_zone:
                return pa.array(values, pa.time64("us"))
        elif kinds in _ARROW_TYPES:
            array = pa.array(values, _ARROW_TYPES[kinds])
            if not (pa.types.is_list(array.type) and _is_irregular(array.type.value_type)):
                return array
    except (pa.ArrowException, OverflowError, TypeError):
        pass
    if kinds & {dict, list}:
        return pa.array([None if value is None else json_text(value) for value in values], pa.string()).cast(JSON)
    return pa.array([None if value is None else _text(value) for value in values], pa.string())


def short_floats(values: Sequence[float | None]) -> pa.Array:
    """Floats of 4 bytes, each with the fewest digits that tell it from all others: 1.1, and not 1.100000023841858."""
    exact = pa.array(values, pa.float64())
    short = exact.cast(pa.float32()).cast(pa.string()).cast(pa.float64())
    # The largest would be rounded up, and out of range.
    return pc.if_else(pc.greater(pc.abs(short), _LARGEST_SHORT_FLOAT), exact, short)


def _is_irregular(item_type: pa.DataType) -> bool:
    return bool(pa.types.is_nested(item_type)) or isinstance(item_type, pa.BaseExtensionType)


def _text(value: object) -> str:
    """SQLite lets text be stored as bytes. In hex, it would pass every search."""
    if not isinstance(value, bytes):
        return str(value)
    try:
        return value.decode()
    except UnicodeDecodeError:
        return "\\x" + value.hex()
