"""What a column is stored as, from the name of a SQL type or from an Arrow type."""

import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import pyarrow as pa
from sqlglot import exp
from sqlglot.errors import SqlglotError

from airflow_governance.datasets.text import JSON, is_binary


class Stored(StrEnum):
    UNTYPED = "untyped text"
    TEXT = "text"
    INTEGER = "integers"
    DECIMAL = "decimals"
    FLOAT = "floats"
    FLAG = "booleans"
    DATE = "dates"
    TIMESTAMP = "timestamps"
    TIME = "times"
    BINARY = "bytes"
    LIST = "lists"
    STRUCT = "structs or maps"
    DOCUMENT = "JSON"


NUMBERS = (Stored.INTEGER, Stored.DECIMAL, Stored.FLOAT)
MOMENTS = (Stored.DATE, Stored.TIMESTAMP)
TEXTS = (Stored.UNTYPED, Stored.TEXT, Stored.DOCUMENT)
"""These are judged by their values."""
LOGICAL_TYPES = {
    Stored.TEXT: "string",
    Stored.INTEGER: "integer",
    Stored.DECIMAL: "number",
    Stored.FLOAT: "number",
    Stored.FLAG: "boolean",
    Stored.DATE: "date",
    Stored.TIMESTAMP: "timestamp",
    Stored.TIME: "time",
}

_BY_NAME = {
    Stored.INTEGER: r"U?(TINY|SMALL|MEDIUM|BIG)?INT(128)?|(SMALL|BIG)?SERIAL",
    Stored.DECIMAL: r"(U|BIG)?DECIMAL\d*",
    Stored.FLOAT: r"FLOAT|U?DOUBLE",
    Stored.TEXT: r"N?(VAR|BP)?CHAR|(TINY|MEDIUM|LONG)?TEXT|UUID|ENUM",
    Stored.FLAG: "BOOLEAN",
    Stored.DATE: r"DATE(32)?",
    Stored.TIMESTAMP: r"TIMESTAMP.*|(SMALL)?DATETIME\d*",
    Stored.TIME: "TIME|TIMETZ",
    Stored.BINARY: r"(VAR)?BINARY|(TINY|MEDIUM|LONG)?BLOB",
    Stored.LIST: "ARRAY|LIST",
    Stored.STRUCT: "STRUCT|MAP|OBJECT",
    Stored.DOCUMENT: "JSONB?|VARIANT",
}
_BITS = {"TINY": 8, "SMALL": 16, "MEDIUM": 24, "BIG": 64, "128": 128}
_UNKNOWN_TO_SQLGLOT = {"int16": "smallint", "int32": "int", "int64": "bigint", "float32": "real", "float64": "double"}
_UNKNOWN_TO_SQLGLOT |= {"bytes": "varbinary", "record": "struct", "datetimeoffset": "timestamptz"}


@dataclass(frozen=True)
class StorageType:
    """
    :param name: The same for synonyms, such as INT4 and INTEGER.
    :param sizes: A text's length, or a decimal's precision and scale.
    :param bits: Of an integer or a float.
    """

    stored: Stored = Stored.UNTYPED
    name: str = ""
    sizes: tuple[int, ...] = ()
    bits: int = 0
    has_zone: bool = False

    @property
    def is_unsigned(self) -> bool:
        return self.name.startswith("U") and self.stored is Stored.INTEGER

    def __str__(self) -> str:
        return (self.name or self.stored) + (f"({', '.join(map(str, self.sizes))})" if self.sizes else "")


@cache
def type_named(text: str, dialect: str) -> StorageType:
    """A type that is not known, such as a domain, keeps its name and is untyped."""
    text = re.sub(r"(?is)\s(CHARACTER SET|COLLATE|ZEROFILL)\b.*|<(?:.*>|.*)", "", text).strip()
    try:
        parsed = exp.DataType.build(_UNKNOWN_TO_SQLGLOT.get(text.lower(), text), dialect=dialect)
    except (SqlglotError, ValueError, RecursionError):
        return StorageType(name=text.upper())
    name = parsed.this.name
    stored = next((each for each, names in _BY_NAME.items() if re.fullmatch(names, name)), None)
    if stored is None:
        return StorageType(name=text.upper())
    sizes = tuple(int(each.name) for each in parsed.expressions if each.name.isdecimal() and name != "ENUM")
    if stored is Stored.DECIMAL and sizes:
        sizes = (*sizes, 0)[:2]
    bits = next((bits for word, bits in _BITS.items() if word in name), 64 if "DOUBLE" in name else 32)
    # MySQL's TIMESTAMP is read in the session's zone, like one that has none.
    has_zone = name.endswith("TZ") and name != "TIMESTAMPNTZ" and dialect != "mysql"
    return StorageType(stored, name, sizes if stored in (Stored.TEXT, Stored.DECIMAL) else (), bits, has_zone)


def type_of(arrow_type: pa.DataType) -> StorageType:
    types = pa.types
    tests = {
        Stored.TEXT: types.is_string(arrow_type) or isinstance(arrow_type, pa.UuidType),
        Stored.INTEGER: types.is_integer(arrow_type),
        Stored.DECIMAL: types.is_decimal(arrow_type),
        Stored.FLOAT: types.is_floating(arrow_type),
        Stored.FLAG: types.is_boolean(arrow_type),
        Stored.DATE: types.is_date(arrow_type),
        Stored.TIMESTAMP: types.is_timestamp(arrow_type),
        Stored.TIME: types.is_time(arrow_type),
        Stored.BINARY: is_binary(arrow_type),
        Stored.LIST: types.is_list(arrow_type),
        Stored.STRUCT: types.is_struct(arrow_type) or types.is_map(arrow_type),
        Stored.DOCUMENT: arrow_type == JSON,
    }
    stored = next((each for each, holds in tests.items() if holds), Stored.UNTYPED)
    return StorageType(
        stored,
        sizes=(arrow_type.precision, arrow_type.scale) if stored is Stored.DECIMAL else (),
        bits=arrow_type.bit_width if stored in NUMBERS else 0,
        has_zone=bool(getattr(arrow_type, "tz", None)),
    )
