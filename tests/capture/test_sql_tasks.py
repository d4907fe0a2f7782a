"""SQL through the stock operator on PostgreSQL, and what a mask makes of its result."""

import random
import re

import psycopg
import pytest

from airflow_governance import Table
from tests.lineage.sql.harness import load, marked_columns, postgres_tables
from tests.lineage.sql.scripts import MARKED, SETUP, ScriptWriter
from tests.support.tasks import run_sql

CASES = load("postgres_scripts.yaml")["cases"]


@pytest.mark.slow
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_a_script_masks_exactly_the_listed_columns(db, masked, case):
    run_sql(case["sql"], autocommit=True)
    assert (
        set(case["carries"]) <= masked() <= {*case["carries"], *case.get("assumed", ()), *case.get("if_repeated", ())}
    )


@pytest.mark.parametrize("seed", [*range(4), *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(4, 40))])
def test_every_column_that_holds_a_marker_is_tagged(any_site, postgres, seed):
    """The script is cut into tasks at random, and the tag is set before or after them."""
    site, chance = any_site, random.Random(seed)
    site.connect("db", postgres).run(SETUP)
    script = ScriptWriter(chance, "postgres").script()
    last_use_of_a_session = max((index for index, sql in enumerate(script) if "temp" in sql.lower()), default=-1)
    tasks = [[]]
    for sql in script:
        tasks[-1].append(sql)
        if last_use_of_a_session < 0 and chance.random() < 0.6:
            tasks.append([])
    is_renamed = any(MARKED[0] in sql and re.search("rename|drop", sql) for sql in script)
    moment = 0 if is_renamed else chance.choice([0, len(tasks)])
    for index, statements in enumerate([*tasks, []]):
        if index == moment:
            site.hook.tag(Table(MARKED[0], "db"), MARKED[1], "PII")
        if statements:
            run_sql(statements)
    with psycopg.connect(postgres.url) as connection:
        for table, columns in postgres_tables(connection).items():
            for column in marked_columns(connection, table, columns):
                tags = site.hook.explain(Table(table, "db"), column).tags
                assert any(tag.status == "confirmed" for tag in tags), (table, column, tasks, moment)


@pytest.mark.parametrize(
    ("tasks", "expected"),
    [
        (
            ["create table result (ref text)", "insert into result select * from (select alpha as k from people) s"],
            {"ref"},
        ),
        (["create table result as select alpha as a from people", "truncate people", "drop table people"], {"a"}),
        (
            [
                "create table result as select alpha as a from people",
                "truncate result; insert into result select plain from people",
            ],
            set(),
        ),
        (["create table result as select alpha as a from people", "begin; truncate result; rollback"], {"a"}),
        (["create table result as select alpha as a from people", "delete from result where a = 'x'"], {"a"}),
        (
            [
                "create table s as select alpha as a from people",
                "create table result as select * from s",
                "drop table s",
            ],
            {"a"},
        ),
        (
            [
                "create table result as select plain as a from people",
                "create table s as select alpha as a from people",
                "alter table result rename to old; alter table s rename to result",
            ],
            {"a"},
        ),
        (
            ["create table result as select alpha as a, plain as b from people", "alter table result rename a to c"],
            {"c"},
        ),
        (
            [
                "create view v as select alpha as a, plain from people",
                "create table result as select * from v",
                "drop view v",
            ],
            {"a"},
        ),
        (
            [
                "create table result (a text, b text); create view v as select a as x, b as y from result",
                "insert into v select plain, alpha from people",
            ],
            {"b"},
        ),
        (["create materialized view result as select alpha as a from people", "truncate people"], {"a"}),
        (
            [
                "create table result (a text, b text generated always as (upper(a)) stored, c text)",
                "truncate result; insert into result (a) select alpha from people",
            ],
            {"a", "b"},
        ),
        (
            [
                "create table t (a text, b text) partition by list (b); create table result partition of t default",
                "insert into t select alpha, plain from people",
            ],
            {"a"},
        ),
        (
            [
                "create schema s; create table s.people as select plain as alpha from people",
                "set search_path to s",
                "create table result as select alpha from people",
            ],
            {"alpha"},
        ),
    ],
)
def test_lineage_across_tasks(db, masked, tasks, expected):
    for sql in tasks:
        run_sql(sql, autocommit=True)
    assert masked() == expected


def test_temporary_tables_and_ctes_are_not_datasets(site, db):
    run_sql(
        "create temp table t as select alpha from people; create table result as with p as (select * from t) table p"
    )
    assert {each.name.name.rpartition(".")[2] for each in site.hook.datasets()} == {"people", "result"}


def test_a_view_that_no_task_made_passes_tags_on(db, masked):
    db.run("create view v as select alpha as a, plain from people; create view w as select * from v")
    run_sql("create table result as select * from w")
    db.run("drop view w, v")
    assert masked() == {"a"}


def test_a_failed_tasks_sql_counts_as_possibly_run(db, masked):
    with pytest.raises(psycopg.errors.DivisionByZero):
        run_sql(
            "begin; create table result as select alpha as a, plain from people; commit; select 1 / 0", autocommit=True
        )
    with pytest.raises(psycopg.errors.DivisionByZero):
        run_sql(["truncate result", "select 1 / 0"])
    assert masked() == {"a"}


