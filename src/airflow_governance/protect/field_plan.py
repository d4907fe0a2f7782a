"""Whether a nested column can be masked in place, and with which masks.

A field stays in the clear only as a column would: it had values in the sample, and they were judged not to be
sensitive. Whatever can't be placed in a field has the column masked as a whole.
"""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa

from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.classify.classifier import built_in_classifier
from airflow_governance.classify.nesting.paths import ANY_KEY, ITEMS, Path, Usual, written
from airflow_governance.classify.vocabulary import NAMED_KEYS, NAMING_KEYS
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import JSON
from airflow_governance.masks import Drop, Keep, Mask, Shuffle
from airflow_governance.masks.arrays import change_leaves
from airflow_governance.model.tags import Status, Tag
from airflow_governance.policy.precedence import Decision, Precedence
from airflow_governance.protect.fields import Documents, InPlace, spelt

_MOST_PATHS = 64
"""A finding lists no more for one field, so with this many some may be missing."""
_FEWEST_USUAL = 3
_PLAIN_KEY = re.compile(r"[$@]?[^\W\d](?:[^\W\d]|[ .-]|\d{1,3}(?!\d)){0,60}")


def decide_in_place(precedence: Precedence, column: SurveyedColumn, tags: Sequence[Tag]) -> Decision | None:
    """None where the column has to be masked as a whole, or needs no mask."""
    whole = [tag for tag in tags if tag.label.data_class == NESTED_DATA.name]
    inner = [tag for tag in tags if tag not in whole and precedence.bears_on(column.name, tag)]
    if not (whole and inner) or not all(map(_is_placed, inner)) or not all(map(_is_found_here, whole)):
        return None
    precedence.refuse_denied(column.name, tags)
    if precedence.names_as_a_whole(column.name, whole[0]):
        return None
    leaves, members = _fields_of(column)
    tagged = {path for tag in inner for path in tag.fields}
    if not all(any(_overlap(path, spelt(leaf)) for leaf in leaves) for path in tagged):
        return None
    decisions: dict[Path, Decision] = {}
    for leaf, type_ in leaves.items():
        own = [tag for tag in inner if spelt(leaf) in tag.fields]
        # What is sensitive lies deeper, as in JSON within a string, or can't be told from the field's name.
        is_opaque = any(path != spelt(leaf) and _overlap(path, spelt(leaf)) for path in tagged)
        if type_ is not None and not is_opaque and (own or not _is_named_by_a_sibling(leaf, leaves)):
            decisions[leaf] = precedence.decide(column.name, type_, own)
    masks: list[tuple[Path, Mask]] = [(leaf, each.mask) for leaf, each in decisions.items()]
    if any(mask.reads or isinstance(mask, Drop | Shuffle) for _, mask in masks):
        return None
    reasons = dict.fromkeys(each.reason for each in decisions.values() if not isinstance(each.mask, Keep))
    kept = (each.kept_classes or () for each in decisions.values() if isinstance(each.mask, Keep))
    mask = InPlace(by_path=tuple(masks), members=members, spared=frozenset[str]().union(*kept))
    return Decision(mask, "; ".join(reasons), by_rule=False) if reasons else None


def _is_found_here(tag: Tag) -> bool:
    """What a person or a table upstream knows of the column could be in any field."""
    return tag.status is Status.SUGGESTED and not tag.path


def _is_placed(tag: Tag) -> bool:
    return _is_found_here(tag) and 0 < len(tag.fields) < _MOST_PATHS and not any(ANY_KEY in each for each in tag.fields)


def _overlap(one: str, other: str) -> bool:
    shorter, longer = sorted((one, other), key=len)
    return longer == shorter or longer.startswith((f"{shorter}.", shorter + ITEMS))


def _is_named_by_a_sibling(leaf: Path, leaves: Mapping[Path, object]) -> bool:
    """In `{"key": "dob", "value": …}` the sample says nothing of the values under other keys."""
    outers = (leaf[:place] for place, step in enumerate(leaf) if step.lower() in NAMED_KEYS)
    return any(
        other[:-1] == outer and other[-1].lower() in NAMING_KEYS for outer in outers for other in leaves if other
    )


def _fields_of(column: SurveyedColumn) -> tuple[dict[Path, pa.DataType | None], frozenset[Path]]:
    """The type of each field, None for one that can't be judged, and the keys of JSON that are no data."""
    leaves: dict[Path, pa.DataType | None] = {}

    def note(path: Path, values: pa.Array) -> pa.Array:
        is_plain = not pa.types.is_nested(values.type) and values.type != JSON
        leaves[path] = values.type if is_plain and values.null_count < len(values) else None
        return values

    if pa.types.is_struct(column.type) or pa.types.is_list(column.type):
        change_leaves(column.sample, note)
    if column.type not in (JSON, pa.string()) or (documents := Documents.read(column.sample)).left_out:
        return leaves, frozenset()
    members = _names_of_fields(documents, len(column.sample))
    for path in documents.leaves:
        if all(step == ITEMS or path[: place + 1] in members for place, step in enumerate(path)):
            leaves[path] = pa.string()
    return leaves, members


def _names_of_fields(documents: Documents, count: int) -> frozenset[Path]:
    """By the same test as for showing a key in a profile."""
    names, usual = built_in_classifier().fields, max(_FEWEST_USUAL, count / 2)
    keys = {path: Usual(path[-1]) if seen >= usual else path[-1] for path, seen in documents.members.items()}
    # In `{"hiv": true}` it is the key that tells.
    ticked = {path for path, places in documents.leaves.items() if all(each[key] is True for each, key in places)}
    return frozenset(
        path
        for path, key in keys.items()
        if _PLAIN_KEY.fullmatch(key)
        and written((key,), names) == key
        and (isinstance(key, Usual) or path not in ticked)
    )
