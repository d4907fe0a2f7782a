"""Keyed tokens: `gh1_`, six hex digits that name the key, `_`, and a 96-bit keyed BLAKE2s digest."""

import hashlib
from functools import partial

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field

from airflow_governance.datasets.text import as_text
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

_DIGEST_BYTES = 12
_DIGEST = f"[0-9a-f]{{{2 * _DIGEST_BYTES}}}"


class Hash(Mask):
    """Writes a keyed token. Equal values get equal tokens in every table, type and run."""

    name = "hash"
    keeps = ("joins", "uniqueness")

    domain: str = Field(default="", description="A name that separates these tokens from all others.")
    key_version: int = Field(default=1, ge=1, description="The version of the key to use.")

    @property
    def gives_text(self) -> bool:
        return True

    def bind(self, subkeys: Subkeys) -> Transform:
        key_id = subkeys("hash-id", self.key_version, self.domain)[:3].hex()
        keyed = hashlib.blake2s(key=subkeys("hash", self.key_version, self.domain), digest_size=_DIGEST_BYTES)
        return partial(_tokens, f"gh1_{key_id}_", keyed)

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), f"^gh1_[0-9a-f]{{6}}_{_DIGEST}$")).as_py())


def _tokens(prefix: str, keyed: "hashlib.blake2s", values: pa.Array) -> pa.Array:
    texts = canonical(values)
    # A blank is no identifier and must not join on other blanks. A token of this very key stays as it is.
    passes = pc.match_substring_regex(texts, f"^(?:{prefix}{_DIGEST})?$").fill_null(True)
    if not pc.any(passes).as_py():
        return _digests(prefix, keyed, texts)
    hashed = pc.invert(passes)
    return pc.replace_with_mask(texts, hashed, _digests(prefix, keyed, texts.filter(hashed)))


def _digests(prefix: str, keyed: "hashlib.blake2s", texts: pa.Array) -> pa.Array:
    digests, copy = [], keyed.copy
    for text in texts.view(pa.binary()).to_pylist():
        state = copy()
        state.update(text)
        digests.append(state.digest())
    width = len(prefix) + 2 * _DIGEST_BYTES
    tokens = np.empty((len(digests), width), np.uint8)
    tokens[:, : len(prefix)] = np.frombuffer(prefix.encode(), np.uint8)
    tokens[:, len(prefix) :] = np.frombuffer(b"".join(digests).hex().encode(), np.uint8).reshape(-1, 2 * _DIGEST_BYTES)
    offsets = np.arange(len(digests) + 1, dtype=np.int32) * width
    return pa.StringArray.from_buffers(len(digests), pa.py_buffer(offsets), pa.py_buffer(tokens))
