"""Capture leaves other people's DAGs alone, but for the cases in which it has to fail a task."""

import time
from datetime import timedelta

import pytest
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.sdk import DAG, BaseHook
from airflow.sdk.exceptions import AirflowFailException
from airflow.sdk.execution_time.timeout import timeout

from airflow_governance import Table
from airflow_governance.capture import recorder
from airflow_governance.capture.listener import is_wanted
from airflow_governance.hooks.installation import Installation
from airflow_governance.jobs.recording import definitions
from airflow_governance.jobs.recording.scripts import announce
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.operators import MaskOperator
from tests.support.postgres import PostgresDatabase, free_port
from tests.support.site import Site
from tests.support.tasks import Calling, run, run_python, run_sql, task

COPY = "create table result as select alpha as a, plain from people"


@pytest.fixture
def catalog_down(site, db, monkeypatch):
    monkeypatch.setattr(recorder, "_SECONDS_BETWEEN_TRIES", (0,))
    site.keep_catalog_in(PostgresDatabase(free_port(), "catalog"))


@pytest.mark.parametrize("is_configured", [False, True])
def test_until_a_catalog_is_set_up_nothing_happens(tmp_path, monkeypatch, postgres, is_configured):
    site = Site(tmp_path, monkeypatch)
    site.connect("db", postgres)
    if is_configured:
        site.keep_catalog_in(postgres)
    run_sql("create table t (x text)")
    run_python(lambda: PostgresHook("db").run("create table u as table t"))
    assert postgres.run("select tablename from pg_tables where schemaname = 'public' order by 1") == [("t",), ("u",)]
    assert not site.home.exists()


def dag_that_masks(is_mapped=False, **arguments):
    with DAG("dag") as dag:
        if is_mapped:
            MaskOperator.partial(task_id="mask", target="b.csv", **arguments).expand(source=["a.csv"])
        else:
            MaskOperator(task_id="mask", source="a.csv", target="b.csv", **arguments)
    return dag


@pytest.mark.parametrize(
    ("executor", "remedy"), [("LocalExecutor", "governance init"), ("CeleryExecutor", "catalog_conn_id")]
)
def test_a_worker_with_no_catalog_fails_the_writes_of_a_dag_that_masks(site, db, executor, remedy):
    site.setenv("AIRFLOW_HOME", str(site.folder / "worker"))
    site.setenv("AIRFLOW__CORE__EXECUTOR", executor)
    with pytest.raises(UsageError, match=remedy):
        run_sql(COPY, dag=dag_that_masks())
    assert db.run("select to_regclass('result')") == [(None,)]
    with pytest.raises(AirflowFailException, match=remedy):
        run_python(lambda: PostgresHook("db").run(COPY), dag=dag_that_masks(is_mapped=True))
    assert run_python(lambda: PostgresHook("db").get_first("select 7"), dag=dag_that_masks()) == (7,)
    run_sql("drop table result")


@pytest.mark.parametrize("found_by", ["a task", "a mapped task", "a template", "its usual name"])
def test_a_worker_that_names_no_catalog_finds_the_shared_one(site, db, postgres_server, masked, monkeypatch, found_by):
    site.keep_catalog_in(catalog := postgres_server.create_sibling())
    site.init().hook.tag(Table("people", "db"), "alpha", "PII")
    with monkeypatch.context() as worker:
        worker.delenv("AIRFLOW__GOVERNANCE__CATALOG_CONN_ID")
        if found_by == "its usual name":
            worker.setenv("AIRFLOW__CORE__EXECUTOR", "CeleryExecutor")
            site.connect("governance_catalog", catalog)
            run_sql(COPY)
        else:
            named = "{{ 'CATALOG' | lower }}" if found_by == "a template" else "catalog"
            run_sql(COPY, dag=dag_that_masks(found_by == "a mapped task", catalog_conn_id=named))
    assert masked() == {"a"}


def test_lineage_goes_to_no_other_catalog_when_the_template_of_its_own_fails(site, db):
    site.init()
    named = {"catalog_conn_id": "{{ var.value.catalog }}"}
    with pytest.raises(GovernanceError, match=r"var\.value\.catalog"):
        run_sql(COPY, dag=dag_that_masks(**named))
    assert db.run("select to_regclass('result')") == [(None,)]
    with pytest.raises(AirflowFailException, match="lineage could not be stored"):
        run_python(lambda: PostgresHook("db").run(COPY), dag=dag_that_masks(**named))


