"""Each property that a mask declares, on each kind of type that it takes."""

import datetime as dt
import re
from collections import Counter
from itertools import combinations

import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from airflow_governance.masks import MASKS, EncryptFormat, parse_mask
from airflow_governance.masks.keys import Keyring
from airflow_governance.protect.restoring import Restorer
from tests.masks.applying import KEYS, applied, masked, subkeys

DAYS = st.dates(dt.date(1900, 1, 1), dt.date(2090, 1, 1))
COLUMNS = {
    "text": (st.text(min_size=1, max_size=12).filter(lambda text: text == text.strip(" ")), pa.string()),
    "code": (st.from_regex(r"[0-9]{3}-?[0-9]{4}|[A-Z][a-z]{4,6}[0-9.]{0,3}", fullmatch=True), pa.string()),
    "integer": (st.integers(10**5, 10**15) | st.integers(-(10**15), -(10**5)), pa.int64()),
    "float": (st.integers(-(10**6), 10**6).map(lambda number: number / 8), pa.float64()),
    "decimal": (st.decimals(-1000, 1000, places=2), pa.decimal128(10, 2)),
    "date": (DAYS, pa.date32()),
    "date as text": (DAYS.map(str), pa.string()),
    "timestamp": (st.datetimes(dt.datetime(1900, 1, 1), dt.datetime(2030, 1, 1)), pa.timestamp("us", "Europe/Paris")),
    "list": (st.lists(st.integers(0, 9), max_size=3), pa.list_(pa.int64())),
}
NUMBERS, DATES = ("integer", "float", "decimal"), ("date", "date as text", "timestamp")
CASES = [
    (mask, column)
    for mask, columns in [
        *((name, COLUMNS) for name in ("nullify", "replace", "redact", "encrypt", "encrypt_deterministic", "keep")),
        ("hash", ("code", "list", *NUMBERS, *DATES)),
        ("shuffle", COLUMNS),
        ("scrub", ("code",)),
        ({"random": {"min": 1, "max": 90}}, ("text", *NUMBERS)),
        ({"random": {"min": "1950-01-01", "max": "2000-01-01"}}, DATES),
        *(({"generalize": {"to": period}}, DATES) for period in ("decade", "quarter")),
        *(({"generalize": parameters}, NUMBERS) for parameters in ({"band": 10}, {"decimals": -1})),
        ({"fake": {"kind": "email"}}, ("text", "integer")),
        ({"fake": {"kind": "birth_date"}}, DATES),
        ("encrypt_format", ("code", "integer")),
        ({"shift_date": {"per": "person"}}, DATES),
    ]
    for column in columns
]


def pairs(values, results):
    return combinations([each for each in zip(values, results, strict=True) if each[0] is not None], 2)


def joins(mask, values, results):
    assert masked(mask, values[::-1]) == results.to_pylist()[::-1]
    assert all(one == two for (a, one), (b, two) in pairs(values.to_pylist(), results.to_pylist()) if a == b)


def uniqueness(mask, values, results):
    assert all(one != two for (a, one), (b, two) in pairs(values.to_pylist(), results.to_pylist()) if a != b)


def order(mask, values, results):
    if not pa.types.is_nested(values.type):
        assert all(one <= two for (a, one), (b, two) in pairs(values.to_pylist(), results.to_pylist()) if a <= b)


def type_(mask, values, results):
    # A list can't hold `REDACTED`.
    assert results.type == values.type or (mask == "replace" and pa.types.is_nested(values.type))


def format_(mask, values, results):
    def shape(value):
        return re.sub(r"\d", "0", re.sub("[A-Z]", "A", re.sub("[a-z]", "a", str(value))))

    assert list(map(shape, results.to_pylist())) == list(map(shape, values.to_pylist()))


def reversibility(mask, values, results):
    if mask == "encrypt_format":
        restored = EncryptFormat().inverse().bind(subkeys())(results)
    else:
        restored = Restorer(subkeys(), ["c"], as_text_only=False)(pa.record_batch({"c": results}))[0]
    assert restored == values or restored.null_count == values.null_count == len(values)


def intervals(mask, values, results):
    before, after = (each.cast(pa.timestamp("us")).to_pylist() for each in (values, results))
    assert all(two - one == b - a and one != a for (a, one), (b, two) in pairs(before, after))


def values_(mask, values, results):
    if len(values) - values.null_count > 1:
        assert Counter(map(str, results.to_pylist())) == Counter(map(str, values.to_pylist()))


CHECKS = {
    check.__name__.rstrip("_"): check
    for check in (joins, uniqueness, order, type_, format_, reversibility, intervals, values_)
}


@pytest.mark.parametrize(("mask", "column"), CASES, ids=str)
@settings(max_examples=12)
@given(data=st.data())
def test_a_mask_keeps_what_it_declares(mask, column, data):
    strategy, arrow_type = COLUMNS[column]
    drawn = data.draw(st.lists(st.none() | strategy, max_size=8))
    # A slice has an offset, and some values twice.
    values, parsed = pa.array([None, *drawn, *drawn[:2]], arrow_type)[1:], parse_mask(mask)
    results = applied(mask, values, *([["kim"] * len(values)] if parsed.reads else []))
    if mask != "nullify" and (mask != "shuffle" or len(values) - values.null_count > 1):
        assert results.is_null() == values.is_null()
    for kept in parsed.keeps:
        CHECKS[kept](mask, values, results)


def test_every_mask_has_cases_and_stands_in_its_place():
    assert {parse_mask(mask).name for mask, _ in CASES} == MASKS.keys() - {"drop"}
    assert " ".join(MASKS) == (
        "drop nullify replace redact random encrypt generalize fake hash encrypt_deterministic encrypt_format "
        "shift_date scrub shuffle keep"
    )


@pytest.mark.parametrize("kind", MASKS.values())
def test_a_mask_does_not_take_raw_values_for_its_own(kind):
    assert not kind().is_output(pa.array(["312-58-7741", "312-58-7741"]))


@pytest.mark.parametrize(
    ("name", "parameters", "others"),
    [
        ("hash", {}, []),
        ("fake", {"kind": "ssn"}, []),
        ("encrypt_deterministic", {}, []),
        ("encrypt_format", {}, []),
        ("shift_date", {"per": "person", "days": 30_000}, [["kim"]]),
    ],
)
def test_a_keyed_mask_follows_its_key_audience_and_domain_and_not_a_rotation(name, parameters, others):
    def result(more=None, **options):
        return masked({name: parameters | (more or {})}, ["1983-04-17"], *others, **options)[0]

    first = result()
    different = [result(keys=Keyring({1: b"b" * 32})), result(audience="research"), result({"domain": "research"})]
    assert len({first, *different, result({"key_version": 2})}) == 5
    assert result() == result(keys=KEYS.rotated()) == first
