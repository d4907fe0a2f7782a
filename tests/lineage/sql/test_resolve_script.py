import logging
import time
from dataclasses import replace

import pytest
import sqlglot

from airflow_governance.lineage.sql import execution, resolve_script
from airflow_governance.model.limits import MAX_SQL_LENGTH
from airflow_governance.model.lineage import WriteMode
from tests.lineage.sql.harness import context_of

TABLES = {"people": ["id", "ssn", "Name"], "copy": ["a", "b"], "other": ["x"]}
SECRET = "312-58-7741"


def resolve(*statements, tables=TABLES, dialect="postgres", **options):
    return resolve_script(statements, context_of(tables, dialect), **options)


def short(dataset):
    return dataset.name.removeprefix("db.public.")


def arrows(edges):
    """`=` is a plain copy, `>` a computed value and `?` an assumption."""
    return {
        f"{short(edge.source.dataset)}.{edge.source.column or '*'}"
        f" {'?' if edge.unresolved else '>' if edge.transformed else '='} {edge.column or '*'}"
        for edge in edges
    }


def writes(*statements, **options):
    return [(write.mode, short(write.dataset), arrows(write.edges)) for write in resolve(*statements, **options).writes]


@pytest.mark.parametrize(
    ("sql", "mode"),
    [
        ("create table copy (a text, b text)", "replace"),
        ("create table if not exists copy (a text, b text)", "add"),
        ("select 1 a, 2 b into copy", "replace"),
        ("truncate copy", "replace"),
        ("truncate only copy", "add"),
        ("delete from copy", "replace"),
        ("delete from copy where a = 'x'", "add"),
        ("delete from copy returning *", "add"),
        ("update copy set a = 'x'", "add"),
        ("create view copy as select 1 a, 2 b", "view"),
        ("create materialized view copy as select 1 a, 2 b", "view"),
        ("drop table copy", "drop"),
    ],
)
def test_modes(sql, mode):
    assert writes(sql) == [(mode, "copy", set())]
    assert {mode for mode, _, _ in writes(sql, committed=False) + writes(sql, "rollback")} <= {WriteMode.ADD}


def test_edges_use_the_real_spelling_and_tell_copies_from_computed_values():
    (write,) = resolve('insert into COPY select (SSN), upper("Name") from People').writes
    assert (write.dataset.name, write.columns) == ("db.public.copy", ("a", "b"))
    assert arrows(write.edges) == {"people.ssn = a", "people.Name > b"}


def test_ctes_and_temporary_tables_are_not_datasets():
    script = [
        "create temp table t as with p as (select ssn e from people), q as (select e f from p) select f from q",
        "insert into copy (b) select f from t where f in (select x from other); drop table t",
    ]
    assert writes(*script) == [("add", "copy", {"people.ssn = b"})]
    assert list(map(short, resolve(*script).reads)) == ["people", "other"]


def test_a_rename_copies_every_column_and_then_drops():
    assert writes("alter table old rename to copy") == [
        ("replace", "copy", {"old.a = a", "old.b = b"}),
        ("drop", "old", set()),
    ]
    assert writes("alter table old rename to new")[0] == ("replace", "new", {"old.* ? *"})


def test_a_renamed_column_has_an_edge_from_its_old_name():
    assert writes("alter table copy rename z to b") == [("add", "copy", {"copy.z = b"})]


@pytest.mark.parametrize(
    ("sql", "edges"),
    [
        ("insert into copy select k, 1 from unknown", {"unknown.k ? a"}),
        ("insert into copy select x, u.* from other, unknown u", {"other.x = a", "unknown.* ? b"}),
        ("create table copy as select * from unknown", {"unknown.a ? a", "unknown.b ? b"}),
        ("insert into unknown select ssn from people", {"people.ssn ? *"}),
        ("insert into copy (a) select missing from other", {"other.x ? a"}),
        ("insert into copy (a) select ssn from elsewhere.public.people", {"elsewhere.public.people.ssn ? a"}),
    ],
)
def test_what_is_not_known_is_assumed_narrowly(sql, edges):
    assert [found for _, _, found in writes(sql)] == [edges]


@pytest.mark.parametrize(
    "sql",
    [
        "do $$ begin execute 'insert into \"copy\" select * from public.OTHER'; end $$",
        "insert into copy select from where other 'unterminated",
        "insert into copy select " + "(" * 2000 + "x" + ")" * 2000 + " from other",
        "insert into copy select x from other" + " " * MAX_SQL_LENGTH,
    ],
    ids=["block", "not tokenized", "too deep", "too long"],
)
def test_tables_in_unparsed_sql_are_both_read_and_written(sql):
    *assumed, last = writes(sql, "insert into people (id) select 1")
    everything = {"copy.a ? *", "copy.b ? *", "other.x ? *"}
    assert assumed == [("add", "copy", everything), ("add", "other", everything)]
    assert last == ("add", "people", set())


def test_an_unparsed_query_writes_nothing():
    resolution = resolve("select x from other order by x using <")
    assert resolution.writes == ()
    assert arrows(resolution.selected[0].edges_into(["a"])) == {"other.x ? a"}


