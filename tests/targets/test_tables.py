import datetime as dt
from concurrent.futures import ThreadPoolExecutor
from decimal import Decimal

import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Query, Table
from airflow_governance.datasets.databases import publication
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.target import Rows
from airflow_governance.jobs.mask import mask
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.sources import as_source
from airflow_governance.model.tags import masked_by
from tests.support.samples import is_token

COPY = Table("copy", "db")


def ids(db, table="copy"):
    return [id_ for (id_,) in db.run(f"select id from {table} order by id")]


def test_a_new_table_is_made_and_then_replaced_beneath_its_view(site, db, people):
    expected = site.mask(people)
    site.mask(people, COPY)
    assert masked_by(site.hook.tags(COPY)["ssn"]) == "hash"
    db.run("create view later as select id, ssn from copy")
    assert site.mask(COPY)["ssn"] == expected["ssn"]
    assert db.run("select email, zip, amount from copy where id = 3") == [(None, "606", 7.0)]
    site.mask(site.write("people.csv", "id,ssn\n9,312-58-7741\n"), COPY)
    assert db.run("select * from later") == [(9, expected["ssn"][0])]


def test_a_copy_goes_beside_its_source_and_is_named_after_it(site, db):
    db.run("create table t (id integer, email varchar(30), plan varchar(9))")
    db.run("insert into t values (1, 'kim@example.org', 'pro')")
    for _run in range(2):
        site.mask(Table("t", "db"), Table("{table}_masked", "db"))
    ((email, plan),) = db.run("select email, plan from t_masked")
    assert (is_token(email), plan) == (True, "pro")
    assert site.result.output.columns[2].type.upper().startswith("VARCHAR(9)")


def test_odd_names_and_values_arrive_as_they_were(site, db):
    names = ["order", 'a "b"', "c`d", "50%", "%(e)s", ":f", "g.h", "2nd-é", "c0", "i?"]
    values = ["", None, "\\.", 'a,"b"\r\n\tc', "\\N", "NULL", "%s 🙂", "007"]
    pq.write_table(pa.table(dict.fromkeys(names, values)), "a.parquet")
    target = Table('"Odd.%name"', "db")
    for _run in range(2):
        site.mask("a.parquet", target)
    assert site.mask(target) == dict.fromkeys(names, values)


def test_typed_values_arrive_in_each_database(site, db):
    at = dt.datetime(2020, 2, 29, 10, 30, 0, 123456)
    columns = {
        "n": [2**62, None],
        "ratio": [0.1 + 0.2, None],
        "price": [Decimal("12345678901234567.89"), None],
        "day": [at.date(), None],
        "at": [at, None],
        "raw": [b"\x00\xff", None],
    }
    pq.write_table(pa.table(columns | {"ok": [True, None], "box": [{"k": [1]}, None]}), "a.parquet")
    site.mask("a.parquet", COPY)
    back = site.mask(COPY)
    assert (back.pop("ok"), back.pop("box")[0].replace(" ", "")) == ([True, None], '{"k":[1]}')
    back["price"][0] = Decimal(back["price"][0])
    assert back == columns


def test_a_column_without_a_zone_gets_utc(site, db):
    db.run(f"create table copy (at {'timestamp' if db.schema == 'public' else 'datetime'})")
    pq.write_table(pa.table({"at": pa.array([], pa.timestamp("ms"))}), "a.parquet")
    site.mask("a.parquet", COPY)
    assert db.run("select * from copy") == []
    pq.write_table(pa.table({"at": pa.array([3_600_000], pa.timestamp("ms", "+09:00"))}), "a.parquet")
    site.mask("a.parquet", COPY)
    assert str(db.run("select at from copy")[0][0]) == "1970-01-01 01:00:00"


def test_postgres_types_are_kept_in_another_database(site, pg):
    other = site.connect("other", pg.create_sibling())
    pg.run(r"""
        create type mood as enum ('calm', 'wild');
        create table t (a smallint, b numeric, c numeric(6, 2), d real, e char(3), f jsonb, g json, h uuid, i int[],
            j text[], k interval, l timestamptz, m timestamp(0), n time, o mood, p int4range, q bytea, r date,
            s int[][], u bit(3), v mood[], w timetz, x numeric[], y date[]);
        insert into t values (1, 1.10, 2.5, 0.1, 'ab', '"x"', '{"a":  1.10}', gen_random_uuid(), '{1,NULL}',
            '{"a,\"b\\",""}', '1 mon 2 days', '2020-01-01 10:00+02', '2020-01-01', '10:00:01.5', 'wild', '[1,5)',
            '\x00ff', 'infinity', '{{1,2},{3,4}}', '101', '{calm}', '10:00+02', '{1.5}', '{2020-01-01}');
        insert into t (f) values ('null'), (null)
    """)
    for _run in range(2):
        site.mask(Table("t", "db"), Table("t", "other"))
    types = "select format_type(atttypid, atttypmod) from pg_attribute where attrelid = 't'::regclass order by attnum"
    for sql in (types, "select t::text from t order by 1"):
        assert other.run(sql) == pg.run(sql)


