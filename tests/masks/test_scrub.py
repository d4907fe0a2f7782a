import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Table
from airflow_governance.model.errors import UsageError
from tests.support.samples import is_token

NOTES = (
    "id,email,notes\n1,kim@example.org,Ask Maria Rodriguez at kim@example.org about the 3 lamps.\n2,,Fragile.\n3,,\n"
)


def scrubbed(site, mask, target="copy.parquet"):
    site.rules(f"{{when: {{column: notes}}, mask: {mask}}}")
    return site.mask(site.write("a.csv", NOTES), target)


@pytest.mark.parametrize(
    ("mask", "expected"),
    [
        ("scrub", "Ask <PERSON_NAME> at <EMAIL> about the 3 lamps."),
        ("{scrub: {with: redact}}", "Ask #### at #### about the 3 lamps."),
        ("{scrub: {with: {redact: {keep_first: 1}}}}", "Ask M############## at k############## about the 3 lamps."),
        ("{scrub: {with: nullify}}", "Ask  at  about the 3 lamps."),
    ],
)
def test_spans_are_replaced_by_their_class_or_by_another_mask(site, mask, expected):
    assert scrubbed(site, mask)["notes"] == [expected, "Fragile.", None]


def test_a_hashed_span_joins_with_a_hashed_column(site):
    copy = scrubbed(site, "{scrub: {with: hash}}", "copy.csv")
    assert f" at {copy['email'][0]} about" in copy["notes"][0]
    assert "Maria" not in copy["notes"][0]
    assert site.result.to_xcom()["masked"]["notes"] == "scrub(with=hash)"


def test_a_span_can_not_be_kept(site):
    with pytest.raises(UsageError, match=r"line 4.*there is no mask 'keep'"):
        scrubbed(site, "{scrub: {with: keep}}")


def test_a_day_of_notes_that_are_all_numbers_is_scrubbed_too(site):
    site.rules("{when: {column: notes}, mask: scrub}")
    assert site.mask(site.write("a.csv", "id,notes\n1,12\n2,\n"))["notes"] == ["12", None]


def test_a_column_of_one_class_loses_each_value_whole(site):
    site.rules("{when: {classification: PII}, mask: scrub}")
    copy = site.mask(site.write("a.csv", "last_name,ssn\nPudding,312587741\n"))
    assert copy == {"last_name": ["<LAST_NAME>"], "ssn": ["<SSN>"]}


def test_json_stays_json_and_a_gender_gets_no_token(site):
    site.rules("{when: {column: extra}, mask: {scrub: {with: hash}}}")
    site.mask(
        site.write("a.jsonl", '{"extra": {"gender": "female", "email": "kim@example.org", "size": 3}}'), "b.jsonl"
    )
    extra = json.loads((site.folder / "b.jsonl").read_text())["extra"]
    assert is_token(extra.pop("email"))
    assert extra == {"gender": "<GENDER>", "size": 3}


def test_text_that_sqlite_stores_as_bytes_is_scrubbed(site):
    site.sqlite().run(
        "create table t (notes text); insert into t values ('Fragile.'), (cast('Ask Maria Okafor' as blob))"
    )
    site.rules("{when: {column: notes}, mask: scrub}")
    assert site.mask(Table("t", "db"))["notes"] == ["Fragile.", "Ask <PERSON_NAME>"]


def test_names_that_a_policy_adds_to_a_built_in_class_agree_with_it(site):
    site.policy("data_classes: {phone: {names: [dial]}}")
    assert site.masks(site.write("a.csv", "id,dial\n1,(415) 555-2600\n")) == {"dial": "hash"}


def test_a_struct_can_not_be_scrubbed(site):
    pq.write_table(pa.table({"extra": [{"size": 3}]}), "a.parquet")
    site.rules("{when: {column: extra}, mask: scrub}")
    with pytest.raises(UsageError, match="can't mask 'extra': `scrub` takes all but bytes and nested types"):
        site.mask("a.parquet")
