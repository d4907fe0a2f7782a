"""Scheduler, DAG processor, triggerer, API server and two Celery workers, as docker/compose.yaml has them."""

import io
import json
import shutil
from pathlib import Path

import boto3
import psutil
import psycopg
import pyarrow.parquet as pq
import pytest

from tests.deployment.stack import DOCKER, Stack, services
from tests.support import buckets
from tests.support.samples import is_token

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(
        not all(map(shutil.which, ["docker-compose", "redis-server"])), reason="Compose or Redis is not installed"
    ),
]

QUEUES = """
def task_policy(task):
    task.queue = {"join": "north", "move": "south"}.get(task.task_id, task.queue)
"""


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres_server, mariadb_server):
    stack = Stack(tmp_path_factory.mktemp("stack"), postgres_server, mariadb_server, buckets.started())
    shutil.copy(Path(__file__).with_name("dags.py"), stack.dags)
    # The other examples are tested elsewhere, and each would take a process to parse.
    for path in stack.dags.glob("*.py"):
        if path.stem not in ("dags", "across_stores"):
            path.unlink()
    (settings := stack.folder / "homes/dag-processor/config").mkdir(parents=True)
    (settings / "airflow_local_settings.py").write_text(QUEUES)
    stack.first_start = stack.run(service="init")
    try:
        stack.up({"north": {}, "south": {"AIRFLOW__CORE__EXECUTOR": None}})
        yield stack
    finally:
        stack.down()


def test_the_doctor_passes_the_stack(stack):
    passed = [line.split()[1] for line in stack.first_start.splitlines() if line.startswith("ok ")]
    assert passed == ["catalog", "keys", "policy", "scratch", "plugin", "capture"]


def test_a_tag_crosses_workers_and_stores(stack):
    stack.run("governance", "tag", "crm:customers", "segment", "PII")
    stack.trigger("across_stores")
    stack.finish("across_stores")

    workers = {task: worker for worker, task, _ in stack.task_logs("across_stores")}
    assert (workers["join"], workers["move"]) == ("north", "south")
    s3 = boto3.client("s3", endpoint_url=buckets.started(), aws_access_key_id="x", aws_secret_access_key="x")
    copy = pq.read_table(io.BytesIO(s3.get_object(Bucket="lake", Key="buyers.parquet")["Body"].read())).to_pydict()
    source = stack.database("crm").run("select id, orders from mart_buyers")
    assert sorted(zip(copy["id"], copy["orders"], strict=True)) == sorted(source)
    assert not {"retail", "trade", "online"} & set(copy["band"])
    assert all(map(is_token, filter(None, copy["contact"])))

    found = stack.api.get("/governance/api/v1/search", params={"q": "column where name = 'band' and isa PII"})
    assert found.json()["total"] == 2


def test_a_worker_refuses_the_embedded_defaults_though_its_configuration_names_no_executor(stack):
    stack.trigger("defaults")
    stack.finish("defaults")
    run = stack.api.get("/api/v2/dags/defaults/dagRuns").json()["dag_runs"][0]["dag_run_id"]
    xcom = f"/api/v2/dags/defaults/dagRuns/{run}/taskInstances/use_the_defaults/xcomEntries/return_value"
    catalog, keys = stack.api.get(xcom).json()["value"]
    assert "Set [governance] catalog_conn_id" in catalog
    assert "Set [governance] keys_conn_id" in keys


def test_the_copy_of_a_killed_worker_is_not_seen_and_the_other_worker_makes_it_again(stack):
    staging, airflow = stack.database("staging"), stack.database("airflow")
    stack.run("governance", "mask", "crm:customers", "staging:customers")
    whole = staging.run("select * from customers order by id")
    staging.run("delete from customers where id > 3")

    with psycopg.connect(staging.url) as obstacle:
        obstacle.execute("lock table customers in share mode")
        stack.trigger("killed")
        waiting = "select pid from pg_stat_activity where datname = 'staging' and wait_event_type = 'Lock'"
        stack.wait_for(lambda: staging.run(waiting), "the write")
        [(pid,)] = airflow.run("select pid from task_instance where dag_id = 'killed'")
        parents = [each.pid for each in psutil.Process(pid).parents()]
        [victim] = [name for name, process in stack.processes.items() if process.pid in parents]
        stack.kill(victim)
    assert staging.run("select * from customers order by id") == whole[:3]

    stack.finish("killed")
    assert {attempt: worker == victim for worker, _, attempt in stack.task_logs("killed")} == {
        "attempt=1": True,
        "attempt=2": False,
    }
    assert staging.run("select * from customers order by id") == whole
    assert staging.run("select tablename from pg_tables where schemaname = 'public'") == [("customers",)]


def test_no_home_or_log_holds_a_key_or_a_value(stack):
    keys = json.loads((stack.folder / "secrets/connections.json").read_text())["governance_keys"]["password"]
    emails = [email for (email,) in stack.database("crm").run("select email from customers where email like '%@%'")]
    files = [path for path in [*stack.folder.glob("homes/**/*"), *stack.folder.glob("*.out")] if path.is_file()]
    written = "".join(path.read_text(errors="replace") for path in files)
    assert "Celery" in written
    assert [each for each in [keys.rpartition(".")[2], *emails] if each in written] == []
    assert [path for path in files if path.parent.name == "governance"] == []


def test_passwords_are_private_and_made_once_and_marquez_is_optional(tmp_path):
    folder = Path(shutil.copytree(DOCKER, tmp_path / "docker", ignore=shutil.ignore_patterns(".env")))
    before, passwords = services(folder)["worker"]["environment"], folder / ".env"
    assert passwords.stat().st_mode & 0o077 == 0
    passwords.write_text(passwords.read_text().replace("# OPENLINEAGE", "OPENLINEAGE").replace("# COMPOSE", "COMPOSE"))
    after = services(folder)
    assert before.pop("AIRFLOW__OPENLINEAGE__TRANSPORT") == ""
    transport = json.loads(after["worker"]["environment"].pop("AIRFLOW__OPENLINEAGE__TRANSPORT"))
    assert transport["url"] == f"http://marquez:{after['marquez-web']['environment']['MARQUEZ_PORT']}"
    assert after["worker"]["environment"] == before
