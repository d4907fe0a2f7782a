import json

import pytest

from tests.support.samples import validate_events

pytestmark = pytest.mark.slow

SENSITIVE = {"email": "zqxmarker@example.org", "salary": "9876543", "birth_date": "1961-07-23", "alpha": "zqxalpha"}
ORDINARY = {"colour": "zqxcrimson", "weight": "8765432"}
DAG = """
    from airflow.sdk import DAG
    from airflow_governance import Table
    from airflow_governance.operators import ProfileOperator

    with DAG("profiles", default_args={"retries": 1, "retry_delay": 0}):
        ProfileOperator(task_id="file", source="in/people.csv", report="out/{{ ds }}.html", sample_size="all")
        ProfileOperator(task_id="table", source=Table("people", "db"), report="out/table.json", min_score=0.9)
        ProfileOperator(task_id="low", source="in/people.csv", report="out/low.json", min_score=1)
        ProfileOperator(task_id="ignoring", source="in/people.csv", min_score=1, ignore={"id": "duplicates"})
        ProfileOperator(task_id="drift", source="in/grown.csv", fail_on_schema_drift=True)
        ProfileOperator(task_id="sensitive", source="in/grown.csv", fail_on_new_sensitive=True)
"""


def test_gates_reports_and_events_with_no_value_where_it_does_not_belong(site, airflow, postgres, shared):
    values = SENSITIVE | ORDINARY
    rows = [[str(n), *values.values()] for n in [*range(49), 0]]
    site.write("in/people.csv", "\n".join(map(",".join, [["id", *values], *rows])))
    site.connect("db", postgres).run(f"create table people (id text, {', '.join(f'{name} text' for name in values)})")
    postgres.run("insert into people values " + ", ".join(str(tuple(row)) for row in rows))
    for source in ("in/people.csv", {"name": "people", "conn_id": "db"}):
        site.hook.tag(source, "alpha", "PII")
    site.profile(site.write("in/grown.csv", "id\n1\n"))
    site.write("in/grown.csv", "id,ssn\n1,312-58-7741\n")
    site.setenv("AIRFLOW__LOGGING__LOGGING_LEVEL", "DEBUG")
    airflow.add_dag(DAG)
    log = airflow.test("profiles", "2027-01-01", status=1)

    failures = dict(airflow.query("select task_id, try_number from task_instance where state != 'success'"))
    assert failures == {"low": 1, "drift": 1, "sensitive": 1}
    assert all(each in log for each in ("has to be at least 100%", "'ssn' was added", "Newly sensitive: 'ssn'"))
    (xcom,) = airflow.xcom("file")
    assert (xcom["findings"], xcom["report"]) == ({"duplicates": 1}, str(site.folder / "out/2027-01-01.html"))
    assert xcom["score"] == airflow.xcom("table")[0]["score"] == pytest.approx(1 - 1 / 350)

    assert {"dataQualityMetrics", "dataQualityAssertions"} <= validate_events(
        airflow.events(), shared / "data/openlineage"
    )
    for job, kind in (("profiles.table", "COMPLETE"), ("profiles.low", "FAIL")):
        facets = airflow.events(job, kind)[0]["inputs"][0]["inputFacets"]
        assert facets["dataQualityMetrics"]["columnMetrics"]["id"] == {"nullCount": 0, "distinctCount": 49, "count": 50}
        failed = [each for each in facets["dataQualityAssertions"]["assertions"] if not each["success"]]
        assert [(each["column"], each["assertion"], each["actual"]) for each in failed] == [("id", "duplicates", "1")]

    site.write("console.log", log)
    written = [path for path in site.folder.rglob("*") if path.is_file() and path.parent.name != "in"]

    def holding(markers):
        spellings = [*markers.values(), *(f"{int(each):,}" for each in markers.values() if each.isdigit())]
        return {path.name for path in written if any(each.encode() in path.read_bytes() for each in spellings)}

    assert holding(SENSITIVE) == set()
    assert holding(ORDINARY) == {"catalog.db", "2027-01-01.html", "table.json", "low.json"}
    assert json.loads((site.folder / "out/low.json").read_text())[0]["failures"]
