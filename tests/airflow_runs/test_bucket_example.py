import io
import json

import pyarrow.parquet as pq
import pytest

from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.site import read_columns

pytestmark = pytest.mark.slow

REDACTED = ("SSN", "DRIVERS", "PASSPORT", "BIRTHPLACE", "ADDRESS", "LAT", "LON")
ENCRYPTED = ("Id", "BIRTHDATE", "DEATHDATE", "FIRST", "LAST")


def test_from_a_bucket_to_a_queried_and_decrypted_copy(site, airflow, shared, bucket):  # noqa: F811
    def parquet(key):
        return pq.read_table(io.BytesIO(bucket.Object(key).get()["Body"].read())).to_pydict()

    folder, copy_key = shared / "data/samples/synthea", "cleaned_data_output/patients/patients.parquet"
    patients, conditions = (read_columns(folder / f"{name}.csv") for name in ("patients", "conditions"))
    bucket.upload_file(folder / "conditions.csv", "sensitive_data_input/conditions.csv")
    first_lines = (folder / "patients.csv").read_bytes().splitlines(keepends=True)[:101]
    bucket.put_object(Key="sensitive_data_input/patients.csv", Body=b"".join(first_lines))
    airflow.add_examples()
    airflow.test("mask_bucket", bucket=bucket.name)
    first = parquet(copy_key)

    bucket.upload_file(folder / "patients.csv", "sensitive_data_input/patients.csv")
    log = airflow.test("mask_bucket", bucket=bucket.name)
    copy, restored = parquet(copy_key), parquet("restricted/patients.parquet")
    assert [each.key for each in bucket.objects.filter(Prefix="cleaned_data_output/patients/")] == [copy_key]
    assert (len(first["Id"]), len(copy["Id"])) == (100, len(patients["Id"]))
    assert copy["Id"][:100] == first["Id"]
    assert {value for name in REDACTED for value in copy[name]} == {"####", None}
    for name in ENCRYPTED:
        assert set(filter(None, patients[name])).isdisjoint(copy[name])
        assert [str(value or "") for value in restored[name]] == patients[name]

    known = [each for each in conditions["PATIENT"] if each in set(patients["Id"])]
    assert known
    assert {"conditions": len(known), "patients": len(set(known))} in airflow.xcom("query")
    assert (
        f"LOCATION 's3://{bucket.name}/cleaned_data_output/patients/'"
        in airflow.xcom("mask_patients", "create_table")[0]
    )
    report = bucket.Object("profile_job_output/patients.html").get()["Body"].read().decode()
    assert "drivers_license" in report
    assert not any(ssn in text for ssn in patients["SSN"][:50] for text in (report, log, json.dumps(airflow.events())))
