import csv

import pytest

from tests.support.samples import validate_events
from tests.support.site import read_columns

pytestmark = pytest.mark.slow


def load(database, path):
    names, *rows = csv.reader(path.read_text().splitlines())
    types = (f"{name} {'numeric(9, 2)' if name in ('SALARY', 'BONUS', 'COMM') else 'text'}" for name in names)
    database.run(f"create table {path.stem} ({', '.join(types)})")
    for row in rows:
        database.run(f"insert into {path.stem} values ({', '.join(['%s'] * len(row))})", [each or None for each in row])


def test_a_joined_table_is_replaced_analysed_and_held_to_a_rule(site, airflow, shared, postgres):
    site.connect("hr", postgres).run("create table deptemp (of_an_earlier_run int)")
    for name in ("EMP", "DEPT"):
        load(postgres, shared / f"data/samples/{name}.csv")
    airflow.add_examples()
    log = airflow.test("salary_rule", output=site.folder / "out")

    (applied,), (analysed,) = airflow.xcom("apply"), airflow.xcom("analyse")
    for counts in (applied, analysed["rules"]["operations_pay"]):
        assert (counts["rows"], counts["met"], counts["not_met"]) == (42, 39, 3)
    assert "42 rows: 39 met, 3 not met." in log

    assert "dataQualityAssertions" in validate_events(airflow.events(), shared / "data/openlineage")
    (table,) = airflow.events("salary_rule.analyse", "COMPLETE")[0]["inputs"]
    assertions = table["inputFacets"]["dataQualityAssertions"]["assertions"]
    findings = {each["column"]: each["actual"] for each in assertions if each["assertion"] == "rule:operations_pay"}
    assert findings == {"deptname": "3", "salary": "3"}

    underpaid = read_columns(site.folder / "out/underpaid.csv")
    assert (sorted(underpaid["empno"]), set(underpaid["deptname"])) == (["000290", "000310", "200310"], {"OPERATIONS"})
    shown = log + str(underpaid) + (site.folder / "out/deptemp.html").read_text()
    hidden = postgres.run(
        "select lastname, salary::text from deptemp where deptname = 'OPERATIONS' and salary <= 36000"
    )
    assert [value for row in hidden for value in row if value in shown] == []
