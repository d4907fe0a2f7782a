"""Where S3 and s3fs differ from a disk."""

import datetime as dt
import json
import os
from functools import partial

import pytest
from botocore.exceptions import ClientError
from s3fs import S3FileSystem
from s3fs.errors import translate_boto_error

from airflow_governance import File
from airflow_governance.datasets.files.storage import Place
from airflow_governance.hooks import connections
from airflow_governance.jobs.retention.enforcing import enforce
from airflow_governance.model.lineage import now
from tests.faults.line import failure_of
from tests.support.samples import PEOPLE

pytestmark = pytest.mark.slow

KEYS = ["a/x.csv", "a/deep/x.csv", "ab/y.csv", "b b+%2F#é/x.csv", "[b]/x.csv", "_tmp/x.csv", "a/_SUCCESS", "top.csv"]


def listed(path):
    place = Place.of(File(path), connections.file_system)
    return [file.path.rpartition("/in/")[2] for file in place.files()]


@pytest.fixture
def refuse(monkeypatch):
    """The store answers some requests with an error, which moto can't be told to do."""

    def start(is_meant, code, status):
        async def call(self, method, *arguments, real=S3FileSystem._call_s3, **options):
            if is_meant(options.get("Prefix") or options.get("Key") or ""):
                answer = {"Error": {"Code": code}, "ResponseMetadata": {"HTTPStatusCode": status}}
                raise translate_boto_error(ClientError(answer, method))
            return await real(self, method, *arguments, **options)

        monkeypatch.setattr(S3FileSystem, "_call_s3", call)

    return start


def test_patterns_and_odd_keys_are_listed_as_on_a_disk(site, bucket):
    for key in KEYS:
        bucket.put_object(Key=f"in/{key}", Body="id\n1\n")
        site.write(f"in/{key}", "id\n1\n")
    bucket.put_object(Key="in/a/", Body="")
    expected = {
        "*/x.csv": ["[b]/x.csv", "a/x.csv", "b b+%2F#é/x.csv"],
        "a*": ["a/deep/x.csv", "a/x.csv", "ab/y.csv"],
        "a?/[xy].csv": ["ab/y.csv"],
        "**/deep": ["a/deep/x.csv"],
        "a*/**/x.csv": ["a/deep/x.csv", "a/x.csv"],
        "*.csv": ["top.csv"],
        "none/*.csv": [],
    }
    for root in (site.folder, f"s3://lake@{bucket.name}"):
        assert {pattern: listed(f"{root}/in/{pattern}") for pattern in expected} == expected
    assert site.mask(f"s3://lake@{bucket.name}/in")["id"] == [1] * 6


def test_every_page_of_a_listing_is_read(site, bucket, monkeypatch):
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    for number in range(5):
        bucket.put_object(Key=f"in/k{number}.csv", Body="")
    assert [len(listed(f"s3://lake@{bucket.name}/in/{each}")) for each in ("", "*.csv", "k*")] == [5] * 3


@pytest.mark.parametrize(("code", "status"), [("AccessDenied", 403), ("InternalError", 500)])
def test_a_folder_that_cannot_be_listed_is_not_passed_over(site, bucket, refuse, code, status):
    for folder in "ab":
        bucket.put_object(Key=f"in/{folder}/x.csv", Body=PEOPLE)
    refuse(lambda key: key == "in/b/", code, status)
    assert f"the store answered {code}" in failure_of(partial(site.mask, f"s3://lake@{bucket.name}/in/*/*.csv"))


def test_a_right_to_all_below_a_prefix_is_enough(site, bucket, refuse):
    bucket.put_object(Key="in/x.csv", Body=PEOPLE)
    refuse(lambda key: not key.startswith("in/"), "403", 403)
    assert site.mask(f"s3://lake@{bucket.name}/in")["id"] == [1, 2, 3]


def test_a_missing_bucket_is_named(site, bucket, people):
    assert "NoSuchBucket" in failure_of(partial(site.mask, people, "s3://lake@nowhere/copy.csv"))


def test_an_object_is_one_dataset_under_any_scheme(site, bucket):
    bucket.put_object(Key="x.csv", Body=PEOPLE)
    site.hook.tag(f"s3://lake@{bucket.name}/x.csv", "plan", "PII")
    assert "plan" in site.masks(f"s3a://lake@{bucket.name}/x.csv")


def test_an_object_that_is_replaced_between_the_reads_is_not_published(site, bucket):
    put = partial(bucket.put_object, Key="x.csv")
    put(Body="id,plan\n1,pro\n")
    work = partial(site.mask, f"s3://lake@{bucket.name}/x.csv", show_plan=lambda _: put(Body="plan,id\n1,pro\n"))
    assert "changed while it was being read" in failure_of(work)


def test_a_changed_connection_is_followed(site, bucket):
    first = connections.file_system("s3", "lake")
    assert connections.file_system("s3", "lake") is first
    site.setenv("AIRFLOW_CONN_LAKE", json.dumps(json.loads(os.environ["AIRFLOW_CONN_LAKE"]) | {"password": "rotated"}))
    assert connections.file_system("s3", "lake") is not first


def test_a_large_file_is_uploaded_and_moved_in_parts(site, bucket, monkeypatch):
    monkeypatch.setattr("s3fs.core.MANAGED_COPY_THRESHOLD", 5 * 2**20)
    folder = Place.of(File(f"s3://lake@{bucket.name}/out"), connections.file_system)
    monkeypatch.setattr(folder.fs, "default_block_size", 5 * 2**20)
    content = os.urandom(6 * 2**20)
    with (folder / "draft").publishing() as file:
        file.write(content[:-9])
        file.write(content[-9:])
        assert not list(bucket.objects.all())
    (folder / "draft").move_to(folder / "k=a%2Fb c+d/part")
    assert {each.key: each.get()["Body"].read() for each in bucket.objects.all()} == {"out/k=a%2Fb c+d/part": content}


def test_retention_deletes_the_due_partitions_of_a_copy(site, bucket):
    days = [now().date() - dt.timedelta(ago) for ago in (40, 31, 0)]
    source = site.write("a.csv", "id,dt\n" + "".join(f"{n},{day}\n" for n, day in enumerate(days)))
    folder = File(f"s3://{bucket.name}/clicks", "lake")
    site.mask(source, File(folder.path, "lake", partition_by="dt"))
    bucket.put_object(Key=f"clicks_other/dt={days[0]}/a.csv", Body="id\n1\n")
    site.policy("datasets: {clicks: {retention: {days: 30, by: dt}}}")
    (due,) = enforce(site.hook.workspace(), [folder]).datasets
    assert (due.is_deleted, due.ages.due) == (True, 2)
    assert site.mask(folder)["id"] == [2]
    assert len(list(bucket.objects.filter(Prefix="clicks_other"))) == 1