def test_an_upstream_table_that_was_never_profiled_is_profiled(site, db, masked):
    db.run("create table members as select 'kim@example.org' as contact")
    run_sql("create table result as select md5(contact) as k, 1 as n from members")
    assert masked() == {"k"}
    assert site.tagged(Table("members", "db")) == {"contact": {"email"}}


def test_a_table_that_is_gone_is_judged_by_its_names(db, masked):
    db.run("create table members as select 'kim@example.org' as email")
    run_sql("create table result as select md5(email) as k from members")
    db.run("drop table members")
    assert masked() == {"k"}


def test_what_cannot_be_resolved_goes_to_each_column_that_could_hold_it(site, db, masked):
    db.run("create table result (a text, n int, b boolean)")
    run_sql("do $$ begin insert into result select alpha, 1, true from people; end $$")
    assert masked() == {"a", "n"}
    assert "assumed because" in site.result.plan[0].reason


def test_procedures_and_triggers_are_followed_loosely_and_shown_as_blind_spots(site, db, masked):
    db.run(
        """create table result (a text); create table log (entry text); create table other (x text);
        create procedure fill() language sql as 'insert into result select alpha from people';
        create function note() returns trigger language plpgsql
            as 'begin insert into log values (new.a); return new; end';
        create trigger noting after insert on result for each row execute function note()"""
    )
    run_sql("call fill()", task_id="filling")
    assert (masked(), masked("log"), masked("other")) == ({"a"}, {"entry"}, set())
    assert site.result.source.blind_spots == ("procedure fill, in dag.filling", "trigger noting on public.result")


def test_one_table_by_two_connections_and_host_spellings_is_one_dataset(site, db, masked):
    for conn_id, host in {"by_name": "localhost", "by_number": "127.1"}.items():
        site.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", f"postgres://tester@{host}:{db.port}/{db.name}")
    run_sql("create table result as select alpha as a, plain from people", conn_id="by_name")
    assert masked(conn_id="by_number") == {"a"}
    assert len([each for each in site.hook.datasets() if each.name.name.endswith(".result")]) == 1


def test_sqlite(site, masked):
    site.sqlite().run("create table People (id integer, Alpha text, plain text)")
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    run_sql("create table result as select ALPHA as a, plain from PEOPLE")
    assert masked() == {"a"}


def test_no_literal_reaches_the_catalog(site, db):
    run_sql(
        "create table result as select 'zqxsecret' as a from people where plain <> %s /* zqxsecret */",
        parameters=["zqxsecret"],
    )
    run_sql("do $$ begin perform 'zqxsecret' from people; end $$")
    assert not re.search(b"zqxsecret", (site.home / "governance/catalog.db").read_bytes())


def test_a_trigger_on_its_own_row_spreads_only_what_it_names(db, masked):
    run_sql(
        """create table result (a text, b text, c text, changed timestamp);
        create function stamp() returns trigger language plpgsql as $$ begin new.changed := now(); return new; end $$;
        create function shout() returns trigger language plpgsql as $$ begin new.b := upper(new.a); return new; end $$;
        create trigger stamping before insert on result for each row execute function stamp();
        create trigger shouting before insert on result for each row execute function shout()"""
    )
    run_sql("insert into result (a, c) select alpha, plain from people")
    assert masked() >= {"a", "b"}
    assert "c" not in masked()


@pytest.mark.parametrize(
    "then", ["drop view v", "create or replace view v as select plain as a, plain as b from people"]
)
def test_a_view_that_the_task_itself_removes_is_read_first(db, masked, then):
    db.run("create view v as select alpha as a, plain as b from people")
    run_sql(f"create table result as select * from v; {then}")
    assert "a" in masked()


@pytest.mark.parametrize(
    "tasks",
    [
        [
            "create schema live; create schema next; create table next.t as select alpha as a, plain from people",
            "alter schema live rename to old; alter schema next rename to live",
            "create table result as select * from live.t",
        ],
        [
            "create table ev (a text, b text) partition by list (b); create table result partition of ev default",
            "insert into ev select alpha, plain from people",
            "alter table ev detach partition result",
            "truncate ev",
        ],
        [
            "create procedure fill() language sql as $$create table result as select alpha as a from people$$",
            "call fill(); drop procedure fill",
        ],
    ],
    ids=["schema swap", "detached partition", "dropped procedure"],
)
def test_tags_survive_a_change_of_structure(db, masked, tasks):
    for sql in tasks:
        run_sql(sql)
    assert "a" in masked()


def test_a_migration_that_moves_no_data_spreads_no_tag(db, masked):
    run_sql(
        """do $$ begin
        if not exists (select 1 from information_schema.columns where table_name = 'people' and column_name = 'z') then
            alter table people add column z text;
            alter table orders add foreign key (person_id) references people on update cascade;
        end if; end $$"""
    )
    assert (masked("people"), masked("orders")) == ({"alpha"}, set())


def test_a_tag_that_does_not_propagate_stays_on_a_renamed_table(site, db, masked):
    site.hook.tag(Table("orders", "db"), "item", "PII", propagate=False)
    run_sql("create table copy as table orders; alter table orders rename to result")
    assert (masked(), masked("copy")) == ({"item"}, set())
