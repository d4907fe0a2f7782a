import json
import os
import signal
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import File, Table

pytestmark = pytest.mark.slow

ROWS = 60_000
# The real job, which stands still once most of its rows have gone to the target.
STALLING = """
import json, sys, time
from dataclasses import replace
from airflow_governance.datasets import dataset
from airflow_governance.datasets.files import partitioning
from airflow_governance.hooks.installation import Installation
from airflow_governance.jobs.mask import mask
from airflow_governance.model.sources import as_source

def stall(batches, doing, rows):
    yield from batches
    if doing.startswith("Masking"):
        print("stalled", flush=True)
        time.sleep(60)

dataset.SMALL_BATCH_BYTES, partitioning._HELD_BYTES = 0, 200_000
workspace = replace(Installation().workspace(None, "tester"), progress=stall)
mask(workspace, as_source("big.parquet"), as_source(json.loads(sys.argv[1])), append=sys.argv[2] or None)
"""


def kill_in_mid_write(site, target, append="", meanwhile=lambda: None):
    command = [sys.executable, "-c", STALLING, json.dumps(target.to_json()), append]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=site.environment) as process:
        try:
            assert "stalled\n" in process.stdout
            meanwhile()
        finally:
            os.kill(process.pid, signal.SIGKILL)


@pytest.fixture
def small(site):
    columns = {"id": range(ROWS), "plan": ["a", "b"] * (ROWS // 2), "email": ["kim@example.org"] * ROWS}
    pq.write_table(pa.table(columns), "big.parquet", row_group_size=ROWS // 20)
    return site.write("small.csv", "id,plan,email\n1,a,lee@example.org\n")


@pytest.mark.parametrize(
    ("db", "append"), [("sqlite", ""), ("postgres", ""), ("postgres", "monday"), ("mariadb", "")], indirect=["db"]
)
def test_a_table_stays_whole(site, db, small, append):
    def is_as_before():
        assert db.run("select id from copy") == [(1,)]

    target = Table("copy", "db")
    site.mask(small, target)
    kill_in_mid_write(site, target, append, meanwhile=(lambda: None) if db.schema == "main" else is_as_before)
    is_as_before()
    site.mask("big.parquet", target, append=append or None)
    assert db.run("select count(*) from copy") == [(ROWS + bool(append),)]


def test_a_new_table_does_not_appear_in_mariadb(site, maria, small):
    kill_in_mid_write(site, Table("copy", "db"))
    ((draft,),) = maria.run("show tables")
    assert draft.startswith("governance_draft_")
    assert maria.run(f"select * from {draft}") == []
    site.mask(small, Table("copy", "db"))
    assert maria.run("show tables") == [("copy",)]


def test_a_folder_stays_whole(site, small):
    target = File("out", partition_by="plan")
    site.mask(small, target)
    kill_in_mid_write(site, target)
    assert pq.read_table("out")["id"].to_pylist() == site.mask("out", "back.parquet")["id"] == [1]
    drafts = [pq.read_table(path)["email"][0].as_py() for path in (site.folder / "out/_drafts").glob("[!.]*")]
    assert {email[:4] for email in drafts} == {"gh1_"}
    old, *recent = (site.folder / "out/_drafts").iterdir()
    os.utime(old, (0, 0))
    site.mask(small, target)
    assert set((site.folder / "out/_drafts").iterdir()) == set(recent)


def test_a_bucket_stays_whole(site, small, bucket):
    def published():
        return {each.key: each.e_tag for each in bucket.objects.all() if "/_drafts/" not in each.key}

    target = File(f"s3://{bucket.name}/out", "lake", partition_by="plan")
    site.mask(small, target)
    before = published()
    kill_in_mid_write(site, target)
    assert published() == before
    assert list(bucket.objects.filter(Prefix="out/_drafts/"))
    assert site.mask(File(target.path, "lake"))["id"] == [1]


def test_an_object_stays_whole_and_nothing_unmasked_is_left_on_disk(site, small, bucket):
    scratch = site.folder / "scratch"
    scratch.mkdir()
    site.setenv("TMPDIR", str(scratch))
    target = File(f"s3://{bucket.name}/copy.csv", "lake")
    site.mask(small, target)
    before = {each.key: each.e_tag for each in bucket.objects.all()}
    kill_in_mid_write(site, target)
    assert {each.key: each.e_tag for each in bucket.objects.all()} == before
    left = [path for folder in (scratch, site.home) for path in folder.rglob("*") if path.is_file()]
    assert left
    assert not [path for path in left if b"kim@example.org" in path.read_bytes()]


def test_the_next_run_removes_the_draft_of_a_killed_run_and_not_that_of_a_living_one(site, small):
    def drafts():
        return list(site.folder.glob("out/.governance-*"))

    kill_in_mid_write(site, File("out/copy.csv"), meanwhile=lambda: site.mask(small, "out/copy.csv"))
    assert len(drafts()) == 1
    site.mask(small, "out/copy.csv")
    assert not drafts()
