import json
import subprocess
import sys
from datetime import date
from decimal import Decimal

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance.classify import ColumnSample, classify

ROWS = range(200)


def test_a_headerless_table_of_people(sensitive, fake):
    makers = [
        (None, lambda: str(fake.unique.random_int(1, 200))),
        ("first_name", fake.first_name),
        ("last_name", fake.last_name),
        ("email", fake.email),
        ("phone", fake.phone_number),
        ("ssn", fake.ssn),
        ("credit_card", lambda: fake.credit_card_number("visa")),
        ("birth_date", lambda: str(fake.date_between(date(1940, 1, 1), date(2000, 1, 1)))),
        ("street_address", fake.street_address),
        ("city", fake.city),
        (None, fake.state),
        ("postal_code", fake.zipcode),
        ("latitude", lambda: str(fake.latitude())),
        ("longitude", lambda: str(fake.longitude())),
        (None, lambda: str(fake.random_int(10**8, 10**9 - 1))),
        (None, lambda: str(fake.date_between(date.today().replace(year=2020, day=1)))),
        (None, fake.sentence),
        (None, fake.company),
    ]
    found = sensitive({f"column_{place}": [make() for _ in ROWS] for place, (_, make) in enumerate(makers)})
    assert list(found.values()) == [[expected] if expected else [] for expected, _ in makers]


def test_a_table_of_things_has_nothing_sensitive(sensitive, fake):
    makers = {
        "name": lambda: f"{fake.color_name()} {fake.random_element(['Chair', 'Lamp'])}",
        "brand": fake.name,
        "ean": fake.ean13,
        "model_no": lambda: fake.numerify("###-###-####"),
        "version": lambda: fake.numerify("%.%#.#.%#"),
        "released": lambda: str(fake.date_between(date(1940, 1, 1), date(2000, 1, 1))),
        "tracking": lambda: fake.numerify("4###############"),
        "price": lambda: fake.numerify("%#.####"),
        "weight": lambda: fake.numerify("%#.####"),
        "description": fake.paragraph,
    }
    found = sensitive({name: [make() for _ in ROWS] for name, make in makers.items()}, table="products")
    assert not any(found.values()), found


def test_a_key_is_left_alone_unless_it_holds_identifiers():
    numbers, ssns = pa.array([1, 2]), pa.array(["312-58-7741", "172-32-1176"])
    samples = [ColumnSample("id", values, values.type, is_key=True) for values in (numbers, ssns)]
    assert [findings[0].data_class for findings in classify(samples)] == ["key", "ssn"]


@pytest.mark.parametrize("phone", ["(212) 555-0{:03}", "212.555.0{:03}"])
def test_a_column_of_two_kinds_has_both(sensitive, phone):
    values = [phone.format(row) if row % 2 else f"kim{row}@example.org" for row in ROWS]
    assert sorted(sensitive({"contact": values})["contact"]) == ["email", "phone"]


def test_values_correct_a_wrong_name(sensitive):
    assert sensitive({"address": ["kim@example.org", "N/A", "lee@example.org"]}) == {"address": ["email"]}


@pytest.mark.parametrize("convert", [int, float, lambda number: Decimal(f"{number}.00")])
def test_identifiers_stored_as_numbers(convert):
    values = pa.array([convert(number) for number in (5551234567, 2125550199)])
    ((finding,),) = classify([ColumnSample("tel", values, values.type)])
    assert (finding.data_class, finding.match_rate) == ("phone", 1.0)


@pytest.mark.parametrize(
    ("aside", "every", "expected"),
    [
        (" SSN given as 011-63-0760.", 5, ["personal_text"]),
        (" Spoke with Maria Rodriguez today.", 4, ["personal_text"]),
        (" Jacob called and wants a refund.", 4, ["personal_text"]),
        (" Lives at 12 Acacia Avenue, upstairs.", 5, ["personal_text"]),
        (" Shipped from North Carolina on Monday.", 2, []),
        (" Write to kim@example.org.", 200, []),
    ],
)
def test_prose_is_sensitive_when_it_is_often_about_people(sensitive, fake, aside, every, expected):
    notes = [fake.sentence(10) + aside * (row % every == 0) for row in ROWS]
    assert sensitive({"notes": notes}) == {"notes": expected}


@pytest.mark.parametrize(
    "layout",
    [
        "Hi,\n\nThe parcel has shipped.\n\nThanks,\n{}",
        "{}: the parcel has not arrived yet",
        "Spoke to **{}** about it",
        "The customer (<b>{}</b>) wants a refund",
        "Refund for {}",
        "{} - Annual Review",
        "Rückruf von {} wegen der Rechnung",
        "The parcel left the depot. " * 100 + "I spoke to {} about it.",
    ],
    ids=lambda layout: layout[:20],
)
@pytest.mark.parametrize("case", [str, str.lower, str.upper])
def test_names_are_found_in_any_layout(sensitive, fake, layout, case):
    notes = [case(layout.format(f"{fake.first_name()} {fake.last_name()}")) for _ in range(60)]
    assert sensitive({"memo": notes})["memo"]


@pytest.mark.parametrize(
    ("value", "expected"), [("312\u201158\u20117741", "ssn"), ("4111\xa01111\xa01111\xa01111", "credit_card")]
)
def test_typographic_spaces_and_dashes_hide_nothing(sensitive, value, expected):
    assert sensitive({"ref": [value]}) == {"ref": [expected]}


