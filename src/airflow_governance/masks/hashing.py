"""Keyed tokens: `gh1_`, six hex digits that name the key, `_`, and a 96-bit keyed BLAKE2s digest."""

import hashlib
import math
from binascii import hexlify
from collections import deque
from collections.abc import Iterator
from functools import partial
from itertools import repeat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from airflow_governance.datasets.text import as_text, joined
from airflow_governance.masks.arrays import change_where, on_distinct
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Transform

_BASE_32 = np.frombuffer(b"abcdefghijklmnopqrstuvwxyz234567", np.uint8)
_DIGEST_BYTES = 12
_STATES_AT_ONCE = 256
_DIGEST = f"[0-9a-f]{{{2 * _DIGEST_BYTES}}}"


class Hash(Deterministic):
    """Writes a keyed token. Equal values get equal tokens in every table, type and run."""

    name = "hash"
    keeps = ("joins", "uniqueness")

    length: int | None = Field(
        default=None,
        ge=12,
        le=32,
        description="Writes so many letters and digits, for a column too narrow for a token.",
    )

    @property
    def disclosure(self) -> float:
        """Of two lengths, the shorter fits both columns."""
        return self.length or math.inf

    @property
    def gives_text(self) -> bool:
        return True

    def bind(self, subkeys: Subkeys) -> Transform:
        if self.length:
            short = hashlib.blake2s(key=self.subkey(subkeys, "-short"), digest_size=self.length)
            return lambda values: on_distinct(canonical(values), partial(_short_tokens, short))
        key_id = self.subkey(subkeys, "-id")[:3].hex()
        keyed = hashlib.blake2s(key=self.subkey(subkeys), digest_size=_DIGEST_BYTES)
        return lambda values: on_distinct(canonical(values), partial(_tokens, f"gh1_{key_id}_", keyed))

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), f"^gh1_[0-9a-f]{{6}}_{_DIGEST}$")).as_py())


def _tokens(prefix: str, keyed: "hashlib.blake2s", texts: pa.Array) -> pa.Array:
    # A token of this very key stays as it is.
    is_own = pc.starts_with(texts, prefix)
    if is_own.true_count:
        is_own = pc.match_substring_regex(texts, f"^{prefix}{_DIGEST}$")
    return change_where(texts, pc.invert(is_own), lambda new: joined(prefix, _hex_digests(keyed, new)))


def _hex_digests(keyed: "hashlib.blake2s", texts: pa.Array) -> pa.Array:
    return _cut(hexlify(digests(keyed, texts)), 2 * keyed.digest_size)


def _short_tokens(keyed: "hashlib.blake2s", texts: pa.Array) -> pa.Array:
    symbols = _BASE_32[np.frombuffer(digests(keyed, texts), np.uint8) % len(_BASE_32)]
    return _cut(symbols.tobytes(), keyed.digest_size)


def _cut(symbols: bytes, width: int) -> pa.Array:
    texts = pa.Array.from_buffers(pa.binary(width), len(symbols) // width, [None, pa.py_buffer(symbols)])
    return texts.cast(pa.binary()).view(pa.string())


def digests(keyed: "hashlib.blake2s", texts: pa.Array) -> bytes:
    """End to end. The loops run in C, on as many states at once as the processor's cache holds."""
    found, values, blake = list[bytes](), texts.view(pa.binary()).to_pylist(), hashlib.blake2s
    for start in range(0, len(values), _STATES_AT_ONCE):
        some = values[start : start + _STATES_AT_ONCE]
        states = list(map(blake.copy, repeat(keyed, len(some))))
        deque(map(blake.update, states, some), maxlen=0)
        found.append(b"".join(map(blake.digest, states)))
    return b"".join(found)


def digests_as_numbers(keyed: "hashlib.blake2s", texts: pa.Array) -> Iterator[int]:
    found, size = digests(keyed, texts), keyed.digest_size
    return (int.from_bytes(found[start : start + size]) for start in range(0, len(found), size))
