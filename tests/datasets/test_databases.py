import datetime as dt
import json
from decimal import Decimal

import pytest

from airflow_governance import Query, Table
from airflow_governance.model.errors import GovernanceError
from tests.support.postgres import PostgresDatabase, free_port
from tests.support.samples import is_token


@pytest.fixture
def people(database):
    database.run("create table people (id integer primary key, email text, alpha text, plan text)")
    database.run("insert into people values (1, 'a@example.org', 'x', '100%'), (2, 'b@example.org', 'y', '10:30')")
    return database


def test_where_selects_rows(site, people):
    assert site.mask(Table("people", "db", where="plan like '%:30' -- late"))["id"] == [2]
    assert site.mask(Table(f"{people.schema}.PEOPLE", "db"))["plan"] == ["100%", "10:30"]


def test_odd_names_are_read_and_masked(site, database):
    database.run(
        'create table "my.order" (ssn text, "Home Phone" text, "2nd-mail" text, "order" int, "a%b:c ""d""" int)'
    )
    database.run("""insert into "my.order" values ('312-58-7741', '(212) 555-0142', 'kim@example.org', 1, 2)""")
    *sensitive, order, odd = site.mask(Table('"my.order"', "db")).values()
    assert all(is_token(value) for (value,) in sensitive)
    assert (order, odd) == ([1], [2])


def test_an_empty_table_is_classified_by_its_names(site, database):
    database.run("create table people (id integer, ssn text, email text)")
    assert site.profile(Table("people", "db")) == {"ssn": "ssn", "email": "email"}
    assert "no values seen" in site.hook.tags(Table("people", "db"))["ssn"][0].reason
    assert site.mask(Table("people", "db")) == {"id": [], "ssn": [], "email": []}


def test_a_query_inherits_from_the_tables_that_it_reads(site, people):
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    placeholder = "%s" if people.schema == "public" else "?"
    query = Query(
        f"select id, upper(alpha) as renamed, substr(email, 1, 1) as bit, plan from people where id = {placeholder}",
        "db",
        [2],
    )
    copy = site.mask(query)
    assert (copy["id"], copy["renamed"], copy["plan"]) == ([2], ["####"], ["10:30"])
    assert is_token(copy["bit"][0])


def test_a_view_inherits_through_other_views(site, people):
    people.run(
        "create view one as select id, alpha as a, plan from people; create view two as select a as b, plan from one"
    )
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    assert site.masks(Table("two", "db")) == {"b": "redact"}


def test_the_policy_for_a_table_holds_for_a_query_on_it(site, people):
    site.rules(
        "{when: {dataset: people, column: plan}, mask: nullify}", head="datasets: {people: {tags: {alpha: PII}}}"
    )
    assert site.masks(Query("select id, alpha as a, plan as p from people", "db")) == {"a": "redact", "p": "nullify"}


def test_a_query_cannot_write(site, people):
    with pytest.raises(GovernanceError):
        site.mask(Query("delete from people returning id", "db"))
    assert people.run("select count(*) from people") == [(2,)]


def test_what_is_masked_is_what_was_classified(site, postgres):
    site.connect("db", postgres).run("create table t (extra text); insert into t values ('plain')")
    copy = site.mask(Table("t", "db"), show_plan=lambda _: postgres.run("insert into t values ('Maria Lopez')"))
    assert copy == {"extra": ["plain"]}


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (Table("people", "dbb"), "no Airflow connection 'dbb'"),
        (Table("peple", "db"), "no table 'peple' in 'db'. Did you mean 'people'"),
        (Table("nope.people", "db"), "no schema 'nope'"),
        (Table("people", "db", where="secret = 1"), "no such column|undefined column"),
        (Query("select 'secret' from from", "db"), "syntax error"),
    ],
)
def test_a_failure_names_its_cause_and_quotes_no_sql(site, people, source, message):
    with pytest.raises(GovernanceError, match=message) as caught:
        site.mask(source)
    assert "secret" not in str(caught.value)


def test_a_database_that_is_not_there_is_named(site):
    site.connect("down", PostgresDatabase(free_port(), "crm"))
    site.sqlite("gone", site.folder / "gone.sqlite")
    with pytest.raises(GovernanceError, match=r"Cannot connect with 'down'.*refused"):
        site.profile(Table("t", "down"))
    with pytest.raises(GovernanceError, match=r"gone\.sqlite, which does not exist"):
        site.profile(Table("t", "gone"))


