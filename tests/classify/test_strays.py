import json
import time

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance.classify import scrub_strays

STRAYS = {
    "ask kim.o'hara@example.co.uk.": "ask <EMAIL>.",
    "/u?to=jc%2Bnews%40example.com&a=1": "/u?to=<EMAIL>&a=1",
    "next=%2Fu%3Fto%3Djc%2540example.com": "next=%2Fu%3Fto%3D<EMAIL>",
    "é 312-58-7741, é": "é <SSN>, é",
    "SSN 312587741": "SSN <SSN>",
    "pay DE89 3704 0044 0532 0130 00 BY FRIDAY": "pay <IBAN> BY FRIDAY",
    "+44 20 7946 0958": "<PHONE>",
    "+1 212 555 1234 3 times": "<PHONE> 3 times",
    "on (212) 555-1234 x12": "on <PHONE>",
    "call me at 212-555-1234": "call me at <PHONE>",
    "2024 4111 1111 1111 1111": "2024 <CREDIT_CARD>",
    "card 4111111111111111": "card <CREDIT_CARD>",
    "postgres://app:s3cret@db.example.org/crm": "postgres://app:<PASSWORD>@db.example.org/crm",
    "eyJhbGciOiJub25lIn0.eyJzdWIiOiIxIn0.c2ln": "<JWT>",
    "key AKIA" + "IOSFODNN7EXAMPLE": "key <API_TOKEN>",
    "-----BEGIN PRIVATE" + " KEY-----\nbm90\n-----END PRIVATE KEY-----!": "<PRIVATE_KEY>!",
}
HARMLESS = [
    "312587741",
    "4111111111111111",
    "4111 1111 1111 1112",
    "212-555-1234",
    "192.168.10.200",
    "+40.7127761234",
    "2024-05-01T10:00:00+01:00",
    "Mon May 1 10:00:00 +1000 2024",
    "1.0.0+12125551234",
    "41111111-4111-1111-1111-111111111111",
    "SKU-312-58-7741",
    "312-58-7741-2",
    "DE00370400440532013000",
    "logo@2x.png",
    "/img/logo%402x.png",
    "https://example.org/%40kim.lee",
    '{"name": "Lamp", "capacity": "3 l", "email_verified": "2024-05-01", "clicks_email": 3}',
    '{"phone": null, "email": "", "ssn": "N/A", "zip": true, "password": {"policy": "strict"}}',
    '{"columns": ["dob", "password"], "password": "<PASSWORD>"}',
    "react@18.2.0",
    "https://example.org:8080/@kim",
]


def scrubbed(text):
    return scrub_strays(pa.array([text]))[0][0].as_py()


@pytest.mark.parametrize(("text", "expected"), STRAYS.items())
def test_a_stray_is_replaced(text, expected):
    assert scrubbed(text) == expected


@pytest.mark.parametrize("text", HARMLESS)
def test_a_look_alike_is_kept(text):
    values = pa.array([text, None])
    result, count = scrub_strays(values)
    assert result is values
    assert count == 0


@pytest.mark.parametrize("type_", [pa.string(), pa.large_string(), pa.string_view(), pa.json_()])
def test_type_order_and_nulls_are_kept(type_):
    result, count = scrub_strays(pa.array(["0", '"a"', None, '"a@example.org b@example.org"', "1"], type_)[1:])
    assert (result.to_pylist(), result.type, count) == (['"a"', None, '"<EMAIL> <EMAIL>"', "1"], type_, 1)


@pytest.mark.parametrize(
    ("document", "expected"),
    [
        (r'{"a":  "x\nkim@example.org", "b": 1.50}', r'{"a":  "x\n<EMAIL>", "b": 1.50}'),
        ('{"user_ssn": 312587741, "order": 312587741}', '{"user_ssn": "<SSN>", "order": 312587741}'),
        (r'["kim\u0040example.org"]', '["<EMAIL>"]'),
        ('{"firstName":"Maria","page":"home"}', '{"firstName":"<FIRST_NAME>","page":"home"}'),
        ('[{"DOB": "1971-07-20", "db_password": "x y"}]', '[{"DOB": "<BIRTH_DATE>", "db_password": "<PASSWORD>"}]'),
        (
            '{"salary": {"amount": 5, "currency": "USD"}, "n": 5}',
            '{"salary": {"amount": "<SALARY>", "currency": "USD"}, "n": 5}',
        ),
        (
            '{"last-names": ["Li", "Wu"], "tags": ["a"]}',
            '{"last-names": ["<LAST_NAME>", "<LAST_NAME>"], "tags": ["a"]}',
        ),
        (r'{"body": "{\"pwd\": \"abc\"}"}', r'{"body": "{\"pwd\": \"<PASSWORD>\"}"}'),
        ('{"kim@example.org": true}', '{"<EMAIL>": true}'),
    ],
)
def test_json_is_changed_only_where_it_must_be(document, expected):
    assert scrubbed(document) == expected


def test_the_key_of_a_spared_class_keeps_its_value():
    result, _ = scrub_strays(pa.array(['{"city": "Lyon", "dob": "1971-07-20"}', None]), {"city"})
    assert result.to_pylist() == ['{"city": "Lyon", "dob": "<BIRTH_DATE>"}', None]


def test_a_rare_key_is_found_among_common_look_alikes():
    common = '{"clicks_email": 3, "web_address": "x.org", "city": "Lyon"}'
    rare = ['{"city": "Lyon", "dob": "1971-07-20"}', '{"clicks_email": "kim at home"}']
    result, count = scrub_strays(pa.array([*[common] * 1000, *rare]), {"city"})
    assert result[-2:].to_pylist() == ['{"city": "Lyon", "dob": "<BIRTH_DATE>"}', '{"clicks_email": "<EMAIL>"}']
    assert count == 2


PIECES = st.lists(st.sampled_from([*STRAYS, *HARMLESS, "\n", '"', "\\", " "]) | st.text(max_size=3)).map("".join)


@given(
    st.recursive(PIECES | st.integers(), lambda inner: st.lists(inner) | st.dictionaries(PIECES, inner), max_leaves=5)
)
def test_json_stays_valid(document):
    assert type(json.loads(scrubbed(json.dumps(document)))) is type(document)


@pytest.mark.parametrize("piece", ["a", "a@", "a.", "1 ", "+1", "://a:", "AB12", "ssn ", "eyJ", '["', "a@b.cc "])
def test_time_is_linear(piece):
    started = time.process_time()
    assert scrubbed(piece * 50_000 + " kim@example.org").endswith("<EMAIL>")
    assert time.process_time() - started < 5
