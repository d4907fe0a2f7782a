"""The statement that makes a copy a table in Athena or Hive."""

import re
from collections.abc import Sequence

import pyarrow as pa
from sqlglot import exp

from airflow_governance.datasets.text import is_binary

_TYPE = exp.DType
_INTEGERS = {8: _TYPE.TINYINT, 16: _TYPE.SMALLINT, 32: _TYPE.INT, 64: _TYPE.BIGINT}
_JSON_SERDE, _CSV_SERDE = "org.apache.hive.hcatalog.data.JsonSerDe", "org.apache.hadoop.hive.serde2.OpenCSVSerde"


def create_external_table(
    name: str, schema: pa.Schema, folder: str, format_: str, delimiter: str | None, partition_by: Sequence[str]
) -> str:
    """:param format_: `parquet`, `jsonl`, `csv` or `tsv`."""
    columns = {field.name: _column(field.name, _type_in(format_, field.type)) for field in schema}
    properties: list[exp.Expr] = []
    if partition_by:
        keys = [_column(key, _type_in("jsonl", schema.field(key).type)) for key in partition_by]
        properties.append(exp.PartitionedByProperty(this=exp.Schema(expressions=keys)))
    if format_ == "jsonl":
        properties.append(exp.RowFormatSerdeProperty(this=exp.Literal.string(_JSON_SERDE)))
    elif format_ != "parquet":
        separator = _setting("separatorChar", delimiter or ("\t" if format_ == "tsv" else ","))
        settings = exp.SerdeProperties(expressions=[separator], with_=True)
        properties.append(exp.RowFormatSerdeProperty(this=exp.Literal.string(_CSV_SERDE), serde_properties=settings))
    properties.append(
        exp.FileFormatProperty(this=exp.var("PARQUET" if format_ == "parquet" else "TEXTFILE"), hive_format=True)
    )
    properties.append(exp.LocationProperty(this=exp.Literal.string(f"{folder}/")))
    if format_ in ("csv", "tsv"):
        properties.append(_setting("skip.header.line.count", "1"))
    table = exp.table_(re.sub(r"[^a-z0-9_]+", "_", name.lower()), quoted=True)
    stored = [column for key, column in columns.items() if key not in partition_by]
    return exp.Create(
        kind="TABLE",
        this=exp.Schema(this=table, expressions=stored),
        exists=True,
        properties=exp.Properties(expressions=[exp.ExternalProperty(), *properties]),
    ).sql("hive", pretty=True)


def _column(name: str, type_: exp.DataType) -> exp.ColumnDef:
    return exp.ColumnDef(this=exp.to_identifier(name, quoted=True), kind=type_)


def _setting(key: str, value: str) -> exp.Property:
    return exp.Property(this=exp.Literal.string(key), value=exp.Literal.string(value))


def _type_in(format_: str, type_: pa.DataType) -> exp.DataType:
    types = pa.types
    # The readers of text take times and bytes only in forms of their own, and CSV's takes no empty number.
    is_text_in_json = types.is_temporal(type_) or is_binary(type_)
    if format_ in ("csv", "tsv") or (format_ == "jsonl" and is_text_in_json):
        return exp.DataType(this=_TYPE.TEXT)
    if types.is_list(type_):
        return exp.DataType(this=_TYPE.ARRAY, expressions=[_type_in(format_, type_.value_type)], nested=True)
    if types.is_map(type_):
        pair = [_type_in(format_, type_.key_type), _type_in(format_, type_.item_type)]
        return exp.DataType(this=_TYPE.MAP, expressions=pair, nested=True)
    if types.is_struct(type_):
        fields = [_column(field.name, _type_in(format_, field.type)) for field in type_]
        return exp.DataType(this=_TYPE.STRUCT, expressions=fields, nested=True)
    if types.is_decimal(type_):
        sizes = [exp.DataTypeParam(this=exp.Literal.number(size)) for size in (type_.precision, type_.scale)]
        return exp.DataType(this=_TYPE.DECIMAL, expressions=sizes)
    return exp.DataType(this=_plain_type(type_))


def _plain_type(type_: pa.DataType) -> exp.DType:
    types = pa.types
    if types.is_integer(type_) or types.is_time(type_) or types.is_duration(type_):
        return _INTEGERS[min(type_.bit_width * (1 + types.is_unsigned_integer(type_)), 64)]
    kinds = (
        (types.is_boolean, _TYPE.BOOLEAN),
        (types.is_float32, _TYPE.FLOAT),
        (types.is_floating, _TYPE.DOUBLE),
        (types.is_date, _TYPE.DATE),
        (types.is_timestamp, _TYPE.TIMESTAMP),
        (is_binary, _TYPE.BINARY),
    )
    return next((kind for matches, kind in kinds if matches(type_)), _TYPE.TEXT)