@pytest.mark.parametrize("source", [Table("t", "db"), Query("select * from t", "db")])
def test_postgres_values_come_out_as_they_went_in(site, postgres, source):
    site.connect("db", postgres).run(
        """create table t as select 1.50::numeric(6, 2) as a, 12345678901234567890.123456789::numeric as b,
        '2020-01-02 03:04:05+02'::timestamptz as c, '1 mon'::interval as d, '{"n": 1.10}'::jsonb as e, array[1, 2] as f,
        '\\x00ff'::bytea as g, true as h, null::date as i, 'NaN'::numeric as j, '03:04+02'::timetz as k,
        '00000000-0000-0000-0000-000000000007'::uuid as l,
        int4range(1, null) as m,
        'infinity'::date as n"""
    )
    assert [value for (value,) in site.mask(source).values()] == [
        Decimal("1.50"),
        Decimal("12345678901234567890.123456789"),
        dt.datetime(2020, 1, 2, 1, 4, 5, tzinfo=dt.UTC),
        "1 mon",
        '{"n": 1.10}',
        [1, 2],
        b"\x00\xff",
        True,
        None,
        "NaN",
        "03:04:00+02",
        "00000000-0000-0000-0000-000000000007",
        "[1,)",
        "infinity",
    ]


def test_the_search_path_of_a_connection_is_followed(site, postgres):
    postgres.run("create schema crm; create table crm.t as select 1 as id; create table public.t as select 2 as id")
    settings = {"host": "127.0.0.1", "port": postgres.port, "login": "tester", "schema": postgres.name}
    site.setenv(
        "AIRFLOW_CONN_DB", json.dumps({"conn_type": "postgres", **settings, "extra": {"options": "-c search_path=crm"}})
    )
    assert site.mask(Table("t", "db")) == {"id": [1]}
    assert str(site.result.source.dataset.name) == f"postgres://127.0.0.1:{postgres.port}/{postgres.name}.crm.t"


def test_sqlite_columns_of_mixed_types_lose_nothing(site):
    database = site.sqlite()
    database.run("create table t (size integer, price numeric, sold datetime)")
    database.run(
        "with n(i) as (select 1 union all select i + 1 from n where i < 300) insert into t select i, i, null from n"
    )
    database.run("insert into t values ('large', 0.5, '2020-01-02 03:04:05')")
    copy = site.mask(Table("t", "db"))
    assert [(values[0], values[-1]) for values in copy.values()] == [
        ("1", "large"),
        (1.0, 0.5),
        (None, dt.datetime(2020, 1, 2, 3, 4, 5)),
    ]


def test_a_rule_holds_through_any_number_of_views(site, people):
    people.run("create view one as select id, plan as p from people; create view two as select id, p as q from one")
    site.rules("{when: {dataset: people, column: plan}, mask: nullify}")
    assert site.masks(Table("two", "db")) == site.masks(Query("select * from two", "db")) == {"q": "nullify"}


def test_a_literal_does_not_become_a_column_name(site, people):
    assert "Featherstone" not in str(
        site.mask(Query("select case when plan = 'Featherstone' then 1 end from people", "db"))
    )


def test_partitions_functions_and_generated_columns_inherit(site, postgres):
    site.connect("db", postgres).run(
        """create table ev (id int, memo text, loud text generated always as (upper(memo)) stored)
            partition by list (id);
        create table ev_1 partition of ev default; insert into ev values (1, 'x');
        create function rows_of_ev() returns setof ev language sql as 'select * from ev'"""
    )
    site.hook.tag(Table("ev", "db"), "memo", "PII")
    assert site.masks(Table("ev_1", "db")) == {"memo": "redact", "loud": "redact"}
    assert "memo" in site.masks(Query("select * from rows_of_ev()", "db"))
    site.rules("{when: {dataset: ev}, deny: true}")
    with pytest.raises(GovernanceError, match="denied"):
        site.mask(Table("ev_1", "db"))


@pytest.fixture
def indexed(database):
    """An index holds all but the wide column, in another order than the table does."""
    rows = ", ".join(f"({each}, 'u{999 - each}@example.org', '{'x' * 1500}')" for each in range(500))
    database.run(f"create table t (id int, email text, memo text); insert into t values {rows}")
    database.run("create index i on t (email, id)")
    for statement in ("vacuum", "analyze"):
        database.run(statement)


def test_a_copy_without_a_column_is_not_sorted_by_its_masked_values(site, indexed):
    site.rules("{when: {column: memo}, mask: drop}")
    assert site.mask(Table("t", "db"))["id"] == list(range(500))


def test_the_failed_rows_of_a_rule_that_duckdb_runs_are_the_right_ones(indexed, governance):
    rule = r"id <> 3 OR email matches_regex '\p{Greek}'"
    answer = governance("rule", "test", rule, "db:t", "--json", "--failed-rows", 5, status=1)
    assert [row["id"] for row in answer["checks"][0]["failed_rows"]] == ["3"]
