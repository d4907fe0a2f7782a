"""Keyed tokens: `gh1_`, six hex digits that name the key, `_`, and a 96-bit keyed BLAKE2s digest."""

import hashlib
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import as_text
from airflow_governance.masks.arrays import as_hex, change_where, on_distinct
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Transform

_DIGEST_BYTES = 12
_DIGEST = f"[0-9a-f]{{{2 * _DIGEST_BYTES}}}"


class Hash(Deterministic):
    """Writes a keyed token. Equal values get equal tokens in every table, type and run."""

    name = "hash"
    keeps = ("joins", "uniqueness")

    @property
    def gives_text(self) -> bool:
        return True

    def bind(self, subkeys: Subkeys) -> Transform:
        key_id = self.subkey(subkeys, "-id")[:3].hex()
        keyed = hashlib.blake2s(key=self.subkey(subkeys), digest_size=_DIGEST_BYTES)
        return lambda values: on_distinct(canonical(values), partial(_tokens, f"gh1_{key_id}_", keyed))

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), f"^gh1_[0-9a-f]{{6}}_{_DIGEST}$")).as_py())


def _tokens(prefix: str, keyed: "hashlib.blake2s", texts: pa.Array) -> pa.Array:
    # A token of this very key stays as it is.
    is_new = pc.invert(pc.match_substring_regex(texts, f"^{prefix}{_DIGEST}$"))
    return change_where(texts, is_new, lambda new: as_hex(prefix, digests(keyed, new)))


def digests(keyed: "hashlib.blake2s", texts: pa.Array) -> list[bytes]:
    found, copy = [], keyed.copy
    for text in texts.view(pa.binary()).to_pylist():
        state = copy()
        state.update(text)
        found.append(state.digest())
    return found
