"""A contract's regular expressions, which the standard writes as JavaScript does."""

import re
from collections.abc import Iterator
from typing import Any

import re2

from airflow_governance.classify.patterns import compiled
from airflow_governance.model.errors import UsageError
from airflow_governance.policy.yaml_file import Address

_ESCAPE = re.compile(r"\\u([0-9A-Fa-f]{4})|\\.", re.DOTALL)
_HOLDERS = ("schema", "properties", "items", "map", "key", "value", "quality", "logicalTypeOptions")


def in_re2(pattern: object) -> str:
    if not isinstance(pattern, str):
        raise UsageError("The pattern has to be text.")
    pattern = _ESCAPE.sub(lambda found: f"\\x{{{found[1]}}}" if found[1] else found[0], pattern)
    try:
        compiled(pattern)
    except re2.error:
        raise UsageError("The pattern is not valid in RE2, which has no lookaround and no backreferences.") from None
    return pattern


def bad_patterns(part: Any, address: Address = ()) -> Iterator[tuple[Address, str]]:
    """Those that could not run, in a contract that may have any other fault too."""
    if isinstance(part, list):
        for at, item in enumerate(part):
            yield from bad_patterns(item, (*address, at))
    elif isinstance(part, dict):
        for key, value in part.items():
            if key in _HOLDERS or (key == "arguments" and part.get("metric") == "invalidValues"):
                yield from bad_patterns(value, (*address, key))
            elif key == "pattern" and isinstance(value, str):
                try:
                    in_re2(value)
                except UsageError as error:
                    yield (*address, key), str(error)[0].lower() + str(error)[1:]
