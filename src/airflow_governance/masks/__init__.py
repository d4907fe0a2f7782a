"""The masks, one declaration each, and the keys that they use."""

from airflow_governance.masks.generalize import Generalize
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.mask import Mask
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.simple import Drop, Keep, Nullify

MASKS: dict[str, type[Mask]] = {kind.name: kind for kind in (Drop, Nullify, Redact, Generalize, Hash, Keep)}
"""By name, the most protective first."""

__all__ = ["MASKS", "Drop", "Generalize", "Hash", "Keep", "Mask", "Nullify", "Redact"]
