"""The source changes between a profile and a mask, or between a mask's two reads."""

from functools import partial

import pytest

from airflow_governance import File, Query, Table
from airflow_governance.jobs.discover import Selection, discover_folder
from airflow_governance.jobs.recording import servers
from tests.faults.line import failure_of
from tests.support.tasks import run_sql

BEFORE = {"id": 1, "alpha": "x", "email": "kim@example.org", "plan": "pro"}
CHANGES = {
    "added": (BEFORE | {"c5": "312-58-7741"}, {"alpha", "email", "c5"}),
    "renamed": ({"id": 1, "beta": "x", "c3": "kim@example.org", "tier": "pro"}, {"beta", "c3"}),
    "reordered": (dict(reversed(BEFORE.items())), {"alpha", "email"}),
    "renamed and moved": ({"id": 1, "plan": "pro", "email": "kim@example.org", "beta": "x"}, {"beta", "email"}),
    "retyped": (BEFORE | {"alpha": 7, "id": "lee@example.org"}, {"id", "alpha", "email"}),
    "dropped": ({"id": 1, "email": "kim@example.org", "plan": "pro"}, {"email"}),
}


@pytest.fixture(params=["file", "table"])
def put(request, site):
    """Gives the source these columns, where no task sees it."""

    def as_file(row):
        return site.write("in/a.csv", f"{','.join(row)}\n{','.join(map(str, row.values()))}\n")

    def as_table(row):
        values = ", ".join(f"{value!r} as {name}" for name, value in row.items())
        site.sqlite(path=site.write("db.sqlite", "")).run(f"create table t as select {values}")
        return Table("t", "db")

    return as_file if request.param == "file" else as_table


@pytest.mark.parametrize("change", CHANGES)
def test_a_change_after_the_profile_leaves_nothing_unprotected(site, put, change):
    row, sensitive = CHANGES[change]
    site.profile(source := put(BEFORE))
    site.hook.tag(source, "alpha", "PII")
    copy = site.mask(put(row))
    assert list(copy) == list(row)
    assert {name for name in row if str(copy[name][0]) != str(row[name])} == sensitive


def test_a_rename_that_a_discovery_sees_first_is_explained_and_can_be_overruled(site):
    site.profile(source := site.write("in/a.csv", "id,alpha\n1,x\n"))
    site.hook.tag(source, "alpha", "PII")
    source.write_text("id,beta\n1,x\n")
    discover_folder(site.hook.workspace(), File("in"), Selection())
    site.profile(source)
    (tag,) = site.hook.tags(source)["beta"]
    assert "may have been renamed" in tag.path[-1].unresolved
    site.hook.untag(source, "beta", "PII")
    assert site.masks(source) == {}


def test_a_renamed_column_keeps_what_it_inherited(site, pg):
    pg.run("create table t as select 1 as id, 'x' as alpha")
    site.hook.tag(Table("t", "db"), "alpha", "PII")
    run_sql("create table mart as select id, alpha as a from t")
    pg.run("alter table mart rename a to b")
    assert site.masks(Table("mart", "db")) == {"b": "redact"}


def test_a_task_that_is_the_first_to_read_a_renamed_column_passes_its_tag_on(site, pg):
    pg.run("create table t as select 1 as id, 'x' as alpha")
    site.hook.tag(Table("t", "db"), "alpha", "PII")
    pg.run("alter table t rename alpha to beta")
    run_sql("create table mart as select id, beta as b from t")
    assert site.masks(Table("mart", "db")) == {"b": "redact"}


@pytest.mark.parametrize("change", CHANGES)
def test_a_file_that_changes_between_the_reads_is_not_published(site, change):
    def write(row):
        return site.write("a.csv", f"{','.join(row)}\n{','.join(map(str, row.values()))}\n")

    work = partial(site.mask, write(BEFORE), show_plan=lambda _: write(CHANGES[change][0]))
    assert "changed while it was being read" in failure_of(work)
    assert not list(site.folder.glob("out/*"))


@pytest.mark.parametrize("source", [Table("t", "db"), Query("select * from t", "db")])
def test_a_table_cannot_be_altered_between_the_reads(site, db, source):
    db.run("create table t (id int, plan varchar(20))")
    db.run("insert into t values (1, 'pro')")
    briefly = {"main": "pragma busy_timeout = 1;", "public": "set lock_timeout = 1;"}
    start = briefly.get(db.schema, "set statement lock_wait_timeout = 0 for")

    def alter(_):
        for change in ("add column c3 int", "rename column plan to c2", "drop column plan"):
            with pytest.raises(Exception, match=r"(?i)lock"):
                db.run(f"{start} alter table t {change}")

    assert site.mask(source, show_plan=alter) == {"id": [1], "plan": ["pro"]}


RELOADS = {
    "truncated": ["truncate table t", "insert into t values (2)"],
    "swapped": ["create table fresh as select 2 as id", "drop table t", "alter table fresh rename to t"],
}


