"""What real schemas have."""

from pathlib import Path

import psycopg
import pytest

from airflow_governance.model.errors import GovernanceError, UsageError
from tests.schemas.support import definitions, masks, remarks
from tests.support.samples import is_token

CLINIC = Path(__file__).with_name("clinic.sql").read_text()
CASES = '"Odd: 100% ""Cases"" a.b"'


@pytest.mark.parametrize("is_beside", [False, True])
def test_a_schema_with_one_of_everything(production, staging, refresh, is_beside):
    production.run(CLINIC)
    copy, target = (production, "production:test") if is_beside else (staging, "staging:test")
    for recreate in (False, False, True):
        result = refresh("production:clinic", target, recreate=recreate)
        expected = {line.replace("shared.", "") for line in definitions(production, "clinic")}
        assert definitions(copy, "test") == expected
        for table in ("wards", CASES, "visits", "visits_2025", "devices", "only devices", "scanners"):
            query = "select t::text from {}{}.{} t order by 1".format
            only, name = ("only ", table[5:]) if table.startswith("only") else ("", table)
            assert copy.run(query(only, "test", name)) == production.run(query(only, "clinic", name)) != []
    assert {*remarks(result)} == {("view", "busy"), ("function", "doubled")}
    assert {*masks(result)["staff"]} == {"email", "username", "gender", "salary"}
    assert all(is_token(email) for (email,) in copy.run("select email::text from test.staff"))

    assert copy.run("insert into test.wards (head) values (1) returning id") == [(12,)]
    assert copy.run("insert into test.visits (day) values ('2025-05-05') returning id") == [(3,)]
    added = copy.run(f"insert into test.{CASES} values (2026, 1) returning ticket, receipt, nextval('test.spare')")
    assert added == [(502, "R-3", 42)]
    assert production.run("select nextval('shared.tickets'), nextval('clinic.visits_id_seq')") == [(502, 3)]


def test_the_source_changes_between_nights(production, staging, refresh):
    production.run("""create table people (id int primary key); insert into people values (1);
        create table log (day int, who int references people) partition by list (day);
        create table log_1 partition of log for values in (1); insert into log values (1, 1)""")
    refresh()
    staging.run("create view seen as select * from people; grant select on people to public")
    production.run("""create table teams (id serial primary key); insert into teams default values;
        alter table people add backup_email text, add team int references teams;
        update people set backup_email = 'kim@example.org', team = 1;
        alter table people alter backup_email set not null, add unique (backup_email);
        create table log_2 partition of log for values in (2); insert into log values (2, 1)""")
    result = refresh()
    assert definitions(staging) == definitions(production)
    assert (result["created"], {*remarks(result, "changed")}) == (
        ["teams"],
        {("column", "people.backup_email"), ("column", "people.team")},
    )
    assert is_token(staging.run("select backup_email from people")[0][0])
    assert staging.run("select * from seen, log_2") == [(1, 2, 1)]
    assert staging.run("select has_table_privilege('public', 'people', 'select')") == [(True,)]
    staging.run("drop table people cascade")
    refresh()
    assert definitions(staging) == definitions(production)


def test_a_rule_widens_a_key_and_its_foreign_keys(site, production, staging, refresh):
    production.run("""create table users (id serial primary key check (id > 0), pin varchar(4) default '0', note text);
        create table orders (id int primary key, user_id int not null references users);
        create table refunds (user_id smallint references users); create index on users (note);
        insert into users values (1, '1234', 'a'), (2, '4321', 'b');
        insert into orders values (1, 1), (2, 1), (3, 2)""")
    site.rules("{when: {dataset: users, column: [id, pin]}, mask: hash}", "{when: {column: note}, mask: drop}")
    result = refresh()
    assert {name for _, name in remarks(result, "changed")} == {
        "users.id",
        "users.pin",
        "orders.user_id",
        "refunds.user_id",
    }
    assert remarks(result)["check", "users.users_id_check"] == "'id' has another type"
    assert remarks(result)["index", "users.users_note_idx"] == "the policy drops 'note'"
    refresh()
    joined = staging.run("select users.id from users join orders on user_id = users.id")
    assert [is_token(each) for (each,) in joined] == [True] * 3
    with pytest.raises(psycopg.errors.ForeignKeyViolation):
        staging.run("insert into refunds values ('nobody')")


