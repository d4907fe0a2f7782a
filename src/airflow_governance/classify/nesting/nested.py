"""The leaves of struct, list and map columns, and of structured text, as columns of their own."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import pyarrow as pa

from airflow_governance.classify.arrays import as_python, plain_type, text_array
from airflow_governance.classify.column import Column, ColumnSample, spread
from airflow_governance.classify.nesting.paths import ANY_KEY, ITEMS, Declared, Path, Usual
from airflow_governance.classify.nesting.structured import Row, maybe_structured, read_document, read_loosely
from airflow_governance.classify.vocabulary import NAMED_KEYS, NAMING_KEYS

_FIELD_NAME = re.compile(r"[^\W\d](?:[^\d@]|(?<!\d)\d{1,3}+(?=_)){0,60}\d{0,2}|[$@_]\w+")
_WIDEST_ROW = 32
_LONGEST_PATH = 16
_MOST_PATHS = 64
_FEWEST_USUAL = 3
SEPARATOR = "\x1f"
"""Between the name of a parent and that of its field."""


def nested_share(column: Column) -> float:
    """How much of the column is nested, by its type or as documents in text."""
    if pa.types.is_nested(plain_type(column.sample.type)) or isinstance(column.sample.type, pa.JsonType):
        return 1.0
    return _share(column, read_document)


def loosely_structured_share(column: Column) -> float:
    return _share(column, read_loosely)


def leaves_of(column: Column, *, loosely: bool = False) -> list[ColumnSample]:
    """One sample for each field, named after it and its parent."""
    sample = column.sample
    is_nested = pa.types.is_nested(plain_type(sample.values.type))
    documents = as_python(sample.values) if is_nested else column.texts.to_pylist()
    fields, paths = _gather([*map(read_loosely, documents)] if loosely else documents, sample.name)
    types: dict[str, pa.DataType] = {}
    if pa.types.is_nested(plain_type(sample.type)):
        for name, path, type_ in _declared_leaves(sample.type, "", sample.name, ()):
            types[name] = type_
            paths[name] = {path: None} | paths[name]
    outer = sample.paths or ((),)
    return [
        ColumnSample(
            name,
            text_array(fields.get(name, ())),
            types.get(name, pa.string()),
            paths=tuple(islice((start + path for start in outer for path in paths[name]), _MOST_PATHS)),
        )
        for name in paths
    ]


def _share(column: Column, read: Callable[[str], Any]) -> float:
    texts = maybe_structured(column.texts)
    if not len(texts):
        return 0.0
    tried = spread(texts)
    return len(texts) / len(column) * sum(isinstance(read(text), dict | list) for text in tried) / len(tried)


def _gather(documents: list[Any], name: str) -> tuple[dict[str, list[str]], dict[str, dict[Path, None]]]:
    """The values of each field, and the paths at which it was met."""
    fields: dict[str, list[str]] = defaultdict(list)
    paths: dict[str, dict[Path, None]] = defaultdict(dict)

    counts: Counter[str] = Counter()

    def note(field: str, path: Path, value: str) -> None:
        fields[field].append(value)
        paths[field][path] = None

    pending: list[tuple[str, str, Path, Any]] = [("", name, (), document) for document in reversed(documents)]
    while pending:
        parent, field, path, value = pending.pop()
        value = read_document(value) if isinstance(value, str) else value
        if isinstance(value, list):
            is_row = _is_row(value)
            for place, item in reversed(list(enumerate(value, 1))):
                inner = path if isinstance(item, tuple) else _deeper(path, ITEMS)
                pending.append((parent, f"{field} {place}" if is_row else field, inner, item))
        elif isinstance(value, dict | tuple):
            for key, item in reversed(_entries(value)):
                counts[key] += 1
                if _FIELD_NAME.fullmatch(key):
                    pending.append((field, key, _deeper(path, key), item))
                else:
                    # A key such as an email or an id is itself data.
                    note("", _deeper(path, ANY_KEY), key)
                    pending.append((parent, field, _deeper(path, ANY_KEY), item))
        elif value is not None:
            note(_joined(parent, field), path, str(value))
    usual = {key: Usual(key) for key, count in counts.items() if count >= max(_FEWEST_USUAL, len(documents) / 2)}
    for field, known in paths.items():
        paths[field] = {tuple(usual.get(step, step) for step in path): None for path in known}
    return fields, paths


def _deeper(path: Path, step: str) -> Path:
    return (*path, step) if len(path) < _LONGEST_PATH else path


def _is_row(items: list[Any]) -> bool:
    """A list that mixes numbers and words is a row too."""
    if len(items) > _WIDEST_ROW or not all(item is None or isinstance(item, str | bool) for item in items):
        return False
    return isinstance(items, Row) or len({item[0].isdigit() for item in items if item and item is not True}) > 1


def _entries(value: dict[str, Any] | tuple[Any, ...]) -> list[tuple[str, Any]]:
    """The fields of an object or of one entry of a map. In `{"key": "ssn", "value": 1}`, the key names the value."""
    if isinstance(value, tuple):
        return [(str(value[0]), value[-1])]
    by_role = {key.lower(): item for key, item in value.items()}
    label = next((by_role[key] for key in NAMING_KEYS if isinstance(by_role.get(key), str)), None)
    named = [key for key in value if key.lower() in NAMED_KEYS] if label else []
    # Reading an object under both names would double the work at each level.
    fields = [(key, item) for key, item in value.items() if key not in named or isinstance(item, str)]
    return [*fields, *((str(label), value[key]) for key in named)]


def _declared_leaves(
    type_: pa.DataType, parent: str, field: str, path: Path
) -> Iterator[tuple[str, Path, pa.DataType]]:
    """The fields that the type promises, which the sample may have no values of."""
    type_ = plain_type(type_)
    if pa.types.is_struct(type_):
        for each in type_:
            yield from _declared_leaves(each.type, field, each.name, _deeper(path, Declared(each.name)))
    elif pa.types.is_map(type_):
        if pa.types.is_nested(type_.item_type):
            yield from _declared_leaves(type_.item_type, parent, field, _deeper(path, ANY_KEY))
    elif not pa.types.is_nested(type_):
        yield _joined(parent, field), path, type_
    elif not pa.types.is_union(type_):
        yield from _declared_leaves(type_.value_type, parent, field, _deeper(path, ITEMS))


def _joined(parent: str, field: str) -> str:
    return f"{parent}{SEPARATOR}{field}" if parent else field
