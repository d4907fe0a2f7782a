"""Where the SQL runs, what it can reach, and the checks that it carries."""

import datetime as dt
import json
from contextlib import contextmanager
from decimal import Decimal
from functools import partialmethod

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Query, Table
from airflow_governance.datasets.survey import survey
from airflow_governance.jobs.inspecting.engines import engines
from airflow_governance.jobs.opening import opened
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.sources import as_source
from airflow_governance.quality.checks import Check, run_checks
from airflow_governance.quality.in_duckdb import DuckDbEngine
from airflow_governance.quality.sql import Sql, column
from airflow_governance.quality.workbench import Workbench

DATABASES = pytest.mark.parametrize("store", ["sqlite", "postgres", "mariadb"], indirect=True)


@contextmanager
def engine_for(site, source):
    workspace = site.hook.workspace()
    with (
        opened(workspace, as_source(source)) as dataset,
        engines(workspace, dataset, survey(dataset.batches()), None, None) as (_, engine, fallback),
    ):
        yield engine, fallback


def test_each_check_passes_fails_or_errs_by_itself(store):
    source = store.put({"Low end": [1, 5, 9, 9], "high": [2, 4, 9, 9]})
    parts = {"a": column("Low end"), "b": column("high")}
    checks = [
        Check("ordered", None, "", Sql(":a > :b", **parts)),
        Check("broken", None, "", Sql("no_such_function(:a) = 'secret'", **parts)),
        Check("key", None, "", Sql("ROW_NUMBER() OVER (PARTITION BY :a, :b) > 1", **parts)),
        Check("few", None, "", Sql(":a = 9", **parts), passes=lambda value, rows: value / rows <= 0.5),
        Check("absent", None, "", Sql(":a > 0", a=column("hihg"))),
        Check("total", None, "", Sql("SELECT SUM(:b) FROM source", **parts), passes=lambda value, rows: value == 24),
        Check("null", None, "", Sql("SELECT MAX(:b) FROM source WHERE :b < 0", **parts)),
    ]
    with engine_for(store.site, source) as (engine, fallback):
        results = run_checks(checks, engine, fallback)
    assert [(each.status, each.value) for each in results] == [
        ("failed", 1),
        ("error", None),
        ("failed", 1),
        ("passed", 2),
        ("error", None),
        ("passed", 24),
        ("error", None),
    ]
    assert "Did you mean 'high'" in results[4].problem
    assert "secret" not in repr([checks, results])


@DATABASES
def test_a_selection_and_a_query_are_measured_in_the_database(store, monkeypatch):
    monkeypatch.setattr(DuckDbEngine, "load", lambda *_: pytest.fail("the rows were streamed"))
    store.put({"n": list(range(100)), "rate": [f"{n % 50:02}%" for n in range(99)] + ["high"]})
    mark = "?" if store.kind == "sqlite" else "%s"
    for source in (
        Table("things", "db", where="n >= 10 and rate not like 'x%' -- recent"),
        Query(f"with t as (select * from things) select n, rate from t where n >= {mark} order by n;", "db", [10]),
        Query("select n, rate from things where n >= 10 and rate not like 'x%' -- recent", "db"),
    ):
        store.site.profile(source)
        n, rate = store.site.columns.values()
        assert (n["count"], n["distribution"]["min"], rate["distinct"]) == (90, 10, 51)
        assert [each["kind"] for each in rate["findings"]] == ["wrong_format"]


def test_what_a_database_cannot_select_from_is_streamed(site):
    site.sqlite().run("create table source (a int, b int); insert into source values (3, 4)")
    site.profile(Query("select a from source", "db"))
    assert site.columns["a"]["distribution"]["max"] == 3


def test_what_a_database_cannot_measure_is_streamed(site, postgres):
    site.connect("db", postgres).run("create table t as select 7::oid a")
    site.profile(Table("t", "db"))
    assert site.columns["a"]["distribution"]["max"] == 7


def test_postgres_types(site, postgres):
    site.connect("db", postgres).run("""
        create type mood as enum ('calm', 'keen');
        create table t as select gen_random_uuid() a, 'calm'::mood b, '{"k": 1}'::json c, array[n % 2] d,
            '\\x00ff'::bytea e, '1 day'::interval f, '10:00'::time g, n % 2 = 0 h, 0.1::real i,
            (array['NaN', 'Infinity', '-Infinity', '1.5'])[least(n, 4)]::float8 j,
            (array['infinity', '2024-01-01'])[least(n, 2)]::date k, '2024-01-01 01:00+01'::timestamptz l,
            (array['NaN', '1.25'])[least(n, 2)]::numeric m
        from generate_series(1, 30) n
    """)
    site.profile(Table("t", "db"))
    columns = site.columns
    assert [each["distinct"] for each in columns.values()] == [30, 1, 1, 2, 1, 1, 1, 2, 1, 4, 2, 1, 2]
    assert " ".join(each["inferred_type"] for each in columns.values()) == (
        "text text nested nested binary text time boolean decimal decimal date date decimal"
    )
    assert [columns[name]["distribution"]["max"] for name in "ijklm"] == [0.1, 1.5, "2024-01-01", "2024-01-01", 1.25]
    assert {each["kind"]: each["cells"] for each in columns["j"]["findings"]} == {"wrong_type": 2, "missing_values": 1}


