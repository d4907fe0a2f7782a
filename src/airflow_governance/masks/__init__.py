"""The masks, one declaration each, and the keys that they use."""

from typing import Any

from airflow_governance.masks.generalize import Generalize
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.mask import Mask
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.simple import Drop, Keep, Nullify
from airflow_governance.model.errors import did_you_mean

MASKS: dict[str, type[Mask]] = {kind.name: kind for kind in (Drop, Nullify, Redact, Generalize, Hash, Keep)}
"""By name, the most protective first."""


def parse_mask(value: Any) -> Mask:
    """The mask that a policy file names."""
    if not isinstance(value, str) and not (isinstance(value, dict) and len(value) == 1):
        raise ValueError("a mask is a name, or one name with its parameters, as in {redact: {keep_last: 4}}")
    name, parameters = (value, None) if isinstance(value, str) else next(iter(value.items()))
    if name not in MASKS:
        raise ValueError(f"there is no mask {name!r}.{did_you_mean(name, MASKS)} The masks are {', '.join(MASKS)}")
    return MASKS[name].model_validate(parameters or {})


__all__ = ["MASKS", "Drop", "Generalize", "Hash", "Keep", "Mask", "Nullify", "Redact", "parse_mask"]
