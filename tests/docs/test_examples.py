"""Each page's commands and tasks, in order, on the data that the pages speak of."""

import json
import shlex
import uuid
from itertools import takewhile
from types import SimpleNamespace

import pytest
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

import airflow_governance
from airflow_governance import Table, operators
from airflow_governance.cli.main import main
from tests.docs.pages import PAGES, blocks, examples
from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.samples import PEOPLE
from tests.support.tasks import run, run_sql

RUN_ELSEWHERE = {
    "README.md": "test_manual.py",
    "CONTRIBUTING.md": "test_manual.py",
    "docs/tutorial.md": "test_manual.py",
    "docs/pandas.md": "test_manual.py",
    "docs/configuration.md": "tests/deployment",
    "docs/deployment.md": "tests/deployment",
    "docs/contract-registry.md": "tests/contracts/test_schedules.py",
    "docs/pages.md": "tests/web/test_in_chromium.py",
    "docs/rest-api.md": "tests/web/test_api.py",
    "docs/spark.md": "tests/spark",
}
TABLES = """
    create table people (id int primary key, email text, notes text, country text, created date);
    insert into people select n, 'p' || n || '@example.org', 'n' || n, 'PT', current_date from generate_series(1, 9) n;
    create table shops as select 'Lisbon' as city union select 'Boston';
    create table orders as select id, email, id as quantity, 9.5 as amount, '2027-01-02'::date as day from people;
    create table tickets as select id, created as opened_at from people;
    create table leads as table people;
    create table stats (domain text);
    create table emp as select n as empno, 'E1' as workdept, 16 as edlevel, 35997 + n as salary
        from generate_series(1, 42) n;
    create table dept as select 'E1' as deptno, 'OPERATIONS' as deptname;
    create table deptemp as select * from emp join dept on workdept = deptno;
    create schema quality;
    create schema staging;
"""
EVENT = {
    "eventType": "COMPLETE",
    "eventTime": "2027-01-02T03:04:05Z",
    "run": {"runId": str(uuid.UUID(int=1))},
    "job": {"namespace": "spark", "name": "copy"},
    "inputs": [{"namespace": "s3://lake", "name": "a"}],
    "outputs": [{"namespace": "s3://lake", "name": "b"}],
}
MODEL = {"resource_type": "model", "schema": "public", "name": "leads", "compiled_code": "select * from people"}
MANIFEST = {"metadata": {"dbt_schema_version": "manifest/v12", "adapter_type": "postgres"}, "nodes": {"leads": MODEL}}
LANGUAGES = ("bash", "sh", "console", "python")


@pytest.fixture
def world(page, site, postgres, bucket):  # noqa: F811
    postgres.run(TABLES)
    for conn_id in ("crm", "hr", "warehouse", "dwh", "production"):
        site.connect(conn_id, postgres)
    site.connect("staging", postgres.create_sibling()).run("create schema test")
    site.write("orders.csv", "id,email,quantity\n1,ana@example.org,2\n")
    for name in ("orders.odcs.yaml", "contracts/orders.odcs.yaml"):
        site.write(name, examples("docs/contracts.md", "yaml")[0].replace("path: ", f"path: {site.folder}/"))
    site.write("lake/clicks/dt=2020-01-01/part-0.csv", "page\nhome\n")
    run_sql("insert into stats select split_part(email, '@', 2) from people", conn_id="crm")
    site.write("spark-events.jsonl", json.dumps(EVENT))
    site.write("target/manifest.json", json.dumps(MANIFEST))
    site.rules("{when: {column: ssn}, mask: encrypt}")
    site.mask(site.write("people.csv", PEOPLE), "masked/people.parquet")
    for policy in examples(page, "yaml") if page == "docs/retention.md" else ():
        site.policy(policy.replace("crm.", f"{postgres.name}.").replace("/lake", f"{site.folder}/lake"))
        site.setenv("AIRFLOW__GOVERNANCE__POLICY", str(site.policy_file))
        assert main(["discover", "crm"]) == main(["discover", "./lake"]) == 0
    return {"/data/": f"{site.folder}/data/", '"/lake/': f'"{site.folder}/lake/'} | dict.fromkeys(
        ["s3://lake@bucket/", "s3://lake@reports/"], f"s3://lake@{bucket.name}/"
    )


@pytest.mark.parametrize("page", [each for each in PAGES if each not in RUN_ELSEWHERE and blocks(each, *LANGUAGES)])
def test_the_examples_of_a_page_run(page, world, capfd):
    for language, text in blocks(page, *LANGUAGES):
        for written, here in world.items():
            text = text.replace(written, here)
        run_tasks(text) if language == "python" else run_commands(text, capfd)


def run_commands(text, capfd):
    printed = ""
    for line in text.splitlines():
        if not line.removeprefix("$ ").startswith("governance "):
            assert line in printed
            continue
        status = main(list(takewhile(">".__ne__, shlex.split(line.removeprefix("$ "), comments=True)))[1:])
        printed = "".join(capfd.readouterr())
        assert status == ("not met" in printed and "rule test" in line), f"{line}\n{printed}"


def run_tasks(text):
    names = {
        **{name: getattr(operators, name) for name in operators.__all__},
        **{name: getattr(airflow_governance, name) for name in ("File", "Table", "Query")},
        **dict.fromkeys(["people", "todays"], Table("public.people", "crm")),
        "SQLExecuteQueryOperator": SQLExecuteQueryOperator,
    }
    with DAG("examples") as dag:
        exec(text, names)
    for task in dag.topological_sort():
        instance = SimpleNamespace(run_id="run", map_index=-1, xcom_push=lambda *_, **__: None)
        context = {"ds": "2027-01-02", "run_id": "run", "task": task, "ti": instance, "outlet_events": {}}
        task.render_template_fields(context)
        run(task, context)