@pytest.mark.files
def test_arrow_types(site):
    nan, inf = float("nan"), float("inf")
    columns = {
        "a": pa.array([nan, inf, -inf, 0.1], pa.float32()),
        "b": [{"k": [1]}, {"k": [1]}, {"k": []}, None],
        "c": [b"\xff", b"\xff", b"", None],
        "d": pa.array([Decimal("1.5")] * 4, pa.decimal256(50, 1)),
        "e": pa.array([0, 1, 2, 10**18], pa.timestamp("ns", "Asia/Tokyo")),
        "f": [dt.timedelta(1)] * 4,
        "g": pa.nulls(4),
        "h": pa.array([2**64 - 1] * 4, pa.uint64()),
        "i": pa.array([1.5] * 4, pa.float16()),
        "j": pa.array([0, 1, 2, 4_000_000], pa.date32()),
        "k": pa.array(["x", "y", "x", "y"]).dictionary_encode(),
        "K": [True, False, None, True],
    }
    pq.write_table(pa.table(columns), site.folder / "a.parquet")
    site.profile("a.parquet")
    assert [each["distinct"] for each in site.columns.values()] == [4, 2, 2, 1, 4, 1, 0, 1, 1, 4, 2, 2]
    assert " ".join(each["inferred_type"] for each in site.columns.values()) == (
        "decimal nested binary decimal timestamp time empty integer decimal date text boolean"
    )
    greatest = [site.columns[name]["distribution"]["max"] for name in "adehij"]
    assert greatest == [0.1, 1.5, "2001-09-09T01:46:40", 2**64 - 1, 1.5, "12921-08-18"]


@pytest.mark.files
def test_a_point_beside_decimal_commas_is_not_taken_for_one(site):
    site.profile(site.write("a.csv", "weight;price\n1.234;1,5\n3;2\n15;3\n"))
    assert [each["inferred_type"] for each in site.columns.values()] == ["text", "decimal"]


def test_json_lines_whose_fields_vary(site):
    rows = [{"weight": n, "extra": {"k": n % 2}} for n in range(30)] + [{"weight": "N/A", "late": "x"}]
    site.profile(site.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows)))
    assert [(each["inferred_type"], each["count"], each["distinct"]) for each in site.columns.values()] == [
        ("integer", 31, 31),
        ("nested", 30, 2),
        ("text", 1, 1),
    ]


@pytest.mark.slow
@pytest.mark.parametrize("store", ["parquet", "sqlite"], indirect=True)
def test_two_thousand_columns(store):
    columns = {f"f{n}": [n, n + 1] if n % 2 else ["ab", "ab"] for n in range(2000)}
    profile = store.profile(columns)
    assert list(profile) == list(columns)
    assert (profile["f1999"]["distribution"]["max"], profile["f1998"]["distinct"]) == (2000, 1)


def test_a_sample_is_seeded_and_spread(store):
    found = store.profile({"n": list(range(3000))}, sample_rows=200)["n"]
    assert (store.site.result.dataset.rows, store.site.result.dataset.sampled_rows, found["count"]) == (3000, 200, 200)
    assert all(each["count"] for each in found["distribution"]["histogram"])
    store.site.profile(store.site.write("b.csv", "n\n" + "".join(f"{n}\n" for n in range(3000))), sample_rows="200")
    assert store.site.columns["n"]["distribution"] == found["distribution"]


@pytest.mark.files
def test_classifying_all_rows_retires_a_finding(site):
    source = site.write("a.csv", "id,contact\n1,kim@example.org\n")
    site.profile(source)
    site.write("a.csv", "id,contact\n" + "".join(f"{n},{n % 7}\n" for n in range(2500)))
    assert site.profile(source) == {"contact": "email"}
    assert site.profile(source, sample_size="all") == {}
    for wrong in ("most", 5, 100.5, True):
        with pytest.raises(UsageError, match='"all" or a whole number'):
            site.profile(source, sample_size=wrong)


def test_long_values_get_the_memory_that_they_need(site, monkeypatch):
    monkeypatch.setattr(Workbench, "session", partialmethod(Workbench.session, megabytes=30))
    pq.write_table(pa.table({"data": [n.to_bytes(2) * 10_000 for n in range(2100)]}), site.folder / "a.parquet")
    with Workbench(site.folder / "scratch") as bench:
        site.profile("a.parquet", workbench=bench)
    assert site.columns["data"]["distinct"] == 2100


def test_duckdb_reaches_no_file(site):
    source = site.write("a.csv", "id\n1\n")
    with engine_for(site, source) as (engine, _), pytest.raises(GovernanceError, match="Permission"):
        engine.run(Sql("SELECT * FROM read_text(:path)", path=str(source)))


def test_rows_that_outgrow_memory_go_to_a_private_folder_and_are_removed(tmp_path):
    scratch = tmp_path / "scratch"
    with Workbench(scratch) as bench, bench.session(megabytes=40) as connection:
        connection.execute("CREATE TEMPORARY TABLE t AS SELECT md5(n::TEXT) FROM range(2000000) r(n)")
        (own,) = scratch.iterdir()
        assert (own.stat().st_mode & 0o777, any(own.iterdir())) == (0o700, True)
        (scratch / "of_a_killed_run").mkdir()
        with Workbench(scratch) as other, other.session():
            assert (own.exists(), (scratch / "of_a_killed_run").exists()) == (True, False)
    assert list(scratch.iterdir()) == []


def test_a_column_has_the_same_statistics_in_a_wide_table(site):
    columns = {f"reading_{number}": [number, number, None, 1000 - number] for number in range(210)}
    pq.write_table(pa.table(columns), site.folder / "wide.parquet")
    pq.write_table(pa.table(columns).select([0, 120, 209]), site.folder / "narrow.parquet")
    site.profile("wide.parquet")
    wide = site.columns
    site.profile("narrow.parquet")
    assert site.columns == {name: wide[name] for name in ("reading_0", "reading_120", "reading_209")}
