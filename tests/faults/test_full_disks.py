"""A limit on the size of files stands for a full disk, since it takes no privileges."""

import resource
import stat
import subprocess
import sys
from contextlib import contextmanager
from functools import partial

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import File, Table
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.quality.workbench import Workbench
from tests.faults.line import failure_of

ROWS = 40_000
SPILL = "create temporary table spilt as select md5(n::text) || '@example.org' from range(2000000) as numbers(n)"
SPILLING = f"""
import sys
from pathlib import Path
from airflow_governance.quality.workbench import Workbench

with Workbench(Path(sys.argv[1])) as bench, bench.session(megabytes=30) as connection:
    connection.execute({SPILL!r})
    print("spilt", flush=True)
    input()
"""


@contextmanager
def room_for(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def big(site):
    emails = [f"p{n}@example.org" for n in range(ROWS)]
    pq.write_table(pa.table({"id": range(ROWS), "email": emails}), "big.parquet")
    return site.write("small.csv", "id,email\n1,lee@example.org\n")


@pytest.mark.parametrize("target", ["out/a.parquet", "out/a.csv.zst", File("out/", format="csv")])
def test_a_full_target_keeps_the_earlier_copy_and_nothing_else(site, big, target):
    site.mask(big, target)
    before = contents(site.folder / "out")
    with room_for(500_000):
        error = failure_of(partial(site.mask, "big.parquet", target))
    assert "Cannot write" in error
    assert "File too large" in error
    assert contents(site.folder / "out") == before


def test_a_full_sqlite_target_keeps_its_rows_and_takes_the_retry_once(site, big):
    database, work = site.sqlite(), partial(site.mask, target=Table("copy", "db"))
    work(big)
    with room_for(500_000):
        assert "Cannot write main.copy through 'db': disk I/O error" in failure_of(
            partial(work, "big.parquet", append="a")
        )
    assert database.run("select count(*) from copy") == [(1,)]
    work("big.parquet", append="a")
    assert database.run("select count(*) from copy") == [(1 + ROWS,)]


def test_a_full_catalog_stops_the_copy_and_stays_whole(site, people):
    site.hook.tag(people, "plan", "PII")
    wide = site.write("wide.csv", ",".join(f"email_{n}" for n in range(200)) + "\n" + "a@example.org," * 199 + "\n")
    with room_for((site.home / "governance/catalog.db").stat().st_size):
        assert "catalog.db failed: disk I/O error" in failure_of(partial(site.mask, wide))
    assert not (site.folder / "out").exists()
    assert site.masks(people)["plan"] == "redact"


def test_full_scratch_space_is_named_and_emptied(site, big, monkeypatch):
    pq.write_table(pa.table({"code": [f"{n * 7919**5:040}" for n in range(1_000_000)]}), "huge.parquet")
    monkeypatch.setattr(Workbench.session.__wrapped__, "__defaults__", ((), 30))

    def work():
        with Workbench(scratch_folder()) as bench:
            site.profile("huge.parquet", workbench=bench)

    with room_for(1_000_000):
        assert "too little memory or disk space" in failure_of(work)
    assert not list(scratch_folder().iterdir())


@pytest.mark.slow
def test_a_spill_is_private_and_the_next_run_removes_that_of_a_killed_one(site):
    def next_run():
        with Workbench(scratch_folder()) as bench:
            site.profile(site.write("a.csv", "id\n1\n"), workbench=bench)

    command = [sys.executable, "-c", SPILLING, scratch_folder()]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, umask=0) as process:
        try:
            assert process.stdout.readline() == "spilt\n"
            next_run()
        finally:
            process.kill()
    (left,) = scratch_folder().iterdir()
    assert list(left.iterdir())
    assert {stat.S_IMODE(each.stat().st_mode) for each in (left, left.parent)} == {0o700}
    next_run()
    assert not list(scratch_folder().iterdir())
