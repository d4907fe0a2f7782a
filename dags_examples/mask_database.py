"""Copy the tables behind the connection `crm` for analysts, under the policy beside this file."""

from airflow.sdk import DAG

from airflow_governance.operators import DiscoverOperator, MaskOperator, ProfileOperator

with DAG(
    "mask_database",
    params={"output": "/data/masked"},
    default_args={"policy": "policy.yaml", "retries": 1},
    tags=["governance"],
):
    found = DiscoverOperator(task_id="discover", conn_id="crm", exclude=["tmp_*"])
    profiles = ProfileOperator.partial(task_id="profile").expand(source=found.output)
    copies = MaskOperator.partial(
        task_id="mask", target="{{ params.output }}/{schema}/{table}.parquet", audience="analysts"
    ).expand(source=found.output)
    profiles >> copies
