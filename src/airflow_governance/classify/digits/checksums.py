"""Checks on single values. Each imports its library on first use, because most tables need none of them."""

import importlib
import ipaddress
import re
from collections.abc import Callable

_ISSUED_CARD = re.compile(
    r"4\d{12}(?:\d{3}|\d{5,6})?"  # Visa, V Pay
    r"|(?:5[1-5]|2[2-7])\d{14}|220[0-5]\d{13,15}"  # Mastercard, Mir, Borica
    r"|3[47]\d{13}"  # American Express
    r"|3[0689]\d{12,17}"  # Diners Club, Hipercard
    r"|35\d{14,17}|2131\d{11}"  # JCB
    r"|1\d{14}"  # UATP, and JCB's 1800
    r"|(?:5[06-8]|6\d|0604)\d{8,17}"  # Discover, UnionPay, Maestro, RuPay, Elo, Verve, Dankort
    r"|8[12]\d{14,17}|31\d{17}"  # UnionPay, RuPay, T-Union
    r"|(?:8600|9112|9704|9792|9860)\d{12}(?:\d{3})?"  # Uzcard, Belkart, Napas, Troy, Humo
)


def digits_of(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)


def passes_luhn(text: str) -> bool:
    # stdnum's own takes longer to import than a whole table takes to classify.
    digits = [int(digit) for digit in reversed(digits_of(text))]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0


def has_an_issuer(digits: str) -> bool:
    return _ISSUED_CARD.fullmatch(digits) is not None


def is_card(text: str) -> bool:
    """One number in ten passes Luhn, so an issuer must also have that prefix at that length."""
    digits = digits_of(text)
    return 12 <= len(digits) <= 19 and has_an_issuer(digits) and passes_luhn(digits)


def valid_as(*modules: str) -> Callable[[str], bool]:
    """A check that any of these python-stdnum modules, such as `br.cpf`, accepts a value."""
    return _Stdnum(modules).accepts


class _Stdnum(tuple[str, ...]):
    def accepts(self, text: str) -> bool:
        try:
            return any(importlib.import_module(f"stdnum.{module}").is_valid(text) for module in self)
        except KeyError:
            # stdnum stumbles on a Chinese number that has passed its checks, where it doesn't know the county.
            return True


def is_international_phone(text: str) -> bool:
    import phonenumbers

    if text.count(".") == 1:
        return False
    try:
        number = phonenumbers.parse(text)
    except phonenumbers.NumberParseException:
        return False
    return phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE


def is_phone_without_its_plus(digits: str) -> bool:
    """A spreadsheet takes +447400123456 for a number. Many others have a phone's length, so it has to be in use."""
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(f"+{digits}"))
    except phonenumbers.NumberParseException:
        return False


def is_ipv6(text: str) -> bool:
    try:
        ipaddress.IPv6Interface(text)
    except ValueError:
        return False
    return True


def is_not_file_name(email: str) -> bool:
    """`logo@2x.png` has the form of an email."""
    return not email.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".js", ".css"))
