from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import sqlglot

from airflow_governance import File
from airflow_governance.datasets.files import partitioning
from airflow_governance.datasets.files.storage import Place
from airflow_governance.jobs.mask import mask
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.tags import masked_by

BY_PLAN = File("out", partition_by=["plan"])


def rows(site, folder="out"):
    copy = site.mask(folder, "back.parquet")
    return sorted(zip(copy["id"], copy["plan"], strict=True))


def files(site):
    return sorted(path for path in (site.folder / "out").rglob("*") if path.is_file())


@pytest.mark.parametrize(("codec", "stored"), [(None, "SNAPPY"), ("zstd", "ZSTD"), ("none", "UNCOMPRESSED")])
def test_parquet_is_compressed_as_asked(site, people, codec, stored):
    site.mask(people, File("b.parquet", compression=codec))
    assert pq.read_metadata("b.parquet").row_group(0).column(0).compression == stored


def test_replacing_a_partition_touches_no_other(site, people):
    site.mask(people, BY_PLAN)
    assert masked_by(site.hook.tags("out")["ssn"]) == "hash"
    (free,) = (site.folder / "out/plan=free").iterdir()
    for _run in range(2):
        site.mask(site.write("pro.csv", "id,plan\n8,pro\n"), BY_PLAN)
    assert (free.exists(), len(files(site))) == (True, 4)
    assert sorted(pq.read_table("out")["id"].to_pylist()) == [2, 8]
    assert "ssn" in site.tagged("out")
    assert rows(site) == [(2, "free"), (8, "pro")]


def test_folders_are_named_after_masked_values_and_stay_inside(site):
    plans = ["../up", "a=b/c", "", None, "é %*"]
    pq.write_table(pa.table({"id": range(5), "plan": plans, "email": ["kim@example.org"] * 5}), "a.parquet")
    site.mask("a.parquet", File("out", format="csv", compression="gz", partition_by=["PLAN", "email"]))
    parts = list((site.folder / "out").glob("plan=*/email=gh1_*/*.csv.gz"))
    assert len(parts) == 5
    assert rows(site) == [(number, plan or None) for number, plan in enumerate(plans)]


@pytest.mark.usefixtures("tiny_batches")
def test_a_partition_that_would_fill_memory_gets_several_files(site, monkeypatch):
    monkeypatch.setattr(partitioning, "_HELD_BYTES", 1)
    pq.write_table(pa.table({"id": range(6), "plan": ["a", "b"] * 3}), "a.parquet", row_group_size=2)
    site.mask("a.parquet", BY_PLAN)
    assert len(list((site.folder / "out/plan=a").iterdir())) == 3
    assert rows(site) == list(enumerate("ababab"))


def test_backfills_run_side_by_side(site):
    sources = [File(site.write(f"{n}.csv", f"id,plan\n{n % 3},p{n % 3}\n")) for n in range(6)]
    workspace = site.hook.workspace()
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda source: mask(workspace, source, BY_PLAN), sources))
    assert rows(site) == [(0, "p0"), (1, "p1"), (2, "p2")]
    assert pq.read_table("out").num_rows == 3


class Killed(BaseException):
    pass


def test_a_run_that_stops_at_any_step_leaves_one_whole_copy(site, monkeypatch):
    old, new = site.write("old.csv", "id,plan\n1,a\n2,b\n"), site.write("new.csv", "id,plan\n3,a\n4,b\n")
    left, outcomes = [], []

    def mortal(method):
        def step(*arguments):
            left[0] -= 1
            if left[0] < 0:
                raise Killed
            return method(*arguments)

        return step

    for steps in range(100):
        site.mask(old, BY_PLAN)
        assert sorted(pq.read_table("out")["id"].to_pylist()) == [1, 2]
        left[:] = [steps]
        with monkeypatch.context() as patch:
            for name in ("publishing", "move_to", "delete"):
                patch.setattr(Place, name, mortal(getattr(Place, name)))
            try:
                site.mask(new, BY_PLAN)
                break
            except Killed:
                pass
        outcomes.append([id_ for id_, _ in rows(site)])
    before = outcomes.count([1, 2])
    assert 0 < before < len(outcomes)
    assert outcomes == [[1, 2]] * before + [[3, 4]] * (len(outcomes) - before)


