"""The example DAGs in real Airflow, on public sample data and on the demo's own."""

import sqlite3
from contextlib import closing

import pytest

from tests.support.airflow import EXAMPLES
from tests.support.samples import PEOPLE, copy_to_postgres, is_token, validate_events
from tests.support.site import read_columns

pytestmark = pytest.mark.slow


def assert_nothing_left(original, copy, columns):
    for column in columns:
        values = {str(value) for value in original[column] if value}
        assert values
        assert values.isdisjoint(str(value) for value in copy[column]), column


def assert_only_years_left(original, copy):
    assert [str(value)[:10] for value in copy] == [f"{value[:4]}-01-01" for value in original]


def test_synthea_patients_with_no_policy(site, airflow, shared):
    source = shared / "data/samples/synthea/patients.csv"
    airflow.add_examples()
    log = airflow.test("mask_files", source=source, output=site.folder / "out")

    original, copy = read_columns(source), read_columns(site.folder / "out/patients.parquet")
    assert_nothing_left(
        original, copy, ["SSN", "DRIVERS", "PASSPORT", "FIRST", "LAST", "MAIDEN", "ADDRESS", "LAT", "LON"]
    )
    assert_only_years_left(original["BIRTHDATE"], copy["BIRTHDATE"])
    assert all(value == round(value, 1) for value in copy["LAT"] + copy["LON"])
    for column in ("HEALTHCARE_EXPENSES", "HEALTHCARE_COVERAGE"):
        assert list(map(str, copy[column])) == original[column]
    assert site.tagged(source)["SSN"] == {"ssn"}
    assert "ssn (PII): name suggests it" in log
    assert airflow.xcom("mask")[0]["rows"] == 1180

    facets = validate_events(airflow.events(), shared / "data/openlineage")
    assert facets >= {
        "schema",
        "tags",
        "columnLineage",
        "dataQualityMetrics",
        "outputStatistics",
        "lifecycleStateChange",
    }
    for task in ("discover", "profile"):
        (event,) = airflow.events(f"mask_files.{task}", "COMPLETE")
        assert [(each["namespace"], each["name"]) for each in event["inputs"]] == [("file", str(source))]
    (event,) = airflow.events("mask_files.mask", "COMPLETE")
    output = event["outputs"][0]["facets"]
    masking = {
        name: field["inputFields"][0]["transformations"][0]["masking"]
        for name, field in output["columnLineage"]["fields"].items()
    }
    assert (masking["SSN"], masking["Id"]) == (True, False)
    assert {(tag["key"], tag["value"]) for tag in output["tags"]["tags"] if tag["field"] == "SSN"} == {
        ("classification", "PII"),
        ("data_class", "ssn"),
        ("masked", "hash"),
    }


@pytest.mark.parametrize("kind", ["sqlite", "postgres"])
def test_chinook_people_with_no_policy(site, airflow, shared, request, kind):
    chinook = shared / "data/samples/Chinook.sqlite"
    if kind == "sqlite":
        site.sqlite("crm", chinook)
    else:
        copy_to_postgres(chinook, site.connect("crm", request.getfixturevalue("postgres")), ["Customer", "Employee"])
    airflow.add_dag(f"""
        from airflow.sdk import DAG
        from airflow_governance.operators import DiscoverOperator, MaskOperator
        with DAG("chinook"):
            found = DiscoverOperator(task_id="discover", conn_id="crm", include=["customer", "employee"])
            MaskOperator.partial(task_id="mask", target="{site.folder}/{{table}}.parquet").expand(source=found.output)
    """)
    airflow.test("chinook")

    for table, unchanged in {"Customer": "SupportRepId", "Employee": "HireDate"}.items():
        with closing(sqlite3.connect(f"file:{chinook}?mode=ro", uri=True)) as connection:
            cursor = connection.execute(f"select * from {table}")
            original = dict(zip((each[0] for each in cursor.description), zip(*cursor, strict=True), strict=True))
        copy = read_columns(site.folder / f"{table}.parquet")
        assert_nothing_left(original, copy, ["FirstName", "LastName", "Address", "PostalCode", "Phone", "Fax", "Email"])
        for column in (f"{table}Id", unchanged):
            assert list(map(str, copy[column])) == list(map(str, original[column]))
    assert_only_years_left(original["BirthDate"], copy["BirthDate"])
    assert "columnLineage" in validate_events(airflow.events(), shared / "data/openlineage")
    assert airflow.xcom("discover", "changes")[0]["added"] == 2


def test_both_examples_under_a_scheduler(site, airflow):
    crm = site.sqlite("crm")
    crm.run(
        "create table customers (id integer, city text, card_number text, password text); create table tmp_x (x text)"
    )
    crm.run("insert into customers values (1, 'Boston', '4111111111111111', 'hunter2!x')")
    site.write("in/people.csv", PEOPLE)
    airflow.add_examples()
    # Its DAGs would run too, at some times of the week.
    (airflow.dags / "contract_schedules.py").unlink()
    with airflow.scheduling():
        airflow.trigger("mask_files", source=site.folder / "in", output=site.folder / "out")
        airflow.trigger("mask_database", output=site.folder / "out")
        assert airflow.finished_runs(2) == ["success"] * 2, airflow.task_logs()
        airflow.wait_for(lambda: airflow.events("mask_files.mask", "COMPLETE"), "the last event")
    assert all(map(is_token, read_columns(site.folder / "out/people.parquet")["ssn"]))
    assert [path.name for path in (site.folder / "out/main").iterdir()] == ["customers.parquet"]
    assert read_columns(site.folder / "out/main/customers.parquet") == {
        "id": [1],
        "city": ["Boston"],
        "card_number": ["############1111"],
    }
    assert (
        airflow.events("mask_files.mask", "COMPLETE")[0]["outputs"][0]["outputFacets"]["outputStatistics"]["rowCount"]
        == 3
    )
    assert "Wrote 3 rows" in airflow.task_logs()


def test_the_demo(site):
    shown = site.run("python", EXAMPLES / "demo/run.py", site.folder / "demo").stdout
    original, copy = (read_columns(site.folder / "demo" / name) for name in ("patients.csv", "masked/patients.parquet"))
    assert_nothing_left(original, copy, ["name", "ssn", "contact", "address", "zip"])
    assert "ssn (PII)" in shown
    assert copy["ssn"][0] in shown
