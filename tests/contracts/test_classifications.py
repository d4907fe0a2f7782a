"""What a contract says is sensitive, and what it says is not."""

import json

import pytest

from airflow_governance import Query, Table
from tests.contracts.harness import faults, named, of_things, run
from tests.support.samples import is_token
from tests.support.tasks import run_sql


def classified(**words):
    return of_things({"properties": [{"name": name, "classification": word} for name, word in words.items()]})


def test_a_classification_becomes_a_tag_that_protects(store, site):
    source = store.put({name: ["x", "y"] for name in "abcdef"})
    text = classified(a="pii", b="email", c="Restricted", d="internal", e="public")
    assert run(site, text, source).status == "passed"
    assert site.tagged(source) == {"a": {"PII"}, "b": {"email"}, "c": {"Sensitive"}}
    assert "declared in the contract things" in site.hook.tags(source)["a"][0].why
    assert site.masks(source) == {"a": "redact", "b": "hash", "c": "redact"}

    run(site, classified(a="internal"), source)
    assert "a" in site.tagged(source)


@pytest.mark.files
def test_a_classification_is_kept_though_no_check_can_run(site):
    source = site.write("things.csv", "a,b\nx,y\n")
    assert run(site, classified(a="PII"), source, where="b = 'z'").status == "error"
    assert site.tagged(source) == {"a": {"PII"}}


@pytest.mark.files
def test_a_declared_column_is_still_hashed_so_that_it_joins(site):
    source = site.write("things.csv", "contact\nkim@x.org\nlee@x.org\n")
    run(site, classified(contact="PII"), source)
    assert all(map(is_token, site.mask(source)["contact"]))


def test_a_public_column_that_holds_sensitive_data_fails(store, site):
    notes = [f"parcel {number} left at the door" for number in range(3_000)]
    columns = {
        "ref": [f"312-58-{number + 1000}" for number in range(3_000)],
        "stray": [*notes[:-1], "312-58-7741"],
        "plain": notes,
    }
    result = run(site, classified(ref="public", stray="Public", plain="public"), store.put(columns), failed_rows=5)
    assert (result.status, list(faults(result))) == ("failed", ["ref.classification", "stray.classification"])
    assert "ssn" in named(result, "ref.classification").problem
    assert "312-58" not in json.dumps(result.to_json(with_rows=True))


def test_a_public_column_that_inherits_fails(site, database):
    database.run("create table people (id int, secret int); insert into people values (1, 5)")
    site.hook.tag(Table("people", "db"), "secret", "PII")
    run_sql("create table things as select id, secret + 1 as score from people")
    text = classified(id="public", score="public")
    for source in (Table("things", "db"), Query("select id, secret * 2 as score from people", "db")):
        result = run(site, text, source)
        assert list(faults(result)) == ["score.classification"]
        assert "secret" in named(result, "score.classification").problem


@pytest.mark.files
def test_a_public_column_that_the_policy_or_a_person_calls_sensitive_fails(site):
    source = site.write("things.csv", "a,b,c\nx,y,z\n")
    site.policy('datasets: {"*things.csv": {tags: {a: PII}}}')
    site.hook.tag(source, "b", "Health")
    text = classified(a="public", b="public", c="public")
    assert list(faults(run(site, text, source))) == ["a.classification", "b.classification"]


@pytest.mark.files
def test_a_persons_rejection_lets_a_column_be_public(site):
    source = site.write("things.csv", "email\nsales@x.org\nhelp@x.org\n")
    assert run(site, classified(email="public"), source).status == "failed"
    site.hook.untag(source, "email", "PII")
    assert run(site, classified(email="public"), source).status == "passed"


@pytest.mark.parametrize("store", ["parquet", "jsonl"], indirect=True)
def test_each_field_of_a_nested_column_is_judged_by_itself(store, site):
    buyers = [{"contact": f"kim{number}@x.org", "tier": "gold", "codes": ["k"]} for number in range(9_000)]
    buyers[-1]["codes"].append("312-58-7741")
    source = store.put({"buyer": buyers})
    text = of_things("""
        properties:
        - name: buyer
          logicalType: object
          properties:
          - {name: contact, classification: public}
          - {name: tier, classification: public}
          - {name: codes, logicalType: array, items: {classification: public}}
    """)
    assert list(faults(run(site, text, source))) == ["buyer.contact.classification", "buyer.codes[].classification"]
