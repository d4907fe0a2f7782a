"""Columns that only the rest of their table explains."""

import random
from datetime import date, timedelta

import pytest

ROWS = range(60)
THIS_YEAR = date.today().year


def days(first_year, last_year):
    draw = random.Random(first_year)
    return [str(date(first_year, 1, 1) + timedelta(draw.randrange(365 * (last_year - first_year)))) for _ in ROWS]


def numbers(low, high, step=1):
    draw = random.Random(low)
    return [str(draw.randrange(low, high, step)) for _ in ROWS]


@pytest.fixture
def unnamed(sensitive):
    return lambda *columns: list(sensitive({f"c{place}": each for place, each in enumerate(columns, 1)}).values())


@pytest.fixture
def people(fake):
    return [fake.name() for _ in ROWS]


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (numbers(30_000, 120_000, 500), "salary"),
        (numbers(600_000_000, 800_000_000), "phone"),
        (numbers(10**19, 10**20), "bank_account"),
        (days(THIS_YEAR - 26, THIS_YEAR - 20), "birth_date"),
    ],
)
def test_a_guess_needs_people_and_no_better_name(unnamed, sensitive, people, values, expected):
    assert unnamed(people, values)[1] == [expected]
    assert unnamed(["Lamp"] * len(values), values)[1] == []
    assert sensitive({"name": people, "harvest": values})["harvest"] == []


def test_bar_codes_counters_and_clocks_beside_people_are_left_alone(unnamed, people, fake):
    others = [
        [fake.ean13() for _ in ROWS],
        [str(700_000_000 + row) for row in ROWS],
        numbers(1_700_000_000, 1_790_000_000),
    ]
    assert [unnamed(people, values)[1] for values in others] == [[], [], []]


def test_of_two_old_dates_the_earlier_is_the_birth(unnamed, people):
    assert unnamed(people, days(1940, 1965), days(1980, 1995)) == [["person_name"], ["birth_date"], []]


def test_rare_surnames_are_known_by_the_given_names_beside_them(unnamed, fake):
    rare = ["Temblett", "Kuefer", "Gairbekov", "Monjeau", "Hofland", "Pyysalo", "Gaikwad", "Brabec", "Vizirov", "Tkach"]
    assert unnamed([fake.first_name() for _ in rare], rare) == [["first_name"], ["last_name"]]


@pytest.mark.parametrize(
    ("table", "other", "is_sensitive"),
    [
        ("airports", "code", False),
        ("readings", "station", False),
        ("stations", "rider_id", True),
        ("pings", "id", True),
    ],
)
def test_positions_are_personal_unless_the_table_is_a_map(sensitive, table, other, is_sensitive):
    found = sensitive({other: ["A", "B"], "lat": [52.5201, 48.1372], "lon": [13.4051, 11.5756]}, table=table)
    assert bool(found["lat"]) is bool(found["lon"]) is is_sensitive


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("CUST_BRTH_DT", ["2019-04-07"], "birth_date"),
        ("FRST_NM", ["zq"], "first_name"),
        ("telephnoe", ["0612345678"], "phone"),
        ("tel_bureau", ["0612345678"], "phone"),
        ("EMSSN", ["499924882"], "ssn"),
        ("report", ["Maria Rodriguez", "Thomas Schneider"], "person_name"),
    ],
)
def test_names_as_schemas_really_have_them(sensitive, name, values, expected):
    assert sensitive({name: values}, table="employees")[name] == [expected]


def test_a_few_names_in_the_notes_of_people_are_enough(sensitive, fake):
    notes = [fake.sentence(10) + " Spoke with Maria Rodriguez today." * (row % 25 == 0) for row in range(500)]
    assert sensitive({"notes": notes}, table="customers")["notes"] == ["personal_text"]


@pytest.mark.parametrize(
    ("table", "values", "expected"),
    [
        ("bank_cards", ["5255511914292230"], ["credit_card"]),
        ("phones", ["5550147"], ["phone"]),
        ("phones", ["1", "2"], []),
    ],
)
def test_a_bare_number_is_named_by_its_table(sensitive, table, values, expected):
    assert sensitive({"number": values}, table=table) == {"number": expected}
