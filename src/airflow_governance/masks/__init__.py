"""The masks, one declaration each, and the keys that they use."""

from typing import Any

from airflow_governance.masks.encrypt import Encrypt, EncryptDeterministic
from airflow_governance.masks.encrypt_format import EncryptFormat
from airflow_governance.masks.fake import Fake
from airflow_governance.masks.generalize import Generalize
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.mask import Mask, parse_one_of
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.scrub import Scrub
from airflow_governance.masks.shift_date import ShiftDate
from airflow_governance.masks.shuffle import Shuffle
from airflow_governance.masks.simple import Drop, Keep, Nullify
from airflow_governance.masks.substitutes import Random, Replace

MASKS: dict[str, type[Mask]] = {
    kind.name: kind
    for kind in (
        *(Drop, Nullify, Replace, Redact, Random, Encrypt, Generalize, Fake),
        *(Hash, EncryptDeterministic, EncryptFormat, ShiftDate, Scrub, Shuffle, Keep),
    )
}
"""By name, the most protective first."""


def protection_rank(mask: Mask) -> tuple[int, float]:
    """The lower, the more protective."""
    return list(MASKS).index(mask.name), mask.disclosure


def parse_mask(value: Any) -> Mask:
    return parse_one_of(MASKS, value)


__all__ = [
    "MASKS",
    "Drop",
    "Encrypt",
    "EncryptDeterministic",
    "EncryptFormat",
    "Fake",
    "Generalize",
    "Hash",
    "Keep",
    "Mask",
    "Nullify",
    "Random",
    "Redact",
    "Replace",
    "Scrub",
    "ShiftDate",
    "Shuffle",
    "parse_mask",
    "protection_rank",
]
