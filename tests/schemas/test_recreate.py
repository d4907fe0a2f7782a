"""Tables that are dropped and made again, so that they follow any change of the source."""

import pytest

from airflow_governance.model.errors import GovernanceError, UsageError
from tests.schemas.support import definitions, remarks


@pytest.mark.parametrize("is_beside", [False, True])
def test_it_follows_migrations_that_replacing_the_rows_cannot(production, staging, refresh, is_beside):
    copy, target = (production, "production:test") if is_beside else (staging, "staging:test")
    production.run("""create type stage as enum ('open'); create domain known as stage not null;
        create table jobs (id serial primary key, stage known, code varchar(2));
        create table old (id int generated always as identity primary key, job int references jobs);
        insert into jobs values (default, 'open', 'a'); insert into old (job) values (1)""")
    refresh(target=target)
    copy.run("create table test.own (job int references test.jobs on delete cascade); insert into test.own values (1)")
    production.run("alter type stage add value 'done'")
    production.run("""alter table jobs alter code type text; create index on jobs (code); alter table old rename to new;
        insert into jobs values (default, 'done', 'longer')""")
    before = definitions(production)
    assert remarks(refresh(target=target, recreate=True), "changed")["table", "old"].endswith("dropped")
    assert (
        {each for each in definitions(copy, "test") if not each.startswith("own")} == before == definitions(production)
    )
    assert copy.run("select count(*) from test.jobs, test.new, test.own") == [(2,)]
    assert any(each.startswith("own_job_fkey") for each in definitions(copy, "test"))
    add = "insert into {}.jobs (stage) values ('done') returning id".format
    assert copy.run(add("test")) == production.run(add("public")) == [(3,)]


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
def test_a_rename_that_needs_it_says_so(connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    production.run("create table a as select 1 id; create index by_id on a (id)")
    refresh()
    production.run("alter table a rename to b")
    with pytest.raises(UsageError, match=r"'by_id' to b.*`recreate`"):
        refresh()
    refresh(recreate=True)
    assert staging.run("select * from b") == [(1,)]


def test_a_view_is_never_dropped(production, staging, governance):
    production.run("create table t as select 1 id")
    governance("mask-schema", "production", "staging", "--recreate")
    staging.run("create view v as table t")
    assert "no view may depend" in governance("mask-schema", "production", "staging", "--recreate", status=2)
    assert staging.run("table v") == [(1,)]


@pytest.mark.parametrize("kind", ["postgres", "sqlite"])
def test_a_failure_brings_the_earlier_tables_back(site, connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    production.run("""create table a (id int primary key); create table b (a int references a (id));
        insert into a values (1); insert into b values (1)""")
    refresh()
    production.run("alter table b rename column a to parent")
    site.rules("{when: {dataset: a}, rows: id = 2}")
    with pytest.raises(GovernanceError, match="foreign key"):
        refresh(recreate=True)
    assert staging.run("select id, b.a from a, b") == [(1, 1)]
    site.policy_file = None
    refresh(recreate=True)
    assert staging.run("select parent, b.* from b") == [(1, 1)]
    with pytest.raises(UsageError, match="is the source"):
        refresh(target="production", recreate=True)


def test_mariadb_is_refused(connect, refresh):
    connect("production", "mariadb").run("create table t (id int)")
    connect("staging", "mariadb")
    with pytest.raises(UsageError, match="can't undo DROP TABLE"):
        refresh(recreate=True)
