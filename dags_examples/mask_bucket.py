"""Patients in a bucket: profile them, redact and encrypt, write Parquet, query the copy, and decrypt it.

The bucket's `sensitive_data_input` holds Synthea's patients.csv and conditions.csv. `lake` is its AWS connection.
"""

from airflow.sdk import DAG, ObjectStoragePath, task

from airflow_governance import File
from airflow_governance.operators import DecryptOperator, MaskOperator, ProfileOperator

BUCKET = "s3://{{ params.bucket }}"
POLICY = "mask_bucket.yaml"


def raw(table):
    return File(f"{BUCKET}/sensitive_data_input/{table}.csv", conn_id="lake")


def clean(table):
    return File(f"{BUCKET}/cleaned_data_output/{table}/{table}.parquet", conn_id="lake", compression="none")


@task
def query(params):
    """Stands for Athena, which takes the statement in a mask's XCom `create_table`."""
    import duckdb
    import pyarrow.parquet as pq

    folder = ObjectStoragePath(f"s3://{params['bucket']}/cleaned_data_output", conn_id="lake")
    with duckdb.connect() as database:
        for table in ("patients", "conditions"):
            with (folder / table / f"{table}.parquet").open("rb") as file:
                database.register(table, pq.read_table(file))
        joined = "SELECT count(*), count(DISTINCT p.Id) FROM conditions c JOIN patients p ON p.Id = c.PATIENT"
        return dict(zip(("conditions", "patients"), database.execute(joined).fetchone(), strict=True))


with DAG("mask_bucket", params={"bucket": "clean-pii-data"}, tags=["governance"]):
    report = File(f"{BUCKET}/profile_job_output/patients.html", conn_id="lake")
    profile = ProfileOperator(task_id="profile", source=raw("patients"), report=report, policy=POLICY)
    copies = [
        MaskOperator(task_id=f"mask_{table}", source=raw(table), target=clean(table), policy=POLICY)
        for table in ("patients", "conditions")
    ]
    decrypt = DecryptOperator(
        task_id="decrypt",
        source=clean("patients"),
        target=File(f"{BUCKET}/restricted/patients.parquet", conn_id="lake"),
        reason="The care team needs names and birth dates",
        policy=POLICY,
    )
    profile >> copies >> query() >> decrypt