def test_mariadb_types_are_kept(site, maria):
    maria.run("""create table t (a tinyint(1), b bigint unsigned, c decimal(6, 2), d enum('x', 'y'), e time,
        f datetime(3), g year, h varbinary(4), i json, j set('p', 'q'), k bit(3))""")
    maria.run("""insert into t values (1, 18446744073709551615, 2.5, 'y', '-30:00:01', '2020-01-01 10:00:00.5', 2020,
        x'00ff', '{"a": 1}', 'p,q', b'101')""")
    for _run in range(2):
        site.mask(Table("t", "db"), COPY)
    assert maria.run("select * from copy") == maria.run("select * from t")
    assert maria.run("describe copy") == maria.run("describe t")


def test_an_existing_table_keeps_its_grants_defaults_and_spelling(site, pg):
    role = f"reader_{pg.name}"
    pg.run(f"""create table copy (n serial, "EMAIL" text, id int, twice int generated always as (id * 2) stored);
        create role {role} login; grant select on copy to {role}""")
    site.mask(site.write("a.csv", "id,email,twice\n4,kim@example.org,0\n"), COPY)
    with psycopg.connect(pg.url.replace("tester", role)) as reader:
        ((n, email, _, twice),) = reader.execute("select * from copy")
    assert (n, is_token(email), twice) == (1, True, 8)
    assert site.tagged(COPY) == {"EMAIL": {"email"}}


def test_a_refused_row_undoes_all_and_is_not_quoted(site, db):
    db.run("create table copy (id integer check (id < 9000), plan text)")
    db.run("insert into copy values (-1, 'earlier')")
    source = site.write("a.csv", "id,plan\n" + "".join(f"{n},zebra\n" for n in range(9001)))
    with pytest.raises(GovernanceError, match=r"Cannot write \w+.copy") as raised:
        site.mask(source, COPY)
    assert ("zebra" in str(raised.value), raised.value.__context__, ids(db)) == (False, None, [-1])


def test_a_failed_first_run_leaves_no_table_and_had_tagged_it(site, db, people, monkeypatch):
    def fail(*arguments):
        with site.hook.workspace().catalog.reading() as session:
            tagged.extend(session.tags.by_column(session.datasets.find(planned[0]))["ssn"])
        raise GovernanceError("stop")

    tagged, workspace = [], site.hook.workspace()
    planned = [workspace.databases("db").dataset_name(db.schema, "copy")]
    monkeypatch.setattr(publication, "load", fail)
    with pytest.raises(GovernanceError, match="stop"):
        site.mask(people, COPY)
    assert masked_by(tagged) == "hash"
    listing = f"information_schema.tables where table_schema = '{db.schema}'"
    assert db.run(f"select * from {'sqlite_master' if db.schema == 'main' else listing}") == []


def test_rows_that_the_database_drops_are_noticed(site):
    db = site.sqlite()
    db.run(
        "create table copy (id integer, n integer, unique (id, n) on conflict ignore); insert into copy values (7, 7)"
    )
    with pytest.raises(GovernanceError, match="kept 1 of 2 rows"):
        site.mask(site.write("a.csv", "id,n\n1,1\n1,1\n"), COPY)
    assert ids(db) == [7]


def test_a_source_that_gives_other_rows_the_second_time_is_not_published(site, pg):
    growing = Query("select generate_series(1, 1 + n) id "
        "from (select (pg_advisory_unlock(1) or not pg_try_advisory_lock(1))::int n) turn", "db")  # fmt: skip
    with pytest.raises(GovernanceError, match="had 1 rows when it was classified and 2 when it was masked"):
        site.mask(growing, "b.csv")
    assert not (site.folder / "b.csv").exists()


def test_runs_side_by_side_leave_one_runs_rows(site, db):
    workspaces = [site.hook.workspace() for _ in range(3)]
    source = as_source(site.write("a.csv", "id\n" + "".join(f"{n}\n" for n in range(3000))))
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda workspace: mask(workspace, source, COPY), workspaces))
    assert ids(db) == list(range(3000))


