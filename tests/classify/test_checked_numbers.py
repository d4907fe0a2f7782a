"""National and tax ids, and cards: found by their check digits, where other numbers are not."""

import importlib
import pkgutil
import random
import subprocess
import sys
from datetime import date, timedelta

import pytest
import stdnum
from stdnum import luhn

from airflow_governance.classify.digits.checksums import is_card, valid_as
from airflow_governance.classify.digits.id_schemes import NATIONAL_SCHEMES, TAX_SCHEMES
from airflow_governance.classify.patterns import matches

SCHEMES = (*NATIONAL_SCHEMES, *TAX_SCHEMES)
IDS = {"national_id", "tax_id"}


def numbers_of(scheme, count=40):
    """Valid numbers, reached from the example by changing a few digits at a time."""
    chance, is_valid, found = random.Random(1), valid_as(scheme.module), [scheme.example]
    while len(found) < 5 * count:
        letters = list(found[-1])
        for place in chance.sample(range(len(letters)), 4):
            letters[place] = chance.choice("0123456789") if letters[place].isdigit() else letters[place]
        if (number := "".join(letters)) not in found and matches(scheme.pattern, number) and is_valid(number):
            found.append(number)
    return found[::5]


@pytest.mark.parametrize("scheme", SCHEMES, ids=lambda scheme: scheme.module)
def test_ids_are_found_from_their_values(sensitive, scheme):
    assert matches(scheme.pattern, scheme.example)
    assert valid_as(scheme.module)(scheme.example)
    found = sensitive({"c1": numbers_of(scheme)}, table="people" if scheme.shared else "")
    assert IDS.intersection(found["c1"])


def test_every_personal_id_that_stdnum_names_is_checked_or_known_to_have_no_check():
    countries = (each.name for each in pkgutil.iter_modules(stdnum.__path__) if each.ispkg)
    modules = [getattr(importlib.import_module(f"stdnum.{name}"), "personalid", None) for name in countries]
    named = {module.__name__.removeprefix("stdnum.") for module in modules if module}
    same_as_another = {"be.nn", "lt.asmens", "sk.rc"}
    known_by_form = {"it.codicefiscale", "mx.curp", "us.ssn"}
    assert named - {scheme.module for scheme in SCHEMES} <= same_as_another | known_by_form | {"ar.dni"}


@pytest.mark.parametrize(
    "name", ["Isikukood", "TC_Kimlik_No", "ЕГН", "rodné číslo", "CUIL", "ИНН", "ΑΦΜ", "주민등록번호"]
)
def test_ids_are_found_by_their_local_names(sensitive, name):
    assert IDS.intersection(sensitive({name: ["12345670"]})[name])


@pytest.mark.parametrize("length", range(8, 20))
@pytest.mark.parametrize("rows", [3, 8, 30, 300])
def test_random_numbers_are_not_ids(sensitive, length, rows):
    chance = random.Random(length * rows)
    table = {f"c{n}": [str(chance.randrange(10 ** (length - 1), 10**length)) for _ in range(rows)] for n in range(3)}
    assert not IDS.intersection(each for found in sensitive(table, table="people").values() for each in found)


def day(row):
    return date(2024, 1, 1) + timedelta(row)


@pytest.mark.parametrize(
    "make",
    [
        lambda row: str(100_000_000 + row),
        lambda row: f"{10_000_000 + row}{luhn.calc_check_digit(str(10_000_000 + row))}",
        lambda row: str(1_700_000_000 + 86_400 * row),
        lambda row: str(1_700_000_000_000 + 7_919_123 * row),
        lambda row: f"{day(row):%y%m%d}-{row:04}",
        lambda row: f"{day(row):%y%m%d}{row:05}",
        lambda row: f"{day(row):%y%m%d}{row % 24:02}{row % 60:02}00",
        lambda row: f"{day(row):%y%m%d}-01-{row:04}",
        lambda row: f"{day(row):%Y%m%d}{row:04}",
        lambda row: "111222333" if row % 20 else str(111_222_000 + 7_001_003 * row // 20),
    ],
)
def test_order_numbers_and_timestamps_are_not_ids(sensitive, make):
    found = sensitive({"c1": [make(row) for row in range(500)]}, table="people")["c1"]
    assert {*IDS, "ssn", "itin", "npi", "patient_number", "routing_number", "credit_card"}.isdisjoint(found)


def test_few_checks_are_loaded_for_columns_that_are_not_ids():
    script = """
import sys
import pyarrow as pa
from airflow_governance.classify import ColumnSample, classify
for start, step in ((1, 1), (10**8, 1), (10**9, 3), (10**10, 7), (1_700_000_000_000, 7_919_123)):
    values = pa.array(range(start, start + 500 * step, step))
    classify([ColumnSample("c1", values, values.type)], table="people")
print(sum(name.startswith("stdnum.") and name.count(".") == 2 for name in sys.modules))
"""
    assert int(subprocess.check_output([sys.executable, "-c", script], text=True)) <= 12


CARDS = {
    "4": (13, 16, 19),
    "51": (16,),
    "2720": (16,),
    "2200": (16, 19),
    "37": (15,),
    "36": (14, 16, 19),
    "3528": (16, 19),
    "6011": (16, 19),
    "62": (16, 17, 18, 19),
    "81": (16,),
    "5018": range(12, 20),
    "6759": range(12, 20),
    "1": (15,),
    "9792": (16,),
}


@pytest.mark.parametrize(("prefix", "length"), [(prefix, each) for prefix in CARDS for each in CARDS[prefix]])
@pytest.mark.parametrize("separator", ["", " ", "-"])
def test_cards_of_each_issuer_and_length(sensitive, fake, prefix, length, separator):
    bodies = [fake.numerify(prefix.ljust(length - 1, "#")) for _ in range(20)]
    cards = [body + luhn.calc_check_digit(body) for body in bodies]
    written = [separator.join(card[start : start + 4] for start in range(0, length, 4)) for card in cards]
    assert sensitive({"c1": written}) == {"c1": ["credit_card"]}


@pytest.mark.parametrize(
    "body", ["5018000000", "6759000000000000000", "176000000000", "176000000000000", "70000000000000"]
)
def test_passing_luhn_is_not_enough_for_a_card(body):
    assert not is_card(body + luhn.calc_check_digit(body))
