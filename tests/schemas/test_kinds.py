"""What holds in every database, and from each kind to each other."""

import itertools

import pytest

from airflow_governance.model.errors import GovernanceError, UsageError
from tests.schemas.support import remarks
from tests.support.samples import is_token

KINDS = ["postgres", "mariadb", "sqlite"]
NUMBERED = {
    "postgres": "serial primary key",
    "mariadb": "int auto_increment primary key",
    "sqlite": "integer primary key",
}


def shop(database, kind):
    for statement in f"""
        create table people (id {NUMBERED[kind]}, email varchar(60) not null unique, boss int,
            tier varchar(9) not null default 'free' check (tier in ('free', 'pro')), active boolean default true,
            foreign key (boss) references people (id));
        create table orders (person int not null, line int, total decimal(9, 2) check (total >= 0), placed date,
            primary key (person, line), foreign key (person) references people (id) on delete cascade);
        create index by_day on orders (placed);
        create view pros as select * from people;
        insert into people (email, tier) values ('kim@example.org', 'pro'), ('lee@example.org', 'free');
        update people set boss = 2 where id = 1;
        insert into orders values (1, 1, 10.25, '2025-03-01'), (2, 1, 0, null)""".split(";"):
        database.run(statement)
    return database


def refuses(database, sql):
    with pytest.raises(Exception, match=r"(?i)constraint|duplicate|cannot be null"):
        database.run(f"pragma foreign_keys = on; {sql}" if database.schema == "main" else sql)


@pytest.mark.parametrize(("source", "target"), list(itertools.product(KINDS, KINDS)))
def test_rows_and_rules_carry_over(connect, refresh, source, target):
    production, staging = shop(connect("production", source), source), connect("staging", target)
    assert {*remarks(refresh())} == {("view", "pros")}
    production.run("insert into orders values (2, 2, 1.5, null)")
    refresh()
    assert [is_token(email) for (email,) in staging.run("select email from people")] == [True, True]
    assert staging.run("select id, boss, tier from people order by id") == [(1, 2, "pro"), (2, None, "free")]
    totals = staging.run("select total, placed from orders order by person, line")
    assert [(float(total), day and str(day)) for total, day in totals] == [
        (10.25, "2025-03-01"),
        (0, None),
        (1.5, None),
    ]

    staging.run("insert into people (email) values ('new')")
    assert staging.run("select id, tier, active from people where email = 'new'") == [(3, "free", True)]
    refuses(staging, "insert into people (email) values ('new')")
    refuses(staging, "insert into people (email) values (null)")
    refuses(staging, "insert into people (email, tier) values ('other', 'gold')")
    refuses(staging, "insert into orders (person, line) values (9, 1)")
    refuses(staging, "insert into orders (person, line) values (1, 1)")
    refuses(staging, "insert into orders (person, line, total) values (1, 5, -1)")