def test_several_tables_are_published_together_or_not_at_all(site, db, people):
    db.run("create table parent (id integer primary key)")
    db.run("create table child (id integer, foreign key (id) references parent (id) on delete cascade)")
    workspace, schema = site.hook.workspace(), pa.schema([("id", pa.int64())])

    def publish(**tables):
        names = [Table(name, "db") for name in tables]
        with opened(workspace, as_source(people)) as source, reflecting(workspace, workspace.databases("db")) as side:
            targets = [TableTarget(name, side, source, None) for name in names]
        rows = [Rows(schema, [pa.record_batch([values], schema)]) for values in tables.values()]
        publication.publish(
            targets[0].database, [target.load(each) for target, each in zip(targets, rows, strict=True)]
        )

    publish(parent=[1, 2], child=[1], extra=[0])
    publish(parent=[3], child=[3])
    with pytest.raises(GovernanceError, match="Cannot write"):
        publish(parent=[4], child=[5])
    with pytest.raises(UsageError, match="would cascade"):
        publish(parent=[4])
    assert (ids(db, "parent"), ids(db, "child"), ids(db, "extra")) == ([3], [3], [0])


def test_copy_reads_what_a_cursor_reads(site, pg):
    pg.run(r"""
        create domain document as jsonb;
        create table t as select n id, E'\uFEFFa,"b"\r\n' || n memo, nullif('', repeat('x', n % 2)) blank, n % 2 = 0 ok,
            (case n when 9000 then 'NaN' else '1.5' end)::numeric(4, 2) price, 0.1::real ratio, '-Infinity'::float low,
            (case n when 9000 then 'infinity' else '2020-02-29' end)::date as day, '{"a": 1}'::document doc,
            '1880-01-01 00:00:01.5+00'::timestamptz as at, array[n] box, '\x00'::bytea raw, null::text nothing
        from generate_series(1, 9000) n
    """)
    pg.run(f"alter database {pg.name} set timezone = 'Europe/Berlin'")
    site.rules("{when: {dataset: '*', column: [memo, day]}, mask: keep}")
    site.mask(Table("t", "db", where="memo like '%9%'"), "copied.jsonl")
    site.mask(Query("select * from t where memo like '%9%'", "db"), "fetched.jsonl")
    assert (site.folder / "copied.jsonl").read_text().splitlines() == (
        site.folder / "fetched.jsonl"
    ).read_text().splitlines()


def test_a_reader_that_stops_early_keeps_its_snapshot(site, pg):
    pg.run("create table t as select null::text as nothing from generate_series(1, 300000)")
    with opened(site.hook.workspace(), Table("t", "db")) as source:
        batches = source.batches()
        assert [next(batches).num_rows > 0 for _ in range(2)] == [False, True]
        batches.close()
        pg.run("insert into t values ('later')")
        assert sum(batch.num_rows for batch in source.batches()) == 300_000


def test_masks_that_read_other_columns_or_keep_a_shape_go_into_an_existing_table(site, pg):
    pg.run("""create table t (id int, birth_date date not null, doc jsonb not null, plan text not null);
        insert into t values (1, '1983-04-17', '{"email": "kim@example.org", "n": 1}', 'a'),
            (2, '1975-11-02', '{}', 'b');
        create table copy (like t)""")
    site.rules("{when: {column: birth_date}, mask: {shift_date: {per: id}}}", "{when: {column: plan}, mask: shuffle}")
    site.mask(Table("t", "db"), COPY)
    ((born, email, n),) = pg.run("select birth_date, doc ->> 'email', doc -> 'n' from copy where id = 1")
    assert (born != dt.date(1983, 4, 17), "kim" in email, n) == (True, False, 1)


def test_a_role_that_does_not_own_the_table_replaces_all_rows_or_none(site, pg):
    role, source = f"writer_{pg.name}", site.write("a.csv", "id\n1\n")
    pg.run(
        f"create table copy as select 7 id; create role {role} login; grant select, insert, delete on copy to {role}"
    )
    site.setenv("AIRFLOW_CONN_DB", pg.url.replace("postgresql://tester", f"postgres://{role}"))
    site.mask(source, COPY)
    pg.run("alter table copy enable row level security; create policy few on copy using (id > 1)")
    with pytest.raises(GovernanceError, match="insufficient privilege"):
        site.mask(site.write("a.csv", "id\n2\n"), COPY)
    assert ids(pg) == [1]


def test_an_array_has_room_for_its_tokens(site, pg):
    pg.run("create table t (emails varchar(20)[]); insert into t values ('{kim@example.org}')")
    site.mask(Table("t", "db"), COPY)
    (((token,),),) = pg.run("select emails from copy")
    assert is_token(token)
