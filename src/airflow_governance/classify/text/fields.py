"""Values that their key alone shows to be sensitive, in JSON and in maps."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import cache

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import patterns
from airflow_governance.classify.arrays import as_python, as_text, is_text, plain_type, text_array
from airflow_governance.classify.column import PLACEHOLDER, WRITTEN_KINDS, spread
from airflow_governance.classify.data_class import DataClass, Kind, Nature
from airflow_governance.classify.field_names import FieldNames
from airflow_governance.classify.naming import NameReader
from airflow_governance.classify.text.spans import label
from airflow_governance.classify.vocabulary import ATTRIBUTES

_KEY = re.compile(r'"([^"\\]{1,60})"\s*+:')
_WORTH_A_SECOND_PASS = 500


@cache
def _fields() -> FieldNames:
    # The class of prose is itself declared in terms of strays.
    from airflow_governance.classify.classes import BUILT_IN_CLASSES

    return FieldNames(BUILT_IN_CLASSES, NameReader(BUILT_IN_CLASSES))


def may_have_sensitive_members(documents: pa.Array, spared: Collection[str]) -> pa.Array:
    """For each JSON text, whether a key may name a sensitive class and has a value other than a flag or null."""
    member = _fields().pattern + r"""\\*"\s*:\s*(?:[\d\[{\\-]|"[^"])"""
    found = pc.match_substring_regex(documents, member)
    if found.true_count < _WORTH_A_SECOND_PASS or not (harmless := _harmless_members(documents.filter(found), spared)):
        return found
    return pc.match_substring_regex(pc.replace_substring_regex(documents, harmless, ""), member)


def _harmless_members(documents: pa.Array, spared: Collection[str]) -> str:
    """A pattern for the common keys that only resemble a sensitive one, which would have every row read in Python."""
    texts = as_text(documents) or text_array([])
    keys = {key for text in spread(texts) for key in _KEY.findall(text)}
    resembles = patterns.compiled(f'{_fields().pattern}"').search
    return "|".join(
        re.escape(f'"{key}"') + (r"\s*:\s*\d" if class_for("words", classes_under(key), spared) else "")
        for key in keys
        if key.isascii() and resembles(f'"{key}"'.encode()) and not class_for("10", classes_under(key), spared)
    )


def classes_under(key: str, outer: Sequence[DataClass] = ()) -> Sequence[DataClass]:
    """What a key says that its value is. A field of a sensitive object is sensitive, unless it only describes it."""
    if named := _fields().classes_of(key):
        # As in `clicks_email`, a number under a name that says more may count something.
        return named if _fields().read(key).is_plain else [_in_words(each) for each in named]
    describes = outer and not ATTRIBUTES.isdisjoint(_fields().read(key[-40:]).words[-1:])
    return [each for each in outer if not describes or each.nature is Nature.DATE]


def class_for(text: str, classes: Sequence[DataClass], spared: Collection[str]) -> str | None:
    """Which of its key's classes a value has. None if it may stay."""
    if not classes or any(each.name in spared for each in classes) or patterns.matches(PLACEHOLDER, text.strip()):
        return None
    kind = next((kind for kind, form in WRITTEN_KINDS.items() if patterns.matches(form, text)), Kind.TEXT)
    return next((each.name for each in classes if kind & each.kinds), None)


def labels_for_entries(keys: pa.Array, items: pa.Array, spared: Collection[str] = ()) -> dict[int, str]:
    """By place, what replaces those items of a map whose key names a sensitive class."""
    texts = as_text(keys) if is_text(plain_type(keys.type)) else None
    if texts is None or len(texts) != len(keys) or not (names := _fields().among(texts.unique())):
        return {}
    places = pc.indices_nonzero(pc.is_in(texts, text_array(names)))
    entries = zip(places.to_pylist(), texts.take(places).to_pylist(), as_python(items.take(places)), strict=True)
    return {
        place: label(found)
        for place, key, value in entries
        if value and (found := class_for(str(value), classes_under(key), spared)) and label(found) != value
    }


@cache
def _in_words(data_class: DataClass) -> DataClass:
    return replace(data_class, kinds=data_class.kinds & ~Kind.NUMBER)
