"""Searches every value of an array for strays: RE2 picks the few that are worth reading."""

import re
from collections.abc import Collection

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify.arrays import bytes_array, is_binary
from airflow_governance.classify.stray_fields import may_have_sensitive_members
from airflow_governance.classify.strays import CANDIDATE, scrub

_ANY_MEMBER = r'"\s*:'
_PRINTABLE_RUN = re.compile(rb"[\t\n\r -~]{11,}")
_UNLIKE_NOISE = re.compile(rb"[a-z\d@._ ()+-]{11}|.{24}")
"""A few megabytes of compressed data hold something like `x@Y.zQ` by chance."""


def scrub_strays(values: pa.Array, spared: Collection[str] = ()) -> tuple[pa.Array, int]:
    """The strings or bytes with each self-evident identifier replaced by its kind, and how many of them changed.

    The same array comes back when none did. A value that is JSON stays valid JSON, and loses the values of keys that
    name a sensitive class.

    :param spared: Data classes whose values are left alone.
    """
    is_searchable = values.type in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary())
    texts = values if is_searchable else values.cast(pa.large_binary() if is_binary(values.type) else pa.large_string())
    suspect = _suspects(texts, spared)
    if not suspect.true_count:
        return values, 0
    before = texts.filter(suspect).cast(pa.large_binary()).to_pylist()
    scrubbed = {value: _scrub_bytes(value, spared) for value in set(before)}
    if pa.types.is_fixed_size_binary(values.type):
        scrubbed = {old: new.ljust(len(old))[: len(old)] for old, new in scrubbed.items()}
    changed = sum(scrubbed[value] != value for value in before)
    if not changed:
        return values, 0
    after = bytes_array((scrubbed[value] for value in before), pa.large_binary())
    replaced = pc.replace_with_mask(texts, suspect, after.cast(texts.type, safe=False))
    return replaced.cast(values.type), changed


def _suspects(texts: pa.Array, spared: Collection[str]) -> pa.Array:
    """The pattern of all sensitive keys is slow to compile, so it waits until some value has a key."""
    suspect = pc.match_substring_regex(texts, f"{CANDIDATE}|{_ANY_MEMBER}")
    if suspect.true_count and pc.match_substring_regex(texts.filter(suspect), _ANY_MEMBER).true_count:
        return pc.or_(pc.match_substring_regex(texts, CANDIDATE), may_have_sensitive_members(texts, spared))
    return suspect


def _scrub_bytes(value: bytes, spared: Collection[str]) -> bytes:
    def scrub_run(run: re.Match[bytes]) -> bytes:
        return _scrub_bytes(run[0], spared) if _UNLIKE_NOISE.search(run[0]) else run[0]

    try:
        text = value.decode()
    except UnicodeDecodeError:
        return _PRINTABLE_RUN.sub(scrub_run, value)
    return scrub(text, spared).encode(errors="replace")
