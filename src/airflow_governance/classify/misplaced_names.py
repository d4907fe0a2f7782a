"""Evidence from names that stand among the values: a header that was read as a row, or a column of attribute names."""

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import as_a_whole, lexicon
from airflow_governance.classify.arrays import text_array
from airflow_governance.classify.column import Column, ColumnSample
from airflow_governance.classify.data_class import DataClass, Kind
from airflow_governance.classify.field_names import FieldNames
from airflow_governance.classify.naming import is_numbered, split_words
from airflow_governance.classify.patterns import LETTERS
from airflow_governance.classify.vocabulary import FIELD_WORDS, VALUE_WORDS
from airflow_governance.model.findings import Finding

_WORDS = rf"[{LETTERS}_ .,'/-]+\d?"
_FITTING = 0.8
_MOST_ATTRIBUTES = 50
"""In a column whose own name doesn't say that it holds them."""


def by_buried_header(column: Column, fields: FieldNames) -> list[Finding]:
    """One cell names a class, and the other values, or those below it, have its shape."""
    names = [text for text, name in fields.among(column.texts).items() if name.is_plain]
    if len(names) != 1:
        return []
    is_header = pc.is_in(column.texts, text_array(names))
    # Files that were joined end to end repeat their header, but not as often as a category recurs.
    if is_header.true_count > max(1, len(column) // 20):
        return []
    is_value, start = pc.invert(is_header), pc.indices_nonzero(is_header)[0].as_py()
    parts = [_column_of(column.texts[first:].filter(is_value[first:])) for first in {0, start}]
    return [
        Finding(each.name, each.classification, 0.6, None, "one of its values is a header that suggests it")
        for each in fields.classes_of(names[0])
        if any(_fits(part, each) for part in parts)
    ]


def by_attribute_names(column: Column, table: list[Column], fields: FieldNames) -> list[Finding]:
    """The classes that another column names, if this one holds the values of an attribute and value table."""
    if is_value_column(column.sample.name):
        beside = [other for other in table if other is not column]
    elif is_numbered(column.sample.name) and column.before is not None:
        beside = [column.before]
    else:
        return []
    return [
        Finding(each.name, each.classification, 0.7, None, "another column names it")
        for other in beside
        for each in _attributes(other, column, fields)
    ]


def is_value_column(name: str) -> bool:
    return not VALUE_WORDS.isdisjoint(split_words(name))


def _attributes(names: Column, values: Column, fields: FieldNames) -> list[DataClass]:
    """Samples are not aligned by row, so a name counts when about as many values as it has could be of its class."""
    is_declared = not FIELD_WORDS.isdisjoint(split_words(names.sample.name)[-1:])
    if names.kind is not Kind.TEXT or not (is_declared or names.distinct <= _MOST_ATTRIBUTES):
        return []
    found = {
        each.name: each
        for text in fields.among(names.texts)
        for each in fields.classes_of(text)[:1]
        if values.share(each.shape or ".+") >= pc.is_in(names.texts, text_array([text])).true_count / len(names) / 2
    }
    # A single such word may be a category: `email` as a channel, or `income` in a ledger.
    if is_declared:
        return list(found.values())
    return list(found.values()) if len(found) > 1 and values.distinct > names.distinct else []


def _fits(values: Column, data_class: DataClass) -> bool:
    if not data_class.shape or values.share(data_class.shape) < (1 if data_class.strict else _FITTING):
        return False
    if values.share(_WORDS) < 0.5:
        return True
    # Any word has the shape of a name or a password, so words must also be known as values of the class.
    ordinary = values.share(_WORDS, lexicon.is_ordinary_word)
    is_known = any(values.share(sign.pattern, sign.check) >= 0.1 for sign in data_class.signs if sign.check)
    return is_known and ordinary < 0.3 and as_a_whole.varied(values)


def _column_of(texts: pa.Array) -> Column:
    return Column(ColumnSample("", texts, texts.type))
