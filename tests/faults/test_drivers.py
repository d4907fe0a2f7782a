"""Limits, odd values and settings of the databases, which their drivers would stumble on or pass over."""

import time
from contextlib import closing
from datetime import datetime
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlalchemy as sa

from airflow_governance import Query, Table
from airflow_governance.catalog import tables
from airflow_governance.catalog.ids import among
from airflow_governance.hooks import connections
from airflow_governance.jobs.mask_schema import mask_schema
from airflow_governance.jobs.opening import opened
from airflow_governance.model.schema_copies import Schema
from tests.faults.line import failure_of

pytestmark = pytest.mark.slow


@pytest.fixture
def set_global(maria):
    changed = []

    def change(name, value):
        changed.append(name)
        maria.run(f"set global {name} = {value}")

    yield change
    for name in changed:
        maria.run(f"set global {name} = default")


def test_the_catalog_takes_more_ids_than_a_statement_has_parameters(any_site, people):
    any_site.profile(people)
    with any_site.hook.workspace().catalog.reading() as session:
        assert session.connection.scalar(sa.select(sa.func.count()).where(among(tables.datasets.c.id, range(300_000))))


def test_nothing_is_left_on_a_connection_that_a_pooler_passes_on(site, postgres):
    site.keep_catalog_in(site.connect("db", postgres))
    with site.init().hook.workspace().catalog.reading() as session, connections.database("db").snapshot() as source:
        for connection in (session.connection, source):
            asked = sa.text("select count(*) from pg_prepared_statements where :yes")
            assert {connection.scalar(asked, {"yes": True}) for _ in range(9)} == {0}


def test_the_catalog_sees_earlier_writers_whatever_the_servers_isolation(site, postgres):
    postgres.run(f"alter database {postgres.name} set default_transaction_isolation = 'serializable'")
    site.keep_catalog_in(postgres)
    with site.init().hook.workspace().writing() as session:
        assert session.connection.exec_driver_sql("show transaction_isolation").scalar() == "read committed"


def test_odd_values_of_postgres_arrive_in_a_new_and_an_existing_table(site, pg):
    pg.run(
        """create table t as select '24:00'::time as a, '-infinity'::timestamptz as b, 'NaN'::numeric(5, 2) as c,
        'Infinity'::numeric as d, '0044-03-15 BC'::date as e, array['infinity'::date] as f, '-Infinity'::real as g,
        E'\\\\.' as h, 1e-300::float8 as i"""
    )
    site.rules("{when: {dataset: t, column: e}, mask: keep}")
    for _ in range(2):
        site.mask(Table("t", "db"), Table("copy", "db"))
        assert pg.run("select copy::text from copy") == pg.run("select t::text from t")


@pytest.mark.parametrize(
    ("columns", "cause"),
    [({"a": ["x\0y"]}, "null character"), ({f"c{n}": [1] for n in range(1601)}, "too many columns")],
    ids=["NUL", "1,601 columns"],
)
def test_what_postgres_cannot_store_is_named(site, pg, columns, cause):
    pq.write_table(pa.table(columns), "a.parquet")
    assert cause in failure_of(partial(site.mask, "a.parquet", Table("copy", "db")))
    assert pg.run("select to_regclass('copy')") == [(None,)]


ODD_IN_MARIADB = {
    "date": ["'0000-00-00'", "'2020-04-00'", "'2020-04-17'"],
    "datetime(6)": ["'0000-00-00 00:00:00'", "'2020-04-17 01:02:03.000004'", "null"],
    "bigint unsigned": ["18446744073709551615", "0", "1"],
    "time(6)": ["'-838:59:59'", "'25:00:00.000001'", "'00:00:01'"],
    "float": ["16777215", "1.1", "3.402823466e38"],
    "varchar(9)": ["''", "'\N{GRINNING FACE}'", "'a\\0b'"],
    "bit(9)": ["b'100000001'", "b'0'", "b'110001'"],
    "year": ["0", "2020", "null"],
}


