import json

import pytest
from airflow.sdk.exceptions import AirflowFailException
from junitparser import JUnitXml

from airflow_governance.model.errors import UsageError
from airflow_governance.schedules import contract_dags
from tests.support.airflow import EXAMPLES
from tests.support.samples import is_token, validate_events
from tests.support.site import read_columns

ORDERS = (EXAMPLES / "contracts/orders.odcs.yaml").read_text()


def schedules(dags):
    return {dag.dag_id: dag.schedule for dag in dags}


def test_each_schedule_leaves_out_the_rules_of_the_others(site):
    site.write("contracts/sales/orders.odcs.yaml", ORDERS)
    hourly, weekly = dags = contract_dags(site.folder / "contracts", conn_id="crm", exclude="sql")
    assert schedules(dags) == {"contract_sales_orders": "0 * * * *", "contract_sales_orders__0_6_x_x_1": "0 6 * * 1"}
    assert [dag.tasks[0].exclude for dag in dags] == [["sql", "few large orders"], ["sql", "has orders"]]
    assert (hourly.catchup, weekly.tasks[0].conn_id) == (False, "crm")


def test_schedules_are_found_in_json_in_nested_properties_and_through_aliases(site):
    nested = {"name": "a", "items": {"properties": [{"name": "b", "quality": [{"schedule": "@weekly"}]}]}}
    site.write("c/one.json", json.dumps({"schema": [{"properties": [nested]}]}, indent="\t"))
    site.write("c/one.yml", "x: &x {schedule: 5 4 * * *}\nschema: [{quality: [{<<: *x}]}]")
    site.write("c/plain.yaml", "id: plain".encode("utf-16"))
    site.write("c/..data/plain.yaml", "id: plain")
    assert schedules(contract_dags(site.folder / "c", schedule="@daily", prefix="")) == {
        "one": "@weekly",
        "one_2": "5 4 * * *",
        "plain": "@daily",
    }


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("a: [312-58-7741", "not valid YAML"),
        ("- 312-58-7741", "not a contract"),
        (ORDERS.replace("0 * * * *", "hourly"), "'has orders' is not a cron expression"),
    ],
    ids=["syntax", "list", "cron"],
)
def test_a_broken_contract_hides_no_other_and_keeps_a_dag_that_fails(site, text, problem):
    site.write("c/broken.yaml", text), site.write("c/orders.yaml", ORDERS)
    broken, *others = contract_dags(site.folder / "c")
    assert (broken.dag_id, broken.schedule, "broken" in broken.tags) == ("contract_broken", "@daily", True)
    assert len(others) == 2
    with pytest.raises(AirflowFailException, match=problem) as raised:
        broken.tasks[0].execute({})
    assert "7741" not in str(raised.value)


def test_a_folder_with_no_contract_is_refused(site):
    with pytest.raises(UsageError, match="There is no contract in"):
        contract_dags(site.folder / "misspelt")


@pytest.mark.slow
def test_parsing_loads_no_engine(site):
    script = f"import runpy, sys; runpy.run_path({str(EXAMPLES / 'contract_schedules.py')!r}); print(*sys.modules)"
    loaded = set(site.run("python", "-c", script).stdout.split())
    assert "airflow_governance.schedules.crons" in loaded
    assert not loaded & {"duckdb", "pyarrow", "sqlglot", "airflow_governance.policy", "airflow_governance.catalog"}


@pytest.mark.slow
def test_the_example_in_airflow(site, airflow, shared):
    source = site.write("orders.csv", "id,email,quantity\n1,aa@x.org,2\n7,kim@x.org,-1\n")
    airflow.add_examples()
    log = airflow.test("contract_orders", source=source, output=site.folder / "out", status=1)

    written = read_columns(site.folder / "out/contract_orders.parquet")
    assert (written["id"], is_token(written["email"][0]), written["email"][0] in log) == (["7"], True, True)
    report = JUnitXml.fromfile(str(site.folder / "out/contract_orders.xml"))
    assert (report.failures, report.errors, report.skipped) == (1, 0, 1)
    assert airflow.query("select state, try_number from task_instance") == [("failed", 1)]

    assert validate_events(airflow.events(), shared / "data/openlineage") >= {"dataQualityAssertions", "columnLineage"}
    (event,) = airflow.events("contract_orders.test", "FAIL")
    assertions = event["inputs"][0]["inputFacets"]["dataQualityAssertions"]["assertions"]
    assert [(each["column"], each["actual"]) for each in assertions if not each["success"]] == [("quantity", "1")]
    assert "has orders" in [each["name"] for each in assertions]
    assert "@x.org" not in log + json.dumps(airflow.events())
