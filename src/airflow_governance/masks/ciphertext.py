"""The stored form of a ciphertext: `ge1` or `gd1`, the key version, the scope and the encrypted bytes, apart by `_`.

Every later release has to open these. docs/keys-and-tokens.md specifies them.
"""

import os
import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM, AESSIV

from airflow_governance.datasets.text import joined
from airflow_governance.masks.keys import VERSION, Subkeys

RANDOMIZED, DETERMINISTIC = "ge1", "gd1"
SCOPE_BYTES = 4
_PURPOSES = {RANDOMIZED: "encrypt", DETERMINISTIC: "encrypt_deterministic"}
_NONCE_BYTES = 12
_BLOCK_BYTES = 16

_AFTER_FORMAT = rf"{VERSION}_[0-9a-f]{{8}}_"
CIPHERTEXT = rf"(?:ge1_{_AFTER_FORMAT}[0-9a-f]{{24}}|gd1_{_AFTER_FORMAT})(?:[0-9a-f]{{32}}){{2,}}"
LIKE_A_CIPHERTEXT = "|".join(
    [
        rf"g[ed]\d_{_AFTER_FORMAT}",
        r"g[ed]\d_.{11,16}[0-9a-f]{64}",
        rf"(?:.[ed]\d_|g.\d_|g[ed]._|g[ed]\d.){_AFTER_FORMAT}[0-9a-f]{{64}}",
    ]
)
"""What a ciphertext still matches when any one character has changed, or when its end is cut off."""
_WHOLE = re.compile(CIPHERTEXT)


class DoesNotOpenError(ValueError):
    """The key is another, or the ciphertext has changed."""


class Cipher:
    """Makes and opens the ciphertexts that start with one header."""

    def __init__(self, subkeys: Subkeys, format_: str, version: int | None, scope: str) -> None:
        key = subkeys(_PURPOSES[format_], version, scope)
        self.version, self.header = key.version, f"{format_}_{key.version}_{scope}_"
        self._cipher = AESGCM(key) if format_ == RANDOMIZED else AESSIV(key)
        self._associated = self.header.encode()

    def encrypt(self, plaintexts: Sequence[bytes]) -> pa.Array:
        # A length alone tells `male` from `female`.
        endings = [b"\x80".ljust(_BLOCK_BYTES - rest, b"\0") for rest in range(_BLOCK_BYTES)]
        padded = (each + endings[len(each) % _BLOCK_BYTES] for each in plaintexts)
        cipher, associated = self._cipher, self._associated
        if isinstance(cipher, AESSIV):
            return _as_hex(self.header, [cipher.encrypt(each, [associated]) for each in padded])
        noise = os.urandom(_NONCE_BYTES * len(plaintexts))
        nonces = (noise[start : start + _NONCE_BYTES] for start in range(0, len(noise), _NONCE_BYTES))
        pairs = zip(nonces, padded, strict=True)
        return _as_hex(self.header, [nonce + cipher.encrypt(nonce, each, associated) for nonce, each in pairs])

    def decrypt(self, body: bytes) -> bytes:
        try:
            if isinstance(self._cipher, AESSIV):
                padded = self._cipher.decrypt(body, [self._associated])
            else:
                padded = self._cipher.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], self._associated)
        except InvalidTag:
            raise DoesNotOpenError from None
        return padded.rstrip(b"\0")[:-1]


class Opener:
    """Opens any ciphertext that was made with these keys."""

    def __init__(self, subkeys: Subkeys) -> None:
        self._subkeys = subkeys
        self._by_header: dict[str, Callable[[bytes], bytes]] = {}

    def __call__(self, ciphertext: str) -> bytes:
        """:param ciphertext: A match of CIPHERTEXT."""
        header, _, body = ciphertext.rpartition("_")
        if header not in self._by_header:
            format_, version, scope = header.split("_")
            self._by_header[header] = Cipher(self._subkeys, format_, int(version), scope).decrypt
        return self._by_header[header](bytes.fromhex(body))

    def opens(self, text: str) -> bool:
        try:
            return bool(_WHOLE.fullmatch(text) and self(text))
        except DoesNotOpenError:
            return False


def _as_hex(prefix: str, items: Sequence[bytes]) -> pa.Array:
    offsets = np.zeros(len(items) + 1, np.int64)
    np.cumsum(2 * np.fromiter(map(len, items), np.int64, len(items)), out=offsets[1:])
    digits = pa.py_buffer(b"".join(items).hex().encode())
    return joined(prefix, pa.LargeStringArray.from_buffers(len(items), pa.py_buffer(offsets), digits).cast(pa.string()))
