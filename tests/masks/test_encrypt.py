import datetime as dt
import uuid
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_governance.datasets.text import JSON
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import UsageError
from airflow_governance.protect.restoring import Restorer
from tests.masks.applying import KEYS, applied, masked, subkeys

BOTH = pytest.mark.parametrize("mask", ["encrypt", "encrypt_deterministic"])
INT64 = st.integers(-(2**63), 2**63 - 1)
TYPES = {
    pa.string(): st.text(),
    pa.binary(): st.binary(),
    pa.binary(2): st.binary(min_size=2, max_size=2),
    pa.bool_(): st.booleans(),
    pa.int8(): st.integers(-128, 127),
    pa.int64(): INT64,
    pa.uint64(): st.integers(0, 2**64 - 1),
    pa.float32(): st.floats(width=32),
    pa.float64(): st.floats(),
    pa.decimal128(38, 10): st.decimals(-(10**15), 10**15, places=10),
    pa.decimal256(50, 2): st.decimals(-1000, 1000, places=2),
    pa.date32(): st.integers(-(2**31), 2**31 - 1) | st.integers(-800_000, 3_000_000),
    pa.timestamp("ms"): INT64 | st.integers(-(10**13), 10**13),
    pa.timestamp("ns"): st.integers(-(9 * 10**18), 9 * 10**18),
    pa.timestamp("us", "Asia/Kolkata"): st.integers(-(10**16), 10**16),
    pa.time32("ms"): st.integers(0, 86_399_999),
    pa.time64("ns"): st.integers(0, 86_400 * 10**9 - 1),
    pa.duration("us"): INT64,
    pa.uuid(): st.uuids().map(lambda each: each.bytes),
    JSON: st.sampled_from(['"7"', "7.0", '{"a": [1, null]}', '""']),
    pa.list_(pa.string()): st.lists(st.none() | st.text(), max_size=3),
    pa.struct([("a", pa.int32()), ("b", pa.string())]): st.tuples(st.integers(0, 9), st.text()),
    pa.map_(pa.string(), pa.int64()): st.lists(st.tuples(st.text(), INT64), max_size=3),
}


def opened(ciphertexts, keys=KEYS):
    batch = pa.record_batch({"c": pa.array(ciphertexts, pa.string())})
    return Restorer(subkeys(keys), ["c"], as_text_only=False)(batch)[0]


@BOTH
@pytest.mark.parametrize("type_", TYPES, ids=str)
@settings(max_examples=20)
@given(data=st.data())
def test_every_type_comes_back(mask, type_, data):
    values = pa.array([*data.draw(st.lists(TYPES[type_], min_size=1, max_size=5)), None], type_)
    restored = opened(applied(mask, values, audience="research"))
    if pa.types.is_floating(type_):
        assert (restored.type, repr(restored.to_pylist())) == (type_, repr(values.to_pylist()))
    else:
        assert restored == (
            values.cast(pa.int64()) if (mask, type_) == ("encrypt_deterministic", pa.int8()) else values
        )


STORED = [
    "312-58-7741",
    7,
    0.1,
    True,
    Decimal("2.50"),
    b"\x00\xff",
    dt.date(1983, 4, 17),
    dt.time(3, 4, 5),
    dt.datetime(2020, 1, 2, 3, 4, 5, 600_000, dt.UTC),
    uuid.UUID(int=7),
]


def vectors(mask):
    lines = (line.split() for line in Path(__file__).with_name("ciphertexts.txt").read_text().splitlines())
    return [ciphertext for name, ciphertext in lines if name == mask]


def test_stored_ciphertexts_open_and_deterministic_ones_are_made_again():
    for value, ciphertext in zip(STORED, vectors("encrypt_deterministic"), strict=True):
        assert opened([ciphertext]) == pa.array([value])
        assert masked("encrypt_deterministic", [value]) == [ciphertext]
    assert [opened([each])[0].as_py() for each in vectors("encrypt")] == ["312-58-7741", [1, 2]]


@BOTH
def test_a_change_to_any_character_a_cut_and_another_key_all_fail(mask):
    (ciphertext,) = masked(mask, ["312-58-7741"])
    changed = {ciphertext[:at] + new + ciphertext[at + 1 :] for at in range(len(ciphertext)) for new in "01adxA_"}
    for each in changed - {ciphertext} | {ciphertext[:length] for length in range(15, len(ciphertext))}:
        with pytest.raises(UsageError, match=r"does not open|no key of version"):
            opened([each])
    with pytest.raises(UsageError, match="A ciphertext in 'c' does not open"):
        opened([ciphertext], Keyring.generate().rotated())


def test_equal_values_differ_under_encrypt_and_short_ones_are_of_one_length():
    ciphertexts = masked("encrypt", ["male", "male", "female"])
    assert (len(set(ciphertexts)), len(set(map(len, ciphertexts)))) == (3, 1)


def test_encrypt_uses_the_newest_key_and_old_ciphertexts_still_open():
    old, new = (masked("encrypt", ["a"], keys=keys)[0] for keys in (Keyring({1: KEYS.masters[1]}), KEYS))
    assert (old[:6], new[:6]) == ("ge1_1_", "ge1_2_")
    assert opened([old, new]).to_pylist() == ["a", "a"]


@BOTH
def test_only_a_true_ciphertext_of_the_mask_passes_unchanged(mask):
    (own,) = masked(mask, ["a"])
    forged = [own[:15] + "312-58-7741", own[:-8] + "31258774"]
    again = masked(mask, [own, None, *forged])
    assert again[0] == own
    assert opened(again[2:]).to_pylist() == forged


def test_integers_of_any_width_join():
    assert masked("encrypt_deterministic", pa.array([7], pa.int32())) == masked("encrypt_deterministic", [7])


def test_a_nested_value_carries_nothing_of_the_rows_beside_it():
    (ciphertext, _) = masked("encrypt", [["a"], ["b" * 5000]])
    assert len(ciphertext) < 2000
