"""Encryption that `governance decrypt` undoes with nothing but the keys."""

from typing import Self

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, PrivateAttr

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import as_text, joined
from airflow_governance.masks.arrays import on_distinct, on_filled
from airflow_governance.masks.ciphertext import (
    CIPHERTEXT,
    DETERMINISTIC,
    RANDOMIZED,
    SCOPE_BYTES,
    Cipher,
    DoesNotOpenError,
    Opener,
)
from airflow_governance.masks.grants import new_scope
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Mask, Transform
from airflow_governance.masks.plaintext import plaintexts

_INTEGER = r"^(?:0|-?[1-9]\d{0,17})$"


class _Encryption(Mask):
    @property
    def gives_text(self) -> bool:
        return True

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        return self._knowing(type_)

    def restores(self, values: pa.Array, masked: pa.Array, subkeys: Subkeys) -> bool:
        is_new = pc.not_equal(as_text(values), masked)
        expected = plaintexts(values.filter(is_new), self._type or values.type).view(pa.binary()).to_pylist()
        try:
            opened = list(map(Opener(subkeys), masked.filter(is_new).to_pylist()))
        except DoesNotOpenError:
            return False
        # An integer comes back in the widest type.
        return [each.partition(b"|")[2] for each in opened] == [each.partition(b"|")[2] for each in expected]

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), f"^{CIPHERTEXT}$")).as_py())


class Encrypt(_Encryption):
    """Encrypts with AES-GCM. Equal values get different ciphertexts."""

    name = "encrypt"
    keeps = ("uniqueness", "reversibility")

    key_version: int | None = Field(default=None, ge=1, description="The version of the key. Without one, the newest.")

    def bind(self, subkeys: Subkeys) -> Transform:
        # Random nonces are safe for four billion values under one key, so each column of each run has its own.
        cipher = Cipher(subkeys, RANDOMIZED, self.key_version, new_scope(subkeys, SCOPE_BYTES))
        opener, own = Opener(subkeys), f"{RANDOMIZED}_{cipher.version}_"

        def encrypt(values: pa.Array) -> pa.Array:
            plain = plaintexts(values, self._type or values.type)
            return _but_for_own(values, on_filled(plain, lambda some: _encrypted(cipher, some)), own, opener)

        return encrypt


class EncryptDeterministic(_Encryption, Deterministic):
    """Encrypts with AES-SIV. Equal values of one type get equal ciphertexts in every table and run."""

    name = "encrypt_deterministic"
    keeps = ("joins", "uniqueness", "reversibility")

    _is_untyped: bool = PrivateAttr(False)

    def for_untyped_text(self) -> Self:
        informed = self.model_copy()
        informed._is_untyped = True
        return informed

    def bind(self, subkeys: Subkeys) -> Transform:
        scope = self.subkey(subkeys, "-scope")[:SCOPE_BYTES].hex()
        cipher, opener = Cipher(subkeys, DETERMINISTIC, self.key_version, scope), Opener(subkeys)

        def encrypt(values: pa.Array) -> pa.Array:
            encrypted = on_distinct(self._plaintexts(values), lambda some: _encrypted(cipher, some))
            return _but_for_own(values, encrypted, cipher.header, opener)

        return lambda values: on_distinct(values, encrypt) if pa.types.is_string(values.type) else encrypt(values)

    def _plaintexts(self, values: pa.Array) -> pa.Array:
        type_ = self._type or values.type
        # A key and the foreign keys that point to it may differ in width.
        is_narrow = pa.types.is_integer(type_) and type_ != pa.uint64()
        plain = plaintexts(values, pa.int64() if is_narrow else type_)
        if self._is_untyped and pa.types.is_string(type_):
            # One id with a letter in today's file must not change the ciphertexts of all the others.
            is_integer = pc.match_substring_regex(values, _INTEGER)
            return pc.if_else(is_integer, joined("int64|", values), plain) if is_integer.true_count else plain
        return plain


def _encrypted(cipher: Cipher, plain: pa.Array) -> pa.Array:
    return cipher.encrypt(plain.view(pa.binary()).to_pylist())


def _but_for_own(values: pa.Array, encrypted: pa.Array, header: str, opener: Opener) -> pa.Array:
    """A ciphertext of this very mask stays as it is. One that only looks so could hold anything."""
    if not pa.types.is_string(values.type) or not (alike := pc.starts_with(values, header)).true_count:
        return encrypted
    opens = pa.array(map(opener.opens, values.filter(alike).to_pylist()), pa.bool_())
    alike = alike.fill_null(False)
    return pc.if_else(pc.replace_with_mask(alike, alike, opens), values, encrypted)