@pytest.mark.parametrize("written", [lambda value: value, json.dumps], ids=["nested", "json"])
@pytest.mark.parametrize(
    ("document", "expected"),
    [
        ({"owner": {"ssn": "odd"}}, ["nested_data", "ssn"]),
        ({"customer": {"name": "Zyx"}}, ["nested_data", "person_name"]),
        ({"items": [{"to": "kim@example.org"}]}, ["nested_data", "email"]),
        ({"kim@example.org": 3}, ["nested_data", "email"]),
        ([{"key": "dob", "value": "2020-01-01"}], ["nested_data", "birth_date"]),
        (["kim@example.org"], ["nested_data", "email"]),
        ({"product": {"name": "Lamp", "price": 3}, "email_opt_in": True}, []),
        ({"id": 7, "tier": "gold"}, []),
    ],
)
def test_nested_columns_are_judged_by_their_leaves(sensitive, written, document, expected):
    assert sensitive({"account": [written(document)] * 3}) == {"account": expected}


@pytest.mark.parametrize(
    "values",
    [
        pa.array([], pa.struct([("email", pa.string())])),
        pa.array([[("secret_phone", "zq")]], pa.map_(pa.string(), pa.string())),
        pa.array(['{"secret_phone": "zq"}'], pa.json_()),
    ],
)
def test_the_reason_for_a_nested_column_names_only_classes(values):
    ((whole, leaf),) = classify([ColumnSample("extra", values, values.type)])
    assert whole.reason == f"its fields hold {leaf.data_class}"
    assert leaf.reason == "one of its fields holds it"


@pytest.mark.parametrize(
    ("document", "paths"),
    [
        (
            {"owner": {"email": "kim@example.org"}, "orders": [{"replyTo": "lee@example.org"}]},
            ("orders[].replyTo", "owner.email"),
        ),
        ({"meta": json.dumps({"email": "kim@example.org"})}, ("meta.email",)),
        ({"jsmith": {"email": "kim@example.org"}, "Maria": {"email": "lee@example.org"}}, ("*.email",)),
        ({"Bill Price": {"email": "kim@example.org"}}, ("*.email",)),
        ({"kim@example.org": 3}, ("*",)),
    ],
)
def test_fields_are_named_by_path_without_keys_that_are_data(document, paths):
    values = pa.array([json.dumps(document)] * 3)
    ((_, leaf),) = classify([ColumnSample("extra", values, values.type)])
    assert (leaf.data_class, leaf.fields) == ("email", paths)


def test_a_key_that_few_rows_have_is_not_shown():
    values = pa.array(
        [json.dumps({"kyc": {key: {"email": "kim@example.org"}}}) for key in ("diabetes_type_2", "gout", "acne")]
    )
    ((_, leaf),) = classify([ColumnSample("extra", values, values.type)])
    assert leaf.fields == ("kyc.*.email",)


def test_the_fields_of_a_struct_are_named_as_its_type_names_them():
    values = pa.array([{"xyzzy": [{"ssn": "312-58-7741"}]}])
    ((_, leaf),) = classify([ColumnSample("extra", values, values.type)])
    assert leaf.fields == ("xyzzy[].ssn",)


def test_a_nested_column_has_one_finding_for_the_whole_and_one_for_each_class():
    values = pa.array([{"ssn": "312-58-7741", "salary": "high", "home": {"ssn": "172-32-1176"}}])
    (findings,) = classify([ColumnSample("extra", values, values.type)])
    found = [(finding.data_class, finding.classification) for finding in findings]
    assert found == [("nested_data", "PII"), ("ssn", "PII"), ("salary", "Financial")]


@pytest.mark.parametrize(
    "values",
    [
        pa.array(["kim@example.org"]).dictionary_encode(),
        pa.array(["kim@example.org"], pa.string_view()),
        pa.array([b"kim@example.org"]),
    ],
)
def test_text_in_other_types(values):
    assert classify([ColumnSample("x", values, values.type)])[0][0].data_class == "email"


SCALARS = [
    st.text(),
    st.text("0123456789 .-+:/@()aZ[]{}\"'"),
    st.integers(-(2**63), 2**63 - 1),
    st.floats(),
    st.binary(),
    st.dates(),
    st.times(),
    st.datetimes(),
    st.uuids(),
]


@given(st.text(max_size=12) | st.sampled_from(["name", "lat", "dob", "ip"]), st.one_of(map(st.lists, SCALARS)))
def test_any_column_can_be_classified(name, values):
    array = pa.array(values)
    for findings in classify([ColumnSample(name, array, array.type)] * 2, table="people"):
        assert all(0 < finding.confidence <= 1 for finding in findings)


def test_clearly_named_columns_load_no_heavy_library():
    script = """
import sys
from airflow_governance.classify import ColumnSample, classify, scrub_strays
from airflow_governance.classify.arrays import text_array
values = text_array(["kim@example.org"])
classify([ColumnSample("email", values, values.type)])
scrub_strays(values)
print(sorted({"pandas", "faker", "phonenumbers", "stdnum", "airflow"} & sys.modules.keys()))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
