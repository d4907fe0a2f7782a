"""The masks, one declaration each, and the keys that they use."""

from typing import Any

from airflow_governance.masks.generalize import Generalize
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.mask import Mask, parse_one_of
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.scrub import Scrub
from airflow_governance.masks.simple import Drop, Keep, Nullify

MASKS: dict[str, type[Mask]] = {kind.name: kind for kind in (Drop, Nullify, Redact, Generalize, Hash, Scrub, Keep)}
"""By name, the most protective first."""


def parse_mask(value: Any) -> Mask:
    return parse_one_of(MASKS, value)


__all__ = ["MASKS", "Drop", "Generalize", "Hash", "Keep", "Mask", "Nullify", "Redact", "Scrub", "parse_mask"]
