"""A server goes away in mid-run. `each_cut` holds every error to being retried, named and free of data."""

import os
import socket
from contextlib import closing
from dataclasses import replace
from functools import partial

import pytest

from airflow_governance import Query, Table
from airflow_governance.hooks import connections
from airflow_governance.jobs.mask_schema import mask_schema
from airflow_governance.model.schema_copies import Schema
from tests.faults.line import failure_of
from tests.support.postgres import PostgresDatabase
from tests.support.samples import PEOPLE
from tests.support.tasks import run_sql

pytestmark = pytest.mark.slow

ROWS = 600
LOST = "through 'far': the connection was lost"
COMMIT = rb"(?<!\w)COMMIT\b"


@pytest.fixture
def filled(server):
    server.run("create table t (id int primary key, email varchar(60))")
    server.run("insert into t values " + ", ".join(f"({n}, 'p{n}@example.org')" for n in range(ROWS)))
    return server


@pytest.fixture
def catalog_line(site, postgres_server, line_to):
    line = line_to(postgres_server.port)
    site.keep_catalog_in(replace(postgres_server.create_sibling(), port=line.port))
    site.init()
    return line


@pytest.mark.parametrize("source", [Table("t", "far"), Query("select id, email from t", "far")])
def test_a_source_that_is_cut_short_in_either_read_publishes_nothing(site, filled, line, source):
    earlier, tries = site.write("out/copy.csv", "earlier"), 0
    for error in line.each_cut(
        rb"COPY \(|DECLARE|(?i:select `?id`?, )", partial(site.mask, source, earlier), answered=5000
    ):
        assert LOST in error
        assert {path.name: path.read_text() for path in earlier.parent.iterdir()} == {"copy.csv": "earlier"}
        tries += 1
    assert tries >= 2
    assert earlier.read_text().count("\n") == 1 + ROWS


def test_a_source_that_is_lost_does_not_get_its_target_blamed(site, filled, line):
    target = site.connect("near", filled.create_sibling())
    work = partial(mask_schema, site.hook.workspace(), Schema("far"), Schema("near"))
    for error in line.each_cut(rb"SHOW CREATE|pg_get_constraintdef|COPY \(", work, stays_down=False):
        assert LOST in error
    assert target.run("select count(*) from t") == [(ROWS,)]


def test_a_profile_that_loses_its_source_stores_no_figures(site, filled, line):
    for error in line.each_cut(
        rb"WITH (RECURSIVE )?source", partial(site.profile, Table("t", "far")), stays_down=False
    ):
        assert "connection was lost" in error
        assert site.hook.latest_profile(Table("t", "far")) is None


@pytest.mark.parametrize("answered", [None, 0], ids=["request lost", "answer lost"])
def test_an_append_to_a_table_is_not_doubled_by_its_retry(site, server, line, people, answered):
    for number, step in enumerate([rb"COPY |INSERT INTO (?!governance_appends)", COMMIT, rb"RENAME|" + COMMIT]):
        work = partial(site.mask, people, Table(f"copy_{number}", "far"))
        for day in ("monday", "tuesday"):
            line.cut_at(step, number == 2 and day == "monday" and server.schema != "public", answered)
            assert LOST in failure_of(partial(work, append=day))
            line.mend()
            work(append=day)
        assert server.run(f"select count(*) from copy_{number}") == [(6,)]
    here = f"select 1 from information_schema.tables where table_schema = '{server.schema}'"
    assert server.run(f"{here} and table_name like 'governance_draft%'") == []


def test_the_catalog_is_lost_at_each_step(site, catalog_line, people, pg):
    site.hook.tag(people, "plan", "PII")
    pg.run("create table copy (id int, plan text)")
    people.write_text("id,plan\n1,pro\n")
    work, published = partial(site.mask, people, Table("copy", "db"), append="monday"), set()
    for error in catalog_line.each_cut(rb"pg_advisory_xact_lock", work):
        assert "catalog at postgres://" in error
        published.add(rows := tuple(pg.run("select plan from copy")))
        assert not rows or site.tagged(Table("copy", "db")) == {"plan": {"PII"}}
    assert published == {(), (("####",),)}
    assert pg.run("select plan from copy") == [("####",)]


