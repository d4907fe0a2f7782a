"""What each mask makes of examples, and which parameters and types it refuses."""

import datetime as dt
import hashlib
import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pytest
import yaml

from airflow_governance.masks import parse_mask
from airflow_governance.masks.fake import KINDS
from tests.masks.applying import KEYS, masked

DAY = dt.date(1983, 4, 17)


@pytest.mark.parametrize(
    ("parameters", "results"),
    [
        ({"start": 5, "end": 6}, {"312-58-7741": "312-##-7741", "312-5": "312-#", "312": "####"}),
        ({"start": 2, "symbol": "•"}, {"José": "J•••", "J": "••••"}),
        ({"end": 3}, {"312-58": "###-58", "31": "##"}),
        ({"before": "@"}, {"a@b@x.org": "###@x.org", "kim": "####", "@x.org": "####"}),
        ({"after": "(", "before": ")"}, {"a (b\nc) d": "a (###) d", "a (b": "####", "a) (b": "####"}),
        ({"after": "é."}, {"é.ab": "é.##", "éxab": "####"}),
        ({"pattern": r"\d+"}, {"a1b234": "a#b###", "12": "##", "none": "####", "a\x1fb\x1f1": "####"}),
        ({"pattern": "x*"}, {"abc": "####", "axxc": "a##c"}),
        ({"date_parts": ["month", "day"]}, {"1983-04-17 10:00": "1983-##-##", "4/17/1983": "1983-##-##", "?": "####"}),
        ({"date_parts": ["year"]}, {"1983-04-17": "####-04-17", "4/17/1983": "####"}),
    ],
)
def test_redact_hides_a_part_or_else_all(parameters, results):
    values = pa.array(["sliced off", *results, "", None])[1:]
    assert masked({"redact": parameters}, values) == [*results.values(), "", None]


@pytest.mark.parametrize(
    ("mask", "values", "expected"),
    [
        ({"redact": {"date_parts": ["day"]}}, [DAY], ["1983-04-##"]),
        ({"redact": {"keep_last": 2, "symbol": "0"}}, [12345], ["00045"]),
        ("replace", ["Kim", "", None], ["REDACTED", None, None]),
        ("replace", [DAY], [dt.date(1970, 1, 1)]),
        ("replace", [True], [False]),
        ({"replace": {"value": -1}}, [Decimal("12.50")], [Decimal("-1.00")]),
        ({"replace": {"value": "secret"}}, [7, None], ["secret", None]),
        ({"generalize": {"to": "decade"}}, [DAY], [dt.date(1980, 1, 1)]),
        ({"generalize": {"to": "decade"}}, [dt.date(1969, 1, 2)], [dt.date(1960, 1, 1)]),
        ({"generalize": {"to": "quarter"}}, ["1983-06-30", "6/30/1983"], ["1983-04-01", None]),
        ({"generalize": {"band": 5}}, [34, 35, -1], [30, 35, -5]),
        ({"generalize": {"band": 0.1}}, [0.3, float("nan")], [0.3, None]),
        ({"generalize": {"band": 1000}}, ["52499,50", "$52499", "52,499"], ["52000", "52000", None]),
        ({"generalize": {"band": 1000}}, ["52,499.50", "52.499,50", "52 499", "5.25E+04"], ["52000"] * 4),
        ({"generalize": {"band": 1000}}, ["1,052,499", "1.052.499", "1.2.3", "1e99"], [*["1052000"] * 2, None, None]),
        ({"generalize": {"bands": [18, 65]}}, ["17.9", "18", "65", "old"], ["<18", "18 to <65", ">=65", None]),
    ],
)
def test_examples(mask, values, expected):
    assert masked(mask, values) == expected


