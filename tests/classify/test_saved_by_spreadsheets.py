"""Identifiers that have become numbers, and birth dates as spreadsheets write them."""

import random
from datetime import date, timedelta

import pytest

CHANCE = random.Random(1)
BIRTHS = [date(1945, 1, 1) + timedelta(CHANCE.randrange(20_000)) for _ in range(100)]


def test_identifiers_are_found_without_their_zeros_signs_and_last_digits(sensitive, fake):
    numbers = {
        "ssn": [int(fake.ssn().replace("-", "")) for _ in BIRTHS],
        "credit_card": [float(fake.credit_card_number("visa16")[:15] + "0") for _ in BIRTHS],
        "phone": [447_400_000_000 + fake.random_int(0, 999_999) for _ in BIRTHS],
    }
    for data_class, values in numbers.items():
        assert sensitive({"c1": values}, table="staff") == {"c1": [data_class]}


def test_other_long_numbers_are_not_taken_for_them(sensitive, fake):
    numbers = {
        "c1": [fake.random_int(0, 10**9 - 1) for _ in BIRTHS],
        "c2": [4_000_000_000_000_000 + 10 * step for step in range(100)],
        "c3": [fake.random_int(2 * 10**11, 10**12 - 1) for _ in BIRTHS],
        "c4": [447_400_000_000 + step for step in range(100)],
    }
    for name, values in numbers.items():
        assert {"ssn", "credit_card", "phone"}.isdisjoint(sensitive({name: values}, table="staff")[name])


@pytest.mark.parametrize(
    "spelling", ["%d.%m.%y", "%m-%d-%y", "%d-%b-%y", "%b %d, %y", "%m/%d/%y 0:00", "%m/%d/%Y, 12:00 AM"]
)
def test_births_are_found_in_any_spelling(sensitive, spelling):
    assert sensitive({"c1": [day.strftime(spelling) for day in BIRTHS]}, table="staff") == {"c1": ["birth_date"]}


def test_a_hint_in_the_name_is_enough_for_serial_numbers(sensitive):
    assert sensitive({"born": [(day - date(1899, 12, 30)).days for day in BIRTHS]}) == {"born": ["birth_date"]}


@pytest.mark.parametrize("name", ["births", "deaths"])
def test_counts_are_not_serial_numbers(sensitive, name):
    assert sensitive({name: [10_000 + 37 * step for step in range(100)]}) == {name: []}


@pytest.mark.parametrize(
    ("name", "spelling", "data_class"),
    [
        ("sort_code", "%d-%m-%y", "routing_number"),
        ("account_number", "%d-%m-%y", "bank_account"),
        ("c1", "03-%d-%y%m", "phone"),
    ],
)
def test_codes_that_are_spelt_as_short_dates_are_still_found(sensitive, name, spelling, data_class):
    assert sensitive({name: [day.strftime(spelling) for day in BIRTHS]}, table="staff") == {name: [data_class]}


def test_such_a_code_is_still_found_in_prose(site):
    site.mask(site.write("a.txt", "Her passport number is 12-03-45, and it shipped on 17.04.23."), "b.txt")
    assert (site.folder / "b.txt").read_text() == "Her passport number is <PASSPORT>, and it shipped on 17.04.23."
