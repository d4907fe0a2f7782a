import json

import pytest
from junitparser import JUnitXml

from tests.contracts.harness import of_things
from tests.support.samples import validate_events

DAG = """
    from datetime import timedelta

    from airflow.sdk import DAG
    from airflow_governance import Table
    from airflow_governance.operators import ContractTestOperator

    with DAG("contracts", params={"day": "mon"}, default_args={"retries": 1, "retry_delay": timedelta(0)}):
        where = "day = '{{ params.day }}' AND ssn <> '" + "-".join(["312", "58", "7741"]) + "'"
        ContractTestOperator(task_id="passes", contract="things", conn_id="db", where=where)
        ContractTestOperator(task_id="fails", contract="things.yaml", conn_id="db", junit="{{ params.day }}.xml")
        ContractTestOperator(task_id="errs", contract="things.yaml", source=Table("absent", "db"))
"""
THINGS = """
    quality:
    - {name: not Kim, type: sql, query: "SELECT COUNT(*) FROM {object} WHERE ssn = '{}'", mustBe: 0, severity: warning}
    properties:
    - {name: qty, logicalType: integer, logicalTypeOptions: {minimum: 0}}
    - {name: ssn, classification: PII}
"""


@pytest.mark.slow
def test_each_verdict_in_airflow(site, airflow, postgres, shared):
    site.connect("db", postgres).run(
        "create table things (day text, qty int, ssn text);"
        "insert into things values ('mon', 1, '428-61-3057'), ('tue', -17, '312-58-7741')"
    )
    site.hook.register_contract(site.write("registered.yaml", of_things(THINGS.replace("{}", "none"))))
    airflow.add_dag(DAG)
    site.write(airflow.dags / "things.yaml", of_things(THINGS.replace("{}", "312-58-7741")))
    log = airflow.test("contracts", status=1)

    tries = airflow.query("select task_id, state, max(try_number) from task_instance group by 1 order by 1")
    assert tries == [("errs", "failed", 2), ("fails", "failed", 1), ("passes", "success", 1)]
    (result,) = airflow.xcom("passes")
    assert (result["status"], result["datasets"][0]["rows"]) == ("passed", 1)
    for part in ("Measured", "every value is at least 0", "-17", "ssn = ?", "failed (warning)", "Failed: qty.minimum"):
        assert part in log
    report = JUnitXml.fromfile("mon.xml")
    assert (report.tests, report.failures, report.errors) == (5, 1, 0)

    assert "dataQualityAssertions" in validate_events(airflow.events(), shared / "data/openlineage")
    for job, kind, failed in [("passes", "COMPLETE", []), ("fails", "FAIL", ["not Kim", "qty.minimum"])]:
        (event,) = airflow.events(f"contracts.{job}", kind)
        assertions = event["inputs"][0]["inputFacets"]["dataQualityAssertions"]["assertions"]
        assert (len(assertions), [each["name"] for each in assertions if not each["success"]]) == (5, failed)

    results = site.hook.contract_results("things")
    assert sorted(each.outcome["status"] for each in results) == ["error", "error", "failed", "passed"]
    stored = b"".join(path.read_bytes() for path in site.home.rglob("*.db*")).decode("latin-1")
    everything = log + json.dumps(airflow.events()) + (site.folder / "mon.xml").read_text() + stored
    assert "312-58-7741" not in everything
    assert "428-61-3057" not in everything
