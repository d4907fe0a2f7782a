"""A public database, with no policy and with the example's, while it is being written to."""

import json
import re

import pytest

from tests.schemas.support import definitions, load_chinook, selling
from tests.support.airflow import EXAMPLES

PEOPLE = {
    "Customer": ["FirstName", "LastName", "Address", "PostalCode", "Phone", "Fax", "Email"],
    "Employee": ["FirstName", "LastName", "Address", "PostalCode", "Phone", "Fax", "Email"],
    "Invoice": ["BillingAddress", "BillingPostalCode"],
}
SALES = 'select (select count(*) from "Customer"), (select count(*) from "Invoice"), count(*) from "InvoiceLine"'


def values(database, table, column):
    return [value for (value,) in database.run(f'select "{column}" from "{table}" order by "{table}Id"')]


def assert_masked_whole_and_of_one_moment(production, staging, tables, before):
    assert definitions(staging) == definitions(production)
    for table in {*tables} - {*PEOPLE, "InvoiceLine"}:
        everything = f'select * from "{table}" order by 1, 2'
        assert len(staging.run(everything)) == len(production.run(everything)) > 0
    for table, columns in PEOPLE.items():
        for column in columns:
            pairs = zip(values(production, table, column), values(staging, table, column), strict=False)
            assert all(real != copied for real, copied in pairs if real), (table, column)
    (sold,) = {now - then for now, then in zip(staging.run(SALES)[0], before, strict=True)}
    assert 0 < sold < production.run(SALES)[0][0] - before[0]
    return sold


def test_twice_over_by_the_job(shared, production, staging, refresh):
    tables = load_chinook(shared, production)
    before, sold = production.run(SALES)[0], []
    for _night in range(2):
        with selling(production):
            while production.run(SALES)[0] == before:
                pass
            result = refresh()
        sold.append(assert_masked_whole_and_of_one_moment(production, staging, tables, before))
        assert (len(result["tables"]), result["changed"], result["not_copied"]) == (11, [], [])
    assert sold[0] < sold[1]
    assert result["created"] == []


@pytest.mark.slow
def test_the_example_dag_with_no_policy_and_then_with_fakes(shared, production, staging, airflow):
    tables = load_chinook(shared, production)
    before = production.run(SALES)[0]
    airflow.add_examples()
    with selling(production):
        log = airflow.test("refresh_staging")
    assert_masked_whole_and_of_one_moment(production, staging, tables, before)
    assert "Published 11 tables" in log
    told = log + json.dumps([airflow.xcom("refresh"), airflow.events()])
    assert not any(email in told for email in values(production, "Customer", "Email"))
    event = airflow.events("refresh_staging.refresh", "COMPLETE")[-1]
    assert {each["name"] for each in event["outputs"]} == {f"{staging.name}.public.{table}" for table in tables}
    assert airflow.query("select distinct uri from asset join asset_event on asset_id = asset.id") == [
        ("table://staging/*",)
    ]
    airflow.test("refresh_staging", policy="staging_policy.yaml")
    assert all(email.endswith("@example.org") for email in values(staging, "Customer", "Email"))
    assert definitions(staging) == definitions(production)


def test_the_example_policy_makes_people_up(site, shared, production, staging, refresh):
    load_chinook(shared, production)
    site.policy_file = EXAMPLES / "staging_policy.yaml"
    refresh()
    first = staging.run('select * from "Customer" order by 1')
    assert all(re.fullmatch(r"[A-Z][a-z]+", name) for name in values(staging, "Customer", "FirstName"))
    assert all(email.endswith("@example.org") for email in values(staging, "Customer", "Email"))
    assert not {*values(staging, "Customer", "Address")} & {*values(production, "Customer", "Address")}
    billed_elsewhere = (
        'select 1 from "Invoice" join "Customer" using ("CustomerId") where "BillingAddress" <> "Address"'
    )
    assert staging.run(billed_elsewhere) == production.run(billed_elsewhere) == []
    refresh()
    assert staging.run('select * from "Customer" order by 1') == first