@pytest.mark.parametrize(
    ("low", "high", "value", "expected"),
    [
        (1, 3, 70, {1, 2, 3}),
        (0.1, 0.3, 70.0, {0.1, 0.2, 0.3}),
        (-0.1, 0.1, "70", {"-0.1", "0.0", "0.1"}),
        ("1983-04-17", "1983-04-18", dt.date(2000, 1, 1), {DAY, dt.date(1983, 4, 18)}),
    ],
)
def test_random_draws_the_whole_range_and_nothing_else(low, high, value, expected):
    assert set(masked({"random": {"min": low, "max": high}}, [value] * 300)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_a_fake_is_the_same_for_a_number_and_its_text(kind):
    fakes = masked({"fake": {"kind": kind}}, [str(number) for number in range(1000, 1020)])
    assert fakes == masked({"fake": {"kind": kind}}, range(1000, 1020))
    assert len(set(fakes)) > 15


def test_a_fake_is_never_the_value_itself():
    letters = list("abcdefghijklmnopqrstuvwxyz0123456789")
    for domain in "abc":
        fakes = masked({"fake": {"kind": "same_shape", "domain": domain}}, letters)
        assert all(fake and fake != letter for fake, letter in zip(fakes, letters, strict=True))
    shaped, nothing = masked({"fake": {"kind": "same_shape"}}, ["Éx-12", "+-"])
    assert re.fullmatch(r"[A-Z][a-z]-\d\d", shaped)
    assert nothing is None


def test_each_person_has_a_shift_of_their_own_that_is_never_zero():
    mask = {"shift_date": {"per": "id", "days": 2}}
    moved = masked(mask, [DAY] * 100, range(100))
    assert {(each - DAY).days for each in moved} == {-2, -1, 1, 2}
    as_text = masked(mask, ["1983-04-17T10:00:00Z"] * 100, [str(each) for each in range(100)])
    assert as_text == [f"{each}T10:00:00Z" for each in moved]
    mask["shift_date"]["format"] = "%d/%m/%Y"
    assert masked(mask, ["17/04/1983", "1983-04-17"], [0, 0]) == [f"{moved[0]:%d/%m/%Y}", None]


def test_a_shift_is_what_the_documented_steps_give():
    digest = hashlib.blake2s(b"7", key=KEYS.subkey(None, "shift_date", 1, ""), digest_size=8).digest()
    days = int.from_bytes(digest) % 730 - 365
    start = dt.date(2000, 1, 1)
    assert masked({"shift_date": {"per": "id"}}, [start], [7]) == [start + dt.timedelta(days + (days >= 0))]
    assert start + dt.timedelta(days + (days >= 0)) == dt.date(2000, 7, 2)


def test_a_date_that_can_not_be_shifted_becomes_null():
    dates = ["1983-02-30", "4/17/1983", "1983-04-17 Kim", "9999-12-31", "0001-01-01", "1983-04-17", "1983-04-17"]
    assert masked({"shift_date": {"per": "id"}}, dates, [*"aaaaa", "", None]) == [None] * 7


def test_a_shuffle_stays_within_groups_and_windows_and_leaves_no_value_in_its_row():
    groups = [None if row % 3 == 0 else row % 3 for row in range(104)] + [9]
    *moved, alone = masked({"shuffle": {"within": "group", "window": 20}}, range(105), groups)
    assert alone is None
    assert sorted(moved) == list(range(104))
    for row, source in enumerate(moved):
        assert source != row
        assert (groups[source], min(source // 20, 4)) == (groups[row], min(row // 20, 4))


@pytest.mark.parametrize(
    ("mask", "type_", "why"),
    [
        ({"redact": {"keep_last": 4, "pattern": "a"}}, pa.string(), "only one of"),
        ({"redact": {"start": 4, "end": 2}}, pa.string(), "comes after"),
        ({"redact": {"pattern": "(?<=a)"}}, pa.string(), "not RE2"),
        ({"generalize": {"bands": [65, 18]}}, pa.int64(), "have to rise"),
        ({"generalize": {"band": 5}}, pa.date32(), "use `to`"),
        ("random", pa.int64(), "needs two numbers or two dates"),
        ({"random": {"min": 5, "max": 5}}, pa.int64(), "below `max`"),
        ({"random": {"min": "soon", "max": "later"}}, pa.date32(), "1990-12-31"),
        ({"random": {"min": 1, "max": 5}}, pa.date32(), "is of numbers"),
        ({"random": {"min": 0.5, "max": 5}}, pa.int64(), "more decimals"),
        ("fake", pa.string(), "say what to make"),
        ({"fake": {"kind": "emial"}}, pa.string(), "Did you mean 'email'"),
        ({"fake": {"locale": "xx"}}, pa.string(), "no locale"),
        ("encrypt_format", pa.float64(), "takes text or integers, not double"),
        ({"encrypt_format": {"checksum": "luhn", "keep_last": 4}}, pa.string(), "no keep_last"),
        ("shift_date", pa.date32(), "whose dates"),
        ({"shift_date": {"per": "id"}}, pa.int64(), "how its numbers are dates"),
        ({"shift_date": {"per": "id", "format": "%Y"}}, pa.string(), "a year, a month and a day"),
    ],
)
def test_a_mask_that_can_not_serve_says_why(mask, type_, why):
    with pytest.raises(ValueError, match=why):
        parse_mask(mask).fitted(type_)


def test_the_examples_in_the_docs():
    page = (Path(__file__).parents[2] / "docs/masks.md").read_text()
    examples = re.findall(r"^\| `(.+)` \| `(.+)` \| `(.+)` \|$", page, re.MULTILINE)
    assert len(examples) > 10
    assert [(mask, value, *masked(yaml.safe_load(mask), [value])) for mask, value, _ in examples] == examples
