"""Hooks in a task's own code, transfers, inlets and outlets, and operators that report for themselves."""

import contextlib

import psycopg
import psycopg.sql
import pytest
import sqlalchemy as sa
from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.openlineage.extractors import OperatorLineage
from airflow.providers.postgres.hooks.postgres import PostgresHook
from airflow.providers.sqlite.hooks.sqlite import SqliteHook
from airflow.sdk import DAG, Asset, ObjectStoragePath
from openlineage.client.event_v2 import Dataset
from openlineage.client.facet_v2 import sql_job

from airflow_governance import Table, frames
from tests.support.tasks import Calling, run, run_python, run_sql, task


@pytest.fixture
def result(db):
    db.run("create table result (a text, b text)")


def test_more_statements_than_airflows_collector_keeps(db, masked):
    def work():
        hook = PostgresHook("db")
        for number in range(210):
            hook.run(f"select {number}")
        hook.run("create table result as select alpha as a, plain from people")

    run_python(work)
    assert masked() == {"a"}


@pytest.mark.parametrize(
    "sql",
    [
        "-- the mart\ncreate table result as select alpha as a, plain from people",
        "/* the mart */ create table result as select alpha as a, plain from people -- done",
        "select 1; create table result as select alpha as a, plain from people; select 1 from pg_catalog.pg_indexes",
        "select alpha as a, plain into result from people where exists (select 1 from pg_catalog.pg_tables)",
    ],
)
def test_no_statement_is_passed_over_for_how_it_starts(db, masked, sql):
    run_python(lambda: PostgresHook("db").run(sql))
    assert masked() == {"a"}


def test_a_statement_that_is_repeated_passes_on_what_came_between(result, masked):
    fills = [f"insert into s select {column}, plain from people" for column in ["plain"] * 5 + ["alpha"]]
    loop = [sql for fill in fills for sql in (fill, "insert into result select * from s")]
    run_python(lambda: PostgresHook("db").run(["create temp table s (a text, b text)", *loop]))
    assert masked() == {"a"}


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("execute 'insert into res' || 'ult select alpha, plain from people'", {"a", "b"}),
        ("execute format('insert into result select a, b from public.feed_%s', 1)", {"a", "b"}),
        (
            r"for t in select tablename from pg_tables where tablename like 'feed\_%' loop "
            "execute format('insert into result select * from %I', t); end loop",
            {"a", "b"},
        ),
        ("execute 'analyze res' || 'ult'; execute 'analyze feed_' || 1", set()),
    ],
)
def test_dynamic_sql_may_mean_any_table_whose_name_starts_so(result, masked, body, expected):
    run_sql("create table feed_1 as select alpha as a, plain as b from people")
    run_sql(f"do $$ declare t text; begin {body}; end $$")
    assert masked() == expected


def test_each_call_of_a_hook_is_a_session_of_its_own(db, masked):
    def work():
        PostgresHook("db").run("create temp table people as select 'x' as alpha")
        PostgresHook("db").run("create table result as select alpha as a from people")

    run_python(work)
    assert masked() == {"a"}


def test_a_failure_that_the_task_catches_clears_nothing(db, masked):
    run_sql("create table result as select alpha as a from people")

    def work():
        with contextlib.suppress(psycopg.Error):
            PostgresHook("db").run(["truncate result", "select 1 / 0"])

    run_python(work)
    assert masked() == {"a"}


def test_a_hooks_engine_and_raw_connection_are_seen(db, masked):
    def work():
        with PostgresHook("db").get_sqlalchemy_engine().begin() as connection:
            sa.inspect(connection).get_columns("people")
            connection.execute(sa.text("create table s as select alpha as a, plain from people"))
        with PostgresHook("db").get_conn() as raw:
            raw.cursor().execute("create table result as select * from s")

    run_python(work)
    assert masked() == {"a"}


@pytest.mark.parametrize(("selected", "expected"), [("alpha, plain", {"a", "b"}), ("plain, grp", set())])
def test_rows_that_code_moves_may_be_in_any_column(result, masked, selected, expected):
    def work():
        hook = PostgresHook("db")
        hook.insert_rows("result", [row[::-1] for row in hook.get_records(f"select {selected} from people")])

    run_python(work)
    assert masked() == expected