def test_a_sql_operator_does_not_start_without_the_catalog_and_may_retry(db, catalog_down):
    with pytest.raises(GovernanceError, match="Cannot reach the catalog") as caught:
        run_sql(COPY)
    assert not isinstance(caught.value, UsageError | AirflowFailException)
    assert db.run("select to_regclass('result')") == [(None,)]


def test_a_write_whose_lineage_is_lost_fails_with_no_retry(catalog_down):
    with pytest.raises(AirflowFailException, match="lineage could not be stored"):
        run_python(lambda: PostgresHook("db").run(COPY))


def test_other_tasks_do_not_need_the_catalog(catalog_down):
    assert run_python(lambda: 7) == 7
    assert run_python(lambda: PostgresHook("db").get_first("select count(*) from people")) == (40,)
    with pytest.raises(ZeroDivisionError):
        run_python(lambda: [PostgresHook("db").run(COPY), 1 / 0])


def test_a_fault_of_ours_becomes_unresolved_lineage(site, db, masked, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(definitions.Definitions, "resolve", lambda *_: 1 / 0)
        run_sql(COPY)
    assert "a" in masked()
    assert "could not be looked up" in site.result.source.blind_spots[0]


def test_an_operators_broken_openlineage_method_does_not_fail_it(site):
    class Broken(Calling):
        def get_openlineage_facets_on_complete(self, task_instance):
            raise RuntimeError

    assert run(task(Broken, function=lambda: 7)) == 7


def test_a_task_that_was_killed_counts_as_possibly_run(db, masked):
    access = Installation().access("dag.killed")
    announce(access, "run", access.databases("db"), [f"{COPY} where plain <> 'x' limit 10"])
    db.run(COPY)
    assert masked() == {"a"}


def test_everything_is_unwrapped_afterwards(db):
    before = [dict(vars(each)) for each in (BaseHook, PostgresHook)]
    operator = task(Calling, function=lambda: PostgresHook("db").run(COPY))
    run(operator)
    assert [dict(vars(each)) for each in (BaseHook, PostgresHook)] == before
    assert "execute" not in vars(operator)


@pytest.mark.parametrize(
    ("value", "wanted"),
    [("", ["etl", "legacy_a"]), ("False", []), ("off", []), ("!legacy_*", ["etl"]), ("legacy_*, other", ["legacy_a"])],
)
def test_dags_can_be_left_out(site, value, wanted):
    site.setenv("AIRFLOW__GOVERNANCE__CAPTURE", value)
    assert [dag_id for dag_id in ("etl", "legacy_a") if is_wanted(dag_id)] == wanted


def test_a_dag_that_is_left_out_records_nothing(site, db):
    site.setenv("AIRFLOW__GOVERNANCE__CAPTURE", "!dag")
    run_sql(COPY)
    with pytest.raises(UsageError, match="doesn't know"):
        site.hook.tags(Table("result", "db"))


def test_an_operator_still_chooses_its_own_connection(site, db, postgres_server):
    tenant = site.connect("tenant", postgres_server.create_sibling())

    class ForTenant(SQLExecuteQueryOperator):
        def execute(self, context):
            self.conn_id = "tenant"
            return super().execute(context)

    run(task(ForTenant, conn_id="db", sql="create table t (x text)"))
    assert [each.run("select to_regclass('t') is not null") for each in (db, tenant)] == [[(False,)], [(True,)]]


def test_recording_does_not_count_against_the_timeout(db, masked, monkeypatch):
    record_task = recorder.record_task
    monkeypatch.setattr(recorder, "record_task", lambda *arguments: time.sleep(2.2) or record_task(*arguments))
    with timeout(2):
        run_sql(COPY, execution_timeout=timedelta(seconds=2))
    assert masked() == {"a"}


def test_a_view_that_could_not_be_looked_up_is_read_when_its_copy_is_masked(db, masked, monkeypatch):
    db.run("create view v as select alpha as a from people")
    with monkeypatch.context() as broken:
        broken.setattr(definitions.Definitions, "resolve", lambda *_: 1 / 0)
        run_sql("create table result as select a from v")
    assert masked() == {"a"}
