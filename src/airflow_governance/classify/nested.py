"""The leaves of struct, list, map and JSON columns, as columns of their own."""

import json
import re
from collections import defaultdict
from typing import Any

import pyarrow as pa

from airflow_governance.classify.arrays import text_array
from airflow_governance.classify.column import Column, ColumnSample

_FIELD_NAME = re.compile(r"[^\W\d][^\d@]{0,60}\d{0,2}|[$@_]\w+")
_NAMING_KEYS = ("key", "name", "field", "type", "system")
SEPARATOR = "\x1f"
"""Between the name of a parent and that of its field."""


def nested_share(column: Column) -> float:
    """How much of the column is nested, by its type or as JSON in text."""
    if pa.types.is_nested(column.sample.type) or isinstance(column.sample.type, pa.JsonType):
        return 1.0
    documents = [text for text in column.probe if text[0] in "{[" and isinstance(_parse(text), dict | list)]
    return len(documents) / max(len(column.probe), 1)


def leaves_of(column: Column) -> list[ColumnSample]:
    """One sample for each field, named after it and its parent."""
    sample = column.sample
    documents = (sample.values if pa.types.is_nested(sample.values.type) else column.texts).to_pylist()
    fields = _gather(documents, sample.name)
    declared = _declared_leaves(sample.type, "", sample.name) if pa.types.is_nested(sample.type) else {}
    return [
        ColumnSample(name, text_array(fields.get(name, ())), declared.get(name, pa.string()))
        for name in {**fields, **declared}
    ]


def _parse(text: str) -> Any:
    if not text.startswith(("{", "[", '"')):
        return text
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return text


def _gather(documents: list[Any], name: str) -> dict[str, list[str]]:
    fields: dict[str, list[str]] = defaultdict(list)
    pending = [("", name, document) for document in reversed(documents)]
    while pending:
        parent, field, value = pending.pop()
        value = _parse(value) if isinstance(value, str) else value
        if isinstance(value, list):
            pending += [(parent, field, item) for item in reversed(value)]
        elif isinstance(value, dict | tuple):
            for key, item in reversed(_entries(value)):
                if _FIELD_NAME.fullmatch(key):
                    pending.append((field, key, item))
                else:
                    # A key such as an email or an id is itself data.
                    fields[""].append(key)
                    pending.append((parent, field, item))
        elif value is not None:
            fields[_joined(parent, field)].append(_written(value))
    return fields


def _entries(value: dict[str, Any] | tuple[Any, ...]) -> list[tuple[str, Any]]:
    """The fields of an object or of one entry of a map. In `{"key": "ssn", "value": 1}`, the key names the value."""
    if isinstance(value, tuple):
        return [(str(value[0]), value[-1])]
    label = next((value[key] for key in _NAMING_KEYS if isinstance(value.get(key), str)), None)
    labelled = [(label, value["value"])] if label and "value" in value else []
    return [*value.items(), *labelled]


def _declared_leaves(type_: pa.DataType, parent: str, field: str) -> dict[str, pa.DataType]:
    """The fields that the type promises, which the sample may have no values of."""
    if pa.types.is_struct(type_):
        return {name: leaf for each in type_ for name, leaf in _declared_leaves(each.type, field, each.name).items()}
    if pa.types.is_map(type_):
        return _declared_leaves(type_.item_type, parent, field) if pa.types.is_nested(type_.item_type) else {}
    if pa.types.is_nested(type_) and type_.num_fields == 1:
        return _declared_leaves(type_.field(0).type, parent, field)
    return {_joined(parent, field): type_}


def _joined(parent: str, field: str) -> str:
    return f"{parent}{SEPARATOR}{field}" if parent else field


def _written(value: Any) -> str:
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)