def test_rows_that_go_through_xcom(result, masked):
    dag, rows = DAG("dag"), []
    extract = task(Calling, dag=dag, function=lambda: PostgresHook("db").get_records("select alpha, id from people"))
    load = task(Calling, dag=dag, function=lambda: PostgresHook("db").insert_rows("result", rows))
    extract >> task(Calling, dag=dag, function=list) >> load
    rows += run(extract)
    run(load)
    assert masked() == {"a", "b"}


@pytest.mark.parametrize(
    ("way", "expected"),
    [
        ("expanded from it", {"a"}),
        ("expanded from a list", set()),
        ("in a list", {"a"}),
        ("pulls.sql", {"a"}),
        ("includes.sql", {"a"}),
        ("missing.sql", {"a"}),
        ("plain.sql", set()),
    ],
)
def test_a_sql_operators_literals_are_data_only_if_an_xcom_can_reach_its_text(site, result, masked, way, expected):
    dag, sql = DAG("dag", template_searchpath=[str(site.folder)]), "insert into result (a) values ('pasted')"
    site.write("plain.sql", sql)
    site.write("pulls.sql", "{{ ti.xcom_pull() }}")
    site.write("includes.sql", "{% include 'pulls.sql' %}")
    extract = task(Calling, dag=dag, function=lambda: PostgresHook("db").get_records("select alpha from people"))
    if way.startswith("expanded"):
        partial = SQLExecuteQueryOperator.partial(task_id="load", conn_id="db", dag=dag)
        extract >> (mapped := partial.expand(sql=[sql] if "list" in way else extract.output))
        load = mapped.unmap({"sql": sql})
    else:
        given = [extract.output] if "list" in way else way
        extract >> (load := task(SQLExecuteQueryOperator, dag=dag, conn_id="db", sql=given))
        # As Airflow renders it.
        load = load.prepare_for_execution()
        load.sql = sql
    run(extract)
    run(load)
    assert masked() == expected


@pytest.mark.parametrize("paging", [{}, {"page_size": 15}])
def test_a_generic_transfer_is_followed_by_position(site, db, masked, paging):
    site.sqlite("other").run("create table result (a text, b text)")
    connections = {"source_conn_id": "db", "destination_conn_id": "other"}
    run(
        task(
            GenericTransfer, sql="select plain, alpha from people", destination_table="result", **connections, **paging
        )
    )
    assert masked(conn_id="other") == {"b"}


def test_copy_carries_tags_to_and_from_files(site, result, masked):
    export = str(site.folder / "export.csv")
    run_python(
        lambda: PostgresHook("db").copy_expert(
            "copy (select alpha as x, plain as y from people) to stdout csv header", export
        )
    )
    assert site.masks(export).keys() == {"x"}
    run_python(lambda: PostgresHook("db").copy_expert("copy result (b, a) from stdin csv header", export))
    assert masked() == {"b"}


def test_files_that_are_opened_through_airflow(site):
    source = site.write("in/a_2027-01-01.csv", "id,alpha\n1,x\n")
    site.hook.tag(source, "alpha", "PII")

    def work():
        with (
            ObjectStoragePath(f"file://{source}").open("rb") as reader,
            ObjectStoragePath(f"file://{site.folder}/b.csv").open("wb") as writer,
        ):
            writer.write(reader.read().replace(b"id,alpha", b"flag,renamed").replace(b"1,", b"true,"))

    run_python(work)
    assert site.masks("b.csv").keys() == {"renamed"}


def test_inlets_and_outlets(site, db, masked):
    people = Asset(f"postgres://localhost:{db.port}/{db.name}/public/people")
    copy = site.write("copy.csv", "renamed\nx\n")
    run_python(list, inlets=[people, Asset("only a name")], outlets=[Asset(f"file://{copy}")])
    assert site.masks(copy).keys() == {"renamed"}
    assert "only table-level lineage is known" in site.result.plan[0].reason

    outlet = Asset(f"postgres://localhost:{db.port}/{db.name}/public/result")
    run_sql("create table result as select alpha as a, plain from people", inlets=[people], outlets=[outlet])
    assert masked() == {"a"}


