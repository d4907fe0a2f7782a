"""Nothing is lost or changed unnoticed, and the copy follows its source from night to night."""

import threading

import psycopg
import pytest

from airflow_governance.model.errors import GovernanceError, UsageError
from tests.schemas.support import definitions, remarks

FAMILY = (
    "create table a (id int primary key)",
    "create table b (a int, foreign key (a) references a (id))",
    "insert into a values (1)",
    "insert into b values (1)",
)


def test_the_styles_of_the_source_change_no_value(production, staging, refresh):
    production.run("""create table t as select date '2025-03-01' d, timestamptz '2025-03-01 10:00Z' t,
        daterange '[2025-03-01,2025-04-02)' r, interval '-1 day -2 hours' i, 0.1::float8 + 0.2 f""")
    rows = production.run("table t")
    for setting in ("datestyle = 'SQL, DMY'", "intervalstyle = sql_standard", "extra_float_digits = 0"):
        production.run(f"alter database {production.name} set {setting}")
    refresh()
    assert staging.run("table t") == rows


def test_rows_that_the_reader_cannot_see_are_not_left_out_in_silence(site, production, staging, refresh):
    production.run(f"""create table t as select 1 id; alter table t enable row level security;
        create role {(role := production.name + "_reader")} login; grant select on t to {role}""")
    site.setenv("AIRFLOW_CONN_PRODUCTION", production.url.replace("postgresql://tester", f"postgres://{role}"))
    with pytest.raises(UsageError, match="Row security can hide rows of t"):
        refresh()
    production.run(f"alter role {role} bypassrls")
    assert refresh()["rows"] == 1


@pytest.mark.parametrize(
    "reload", ["truncate t; insert into t values (2)", "drop table t; create table t as select 2 id"]
)
def test_a_table_that_is_reloaded_as_the_run_begins_is_not_copied_as_empty(production, staging, refresh, reload):
    production.run("create table t as select 1 id")

    def commit_when_waited_for():
        while not (has_ended.wait(0.05) or production.run("select 1 from pg_locks where not granted")):
            pass
        loader.commit()

    with psycopg.connect(production.url) as loader:
        loader.execute(reload)
        has_ended, thread = threading.Event(), threading.Thread(target=commit_when_waited_for)
        thread.start()
        try:
            with pytest.raises(GovernanceError, match="t was truncated or rewritten"):
                refresh()
        finally:
            has_ended.set()
            thread.join()
    assert refresh()["rows"] == 1


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "sqlite"])
def test_one_table_is_refreshed_alone_and_a_lost_one_is_emptied(connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    for statement in FAMILY:
        production.run(statement)
    staging.run("create table own as select 7 as id")
    refresh()
    defined = kind == "postgres" and definitions(staging)
    production.run("drop table b")
    refresh(include=["a"])
    production.run("update a set id = 2")
    with pytest.raises(GovernanceError, match="foreign key"):
        refresh(include=["a"])
    assert staging.run("select * from a, b") == [(1, 1)]
    assert remarks(refresh(), "changed") == {
        ("table", "b"): "the source has lost it, so it is emptied",
        ("table", "own"): "it is not part of the copy, and keeps the rows that it has",
    }
    assert (staging.run("select * from a, own"), staging.run("select * from b")) == ([(2, 7)], [])
    assert not defined or definitions(staging) == defined


def test_a_lost_column_may_be_null_but_the_targets_own_may_not(production, staging, refresh):
    production.run("create table t (id int, lost int not null); insert into t values (1, 5)")
    refresh()
    production.run("alter table t drop lost")
    assert {*remarks(refresh(), "changed")} == {("column", "t.lost")}
    assert staging.run("table t") == [(1, None)]
    staging.run("truncate t; alter table t add own int not null")
    with pytest.raises(UsageError, match=r"(?s)keep their definitions.*'own': it is NOT NULL"):
        refresh()


def test_a_natural_key_joins_columns_of_other_widths(production, staging, refresh):
    production.run("""create table users (email varchar(255) primary key); create table a (who text references users);
        create table b (who char(40) references users); create table c (who varchar(30) references users);
        insert into users values ('kim@example.org'), ('lee@example.org');
        insert into a table users; insert into b table users; insert into c table users""")
    for _night in range(2):
        refresh()
    assert definitions(staging) == definitions(production)
    joined = staging.run("select email from users join a on who = email join b using (who) join c on c.who = email")
    assert ["@" in email for (email,) in joined] == [False, False]


def test_rules_that_masked_rows_would_break_are_left_out_and_named(production, staging, refresh):
    production.run("""create table people (id int primary key, email text unique, first_name text not null,
            last_name text not null, birth_date date not null, salary int not null, spent int,
            constraint once unique (first_name, last_name, birth_date), constraint thrift check (spent < salary),
            constraint sane check (spent > id));
        insert into people values (1, 'maria@example.org', 'Maria', 'Lopez', '1980-04-05', 50000, 100),
            (2, 'john@example.org', 'John', 'Lopez', '1980-05-05', 40000, 100);
        alter table people add constraint lately check (spent > 500) not valid""")
    assert {*remarks(refresh())} == {
        ("unique key", "people.once"),
        ("check", "people.thrift"),
        ("check", "people.lately"),
    }
    refresh()
    assert staging.run("select distinct first_name, last_name from people") == [("####", "####")]
    assert len(definitions(production) - definitions(staging)) == 4


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
def test_names_that_differ_by_little_stay_apart(connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    production.run("""create table "q'\\ *" (" " int, column_1 int, "é%s:z" int, "select" int);
        insert into "q'\\ *" values (1, 2, 3, 4)""")
    for _night in range(2):
        refresh()
    assert staging.run("""select " ", * from "q'\\ *" """) == [(1, 1, 2, 3, 4)]
