"""The type that a column of a new table gets."""

from typing import Any

import pyarrow as pa
import sqlalchemy as sa
from sqlalchemy.dialects import mysql, postgresql

from airflow_governance.datasets.text import JSON, is_binary

SqlType = sa.types.TypeEngine[Any]

_MYSQL = ("mysql", "mariadb")
_TEXT = sa.Text().with_variant(mysql.LONGTEXT(), *_MYSQL)
_TIMESTAMPS = {"postgres": postgresql.TIMESTAMP}
_MOST_DECIMAL_DIGITS = {"sqlite": 15, "mysql": 65, "postgres": 1000}
# Longer ones would soon pass MySQL's limit on the size of a row.
_LONGEST_VARCHAR = 255


def carried_over(sql_type: SqlType, schema: str) -> SqlType | None:
    """A source's type for use in another database of its kind, or None where SQLAlchemy doesn't know it."""
    if isinstance(sql_type, postgresql.DOMAIN):
        return None
    if isinstance(sql_type, postgresql.ENUM):
        return postgresql.ENUM(*sql_type.enums, name=sql_type.name, schema=schema)
    if isinstance(sql_type, sa.ARRAY):
        item_type = carried_over(sql_type.item_type, schema)
        return item_type and postgresql.ARRAY(item_type)
    return None if isinstance(sql_type, sa.types.NullType) else sql_type


def translated(sql_type: SqlType) -> SqlType | None:
    """A source's type for a database of another kind, where it says more than the type of its values."""
    is_plain_text = isinstance(sql_type, sa.VARCHAR | sa.NVARCHAR | sa.CHAR | sa.NCHAR)
    length = getattr(sql_type, "length", None)
    return sa.Unicode(length) if is_plain_text and length and length <= _LONGEST_VARCHAR else None


def for_values(type_: pa.DataType, dialect: str) -> SqlType:
    """The type that holds all values of an Arrow type."""
    types = pa.types
    if types.is_boolean(type_):
        return sa.Boolean()
    if types.is_uint64(type_):
        return for_values(pa.decimal128(20), dialect)
    if types.is_integer(type_):
        return sa.BigInteger() if type_.bit_width + types.is_unsigned_integer(type_) > 32 else sa.Integer()
    if types.is_floating(type_):
        return sa.Double()
    if types.is_decimal(type_) and type_.precision <= _MOST_DECIMAL_DIGITS.get(dialect, 38):
        return sa.Numeric(type_.precision, type_.scale)
    if types.is_date(type_):
        return sa.Date()
    if types.is_timestamp(type_):
        return mysql.DATETIME(fsp=6) if dialect == "mysql" else _TIMESTAMPS.get(dialect, sa.DateTime)(bool(type_.tz))
    if types.is_time(type_):
        return mysql.TIME(fsp=6) if dialect == "mysql" else sa.Time()
    if is_binary(type_):
        return sa.LargeBinary().with_variant(mysql.LONGBLOB(), *_MYSQL)
    if dialect == "postgres" and types.is_duration(type_):
        return postgresql.INTERVAL()
    if dialect == "postgres" and types.is_list(type_) and not _is_document(type_.value_type):
        return postgresql.ARRAY(for_values(type_.value_type, dialect))
    # SQLite would take a column that is declared as JSON for one of numbers.
    return sa.JSON() if _is_document(type_) and dialect in ("postgres", "mysql") else _TEXT


def _is_document(type_: pa.DataType) -> bool:
    return bool(type_ == JSON or pa.types.is_nested(type_))
