"""What a column of a table accepts."""

import datetime as dt
import ipaddress
import json
import math
import re
import uuid
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from airflow_governance.datasets.databases.checks import Checks
from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.text import JSON, as_text, is_binary

_INTEGER_BITS = ((mysql.TINYINT, 8), (sa.SmallInteger, 16), (mysql.MEDIUMINT, 24), (sa.BigInteger, 64))
_PLACES_BY_UNIT = {"s": 0, "ms": 3, "us": 6}
_NUMBERS = (sa.Boolean, sa.Integer, sa.Float, sa.Numeric)
_ZERO_IN_DATE = re.compile(r"0000-\d\d-\d\d|\d{4}-(?:00-\d\d|\d\d-00)")
_BOOLEANS = ("true", "false", "t", "f", "1", "0")


@dataclass(frozen=True, eq=False)
class Slot:
    name: str
    type: SqlType
    dialect: str
    type_name: str = ""
    nullable: bool = True
    has_default: bool = False
    is_generated: bool = False
    checks: Checks | None = None
    computed_from: tuple[str, ...] = ()
    """The names in a generated column's expression."""

    @property
    def is_required(self) -> bool:
        return not (self.nullable or self.has_default or self.is_generated)

    @property
    def is_text(self) -> bool:
        return isinstance(self.type, sa.String)

    @property
    def is_known(self) -> bool:
        """Whether `holds` can tell what its type accepts."""
        return isinstance(self.type, (*_NUMBERS, sa.String, *(kind for kinds, _ in _PARSERS for kind in kinds)))

    @property
    def length(self) -> int | None:
        is_bounded = self.is_text and not isinstance(self.type, sa.Enum | mysql.SET)
        return getattr(self.type, "length", None) if is_bounded else None

    @property
    def choices(self) -> tuple[str, ...]:
        """The only texts that it accepts, by its enum or by a CHECK with a list. Empty if it accepts others."""
        listed = self.checks.choices if self.checks else ()
        return listed or (tuple(self.type.enums) if isinstance(self.type, sa.Enum) else ())

    def without_zero_dates(self, values: pa.Array) -> pa.Array:
        """MySQL's way to say that there is no date is null in other databases."""
        if self.dialect == "mysql" or not (isinstance(self.type, sa.Date | sa.DateTime) and values.type == pa.string()):
            return values
        return pc.if_else(pc.starts_with(values, "0000-00-00"), None, values)

    def holds(self, values: pa.Array) -> bool:
        """Whether each value is of this type and passes its checks. An unknown type is left for the database."""
        if isinstance(self.type, sa.JSON) and (values.type == JSON or pa.types.is_nested(values.type)):
            return True
        accepts = partial(self._accepts, is_binary(values.type))
        try:
            texts = set(as_text(self.without_zero_dates(values).drop_null()).to_pylist())
            if self.would_round(values) or not all(map(accepts, texts)):
                return False
        except (ValueError, ArithmeticError):
            return False
        if pa.types.is_boolean(values.type) and not self.is_text:
            texts = {str(int(text == "true")) for text in texts}
        return not (self.checks and texts) or self.checks.accept(texts)

    def would_round(self, values: pa.Array) -> bool:
        """Whether the database would drop digits or a time of day, which it does without a word."""
        if self.dialect == "sqlite":
            return False
        if isinstance(self.type, sa.Date):
            return not pa.types.is_date(values.type) and _any_match(values, r"\d[ T][0:.]*[1-9]")
        places = self._decimal_places
        if places is None or _most_places(values.type) <= places:
            return False
        return _any_match(values, rf"\.\d{{{places}}}0*[1-9]")

    @property
    def _decimal_places(self) -> int | None:
        type_ = self.type
        if isinstance(type_, sa.Integer):
            return 0
        if isinstance(type_, mysql.DATETIME | mysql.TIMESTAMP | mysql.TIME):
            return type_.fsp or 0
        if isinstance(type_, postgresql.TIMESTAMP | postgresql.TIME):
            return 6 if type_.precision is None else type_.precision
        if isinstance(type_, sa.Numeric) and not isinstance(type_, sa.Float) and type_.precision:
            return max(type_.scale or 0, 0)
        return None

    def _accepts(self, is_bytes: bool, text: str) -> bool:
        type_ = self.type
        if isinstance(type_, sa.Enum):
            return text in type_.enums
        if isinstance(type_, sa.Boolean):
            return text.lower() in _BOOLEANS
        if isinstance(type_, sa.Integer) and not isinstance(type_, mysql.BIT):
            return text in _BOOLEANS[:2] or self._is_in_range(Decimal(text))
        if isinstance(type_, sa.Float | sa.Numeric):
            number, digits = Decimal(text), None if self._decimal_places is None else type_.precision
            return not digits or number.is_nan() or abs(number) < 10 ** (digits - (self._decimal_places or 0))
        if isinstance(type_, postgresql.HSTORE):
            return text.startswith("{") or "=>" in text or not text
        if isinstance(type_, sa.ARRAY):
            return text.startswith(("[", "{"))
        if isinstance(type_, sa.Date | sa.DateTime) and self.dialect == "mysql" and _ZERO_IN_DATE.match(text):
            return True
        for kinds, parse in _PARSERS:
            if isinstance(type_, kinds) and not is_bytes:
                parse(text)
        return True

    def _is_in_range(self, number: Decimal) -> bool:
        usual = 32 if self.dialect in ("postgres", "mysql") else 64
        bits = next((bits for kind, bits in _INTEGER_BITS if isinstance(self.type, kind)), usual)
        lowest = 0 if getattr(self.type, "unsigned", False) else -(2 ** (bits - 1))
        return bool(lowest <= number < lowest + 2**bits)


def _moment(text: str) -> object:
    return text.endswith("infinity") or dt.datetime.fromisoformat(text)


_PARSERS: tuple[tuple[tuple[type, ...], Callable[[str], object]], ...] = (
    ((sa.Date, sa.DateTime), _moment),
    ((postgresql.TIME,), dt.time.fromisoformat),
    ((sa.Uuid,), uuid.UUID),
    ((sa.JSON,), json.loads),
    ((postgresql.INET, postgresql.CIDR), ipaddress.ip_interface),
)


def _most_places(type_: pa.DataType) -> float:
    if pa.types.is_integer(type_):
        return 0
    return type_.scale if pa.types.is_decimal(type_) else _PLACES_BY_UNIT.get(getattr(type_, "unit", ""), math.inf)


def _any_match(values: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(as_text(values), pattern)).as_py())
