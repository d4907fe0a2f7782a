"""Lineage of tasks that know nothing of this provider, in real Airflow."""

import json
import os
import subprocess
from pathlib import Path

import pytest
import yaml

from airflow_governance import Table
from tests.lineage.sql.harness import load
from tests.support.samples import validate_events
from tests.support.site import read_columns

pytestmark = pytest.mark.slow

RUNS = int(os.environ.get("CAPTURE_RUNS", 6))


@pytest.fixture
def db(site, postgres):
    site.connect("db", postgres).run(load("postgres_scripts.yaml")["setup"])
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    return postgres


def masked(airflow, task_id):
    return [set(result["masked"]) for result in airflow.xcom(task_id)]


def test_the_shared_scripts_mask_exactly_the_listed_columns(site, airflow, shared, postgres_server):
    scripts = yaml.safe_load((shared / "cases/lineage.yaml").read_text())
    for name in scripts["cases"]:
        site.connect(name, postgres_server.create_sibling()).run(scripts["setup"])
        site.hook.tag(Table("people", name), "alpha", "PII")
    airflow.add_dag(f"""
        from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
        from airflow.sdk import DAG
        from airflow_governance import Table
        from airflow_governance.operators import MaskOperator
        with DAG("cases"):
            for name, case in {scripts["cases"]!r}.items():
                mask = MaskOperator(task_id=name, source=Table("result", name), target=f"out/{{name}}.csv")
                SQLExecuteQueryOperator(task_id=f"sql_{{name}}", conn_id=name, sql=case["sql"]) >> mask
    """)
    airflow.test("cases")
    expected = {name: [set(case["carries"])] for name, case in scripts["cases"].items()}
    assert {name: masked(airflow, name) for name in scripts["cases"]} == expected
    validate_events(airflow.events(), shared / "data/openlineage")


def test_a_tag_crosses_a_file_a_table_a_join_a_view_and_a_second_dag_every_time(site, airflow, db):
    """Each run has a file and tables of its own, so that none profits from the lineage of another."""
    for run in range(RUNS):
        site.hook.tag(site.write(f"in/people{run}.csv", "id,alpha,plain\n1,zqs,zqp\n"), "alpha", "PII")
    site.setenv("AIRFLOW__OPENLINEAGE__DISABLED", "True")
    airflow.add_dag(f"""
        from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.providers.standard.operators.trigger_dagrun import TriggerDagRunOperator
        from airflow.sdk import DAG, task
        from airflow_governance import Table
        from airflow_governance.operators import MaskOperator

        N = "{{{{ dag_run.conf.n }}}}"
        with DAG("start"):
            runs = [{{"n": n}} for n in range({RUNS})]
            TriggerDagRunOperator.partial(task_id="fan_out", trigger_dag_id="load").expand(conf=runs)

        with DAG("load", max_active_runs=2):
            @task
            def copy_in(n):
                PostgresHook("db").run(f"create table raw{{n}} (id int, c1 text, c2 text)")
                file = f"{site.folder}/in/people{{n}}.csv"
                PostgresHook("db").copy_expert(f"copy raw{{n}} from stdin csv header", file)

            join = f"create table mart{{N}} as select c1 as ref, c2 as other, item from raw{{N}} r"
            join += " join orders o on o.person_id = r.id"
            view = f"create view shown{{N}} as select other as a, upper(ref) as b, item from mart{{N}}"
            (
                copy_in(N)
                >> SQLExecuteQueryOperator(task_id="join", conn_id="db", sql=[join, view])
                >> TriggerDagRunOperator(task_id="next", trigger_dag_id="export", conf={{"n": N}})
            )

        with DAG("export"):
            MaskOperator(task_id="mask", source=Table(f"shown{{N}}", "db"), target=f"{site.folder}/out/{{N}}.csv")
    """)
    with airflow.scheduling():
        airflow.trigger("start")
        assert airflow.finished_runs(1 + 2 * RUNS, seconds=900) == ["success"] * (1 + 2 * RUNS), airflow.task_logs()
    exports = [read_columns(site.folder / f"out/{run}.csv") for run in range(RUNS)]
    assert [(export["a"][0], export["b"][0]) for export in exports] == [("zqp", "####")] * RUNS
    path = site.hook.explain(Table("shown0", "db"), "b").tags[0].path
    assert [(hop.source.column, hop.job) for hop in path[:2]] == [("alpha", "load.copy_in"), ("c1", "load.join")]