@pytest.mark.slow
def test_partitions_in_a_bucket(site, people, bucket):
    target = File(f"s3://{bucket.name}/out", "lake", partition_by="plan")
    site.mask(people, target)
    site.mask(site.write("pro.csv", "id,plan\n8,pro\n"), target)
    assert f"'s3://{bucket.name}/out/'" in site.result.create_table
    assert [each.key.split("/")[1] for each in bucket.objects.all()] == [*["_manifests"] * 2, "plan=free", "plan=pro"]
    assert rows(site, File(target.path, "lake")) == [(2, "free"), (8, "pro")]


def test_files_that_no_copy_wrote_are_never_deleted(site, people):
    site.mask(people, BY_PLAN)
    theirs = site.write("out/plan=pro/part-00000.parquet", "theirs")
    with pytest.raises(UsageError, match="is not part of a copy"):
        site.mask(people, BY_PLAN)
    theirs.rename(site.folder / "kept.parquet")
    (manifest,) = (site.folder / "out/_manifests").iterdir()
    manifest.write_text(manifest.read_text().replace('"plan=pro/', '"../'))
    with pytest.raises(GovernanceError, match="lists a file that no copy wrote"):
        site.mask(people, BY_PLAN)


@pytest.mark.parametrize(
    ("target", "append", "message"),
    [
        (File("new", partition_by=["plans"]), None, "no column 'plans'.* Did you mean 'plan'"),
        (File("out", partition_by=["id"]), None, "partitioned by plan"),
        (File("out/"), None, "partitioned by plan"),
        (File("out", format="csv", partition_by=["plan"]), None, "holds parquet files"),
        (File(".", partition_by=["plan"]), None, "is the source"),
        (File("b.parquet", compression="rar"), None, "Choose from snappy"),
        (File("b.csv", compression="gz"), None, "End the file's name in .gz"),
        (File("b.csv"), "monday", "Name a folder"),
    ],
)
def test_a_wrong_folder_is_refused_by_its_cause(site, people, target, append, message):
    site.mask(people, BY_PLAN)
    before = files(site)
    with pytest.raises(UsageError, match=message):
        site.mask(people, target, append=append)
    assert files(site) == before


@pytest.mark.parametrize(
    ("format_", "types", "storage"),
    [
        ("parquet", ["BIGINT", "DATE", "STRUCT<`k`: ARRAY<DOUBLE>>"], "STORED AS PARQUET"),
        ("jsonl", ["BIGINT", "STRING", "STRUCT<`k`: ARRAY<DOUBLE>>"], "JsonSerDe"),
        ("csv", ["STRING"] * 3, "'skip.header.line.count'='1'"),
    ],
)
def test_the_external_table_describes_the_copy(site, format_, types, storage):
    columns = {"a`b": [1], "day": pa.array([0], pa.date32()), "box": [{"k": [0.5]}], "plan": ["x"]}
    pq.write_table(pa.table(columns), "a.parquet")
    site.mask("a.parquet", File("it's out", format=format_, partition_by=["plan"]))
    statement = sqlglot.parse_one(site.result.create_table, "hive")
    defined = {each.name: each.kind.sql("hive") for each in statement.this.expressions}
    assert defined == dict(zip(columns, types, strict=False))
    assert statement.find(sqlglot.exp.PartitionedByProperty).find(sqlglot.exp.ColumnDef).name == "plan"
    assert statement.find(sqlglot.exp.LocationProperty).name == f"file://{site.folder}/it's out/"
    assert site.result.create_table.startswith("CREATE EXTERNAL TABLE IF NOT EXISTS `it_s_out`")
    assert storage in site.result.create_table


def test_a_partition_key_whose_mask_merges_values_is_refused(site, people):
    with pytest.raises(UsageError, match="can't be partitioned by 'zip'"):
        site.mask(people, File("out", partition_by=["zip"]))


def test_partitions_that_were_named_in_the_clear_are_not_left_beside_masked_ones(site, people):
    site.mask(people, BY_PLAN)
    site.rules("{when: {column: plan}, mask: hash}")
    with pytest.raises(UsageError, match="named after 'plan' under keep"):
        site.mask(people, BY_PLAN)