def test_odd_values_of_mariadb_arrive_in_a_new_and_an_existing_table(site, maria, set_global):
    names = [f"c{number}" for number in range(len(ODD_IN_MARIADB))]
    maria.run(f"create table t ({', '.join(map(' '.join, zip(names, ODD_IN_MARIADB, strict=True)))})")
    maria.run(
        "insert into t values " + ", ".join(f"({', '.join(row)})" for row in zip(*ODD_IN_MARIADB.values(), strict=True))
    )
    exactly = f"select {', '.join(f'hex(concat({name})), {name} + 0e0' for name in names)} from "
    set_global("sql_mode", "'EMPTY_STRING_IS_NULL'")
    for _ in range(2):
        site.mask(Table("t", "db"), Table("copy", "db"))
        assert maria.run(exactly + "copy") == maria.run(exactly + "t")
    assert site.mask(Table("t", "db"))["c4"][:2] == [16777215, 1.1]


def test_a_zero_date_is_null_in_a_database_that_has_none(site, maria, postgres):
    site.connect("other", postgres)
    maria.run("create table t (shipped date)")
    maria.run("insert into t values ('0000-00-00'), ('2020-04-17')")
    mask_schema(site.hook.workspace(), Schema("db"), Schema("other"))
    assert postgres.run("select shipped::text from t") == [(None,), ("2020-04-17",)]


def test_a_default_limit_of_the_server_does_not_shorten_the_copy(site, maria, set_global):
    maria.run("create table t as select seq as id from seq_1_to_50")
    set_global("sql_select_limit", 20)
    assert len(site.mask(Table("t", "db"))["id"]) == 50


def test_a_timestamp_keeps_its_instant_whatever_the_zones_of_the_connections(site, maria):
    for conn_id, zone in (("west", "-08:00"), ("east", "%2B05:30")):
        site.setenv(f"AIRFLOW_CONN_{conn_id.upper()}", f"{maria.url}?init_command=set+time_zone%3D'{zone}'")
    maria.run("create table t (shipped timestamp null)")
    maria.run("insert into t values (from_unixtime(86400))")
    site.mask(Table("t", "west"), Table("copy", "east"))
    assert maria.run("select unix_timestamp(shipped) from copy") == [(86400,)]
    assert site.mask(Query("select * from t", "east"))["shipped"] == [datetime(1970, 1, 2)]


def test_mariadb_is_read_in_one_snapshot_whatever_the_servers_isolation(site, maria):
    site.setenv("AIRFLOW_CONN_DB", f"{maria.url}?init_command=set+session+transaction+isolation+level+read+committed")
    maria.run("create table t as select 1 as id")
    with opened(site.hook.workspace(), Table("t", "db")) as dataset:
        maria.run("insert into t values (2)")
        assert sum(batch.num_rows for batch in dataset.batches()) == 1


def test_definitions_are_understood_where_the_server_quotes_names_as_the_standard_does(site, maria, set_global):
    maria.run("create table t (id int, name varchar(40), x text as (hex(name)), check (name <> 'Kim Okafor'))")
    maria.run("create view v as select id, name as label from t")
    set_global("sql_mode", "'ANSI_QUOTES'")
    site.hook.tag(Table("t", "db"), "name", "person_name")
    assert site.masks(Table("v", "db")).keys() == {"label"}
    assert site.masks(Table("t", "db")).keys() == {"name", "x"}
    assert site.masks(Query("""select '"' as q, /* ' */ "t"."name" as y from t""", "db")).keys() == {"y"}
    copy = maria.create_sibling()
    mask_schema(site.hook.workspace(), Schema("db"), Schema("db", copy.schema))
    assert "Okafor" not in str(copy.run("show create table t"))


def test_mariadb_waits_for_a_reader_that_pauses(site, maria, set_global):
    set_global("net_write_timeout", 1)
    query = Query("select repeat('x', 10000) as filler from seq_1_to_3000", "db")
    with opened(site.hook.workspace(), query) as dataset, closing(dataset.batches()) as batches:
        next(batches)
        time.sleep(3)
        assert sum(batch.num_rows for batch in batches) == 3000


def test_a_row_beyond_the_servers_packet_is_named(site, maria, set_global):
    set_global("max_allowed_packet", 2**16)
    pq.write_table(pa.table({"filler": [b"\0" * 4_000_000]}), "a.parquet")
    site.rules("{when: {dataset: '*', column: filler}, mask: keep}")
    assert "max_allowed_packet" in failure_of(partial(site.mask, "a.parquet", Table("copy", "db")))
