"""The path of a field within a nested value, as it may be shown: `contacts[].email`."""

from airflow_governance.classify.field_names import FieldNames
from airflow_governance.classify.language.words import word
from airflow_governance.classify.lexicon import is_full_name

Path = tuple[str, ...]
ITEMS = "[]"
ANY_KEY = "*"
_CONTAINERS = """
    profile meta metadata details attributes properties context settings params headers entries records rows request
    identity auth history fields traits
"""


class Declared(str):
    """A key that is part of the column's type, and so is no data."""


class Usual(str):
    """A key that most of the documents have, so that it tells nothing of any one."""


def written(path: Path, names: FieldNames) -> str:
    """A key can be data, as in a map by user name, so `*` stands for each that isn't known to name a field."""
    steps = (step if step == ITEMS else f".{step if _is_a_field_name(step, names) else ANY_KEY}" for step in path)
    return "".join(steps).removeprefix(".")


def _is_a_field_name(key: str, names: FieldNames) -> bool:
    if isinstance(key, Declared) or key.lower() in _CONTAINERS.split():
        return True
    name = names.read(key)
    if name.known_share == 1 and (name.suggests or " " not in key) and not is_full_name(key):
        return True
    return (
        isinstance(key, Usual)
        and " " not in key
        and all(word(each).naming < 1.5 or len(each) < 4 for each in name.words)
    )