def test_what_an_operator_reports_of_itself(site, db, masked):
    sql, namespace = (
        "select p.*, 1 as n from (select alpha as a, plain from people) p",
        f"postgres://127.0.0.1:{db.port}",
    )

    class Reporting(Calling):
        def get_openlineage_facets_on_complete(self, task_instance):
            people, result = (Dataset(namespace, f"{db.name}.public.{name}") for name in ("people", "result"))
            return OperatorLineage([people], [result], job_facets={"sql": sql_job.SQLJobFacet(sql)})

    run(task(Reporting, function=lambda: db.run(f"create table result as {sql}")))
    assert masked() == {"a"}
    assert site.hook.explain(Table("result", "db"), "a").tags[0].path[0].job.startswith("dag.task_")


@pytest.mark.parametrize(
    ("sql", "expected"),
    [
        ("insert into result select '{}', item from orders", {"a"}),
        ("update result set b = '{}', a = upper(a)", {"b"}),
        ("/* yesterday's */ insert into result values ('{}', null)", {"a"}),
        ("insert into result values ('{}', '$$')", {"a", "b"}),
        ("-- it's quoted\ninsert into result values ($${}$$, null)", {"a"}),
        ("delete from result where a = '{}'", set()),
        ("alter table result add c int", set()),
    ],
)
def test_values_that_code_puts_into_its_sql(result, masked, sql, expected):
    run_python(lambda: PostgresHook("db").run(sql.format(*PostgresHook("db").get_first("select alpha from people"))))
    assert masked() == expected


def test_a_named_cursor_and_sqlites_own_connection_are_seen(site, db, masked):
    site.sqlite("other").run('create table "result" ("a" text)')

    def work():
        with PostgresHook("db").get_conn() as source, SqliteHook("other").get_conn() as target:
            rows = source.cursor(name="big").execute(
                psycopg.sql.SQL("select {} from people").format(psycopg.sql.Identifier("alpha"))
            )
            target.executemany('insert into "result" ("a") values (?)', rows)

    run_python(work)
    assert masked(conn_id="other") == {"a"}


def test_an_engine_made_from_a_hooks_uri_is_seen(db, masked):
    def work():
        with sa.create_engine(PostgresHook("db").get_uri(), poolclass=sa.NullPool).begin() as connection:
            connection.execute(sa.text('create table result as select alpha as "rate %", plain from people'))

    run_python(work)
    assert masked() == {"rate %"}


def test_sql_that_only_empties_an_outlet_does_not_explain_it(site, db, result, masked):
    people, outlet = (Asset(f"postgres://localhost:{db.port}/{db.name}/public/{name}") for name in ("people", "result"))
    run_python(
        lambda: PostgresHook("db").run("select count(*) from people; truncate result"),
        inlets=[people],
        outlets=[outlet],
    )
    assert masked() == {"a", "b"}


def test_a_dump_that_is_loaded_into_another_database(site, db, postgres_server, masked):
    site.connect("other", postgres_server.create_sibling()).run("create table result (i int, a text, b text, g int)")

    def work():
        PostgresHook("other").run("truncate result")
        PostgresHook("db").bulk_dump("people", "dump.tsv")
        PostgresHook("other").bulk_load("result", "dump.tsv")

    run_python(work)
    assert "a" in masked(conn_id="other")


@pytest.mark.parametrize("source", [Table("people", "db"), "people.csv"])
def test_what_a_task_reads_as_a_frame_passes_on_its_tags(site, result, masked, source):
    site.hook.tag(site.write("people.csv", "alpha,plain\nx,y\n"), "alpha", "PII")
    run_python(lambda: PostgresHook("db").insert_rows("result", frames.read(source)[["alpha", "plain"]].values))
    assert "a" in masked()
