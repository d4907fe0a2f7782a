import datetime as dt
from decimal import Decimal

import pytest
import yaml

from airflow_governance import File, Query, Table
from tests.support.buckets import bucket, endpoint  # noqa: F401

ROWS = range(120)
COLUMNS = {
    "id": list(ROWS),
    "email": [f"user{row}@x.org" for row in ROWS],
    "gender": ["female", "male"] * 60,
    "unit": ["kg", "NO", "1e3", "09", "N/A", " true"] * 20,
    "price": [Decimal(row) / 4 if row else None for row in ROWS],
    "weight": [row / 8 for row in ROWS],
    "shipped": [dt.date(2024, 1, 1) + dt.timedelta(row) for row in ROWS],
    "seen at": [dt.datetime(2024, 1, 1, row // 60, row % 60) for row in ROWS],
    "mostly": [str(row) if row else "none" for row in ROWS],
    "empty": [None] * 120,
}


def properties(text):
    return {each["name"]: each for each in yaml.safe_load(text)["schema"][0]["properties"]}


def assert_passes(site, text, **options):
    run = site.hook.test_contract(site.write("elsewhere/draft.yaml", text), **options)
    assert [check for check in run.checks if check.status != "passed"] == []
    assert run.status == "passed"


def test_a_draft_passes_on_its_source_and_fails_on_worse_data(site, store):
    text = site.hook.draft_contract(store.put(COLUMNS))
    assert_passes(site, text)
    found = properties(text)
    assert (found["email"]["classification"], found["email"]["tags"]) == ("PII", ["email"])
    types = [found[name].get("logicalType") for name in ("id", "weight", "shipped", "seen at", "mostly", "empty")]
    moments = ["string"] * 2 if store.kind == "jsonl" else ["date", "timestamp"]
    assert types == ["integer", "number", *moments, "string", None]
    assert [word for word in ("@x.org", "female") if word in text] == []

    store.put(COLUMNS | {"id": [None, 2, *ROWS[2:]], "unit": ["oz"] * 120})
    run = site.hook.test_contract("elsewhere/draft.yaml")
    assert sorted(check.column for check in run.checks if check.status == "failed") == ["id", "id", "unit"]


def test_what_a_table_declares_is_kept(site, postgres):
    site.connect("db", postgres).run("""
        create type mood as enum ('ok'); create schema shop;
        create table shop."a.b" (one int, two uuid, name varchar(9) not null, m mood, j jsonb, l int[], i interval,
            t time, z timestamptz, b bytea, flag boolean, n numeric, cost money, primary key (one, two));
        comment on column shop."a.b".name is 'Such as kim@x.org';
        insert into shop."a.b" values (1, gen_random_uuid(), 'x', 'ok', '{"a": 1}', '{1}', '1 day', '10:00', now(),
            'ab', true, 1.5, 2)""")
    text = site.hook.draft_contract(Table('shop."a.b"', "db"))
    assert_passes(site, text)
    found = properties(text)
    assert [name for name, each in found.items() if each.get("primaryKey")] == ["one", "two"]
    assert (found["name"]["physicalType"].lower(), found["name"]["required"]) == ("varchar(9)", True)
    assert "kim@" not in text


def test_a_query_leaves_no_literal_in_its_draft(site):
    site.sqlite().run("create table t (id int, ssn text); insert into t values (1, '312-58-7741')")
    query = Query("select id from t where ssn = '312-58-7741'", "db")
    text = site.hook.draft_contract(query, "mine")
    assert ("7741" in text, yaml.safe_load(text)["id"]) == (False, "mine")
    assert_passes(site, text, source=query)


def test_a_file_in_object_storage(site, bucket):  # noqa: F811
    bucket.put_object(Key="in/things.dat", Body=b"id|unit\n1|kg\n")
    source = File(f"s3://{bucket.name}/in/things.dat", "lake", format="csv", delimiter="|")
    assert_passes(site, site.hook.draft_contract(source))


@pytest.mark.parametrize("text", ["id,unit\n", 'id,"1.5",on\n1,2,3\n'])
def test_the_command(site, governance, text):
    source = site.write("data/things.csv", text)
    printed = governance("contract", "draft", source, "--header")
    assert governance("contract", "draft", source, "--header", "--json") == yaml.safe_load(printed)
    governance("contract", "draft", source, "--header", "--output", "contracts/things.yaml")
    assert "path: ../data/things.csv" in (site.folder / "contracts/things.yaml").read_text()
    assert governance("contract", "test", "contracts/things.yaml", "--json")["status"] == "passed"
    assert "replaces nothing" in governance("contract", "draft", source, "--output", source, status=2)
