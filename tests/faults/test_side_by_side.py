"""Many writers on one catalog, and two masks to one target."""

import multiprocessing
import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import pytest

from airflow_governance import File, Table
from airflow_governance.jobs.mask import mask
from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import as_source
from tests.support.tasks import run_sql

pytestmark = pytest.mark.slow

WRITERS = 16


def together(site, runs):
    """Each run is a source, a target and an append's name. None publishes before all have made their plans."""
    everyone = threading.Barrier(len(runs))

    def run(source, target, append):
        mask(
            site.hook.workspace(),
            as_source(source),
            as_source(target),
            append=append,
            show_plan=lambda _: everyone.wait(60),
        )

    with ThreadPoolExecutor(len(runs)) as pool:
        list(pool.map(run, *zip(*runs, strict=True)))


def while_masking(site, source, target, meanwhile, **options):
    def progress(batches, doing, rows):
        yield from batches
        if doing.startswith("Masking"):
            meanwhile()

    mask(replace(site.hook.workspace(), progress=progress), as_source(source), as_source(target), **options)


def test_sixteen_processes_lose_nothing(any_site):
    site, everyone = any_site, multiprocessing.get_context("fork").Barrier(WRITERS)
    columns = [f"c{number}" for number in range(WRITERS)]
    site.sqlite().run(f"create table shared ({', '.join(columns)}); create table warm (a); insert into warm values (1)")

    def work(number):
        own = site.write(f"own{chr(97 + number)}.csv", "id,email\n1,kim@example.org\n")
        everyone.wait(120)
        site.profile(own)
        run_sql(f"create table mart_{number} as select {', '.join(columns)} from shared")
        site.hook.tag(Table("shared", "db"), columns[number], "PII")
        site.mask(own, "out/", append=str(number))

    # What each would import and load is loaded once.
    run_sql("create table warmer as select a from warm")
    site.profile(site.write("warm.csv", "id,email\n1,kim@example.org\n"))
    site.mask("warm.csv", "warm/")
    processes = [multiprocessing.get_context("fork").Process(target=work, args=[each]) for each in range(WRITERS)]
    for process in processes:
        process.start()
    for process in processes:
        process.join(300)
        process.kill()
    assert [process.exitcode for process in processes] == [0] * WRITERS
    for number in range(WRITERS):
        assert site.tagged(Table(f"mart_{number}", "db")) == {column: {"PII"} for column in columns}
    assert site.mask("out/", "back.parquet")["id"] == [1] * WRITERS


@pytest.fixture
def two(site):
    """Each has a tag that the other lacks."""
    sources = [site.write(f"{name}.csv", "id,p,q\n" + f"{n},x,x\n" * 3) for n, name in enumerate("ab")]
    for source, column in zip(sources, "pq", strict=True):
        site.hook.tag(source, column, "PII")
    return sources


@pytest.fixture
def target(request, site):
    kind = request.param
    if "://" in kind:
        return kind.format(request.getfixturevalue("bucket").name)
    if kind in ("sqlite", "postgres", "mariadb"):
        site.sqlite() if kind == "sqlite" else site.connect("db", request.getfixturevalue(kind))
        return Table("copy", "db")
    return kind


MANY = ["out/", "s3://lake@{}/out/", "sqlite", "postgres", "mariadb"]


@pytest.mark.parametrize("target", ["out.parquet", "s3://lake@{}/out.parquet", *MANY], indirect=True)
def test_of_two_replacements_one_stays_whole_with_its_tags(site, two, target):
    together(site, [(source, target, None) for source in two])
    ids = site.mask(target, "back.parquet")["id"]
    assert ids in ([0] * 3, [1] * 3)
    assert "pq"[ids[0]] in site.tagged(target)


@pytest.mark.parametrize("target", MANY, indirect=True)
def test_appends_all_arrive_and_one_that_runs_twice_arrives_once(site, two, target):
    together(site, [(source, target, "monday") for source in (*two, two[0])])
    assert sorted(site.mask(target, "back.parquet")["id"]) == [0, 0, 0, 1, 1, 1]
    assert site.tagged(target).keys() == {"p", "q"}


@pytest.mark.parametrize("target", ["out.csv", "out/"])
def test_a_run_that_is_overtaken_still_ends_whole_with_its_tags(site, two, target):
    while_masking(site, two[0], target, lambda: site.mask(two[1], target))
    assert site.mask(target, "back.parquet")["id"] == [0] * 3
    assert "p" in site.tagged(target)


def test_two_layouts_do_not_end_up_in_one_folder(site, two):
    with pytest.raises(UsageError, match="partitioned by id"):
        while_masking(site, two[0], "out/", lambda: site.mask(two[1], File("out/", partition_by="id")))
    assert site.mask("out/", "back.parquet")["id"] == [1] * 3


def test_an_append_in_mariadb_does_not_hold_up_one_to_another_table(site, maria, two):
    site.mask(two[0], Table("first", "db"), append="monday")
    site.setenv("AIRFLOW_CONN_HASTY", f"{maria.url}?init_command=set+innodb_lock_wait_timeout%3D1")

    def append_to_others():
        for name in "abcd":
            site.mask(two[1], Table(name, "hasty"), append="monday")

    while_masking(site, two[0], Table("second", "db"), append_to_others)
    assert maria.run("select count(*) from d") == [(3,)]


def test_a_sqlite_target_is_waited_for_longer_than_the_drivers_five_seconds(site, two):
    database = site.sqlite()
    with closing(sqlite3.connect(database.path, isolation_level=None, check_same_thread=False)) as other:

        def hold(_):
            other.execute("begin immediate")
            threading.Timer(6, other.commit).start()

        site.mask(two[0], Table("copy", "db"), show_plan=hold)
    assert database.run("select count(*) from copy") == [(3,)]