def test_no_identifier_comes_along_in_a_definition(production, staging, refresh):
    production.run("""create type owner as enum ('boss@example.org');
        create table people (id int check (id <> 0), last_name text check (last_name <> 'Kowalski ' or id = 2),
            email text default 'admin@example.org', owner owner);
        create index named on people (id) where last_name = 'Kowalski';
        comment on table people is 'Ask Maria Lopez'; comment on column people.email is 'Such as kim@example.org';
        insert into people values (1, 'Kowalski', 'kim@example.org'), (2, 'Kowalski ', 'lee@example.org');
        create table by_email (email text) partition by list (email);
        create table kims partition of by_email for values in ('kim@example.org');
        insert into by_email values ('kim@example.org')""")
    result = refresh()
    written = str([definitions(staging), staging.run("table pg_enum"), result])
    written += str(staging.run("select description from pg_description where objoid > 16383"))
    assert not any(text in written for text in ("@example.org", "Kowalski", "Maria"))
    assert "people_id_check CHECK ((id <> 0))" in definitions(staging)
    assert {kind for kind, _ in remarks(result)} == {"check", "default", "index", "partitioning"}
    assert is_token(staging.run("select email from by_email")[0][0])


def test_what_needs_a_missing_table_or_function_is_left_out_and_named(production, staging, refresh):
    production.run("""create function one() returns int immutable return 1; create function two() returns int return 2;
        create table secrets (id int primary key); insert into secrets values (1);
        create table t (a int default one(), b int default two() references secrets,
            c int generated always as (one() + a) stored);
        insert into t values (5, 1);
        create table log (day int) partition by list (day); create table log_old partition of log for values in (1);
        create table log_new partition of log default; insert into log values (1), (2)""")
    staging.run("create function two() returns int return 22")
    found = remarks(refresh(exclude=["secrets", "*_old"]))
    assert found["foreign key", "t.t_b_fkey"] == "secrets is not copied"
    assert found["default", "t.a"] == found["generation", "t.c"] == "the target lacks the function one()"
    assert {name for kind, name in found if kind == "table"} == {"secrets", "log_old"}
    assert staging.run("select * from t, log") == [(5, 1, 6, 2)]
    assert staging.run("insert into t default values returning a, b") == [(None, 22)]


def test_a_sequence_of_the_source_is_never_moved(production, refresh):
    production.run("""create table t (id serial); insert into t values (70);
        create schema test; create table test.t (like t including all)""")
    assert "another schema" in remarks(refresh(target="production:test"), "changed")["default", "t.id"]
    assert production.run("select nextval('t_id_seq')") == [(1,)]


def test_a_role_that_owns_nothing_can_refresh(site, production, staging, refresh):
    production.run("""create table a (id serial primary key, b int);
        create table b (id int primary key, a int references a);
        alter table a add foreign key (b) references b;
        with made as (insert into a (b) values (1)) insert into b values (1, 1)""")
    refresh()
    staging.run(f"""create role {(role := staging.name + "_loader")} login;
        grant select, insert, delete on a, b to {role}; grant select, update on a_id_seq to {role}""")
    site.setenv("AIRFLOW_CONN_STAGING", staging.url.replace("postgresql://tester", f"postgres://{role}"))
    production.run("insert into a (b) values (1)")
    refresh()
    assert staging.run("insert into a (b) values (1) returning id") == [(3,)]


def test_large_tables_with_an_unindexed_foreign_key_are_replaced_in_linear_time(production, staging, refresh):
    production.run("""create table parent as select generate_series(1, 30000) id;
        alter table parent add primary key (id);
        create table child as table parent; alter table child add foreign key (id) references parent""")
    refresh()
    staging.run(f"alter database {staging.name} set statement_timeout = '10s'")
    refresh()
    assert definitions(staging) == definitions(production)


def test_a_table_that_stays_keeps_its_references(production, staging, refresh):
    production.run("create table t (id int primary key); insert into t values (1)")
    refresh()
    staging.run("create table own (id int references t deferrable); insert into own values (1)")
    refresh()
    production.run("update t set id = 2")
    with pytest.raises(GovernanceError, match="foreign key violation of 'own_id_fkey'"):
        refresh()
    staging.run("alter table own add foreign key (id) references t on delete cascade")
    with pytest.raises(UsageError, match=r"would cascade into public\.own"):
        refresh()
    assert staging.run("select * from t, own") == [(1, 1)]
