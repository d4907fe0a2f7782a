from functools import partial

import pyarrow as pa
import pytest
from fastfpe import ff1
from hypothesis import given
from hypothesis import strategies as st
from stdnum import iban, luhn

from airflow_governance.masks import EncryptFormat
from airflow_governance.masks.encrypt_format import Permutation
from airflow_governance.masks.mask import UnfitValueError
from tests.masks.applying import masked, subkeys

KEY = "2B7E151628AED2A6ABF7158809CF4F3CEF4359D8D580AA4F7F036D6F04FC6A94"
DIGITS, BASE_36 = "0123456789", "0123456789abcdefghijklmnopqrstuvwxyz"
TWEAK, LONG_TWEAK = "39383736353433323130", "3737373770717273373737"


def restored(parameters, values):
    return EncryptFormat(**parameters).inverse().bind(subkeys())(pa.array(values)).to_pylist()


@pytest.mark.parametrize(
    ("bits", "tweak", "alphabet", "expected"),
    [
        (128, "", DIGITS, "2433477484"),
        (128, TWEAK, DIGITS, "6124200773"),
        (128, LONG_TWEAK, BASE_36, "a9tv40mll9kdu509eum"),
        (192, "", DIGITS, "2830668132"),
        (192, TWEAK, DIGITS, "2496655549"),
        (192, LONG_TWEAK, BASE_36, "xbj3kv35jrawxv32ysr"),
        (256, "", DIGITS, "6657667009"),
        (256, TWEAK, DIGITS, "1001623463"),
        (256, LONG_TWEAK, BASE_36, "xs8a0azh2avyalyzuwd"),
    ],
)
def test_nists_samples(bits, tweak, alphabet, expected):
    key, plaintext = KEY[: bits // 4], alphabet[: len(expected)]
    assert ff1.encrypt(key, tweak, alphabet, plaintext) == expected
    assert ff1.decrypt(key, tweak, alphabet, expected) == plaintext


def test_punctuated_digits_are_plain_ff1():
    assert Permutation(partial(ff1.encrypt, KEY))("(012) 345-6789") == "(665) 766-7009"


@pytest.mark.parametrize(
    ("parameters", "value", "stored"),
    [
        ({}, "312-58-7741", "119-11-9852"),
        ({}, "0012345", "0912634"),
        ({}, "Kim.Lee7@example.org", "Dvg.Atw1@ppdiddr.moz"),
        ({"keep_first": 1, "keep_last": 4}, "+1 415 555 2600", "+1 415 898 2600"),
        ({"checksum": "luhn", "keep_first": 6}, "4111 1111 1111 1111", "4111 1165 3739 8473"),
        ({"checksum": "iban"}, "GB82 WEST 1234 5698 7654 32", "GB66 FQDT 6950 8763 8842 31"),
    ],
)
def test_stored_values_never_change(parameters, value, stored):
    assert masked({"encrypt_format": parameters}, [value]) == [stored]
    assert restored(parameters, [stored]) == [value]


@given(st.integers(10**5, 10**17))
def test_an_integer_and_its_text_agree(number):
    assert masked("encrypt_format", [str(number)]) == [str(*masked("encrypt_format", [number]))]


@given(st.text(DIGITS, min_size=13, max_size=18), st.sampled_from(DIGITS), st.sampled_from([0, 6]))
def test_a_card_stays_valid_or_invalid(body, wrong, kept):
    cards, parameters = [body + luhn.calc_check_digit(body), body + wrong], {"checksum": "luhn", "keep_first": kept}
    results = masked({"encrypt_format": parameters}, cards)
    assert list(map(luhn.checksum, results)) == list(map(luhn.checksum, cards))
    assert results[0][:kept] == body[:kept]
    assert restored(parameters, results) == cards


@given(st.from_regex(r"[A-Z]{4}[0-9]{14}", fullmatch=True))
def test_an_iban_stays_valid(account):
    valid = iban.format(f"GB{iban.calc_check_digits(f'GB00{account}')}{account}")
    results = masked({"encrypt_format": {"checksum": "iban"}}, [valid, f"GB50{account}"])
    assert iban.is_valid(results[0])
    assert results[0] != valid
    assert restored({"checksum": "iban"}, results) == [valid, f"GB50{account}"]


@pytest.mark.parametrize(
    ("parameters", "value", "why"),
    [
        ({}, "12345", "too short"),
        ({}, "Kim", "too short"),
        ({}, "--", "too short"),
        ({"keep_first": 3, "keep_last": 4}, "312-58-7741", "too short"),
        ({"keep_last": 40}, "312-58-7741", "too short"),
        ({}, "Иванов 1234567", "outside ASCII"),
        ({}, "1" * 300, "more than 256"),
        ({"checksum": "luhn"}, "card 4111111111111111", "has letters"),
        ({"checksum": "iban"}, "312587741", "not an IBAN"),
    ],
)
def test_an_unfit_value_fails_or_becomes_null(parameters, value, why):
    with pytest.raises(UnfitValueError, match=why):
        masked({"encrypt_format": parameters}, [value])
    assert masked({"encrypt_format": parameters | {"unfit": "nullify"}}, [value]) == [None]
