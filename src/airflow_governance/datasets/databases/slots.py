"""What the columns of an existing table accept."""

import datetime as dt
import ipaddress
import json
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, partial

import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.text import JSON, as_text, is_binary
from airflow_governance.model.names import fold

_INTEGER_BITS = ((mysql.TINYINT, 8), (sa.SmallInteger, 16), (mysql.MEDIUMINT, 24), (sa.BigInteger, 64))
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

    @property
    def is_required(self) -> bool:
        return not (self.nullable or self.has_default or self.is_generated)

    @property
    def is_text(self) -> bool:
        return isinstance(self.type, sa.String)

    @property
    def length(self) -> int | None:
        is_bounded = self.is_text and not isinstance(self.type, sa.Enum | mysql.SET)
        return getattr(self.type, "length", None) if is_bounded else None

    def holds(self, values: pa.Array) -> bool:
        """Whether each value is one of this type. A type that isn't known here is left for the database to judge."""
        if isinstance(self.type, sa.JSON) and (values.type == JSON or pa.types.is_nested(values.type)):
            return True
        accepts = partial(self._accepts, is_binary(values.type))
        try:
            return not self.would_round(values) and all(map(accepts, set(as_text(values.drop_null()).to_pylist())))
        except (ValueError, ArithmeticError):
            return False

    def would_round(self, values: pa.Array) -> bool:
        """Whether the database would drop digits or a time of day, which it does without a word."""
        if self.dialect == "sqlite":
            return False
        if pa.types.is_timestamp(values.type) and isinstance(self.type, sa.Date):
            return _differ(values, pc.floor_temporal(values, unit="day"))
        places = self._decimal_places
        if places is None or (pa.types.is_decimal(values.type) and values.type.scale <= places):
            return False
        if pa.types.is_integer(values.type):
            return False
        return bool(pc.any(pc.match_substring_regex(as_text(values), rf"\.\d{{{places}}}0*[1-9]")).as_py())

    @property
    def _decimal_places(self) -> int | None:
        type_ = self.type
        if isinstance(type_, sa.Integer):
            return 0
        if isinstance(type_, mysql.DATETIME | mysql.TIMESTAMP | mysql.TIME):
            return type_.fsp or 0
        if isinstance(type_, postgresql.TIMESTAMP | postgresql.TIME):
            return type_.precision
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
        if isinstance(type_, sa.ARRAY):
            return text.startswith(("[", "{"))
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


def _differ(one: pa.Array, other: pa.Array) -> bool:
    return bool(pc.any(pc.not_equal(one, other)).as_py())


@dataclass(frozen=True)
class TableRules:
    slots: tuple[Slot, ...]
    unique: tuple[frozenset[str], ...]
    """The sets of columns in which no two rows may be alike."""

    def slot(self, column: str) -> Slot | None:
        """The one of that name, or else of that name in another letter case."""
        found = self._by_folded_name.get(fold(column), [])
        found = [slot for slot in found if slot.name == column] or found
        return found[0] if len(found) == 1 else None

    def must_differ(self, slot: Slot) -> bool:
        """Whether a key could depend on this column. It doesn't if the key's other columns are unique without it."""
        return any(
            slot.name in key and not any(other <= key - {slot.name} for other in self.unique) for key in self.unique
        )

    @cached_property
    def _by_folded_name(self) -> dict[str, list[Slot]]:
        slots = defaultdict(list)
        for slot in self.slots:
            slots[fold(slot.name)].append(slot)
        return slots