@pytest.mark.parametrize("reload", RELOADS)
@pytest.mark.parametrize("source", [Table("t", "db"), Query("select * from t", "db")])
def test_a_table_that_is_reloaded_as_the_snapshot_begins_is_not_copied_as_empty(
    site, server, monkeypatch, source, reload
):
    site.connect("db", server).run("create table t as select 1 as id")
    reloads = iter(RELOADS[reload])

    def reflection(*arguments, real=servers.Reflection):
        for statement in reloads:
            server.run(statement)
        return real(*arguments)

    monkeypatch.setattr(servers, "Reflection", reflection)
    assert "just as the snapshot began" in failure_of(partial(site.mask, source))
    assert site.mask(source) == {"id": [2]}


@pytest.mark.parametrize("tagged", ["product", "item"])
def test_a_column_that_is_renamed_from_one_partition_to_the_next_keeps_its_tags(site, tagged):
    site.write("in/a_2027-01-01.csv", "product,price\npen,1\n")
    site.write("in/a_2027-01-02.csv", "item,price\npen,1\n")
    site.hook.tag("in/a_{date}.csv", tagged, "PII")
    assert site.masks("in/a_{date}.csv").keys() == {"product", "item"}
    assert site.masks("in/a_2027-01-02.csv").keys() == {"item"}
    site.hook.untag("in/a_{date}.csv", tagged, "PII")
    assert site.masks("in/a_{date}.csv") == {}


def swap(first, second, table="t"):
    steps = ((first, "spare"), (second, first), ("spare", second))
    return "; ".join(f"alter table {table} rename {old} to {new}" for old, new in steps)


@pytest.mark.parametrize("propagate", [True, False])
def test_columns_that_swap_names_share_what_a_person_tagged(site, put, propagate):
    site.hook.tag(put({"id": 1, "alpha": "secret", "plan": "pro"}), "alpha", "PII", propagate=propagate)
    assert site.masks(put({"id": 1, "plan": "secret", "alpha": "pro"})).keys() == {"alpha", "plan"}


def test_a_rejection_does_not_clear_the_column_that_takes_its_name(site, put):
    source = put({"id": 1, "desk": "help@example.org", "home": "kim@example.org"})
    site.hook.untag(source, "desk", "email")
    assert site.masks(source).keys() == {"home"}
    copy = site.mask(put({"id": 1, "home": "help@example.org", "desk": "kim@example.org"}))
    assert "kim@" not in str(copy)
    assert any("swapped names with 'home'" in str(entry["detail"]) for entry in site.hook.audit(source))
    site.hook.untag(source, "desk", "email")
    assert site.masks(source).keys() == {"home"}


@pytest.mark.parametrize(("tagged", "column", "expected"), [("t", "alpha", {"a"}), ("v", "a", {"a", "p"})])
def test_a_views_definition_says_what_its_reordered_columns_inherit(site, tagged, column, expected):
    db = site.sqlite()
    db.run("create table t (alpha text, plan text); insert into t values ('x', 'pro')")
    db.run("create view v as select alpha as a, plan as p from t")
    site.hook.tag(Table(tagged, "db"), column, "PII")
    assert site.masks(Table("v", "db")).keys() == {"a"}
    db.run("drop view v; create view v as select plan as p, alpha as a from t")
    for _ in range(2):
        assert site.masks(Table("v", "db")).keys() == expected


def test_columns_whose_types_move_with_their_names_were_only_reordered(site, pg):
    pg.run("create table t as select 1 as id, 'x'::text as alpha")
    site.hook.tag(Table("t", "db"), "alpha", "PII")
    pg.run("drop table t; create table t as select 'x'::text as alpha, 1 as id")
    assert site.masks(Table("t", "db")).keys() == {"alpha"}


@pytest.mark.parametrize(
    ("unseen", "captured", "table", "sensitive"),
    [
        (swap("a", "p", "mart"), "select 1", "mart", {"a", "p"}),
        (swap("a", "p", "mart"), "create table m as select id, p from mart", "m", {"p"}),
        ("alter table t rename alpha to beta", "insert into t values (2, 'y', 'pro')", "t", {"beta"}),
        (
            "drop table mart; create table mart as select id, alpha as a, plan as p, alpha as n from t",
            "select 1",
            "mart",
            {"a", "n"},
        ),
        (
            "alter table mart add n text; update mart set n = 'x'",
            "create table m as select id, n from mart",
            "m",
            {"n"},
        ),
        ("select 1", "alter table mart add n text default 'new'", "mart", {"a"}),
        ("select 1", "alter table mart add if not exists n text default 'new'", "mart", {"a"}),
        ("select 1", "do $$ begin alter table mart add n text default 'new'; end $$", "mart", {"a"}),
        (
            "select 1",
            "drop table mart; create table mart as select id, plan as p, alpha as a, 'c' as n from t",
            "mart",
            {"a"},
        ),
    ],
)
def test_lineage_is_trusted_only_for_the_columns_that_it_saw(site, pg, unseen, captured, table, sensitive):
    pg.run("create table t as select 1 as id, 'x' as alpha, 'pro' as plan")
    site.hook.tag(Table("t", "db"), "alpha", "PII")
    run_sql("create table mart as select id, alpha as a, plan as p from t")
    pg.run(unseen)
    run_sql(captured)
    assert site.masks(Table(table, "db")).keys() == sensitive
