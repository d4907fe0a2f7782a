import io

import pyarrow.parquet as pq
import pytest

from airflow_governance import File
from airflow_governance.jobs.discover import Selection, discover_folder
from airflow_governance.model.errors import GovernanceError
from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.samples import PEOPLE, is_token
from tests.support.workbooks import HEADER, ROWS, saved

pytestmark = pytest.mark.slow


def test_a_prefix_is_discovered_and_masked(site, bucket):  # noqa: F811
    for day in ("01", "02"):
        bucket.put_object(Key=f"in/people_2027-01-{day}.csv", Body=PEOPLE)
    folder = File(f"s3://{bucket.name}/in", conn_id="lake")
    (source,) = discover_folder(site.hook.workspace(), folder, Selection()).sources
    site.mask(source, f"s3://lake@{bucket.name}/out/{{table}}.parquet")
    copy = pq.read_table(io.BytesIO(bucket.Object("out/people.parquet").get()["Body"].read()))
    assert [is_token(each) for each in copy["ssn"].to_pylist()] == [True] * 6
    assert site.result.output.name.namespace == f"s3://{bucket.name}"


def test_the_sheets_of_a_workbook_are_discovered_and_masked(site, bucket):  # noqa: F811
    bucket.put_object(Key="in/shop.xlsx", Body=saved(Old=[HEADER, ROWS[0]], New=[HEADER, ROWS[1]]))
    sources = discover_folder(site.hook.workspace(), File(f"s3://{bucket.name}/in", "lake"), Selection()).sources
    assert [site.mask(source)["id"] for source in sources] == [[1], [2]]


def test_a_document_keeps_its_encoding(site, bucket):  # noqa: F811
    bucket.put_object(Key="in/note.txt", Body="Écrivez à kim@example.org\r\n".encode("utf-16"))
    site.mask(f"s3://lake@{bucket.name}/in/*.txt", f"s3://lake@{bucket.name}/out.txt")
    assert bucket.Object("out.txt").get()["Body"].read() == "Écrivez à <EMAIL>\r\n".encode("utf-16")


def test_a_failed_run_leaves_the_earlier_object(site, bucket):  # noqa: F811
    bucket.put_object(Key="copy.csv", Body="earlier")
    source = site.write("a.csv", PEOPLE)
    with pytest.raises(GovernanceError, match="changed while"):
        site.mask(source, File(f"s3://{bucket.name}/copy.csv", "lake"), show_plan=lambda _: source.write_text("id\n"))
    assert [each.get()["Body"].read() for each in bucket.objects.all()] == [b"earlier"]


def test_an_unknown_connection_is_named(site, bucket):  # noqa: F811
    with pytest.raises(GovernanceError, match="no Airflow connection 'lakes'"):
        site.mask(File(f"s3://{bucket.name}/a.csv", "lakes"))
