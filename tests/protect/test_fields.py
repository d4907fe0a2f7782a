import datetime as dt
import json
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from tests.support.samples import is_token

EXTRA = {
    "owner": {"email": "kim@example.org", "first_name": "Maria", "birth_date": "1983-04-17"},
    "phones": ["(415) 555-2600", None],
    "latitude": 42.4938,
    "size": 3,
    "color": "red",
}


def copy_of(site, *extras, **options):
    site.mask(
        site.write("a.jsonl", "".join(json.dumps({"extra": each}) + "\n" for each in extras)), "b.jsonl", **options
    )
    return [json.loads(line)["extra"] for line in Path("b.jsonl").read_text().splitlines()]


def assert_masked_in_place(extra, year):
    assert is_token(extra["owner"].pop("email"))
    assert is_token(extra["phones"].pop(0))
    owner = {"first_name": "####", "birth_date": year}
    assert extra == {"owner": owner, "phones": [None], "latitude": 42.5, "size": 3, "color": "red"}


def test_each_field_of_json_gets_its_own_mask(site):
    masked, nothing = copy_of(site, EXTRA, None)
    assert "owner.email: hash" in site.result.to_xcom()["masked"]["extra"]
    assert masked["owner"]["email"] == site.mask(site.write("c.csv", "email\nkim@example.org\n"))["email"][0]
    assert_masked_in_place(masked, "1983-01-01")
    assert nothing is None


def test_structs_and_lists_keep_their_shape(site):
    row = EXTRA | {"owner": EXTRA["owner"] | {"birth_date": dt.date(1983, 4, 17)}}
    table = pa.table({"extra": [None, row, row | {"phones": None, "owner": None}], "emails": [[], ["a@x.org"], None]})
    pq.write_table(table, "a.parquet")
    copy = site.mask("a.parquet")
    assert_masked_in_place(copy["extra"][1], dt.date(1983, 1, 1))
    assert (copy["extra"][0], copy["extra"][2]["phones"], copy["extra"][2]["owner"]) == (None, None, None)
    assert (copy["emails"][0], is_token(copy["emails"][1][0]), copy["emails"][2]) == ([], True, None)


def test_what_the_sample_missed_does_not_go_out(site):
    usual = {"email": "kim@example.org", "color": "red", "size": 3}
    rare = [
        usual | {"nickname": "Zorblat", "Zorblat": 1},
        usual | {"size": {"nickname": "Zorblat"}},
        usual | {"size": ["Zorblat"]},
        usual | {"color": "ask zorblat@example.org"},
        "Zorblat",
    ]
    copy = copy_of(site, *[usual] * 60_000, *rare)
    assert "zorblat" not in Path("b.jsonl").read_text().lower()
    assert [each and (each["color"], each["size"]) for each in copy[-5:]] == [
        ("red", 3),
        ("red", {}),
        ("red", [None]),
        ("ask <EMAIL>", 3),
        None,
    ]
    assert (site.result.unreadable, site.result.strays) == ({"extra": 5}, {"extra": 1})


@pytest.mark.parametrize(
    "more",
    [
        {"scores": {"Maria Zorblat": 3}},
        {"scores": {"zorblat": 3}},
        {"by": {"zorblat@example.org": 3}},
        {"attributes": [{"key": "nickname", "value": "Zorblat"}]},
        {"attributes": [{"key": "last_name", "value": "Zorblat"}]},
        {"payload": json.dumps({"last_name": "Zorblat"})},
        {"link": "https://example.org/?last_name=Zorblat&ssn=312-58-7741"},
    ],
)
def test_data_in_keys_and_in_fields_that_others_name_does_not_go_out(site, more):
    assert "zorblat" not in json.dumps(copy_of(site, {"email": "kim@example.org"} | more)).lower()


def test_a_stewards_tag_and_a_rule_for_the_column_are_about_all_of_it(site):
    site.rules("{when: {data_class: nested_data}, mask: nullify}")
    assert copy_of(site, EXTRA) == [None]
    site.rules("{when: {column: extra}, mask: redact}")
    assert copy_of(site, EXTRA) == ["####"]
    site.policy_file = None
    site.hook.tag("a.jsonl", "extra", "Health")
    assert copy_of(site, EXTRA) == [None]


def test_encrypted_fields_come_back(site, governance):
    site.rules("{when: {classification: PII}, mask: encrypt}")
    (masked,) = copy_of(site, EXTRA)
    assert (masked["latitude"][:4], masked["size"]) == ("ge1_", 3)
    governance("decrypt", "b.jsonl", "c.jsonl")
    assert json.loads(Path("c.jsonl").read_text()) == {"extra": EXTRA}
    pq.write_table(pa.table({"extra": [EXTRA, None]}), "a.parquet")
    assert site.mask("a.parquet", "b.parquet")["extra"][0]["latitude"].startswith("ge1_")
    governance("decrypt", "b.parquet", "c.parquet")
    assert pq.read_table("c.parquet")["extra"].to_pylist() == [EXTRA, None]


@pytest.mark.parametrize(
    ("field", "secret"),
    [
        ({"password": {"history": [{"value": "Tr0ub4dor"}]}}, "Tr0ub4dor"),
        ({"salary": {"base": {"amount": 50006}}}, "50006"),
        ({"diagnosis": {"coding": [{"code": "B20", "display": "zqmarker"}]}}, "zqmarker"),
        ({"secrets": {"prod": "hunter2"}}, "hunter2"),
        ({"attrs": [{"Name": "birthdate", "Value": "1956-04-17"}, {"Name": "color", "Value": "red"}]}, "04-17"),
        ({"attr": {"name": "dob", "values": ["1956-04-17"]}}, "04-17"),
        ({"change": {"field": "salary", "old": 50006, "new": 50006}}, "50006"),
    ],
)
@pytest.mark.parametrize("beside", [{}, {"email": "kim@example.org"}], ids=["alone", "beside an email"])
def test_a_value_is_named_by_the_keys_above_and_beside_it(site, field, secret, beside):
    assert secret not in json.dumps(copy_of(site, *[field | beside] * 5))


@pytest.mark.parametrize("keys", [("hiv", "gout", "acne"), ("salary", "city", "name")])
def test_a_key_that_is_ticked_in_a_few_rows_is_data(site, keys):
    copy = json.dumps(copy_of(site, *({"email": "kim@example.org", "has": {key: True}} for key in keys * 3)))
    assert not any(key in copy for key in keys)


def test_a_key_with_a_number_in_it_stays(site):
    assert [each["p95_ms"] for each in copy_of(site, *[{"email": "kim@example.org", "p95_ms": 7}] * 3)] == [7] * 3


def test_names_among_the_tags_of_a_list_are_masked(site):
    names = ["Olga Garcia", "Maria Okafor", "John Smith", "Anna Schmidt", "Peter Jones", "Laura Rossi"]
    copy = copy_of(site, *({"email": "kim@example.org", "tags": ["vip", "new", name]} for name in names))
    assert not any(name in json.dumps(copy) for name in names)


def test_a_date_that_json_has_as_a_number_stays_one(site):
    site.mask(site.write("a.jsonl", '{"id": 1, "dob": 19830417}'), "b.jsonl")
    assert json.loads(Path("b.jsonl").read_text()) == {"id": 1, "dob": 19830101}
