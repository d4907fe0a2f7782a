"""Format-preserving encryption with FF1. Stored values depend on each step here, so none of them ever changes."""

import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from string import ascii_lowercase, ascii_uppercase, digits
from typing import Literal, Self

import pyarrow as pa
from fastfpe import ff1
from pydantic import Field, PrivateAttr, model_validator

from airflow_governance.datasets.text import as_text
from airflow_governance.masks.arrays import each_distinct
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Transform, UnfitValueError

_SMALLEST_DOMAIN = 1_000_000
"""From NIST SP 800-38G, revision 1."""
_LONGEST = 256
_ALPHABETS = {each: alphabet for alphabet in (digits, ascii_lowercase, ascii_uppercase) for each in alphabet}
_PUNCTUATION = re.compile("([^0-9A-Za-z]+)")
_IBAN = re.compile(r"[A-Z]{2}(?!0[01]|99)\d\d[0-9A-Z]+")
_LETTERS_AS_NUMBERS = {ord(letter): str(int(letter, 36)) for letter in ascii_uppercase}
_DOUBLED = str.maketrans(digits, "0246813579")


class EncryptFormat(Deterministic):
    """Encrypts with FF1. A digit stays a digit, a letter a letter of its case, and punctuation stays in its place."""

    name = "encrypt_format"
    takes = ("text", "integers")
    keeps = ("joins", "uniqueness", "reversibility", "type", "format")

    keep_first: int = Field(default=0, ge=0, description="How many letters and digits stay at the start.")
    keep_last: int = Field(default=0, ge=0, description="How many letters and digits stay at the end.")
    checksum: Literal["luhn", "iban"] | None = Field(
        default=None, description="`luhn` or `iban`: a value whose check digits are right stays so."
    )
    unfit: Literal["fail", "nullify"] = Field(
        default="fail", description="What a value that can't be encrypted safely does: `fail` or `nullify`."
    )
    _decrypts: bool = PrivateAttr(False)

    @model_validator(mode="after")
    def _can_change_the_check_digits(self) -> Self:
        if (self.checksum == "luhn" and self.keep_last) or (self.checksum == "iban" and self.keep_first):
            raise ValueError("the check digits have to change, so luhn takes no keep_last and iban no keep_first")
        return self

    def inverse(self) -> Self:
        inverse = self.model_copy(update={"unfit": "fail"})
        inverse._decrypts = not self._decrypts
        return inverse

    def restores(self, values: pa.Array, masked: pa.Array, subkeys: Subkeys) -> bool:
        return bool(self.inverse().bind(subkeys)(masked).equals(values))

    @property
    def disclosure(self) -> float:
        return self.keep_first + self.keep_last

    def bind(self, subkeys: Subkeys) -> Transform:
        cipher = partial(ff1.decrypt if self._decrypts else ff1.encrypt, self.subkey(subkeys).hex())
        permutation = Permutation(cipher, self.keep_first, self.keep_last, self.checksum)

        def or_null(text: str) -> str | None:
            try:
                return permutation(text)
            except UnfitValueError as error:
                if self.unfit == "nullify":
                    return None
                advice = "" if self._decrypts else ". Choose another mask, or add `unfit: nullify`"
                raise UnfitValueError(f"{error}{advice}") from None

        return lambda values: each_distinct(as_text(values), or_null).cast(values.type)


@dataclass(frozen=True)
class Permutation:
    """Each step is its own inverse but for the cipher, so the same steps encrypt and decrypt."""

    cipher: Callable[[str, str, str], str]
    """FF1 with its key. It takes a tweak in hex, an alphabet and a message."""
    keep_first: int = 0
    keep_last: int = 0
    checksum: str | None = None

    def __call__(self, text: str) -> str:
        if not text.isascii() or len(text) > _LONGEST:
            raise UnfitValueError(f"a value has characters outside ASCII, or more than {_LONGEST}")
        pieces = _PUNCTUATION.split(text)
        before = "".join(pieces[::2])
        after = self._checked(before)
        # An integer can't start with 0, and has to get the same result as its text.
        while text.removeprefix("-").isdigit() and (after[0] == "0") != (before[0] == "0"):
            after = self._checked(after)
        start = 0
        for place in range(0, len(pieces), 2):
            end = start + len(pieces[place])
            pieces[place], start = after[start:end], end
        return "".join(pieces)

    def _checked(self, symbols: str) -> str:
        """Check digits stay as far from the right ones as they were, so that wrong ones can be restored too."""
        if self.checksum is None:
            return self._permuted(symbols)
        if self.checksum == "luhn":
            if not symbols.isdigit():
                raise UnfitValueError("a value with a Luhn checksum has letters, or no digits")
            body = self._permuted(symbols[:-1])
            return body + str((_luhn_sum(symbols) - _luhn_sum(body + "0")) % 10)
        if not _IBAN.fullmatch(symbols):
            raise UnfitValueError("a value is not an IBAN in capitals")
        country, account = symbols[:2], self._permuted(symbols[4:])
        check = _as_number(symbols[4:] + symbols[:4]) - _as_number(f"{account}{country}00")
        return f"{country}{(check - 2) % 97 + 2:02}{account}"

    def _permuted(self, symbols: str) -> str:
        end = max(len(symbols) - self.keep_last, 0)
        head, secret, tail = symbols[: self.keep_first], symbols[self.keep_first : end], symbols[end:]
        tweak = f"{head}|{tail}" if head or tail else ""
        if secret.isdigit() and 10 ** len(secret) >= _SMALLEST_DOMAIN:
            return head + self.cipher(tweak.encode().hex(), digits, secret) + tail
        return head + self._mixed(secret, tweak) + tail

    def _mixed(self, secret: str, tweak: str) -> str:
        """The value is numbered among all of its shape, and that number is encrypted until it is in range again."""
        alphabets = [_ALPHABETS[each] for each in secret]
        size, number = math.prod(map(len, alphabets)), 0
        if size < _SMALLEST_DOMAIN:
            raise UnfitValueError("a value is too short: FF1 is safe from six digits or five letters up")
        for symbol, alphabet in zip(secret, alphabets, strict=True):
            number = number * len(alphabet) + alphabet.index(symbol)
        tweak = f"{tweak}|{''.join(alphabet[0] for alphabet in alphabets)}".encode().hex()
        bits = self.cipher(tweak, "01", f"{number:0{(size - 1).bit_length()}b}")
        while (number := int(bits, 2)) >= size:
            bits = self.cipher(tweak, "01", bits)
        symbols = []
        for alphabet in reversed(alphabets):
            number, place = divmod(number, len(alphabet))
            symbols.append(alphabet[place])
        return "".join(reversed(symbols))


def _luhn_sum(number: str) -> int:
    return sum(map(int, number[::-2] + number[-2::-2].translate(_DOUBLED)))


def _as_number(symbols: str) -> int:
    return int(symbols.translate(_LETTERS_AS_NUMBERS))