@pytest.mark.parametrize("broken", [["evaluate"], ["evaluate", "assume_statement"]])
def test_a_fault_in_the_resolver_becomes_assumed_lineage(monkeypatch, broken):
    def fail(*_):
        raise RecursionError(SECRET)

    for name in broken:
        monkeypatch.setattr(execution, name, fail)
    assert "other.x ? *" in writes("insert into copy select x from other")[0][2]


def test_a_failing_lookup_is_a_blind_spot():
    def fail(schema, table):
        raise OSError

    resolution = resolve_script(["insert into copy (a) select x from other"], replace(context_of({}), find_table=fail))
    assert arrows(resolution.writes[0].edges) == {"other.x ? a"}
    assert resolution.blind_spots == ("tables that could not be looked up",)


@pytest.mark.parametrize(
    ("sql", "spots"),
    [
        (f"call mart.refresh_all('{SECRET}')", ["procedure mart.refresh_all"]),
        (f"execute immediate 'select {SECRET}'", ["dynamic SQL"]),
        ("execute $$Kim$$", ["dynamic SQL"]),
        (f"select 1 from people, rows_of('{SECRET}') where is_fine(ssn)", ["function rows_of", "function is_fine"]),
        ("select mine.upper(ssn) from people", ["function upper"]),
        ("select pg_catalog.upper(ssn), row_to_json(p), jsonb_pretty('1'), now() from people p", []),
    ],
)
def test_blind_spots(sql, spots):
    assert list(resolve(sql).blind_spots) == spots


def test_an_unknown_function_carries_its_arguments():
    assert writes("insert into copy select f(ssn, 1), g() from people") == [("add", "copy", {"people.ssn ? a"})]


@pytest.mark.parametrize(
    ("sql", "columns", "in_order"),
    [
        ("insert into copy values (%s, %s), (%s, %s)", ("a", "b"), True),
        ("insert into copy (b, a) values ($1, lower($2))", ("b", "a"), True),
        ("insert into copy values ($2, $1)", ("a", "b"), False),
        ("insert into copy values (now(), ?)", ("b",), True),
        ("insert into copy values %s", ("a", "b"), True),
        ("insert into unknown values (%s, %s)", ("",), True),
        ("update copy set b = %(b)s where a = %(a)s", ("b",), False),
        ("copy copy (b, a) from stdin", ("b", "a"), True),
        ("create temp table t (x text); copy t from stdin; insert into copy (b) table t", ("b",), False),
    ],
)
def test_values_from_the_client(sql, columns, in_order):
    assert [(upload.columns, upload.in_order) for upload in resolve(sql).uploads] == [(columns, in_order)]


@pytest.mark.parametrize(
    "sql",
    ["select ssn, id from people", "copy people (ssn, id) to stdout", "update people set id = 1 returning ssn, id"],
)
def test_rows_that_pass_through_the_client(sql):
    (selection,) = resolve(sql).selected
    ordered, unordered = resolve("insert into copy (b, a) values (%s, %s)", "update other set x = %s").uploads
    assert selection.columns == ("ssn", "id")
    assert arrows(ordered.edges_from(selection)) == {"people.ssn = b", "people.id = a"}
    assert arrows(unordered.edges_from(selection)) == {"people.ssn ? x", "people.id ? x"}


def test_a_table_that_the_client_reloads_keeps_its_tags():
    script = ["select * from copy", "truncate copy", "insert into copy values (%s, %s)"]
    assert {mode for mode, _, _ in writes(*script)} == {WriteMode.ADD}


def test_nothing_is_logged_but_other_users_of_sqlglot_still_log(caplog):
    unsupported = f"create publication '{SECRET}' strangely"
    with caplog.at_level(logging.DEBUG):
        resolution = resolve(f"create thing '{SECRET}' on other", f"select x -> '$[{SECRET}' from (", f"x '{SECRET}")
        assert caplog.records == []
        sqlglot.parse(unsupported)
    assert len(caplog.records) == 1
    assert SECRET not in repr(resolution)


WIDE = [f"c{number}" for number in range(2000)]
CHAIN = ", ".join(f"t{n + 1} as (select upper(v) as v from t{n})" for n in range(200))


@pytest.mark.parametrize(
    ("statements", "edges"),
    [
        ([f"with t0 as (select ssn v from people), {CHAIN} insert into copy table t200"], 1),
        ([f"insert into wide select {', '.join(f'lower({column})' for column in WIDE)} from wide"], 2000),
        (["insert into copy values " + ", ".join(f"({n}, 'v{n}')" for n in range(10_000))], 0),
        (["insert into copy select ssn from people"] * 10_000, 1),
        (["insert into copy " + " union all ".join(["select ssn from people"] * 1500)], 1),
        (["insert into copy select " + " || ".join(["ssn"] * 3000) + " from people"], 1),
    ],
    ids=["ctes", "columns", "rows", "repeats", "unions", "operators"],
)
def test_large_scripts_resolve_exactly_and_soon(statements, edges):
    started = time.process_time()
    (write,) = resolve(*statements, tables=TABLES | {"wide": WIDE}).writes
    assert time.process_time() - started < 5
    assert [edge.unresolved for edge in write.edges] == [None] * edges
