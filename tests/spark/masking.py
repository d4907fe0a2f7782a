import base64
import json
import os

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import File, Table
from airflow_governance.jobs.decrypt import decrypt
from airflow_governance.jobs.masking import spreading
from airflow_governance.jobs.masking.delivery import Delivery
from airflow_governance.model.errors import FailedCheckError, GovernanceError, UsageError
from tests.spark.people import ROWS, files_in, people, rows_in
from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.samples import PEOPLE, is_token
from tests.support.site import read_columns
from tests.support.stores import Store


@pytest.fixture
def csv(site):
    return Store("csv", site, None)


def test_the_plan_the_tokens_and_the_counts_are_those_of_one_machine(site, store):
    columns = people()
    columns["status"][ROWS - 2] = "ask lee@example.org"
    source = store.put(columns)
    site.rules(
        "{when: {}, rows: id % 10 <> 3}",
        "{when: {column: ssn}, mask: encrypt_format}",
        "{when: {column: birth_date}, mask: encrypt_deterministic}",
    )

    def mask():
        site.mask(source, "out/")
        parts = len(list(site.folder.glob("out/part-*")))
        return parts, rows_in(site, "out/"), site.result.to_xcom(), site.result.plan

    (parts, *on_spark), (_, *here) = site.both(mask)
    assert on_spark == here
    copy, outcome, _ = on_spark
    assert parts > 1
    assert (outcome["rows"], outcome["filtered"], outcome["strays"]) == (270, 30, {"status": 1})
    assert is_token(copy["email"][1])


def test_partitions_appends_and_randomized_encryption(site, csv):
    source, target = csv.put(people()), File("out/", format="csv", compression="gz", partition_by="plan")
    site.rules("{when: {column: [email, ssn]}, mask: encrypt}")
    for name in ("monday", "monday", "tuesday"):
        site.mask(source, target, append=name)
    assert len(list(site.folder.glob("out/_manifests/*.json"))) == 2
    assert {each.name for each in site.folder.glob("out/plan=*")} == {"plan=free", "plan=pro", "plan=N%2FA"}
    assert len(set(rows_in(site, "out/")["ssn"])) == 2 * ROWS
    with pytest.raises(UsageError, match="ciphertexts of another run"):
        site.mask("out/", "again/")
    site.cluster = None
    decrypt(site.hook.workspace(), File("out/"), File("plain.csv"), reason="a test")
    assert sorted(read_columns(site.folder / "plain.csv")["ssn"]) == sorted(people()["ssn"] * 2)


def test_a_failure_in_one_task_leaves_the_earlier_copy_and_nothing_else(site, csv, monkeypatch):
    columns = people()
    columns["status"][-1] = "ask lee@example.org"
    source = csv.put(columns)
    site.mask(source, "out/")
    before = files_in(site.folder / "out")
    with pytest.raises(FailedCheckError, match="'status' holds a stray"):
        site.mask(source, "out/", fail_on_strays=True)
    assert files_in(site.folder / "out") == before

    monkeypatch.setattr(Delivery, "announce", lambda _: os.utime(source["path"], (0, 0)))
    with pytest.raises(GovernanceError, match="changed while it was being read"):
        site.mask(source, "out/")
    assert files_in(site.folder / "out") == before


def test_a_mask_that_breaks_its_promise_on_an_executor_publishes_nothing(site, monkeypatch):
    def with_a_broken_mask(*arguments):
        from unittest.mock import patch

        with patch(
            "airflow_governance.masks.Hash.bind", lambda self, subkeys: lambda values: values.take([0] * len(values))
        ):
            from airflow_governance.jobs.masking.spreading import _write_share

            return _write_share(*arguments)

    monkeypatch.setattr(spreading, "_write_share", with_a_broken_mask)
    with pytest.raises(UsageError, match="so nothing was published"):
        site.mask(site.write("a.csv", "ssn\n312-58-7741\n423-11-9082\n"), "out/")
    assert files_in(site.folder / "out") == {}


def test_files_with_other_spellings_encodings_and_partitions_are_one_table(site):
    site.write("in/day=1/a.csv", b"\xef\xbb\xbf" + ("id;Email\r\n" + "1;kim@example.org\r\n" * 900).encode())
    site.write("in/day=2/a.csv", ("EMAIL,id,extra\n" + "zoë@example.org,2,x\n" * 500).encode("utf-16"))
    site.write("in/day=3/a.csv", "")

    def mask():
        site.mask("in/", "out/")
        return rows_in(site, "out/")

    on_spark, here = site.both(mask)
    assert on_spark == here
    assert (list(here), here["day"]) == (["id", "Email", "day", "extra"], [1] * 900 + [2] * 500)


