import json

import pytest

from airflow_governance import File, Table
from airflow_governance.model.assets import asset_uri
from airflow_governance.model.errors import UsageError
from airflow_governance.model.tags import masked_by
from airflow_governance.operators import MaskOperator
from tests.support.samples import is_token


@pytest.mark.parametrize(
    ("target", "uri"),
    [
        (Table("public.mart", "crm"), "table://crm/public.mart"),
        ("s3://lake@bucket/mart/{{ ds }}.parquet", "s3://bucket/mart/*.parquet"),
        (File("/data/é {table}/", partition_by="day"), "/data/%C3%A9%20*"),
        ("{{ params.target }}", None),
    ],
)
def test_the_target_is_the_tasks_outlet(site, target, uri):
    assert asset_uri(target) == uri
    assert [each.name for each in MaskOperator(task_id="t", source="a.csv", target=target).outlets] == [uri] * bool(uri)
    assert MaskOperator(task_id="t", source="a.csv", target=target, outlets=[]).outlets == []


def test_an_unknown_mode_is_refused(site):
    with pytest.raises(UsageError, match="not 'apend'"):
        MaskOperator(task_id="t", source="a.csv", target="b.csv", mode="apend")


@pytest.mark.slow
def test_tables_appends_and_assets(site, airflow, pg):
    pg.run("""create table people (id int, email text, plan text);
        insert into people values (1, 'kim@example.org', 'zebra');
        create table strict (id int, email text, plan text,
            constraint strict_plan_check check (plan = 'pro' or id > 1))""")
    airflow.add_dag("""
        from airflow.sdk import DAG, Asset, task
        from airflow_governance import File, Table
        from airflow_governance.operators import MaskOperator

        def fail_once(context, result):
            assert context["ti"].try_number > 1

        with DAG("tables", default_args={"retry_delay": 0}):
            people = Table("people", "db")
            MaskOperator(task_id="copy", source=people, target=Table("copy", "db"))
            MaskOperator(task_id="files", source=people, target=File("out", partition_by="id"))
            MaskOperator(task_id="strict", source=people, target=Table("strict", "db"))
            MaskOperator.partial(
                task_id="log", target=Table("log", "db"), mode="append", retries=1, post_execute=fail_once
            ).expand(source=[people, Table("people", "db", where="id = 1")])

        with DAG("consumer", schedule=Asset("table://db/copy")):
            task(lambda: None, task_id="use")()
    """)
    site.run("airflow", "dags", "reserialize")
    log = airflow.test("tables", status=1)

    assert airflow.states() == dict.fromkeys(["copy", "files", "log0", "log1"], "success") | {"strict": "failed"}
    assert [is_token(email) for (email,) in pg.run("select email from copy union all select email from log")] == [
        True
    ] * 3
    assert airflow.query("select max(try_number) from task_instance where task_id = 'log'") == [(2,)]
    assert airflow.query("select target_dag_id from asset_dag_run_queue") == [("consumer",)]
    assert airflow.xcom("files", "create_table")[0].startswith("CREATE EXTERNAL TABLE")
    assert "check violation of 'strict_plan_check'" in log
    assert not any(value in log + json.dumps(airflow.events()) for value in ("kim@", "zebra"))
    assert masked_by(site.hook.tags(Table("copy", "db"))["email"]) == "hash"
    (link,) = site.hook.lineage(Table("copy", "db")).upstream
    assert (link.job, len(link.edges)) == ("tables.copy", 3)
    (output,) = airflow.events("tables.copy", "COMPLETE")[0]["outputs"]
    assert output["name"] == f"{pg.name}.public.copy"
    assert output["facets"]["columnLineage"]["fields"]["email"]["inputFields"][0]["transformations"][0]["masking"]