def test_mapped_deferred_branching_and_failed_tasks_and_their_events(site, airflow, db, shared):
    db.run("create table moved (x text, y text)")
    airflow.add_dag("""
        from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
        from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Sql
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.sdk import DAG, task
        from airflow_governance import Table
        from airflow_governance.operators import MaskOperator

        def copy(table):
            return f"create table {table} as select plain as x, alpha as y from people where plain <> 'zqxsecret'"

        with DAG("kinds"):
            @task.branch
            def branch():
                PostgresHook("db").run(copy("branched"))
                return "mask"

            tables = ["mapped0", "mapped1", "moved", "branched", "failed"]
            [
                Sql.partial(task_id="mapped", conn_id="db").expand(sql=[copy("mapped0"), copy("mapped1")]),
                Sql(task_id="failed", conn_id="db", sql=[copy("failed"), "select 1 / 0"], autocommit=True),
                GenericTransfer(
                    task_id="deferred", sql="select plain, alpha from people order by id", destination_table="moved",
                    source_conn_id="db", destination_conn_id="db", page_size=30, deferrable=True,
                ),
                branch(),
            ] >> MaskOperator.partial(task_id="mask", target="out/{table}.csv", trigger_rule="all_done").expand(
                source=[Table(name, "db") for name in tables]
            )
    """)
    with airflow.scheduling(triggerer=True):
        airflow.trigger("kinds")
        airflow.finished_runs(1)
    assert [task for task, state in airflow.states().items() if state != "success"] == ["failed"], airflow.task_logs()
    assert masked(airflow, "mask") == [{"y"}] * 5

    ours = [event for event in airflow.events(kind="RUNNING") if event["outputs"]]
    assert {event["job"]["name"] for event in ours} == {
        f"kinds.{name}" for name in ("mapped", "failed", "deferred", "branch")
    }
    assert validate_events(ours, shared / "data/openlineage") >= {"columnLineage", "tags", "schema"}
    for event in ours:
        facets = event["outputs"][0]["facets"]
        assert [field["field"] for field in facets["columnLineage"]["fields"]["y"]["inputFields"]] == ["alpha"]
        assert [(tag["field"], tag["value"]) for tag in facets["tags"]["tags"]] == [("y", "PII")]
        assert "zqxsecret" not in json.dumps(event)


def test_rows_that_go_through_xcom(airflow, db):
    db.run("create table pushed (x text); create table templated (x text, y text)")
    airflow.add_dag("""
        from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Sql
        from airflow.providers.postgres.hooks.postgres import PostgresHook
        from airflow.sdk import DAG, task
        from airflow_governance import Table
        from airflow_governance.operators import MaskOperator

        with DAG("xcom"):
            @task
            def push(ti):
                ti.xcom_push("rows", PostgresHook("db").get_records("select alpha from people"))

            @task
            def load(ti):
                PostgresHook("db").insert_rows("pushed", ti.xcom_pull("push", key="rows"))

            select = Sql(task_id="select", conn_id="db", sql="select alpha from people limit 1")
            insert = "insert into templated (x) values ('{{ ti.xcom_pull('select')[0][0] }}')"
            tables = [Table(name, "db") for name in ("pushed", "templated")]
            [push() >> load(), select >> Sql(task_id="insert", conn_id="db", sql=insert)] >> MaskOperator.partial(
                task_id="mask", target="out/{table}.csv"
            ).expand(source=tables)
    """)
    airflow.test("xcom")
    assert masked(airflow, "mask") == [{"x"}, {"x"}]


@pytest.fixture
def dbt(site, db):
    """A project whose models rename the tagged column, through an ephemeral model, a view and a table."""
    program = Path(__file__).resolve().parents[2] / ".venv/dbt/bin/dbt"
    if not program.exists():
        pytest.skip("dbt is not installed; `make dbt` installs it")
    output = {
        "type": "postgres",
        "host": "127.0.0.1",
        "port": db.port,
        "user": "tester",
        "password": "",
        "dbname": db.name,
        "schema": "public",
    }
    for name, text in {
        "dbt_project.yml": "{name: shop, profile: shop, version: '1.0'}",
        "profiles.yml": json.dumps({"shop": {"target": "dev", "outputs": {"dev": output}}}),
        "models/sources.yml": "sources: [{name: crm, schema: public, tables: [{name: people}]}]",
        "models/base.sql": "{{ config(materialized='ephemeral') }} select * from {{ source('crm', 'people') }}",
        "models/staged.sql": "{{ config(materialized='table') }} select id, alpha as ref, plain from {{ ref('base') }}",
        "models/mart.sql": "{{ config(materialized='table') }} select s.*, md5(ref) as k from {{ ref('staged') }} s",
    }.items():
        site.write(f"shop/{name}", text)
    return program


def test_a_dbt_project_run_through_cosmos(site, airflow, db, dbt):
    site.setenv("AIRFLOW_CONN_DB", f"postgres://tester:unused@127.0.0.1:{db.port}/{db.name}")
    site.setenv("AIRFLOW__OPENLINEAGE__DISABLED", "True")
    airflow.add_dag(f"""
        from airflow.sdk import DAG
        from cosmos import DbtTaskGroup, ExecutionConfig, ProfileConfig, ProjectConfig, RenderConfig
        from cosmos.constants import InvocationMode
        from cosmos.profiles import PostgresUserPasswordProfileMapping
        from airflow_governance import Table
        from airflow_governance.operators import MaskOperator

        dbt = dict(dbt_executable_path="{dbt}", invocation_mode=InvocationMode.SUBPROCESS)
        with DAG("dbt"):
            mapping = PostgresUserPasswordProfileMapping(conn_id="db", profile_args={{"schema": "public"}})
            DbtTaskGroup(
                project_config=ProjectConfig("{site.folder}/shop", install_dbt_deps=False),
                profile_config=ProfileConfig("shop", "dev", profile_mapping=mapping),
                execution_config=ExecutionConfig(**dbt),
                render_config=RenderConfig(**dbt),
            ) >> MaskOperator(task_id="mask", source=Table("mart", "db"), target="out/mart.csv")
    """)
    airflow.test("dbt")
    assert masked(airflow, "mask") == [{"ref", "k"}]


def test_a_dbt_manifest(site, dbt):
    subprocess.run([dbt, "run"], cwd=site.folder / "shop", check=True, capture_output=True)
    site.run("governance", "lineage", "ingest", "shop/target/manifest.json", "--conn-id", "db")
    assert site.masks(Table("mart", "db")).keys() == {"ref", "k"}