@pytest.mark.parametrize("row", [b'7,"open', b"7,a,b", b"7,\xff"])
def test_a_malformed_row_is_reported_as_on_one_machine(site, row):
    rows = b"1,fine\n" * 2000
    source = File(str(site.write("a.csv", b"id,state\n" + rows + row + b"\n" + rows)), encoding="utf-8")

    def problem():
        with pytest.raises(GovernanceError, match="line 2002") as raised:
            site.mask(source, "out/")
        return str(raised.value)

    on_spark, here = site.both(problem)
    assert on_spark.startswith(here)


def test_what_spark_cannot_do_is_refused(site):
    site.sqlite().run("create table t (id int)")
    source = site.write("a.csv", PEOPLE)
    site.rules("{when: {column: amount}, mask: shuffle}")
    for ends, cause in (
        ((source, "out/"), "needs 100,000 rows together"),
        ((source, "out.parquet"), "Name a folder"),
        ((source, Table("t", "db")), "Name a folder"),
        ((Table("t", "db"), "out/"), "reads only files"),
        ((site.write("a.jsonl", '{"id": 1}\n'), "out/"), "reads Parquet, CSV and TSV"),
    ):
        with pytest.raises(UsageError, match=cause):
            site.mask(*ends)
    assert not list(site.folder.glob("out*"))


def test_object_storage(site, bucket):  # noqa: F811
    bucket.put_object(Key="in/a.csv", Body="id,email\n" + "1,kim@example.org\n" * 1000)
    source, target = (File(f"s3://{bucket.name}/{each}/", "lake") for each in ("in", "out"))
    site.mask(source, target)
    emails = rows_in(site, target)["email"]
    assert (len(emails), is_token(emails[-1])) == (1000, True)
    assert not list(bucket.objects.filter(Prefix="out/_drafts"))


def test_spark_is_shown_no_key_and_no_value(site, spark, governance, monkeypatch):
    """Through Spark Connect, whose requests hold whole plans."""
    from pyspark.sql.connect.client import SparkConnectClient

    from airflow_governance.datasets.spark.sealing import Sealed

    requests, grants, sealing, seal = [], [], [], Sealed.of
    monkeypatch.setattr(Sealed, "of", lambda work, key: sealing.append(key) or seal(work, key))
    send, grant = SparkConnectClient._execute_and_fetch_as_iterator, spreading.Grant.for_

    def sending(client, request, *others, **options):
        requests.append(request.SerializeToString())
        return send(client, request, *others, **options)

    monkeypatch.setattr(SparkConnectClient, "_execute_and_fetch_as_iterator", sending)
    monkeypatch.setattr(spreading.Grant, "for_", lambda *given: grants.append(grant(*given)) or grants[-1])
    connection = {"conn_type": "spark_connect", "host": "127.0.0.1", "port": spark.connect_port}
    site.setenv("AIRFLOW_CONN_SPARK", json.dumps(connection))
    pq.write_table(pa.table({"email": ["marker@example.org"] * 3}), site.folder / "a.parquet")

    assert governance("mask", "a.parquet", "out/", "--spark", "spark", "--json")["masked"] == {"email": "hash"}
    governance("mask", "a.parquet", "here.parquet")
    assert rows_in(site, "out/") == rows_in(site, "here.parquet")
    # This client has no Java of its own.
    profile = site.run("governance", "profile", "a.parquet", "--spark", "spark", "--json").stdout
    assert json.loads(profile)[0]["columns"][0]["distinct"] == 1

    with pytest.raises(GovernanceError, match=r"Unexpected ValueError.*withheld"):
        site.cluster.map(lambda task: int("marker@" + "example.org"), range(1))
    with pytest.raises(GovernanceError, match=r"Unexpected ValueError.*withheld"):
        site.cluster.load(lambda task: int("marker@" + "example.org"), 1, pa.schema({"a": pa.int64()}))

    shown = spark.all_that_it_shows() + b"".join(requests)
    assert all(each in shown for each in (b"MapInArrow", b"withheld", b"Sealed"))
    keys = [*sealing, *site.hook.workspace().keys().masters.values(), *grants[0].granted.values()]
    assert len(keys) > len(sealing) + 1 > 1
    for secret in (*keys, b"marker@example.org"):
        forms = (secret, secret.hex().encode(), secret.hex().upper().encode(), base64.b64encode(secret)[:-4])
        assert not any(form in shown for form in forms)


def test_samples_are_collected_in_as_many_jobs_as_the_driver_has_room_for(site, csv, monkeypatch):
    jobs, real, source = [], site.cluster.map, csv.put(people())
    monkeypatch.setattr("airflow_governance.datasets.spark.dataset._VALUES_OF_A_JOB", 7 * 2_000)
    monkeypatch.setattr(site.cluster, "map", lambda work, tasks: jobs.append(len(tasks)) or real(work, tasks))
    site.mask(source, "out/", dry_run=True)
    assert jobs == [1, 1]
    assert site.result.source.dataset.rows == ROWS
