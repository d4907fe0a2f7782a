"""Ways by which real values could come along, though each column's rows are masked."""

import pytest

from airflow_governance.model.errors import UsageError
from tests.schemas.support import definitions, masks, remarks
from tests.support.samples import is_token


def test_no_definition_spells_out_somebody(production, staging, refresh):
    production.run("""create type approver as enum ('Maria Kowalski', 'John Lopez');
        create table t (id int, status text, approver_name approver not null,
            manager_name text not null default 'Maria Kowalski' check (manager_name in ('Maria Kowalski', 'Li')),
            ssn text check (ssn not between '0' and '481957494'), last_name text default 'unknown',
            email text check (email ~ '^[[:alnum:]_.@]+$'), api_key text default 'hunter2hunter2');
        create index named on t (id) where 'Kowalski' = last_name; create index alike on t (id) where email ~ 'kowal';
        create unique index live on t (email) where status = 'active' and last_name is not null;
        create index words on t using gin (to_tsvector('english', last_name));
        insert into t select n, 'closed', 'John Lopez', 'Maria Kowalski', '51037715' || n, 'Kowalski',
            n || 'kim@example.org', md5(n::text) from generate_series(1, 3) n""")
    for _night in range(2):
        result = refresh()
        written = str([definitions(staging), staging.run("table pg_enum"), staging.run("table t"), result]).lower()
        assert [text for text in ("kowal", "lopez", "481957494", "hunter2") if text in written] == []
    assert all(text in written for text in ("unknown", "alnum", "active", "english"))


@pytest.mark.parametrize("kind", ["postgres", "mariadb", "sqlite"])
def test_a_masked_column_is_not_computed_again(connect, refresh, kind):
    production, staging = connect("production", kind), connect("staging", kind)
    joined = "concat(a, '@', b)" if kind == "mariadb" else "a || '@' || b"
    table = f"create table t (a text, b text, email text generated always as ({joined}) stored)"
    production.run(table)
    production.run("insert into t (a, b) values ('x1', 'corp.io')")
    assert ("generation", "t.email") in remarks(refresh())
    assert is_token(staging.run("select email from t")[0][0])
    staging.run("drop table t")
    staging.run(table)
    with pytest.raises(UsageError, match="computes 'email' from columns that are not masked"):
        refresh()


def test_values_of_uncommon_types_are_masked_and_the_types_stay(production, staging, refresh):
    production.run("""create extension hstore; create type contact as (name text, email text);
        create table people (last_name text, words tsvector not null, extra hstore, own hstore, c contact, mac macaddr,
            computed tsvector generated always as (to_tsvector('simple', last_name)) stored);
        create index on people using gin (words); create table parts (kind text, words tsvector);
        create table nobody (salary numeric not null, ip inet);
        insert into people values ('Kowalski', 'kowalski:1', 'name=>"Maria Kowalski", size=>XL', 'a=>"\\"", b=>null',
            ('Maria Kowalski', 'kowalski@example.org'), '08:00:2b:01:02:03');
        insert into parts values ('bolt', 'bolt:1')""")
    for _night in range(2):
        result = refresh()
        assert "kowalski" not in str(staging.run("select people::text from people")).lower()
        assert definitions(staging) == definitions(production)
    assert masks(result)["parts"] == {}
    kept = "select extra -> 'size', own::text from people"
    assert staging.run(kept) == production.run(kept)