@pytest.mark.parametrize("kind", KINDS)
def test_orphans_fail_the_run_and_nothing_is_published(site, connect, refresh, kind):
    shop(connect("production", kind), kind)
    staging = connect("staging", kind)
    filtered = "{when: {dataset: people}, rows: id = 2}"
    site.rules(filtered)
    with pytest.raises(GovernanceError, match="foreign key"):
        refresh()
    with pytest.raises(Exception, match=r"exist|no such"):
        staging.run("select * from people")
    site.policy_file = None
    refresh()
    site.rules(filtered)
    with pytest.raises(GovernanceError, match="foreign key"):
        refresh()
    assert staging.run("select count(*) from people, orders") == [(4,)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_trigger_in_the_target_does_not_fire(connect, refresh, kind):
    connect("production", kind).run("create table t as select 1 as id")
    staging = connect("staging", kind)
    staging.run("create table t (id int)")
    staging.run("create table log (id int)")
    body = {"sqlite": "begin insert into log values (1); end", "mariadb": "insert into log values (1)"}.get(kind)
    if kind == "postgres":
        logs = "'begin insert into log values (1); return null; end'"
        staging.run(f"create function f() returns trigger language plpgsql as {logs}")
    staging.run(f"create trigger logging after insert on t for each row {body or 'execute function f()'}")
    if kind == "mariadb":
        with pytest.raises(UsageError, match="'logging' fires on INSERT"):
            refresh()
    else:
        refresh()
    assert staging.run("select * from log") == []
    staging.run("insert into t values (2)")
    assert staging.run("select * from log") == [(1,)]


@pytest.mark.parametrize("kind", KINDS)
def test_the_source_is_refused_as_the_target(connect, refresh, kind):
    production = shop(connect("production", kind), kind)
    with pytest.raises(UsageError, match="is the source"):
        refresh(target=f"production:{production.schema.upper()}")


@pytest.mark.parametrize("kind", ["mariadb", "sqlite"])
def test_a_new_column_is_added_where_that_can_be_undone(connect, refresh, kind):
    production, staging = shop(connect("production", kind), kind), connect("staging", kind)
    refresh()
    production.run("alter table people add backup_email varchar(60) not null default ''")
    production.run("update people set backup_email = email")
    if kind == "mariadb":
        with pytest.raises(UsageError, match="'backup_email': the target has no such column"):
            refresh()
    else:
        refresh()
        assert is_token(staging.run("select backup_email from people")[0][0])


def test_mariadb_keeps_its_own_words(connect, refresh):
    production = connect("production", "mariadb")
    production.run("create sequence tickets")
    production.run("""create table `Odd %s, (x)` (id bigint unsigned auto_increment,
        `key` varchar(20) character set latin1,
        mood enum ('sad', 'it''s') not null default 'sad', body text, doc json, twice int as (length(`key`) * 2) stored,
        seen timestamp(3) null default current_timestamp(3) on update current_timestamp(3), other bigint unsigned,
        primary key (id), unique key prefix (`key`(5)), fulltext key words (body), constraint few check (twice < 99),
        constraint self foreign key (other) references `Odd %s, (x)` (id) on delete set null)""")
    production.run("""create table noted (id int, n int default nextval(tickets) comment 'kim@example.org',
        key k (id) comment 'kim@example.org') comment 'kim@example.org' partition by hash (id) partitions 2""")
    production.run("insert into `Odd %s, (x)` (`key`, doc, other) values ('abc', '[1]', 1)")
    for _night in range(2):
        result = refresh(target=f"production:{(copy := production.schema + '_copy')}")
        for query in ("show create table {}.`Odd %s, (x)`", "select * from {}.`Odd %s, (x)`"):
            assert production.run(query.format(copy)) == production.run(query.format(production.schema))
    ((_, noted),) = production.run(f"show create table {copy}.noted")
    assert ("PARTITIONS 2" in noted, "kim@" in noted, "tickets" in noted) == (True, False, False)
    assert ("sequence", "tickets") in remarks(result)
    production.run("create table loose (id int) engine MyISAM")
    with pytest.raises(UsageError, match="loose is stored by MyISAM"):
        refresh(target=f"production:{copy}")


def test_sqlite_keeps_its_own_words(connect, refresh):
    production, staging = connect("production", "sqlite"), connect("staging", "sqlite")
    production.run("""create table [A b] ( -- kim@example.org
            id integer constraint own primary key autoincrement, code text collate nocase unique on conflict fail,
            anything, twice int generated always as (id * 2), n int default -1 /* kim@example.org */);
        create table pairs (a int not null references "a B" on delete set null not deferrable, b text,
            primary key (a, b) check (b <> '')) without rowid, strict;
        create unique index some on pairs (lower(b)) where a > 0;
        create virtual table words using fts5 (body); insert into words values ('kim@example.org');
        insert into [A b] (code, anything) values ('x', 7); insert into pairs values (1, 'q')""")
    for _night in range(2):
        found = remarks(refresh())
    assert {("virtual table", "words"), ("shadow table", "words_data")} <= {*found}
    assert b"kim" not in staging.path.read_bytes()
    for query in (
        "select * from [A b], pairs",
        "select * from pragma_table_xinfo('A b')",
        "select * from pragma_foreign_key_list('pairs')",
        "select * from pragma_index_list('pairs')",
        "select * from pragma_table_list('pairs')",
        "select id from [A b] where code = 'X'",
    ):
        assert staging.run(query) == production.run(query) != []