@pytest.mark.parametrize("lost", ["catalog", "upstream"])
def test_an_outage_while_upstream_is_first_read_does_not_leave_a_copy_unprotected(
    site, catalog_line, postgres, line_to, lost
):
    line = line_to(postgres.port)
    site.connect("db", replace(postgres, port=line.port)).run("create table t as select 'zq7@example.org' as c1")
    run_sql("create table mart as select substr(c1, 1, 3) as c2 from t")
    if lost == "catalog":
        catalog_line.cut_at(rb"INSERT INTO governance_tags", stays_down=False)
    else:
        line.cut_at(rb'COPY \(SELECT "c1"', stays_down=False)
    assert "public.t is upstream" in failure_of(partial(site.mask, Table("mart", "db")))
    assert site.mask(Table("mart", "db"))["c2"] != ["zq7"]


@pytest.mark.parametrize("request_", [rb"^HEAD ", rb"^GET [^ ]*x\.csv "])
def test_a_bucket_is_lost_while_it_is_read(site, bucket, lake_line, request_, monkeypatch):
    monkeypatch.setattr("airflow_governance.datasets.files.dataset._KEPT_BYTES", 0)
    bucket.put_object(Key="x.csv", Body=PEOPLE * 30)
    for number in (0, 1):
        lake_line.cut_at(request_, number, answered=None if b"HEAD" in request_ else 2000)
        assert "x.csv: the connection failed or was lost" in failure_of(
            partial(site.mask, f"s3://far@{bucket.name}/x.csv")
        )
    assert not (site.folder / "out/copy.parquet").exists()


def test_an_append_to_a_bucket_is_not_doubled_by_its_retry(site, bucket, lake_line, people):
    target = f"s3://far@{bucket.name}/out/"
    steps = [
        r"PUT \S*_drafts",
        r"PUT \S*/part-",
        r"POST \S*json\?uploadId",
    ]
    for day, step in enumerate(steps, 1):
        lake_line.cut_at(f"^{step}".encode(), answered=0)
        assert "connection failed or was lost" in failure_of(partial(site.mask, people, target, append=str(day)))
        lake_line.mend()
        site.mask(people, target, append=str(day))
        assert len(list(bucket.objects.filter(Prefix="out/part-"))) == day
    assert len(site.mask(target)["id"]) == 3 * len(steps)


def test_an_upload_that_cannot_be_completed_is_taken_back(site, bucket, lake_line, people):
    bucket.put_object(Key="copy.csv", Body="earlier")
    lake_line.cut_at(rb"^POST \S*uploadId", stays_down=False)
    assert "Cannot write s3://" in failure_of(partial(site.mask, people, f"s3://far@{bucket.name}/copy.csv"))
    assert bucket.Object("copy.csv").get()["Body"].read() == b"earlier"
    assert not list(bucket.multipart_uploads.all())


@pytest.mark.parametrize("scheme", ["postgres", "mysql"])
def test_a_server_that_never_answers_is_given_up(site, monkeypatch, scheme):
    monkeypatch.setattr("airflow_governance.datasets.databases.database._CONNECT_SECONDS", 2)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        site.setenv(
            "AIRFLOW_CONN_FAR", PostgresDatabase(silent.getsockname()[1], "crm").url.replace("postgresql", scheme)
        )
        assert "Cannot connect with 'far'" in failure_of(partial(site.profile, Table("t", "far")))


def test_a_peer_that_vanishes_is_probed_for(site, server):
    site.connect("db", server)
    with connections.database("db").transaction() as connection:
        with closing(socket.socket(fileno=os.dup(connection.connection.driver_connection.fileno()))) as line:
            assert line.getsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE)
            assert line.getsockopt(socket.IPPROTO_TCP, socket.TCP_KEEPIDLE) == 60
        assert server.schema != "public" or connection.exec_driver_sql("show tcp_keepalives_idle").scalar() == "60"


def test_a_writer_that_stands_still_loses_its_turn_at_the_catalog(site, postgres):
    site.keep_catalog_in(postgres)
    catalog = site.init().hook.workspace().catalog

    def stand_still():
        with catalog.writing("frozen") as frozen:
            limit = "select setting::int from pg_settings where name = '{}_timeout'".format
            idle, wait = (
                frozen.connection.exec_driver_sql(limit(name)).scalar()
                for name in ("idle_in_transaction_session", "lock")
            )
            assert 0 < idle < wait
            frozen.connection.exec_driver_sql("set local idle_in_transaction_session_timeout = 50")
            with catalog.writing("next"):
                pass

    assert "the connection was lost" in failure_of(stand_still)
