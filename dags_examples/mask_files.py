"""Discover the files in a folder, find what is sensitive in each, and write masked Parquet copies."""

from airflow.sdk import DAG

from airflow_governance.operators import DiscoverOperator, MaskOperator, ProfileOperator

with DAG("mask_files", params={"source": "/data/incoming", "output": "/data/masked"}, tags=["governance"]):
    found = DiscoverOperator(task_id="discover", path="{{ params.source }}")
    profiles = ProfileOperator.partial(task_id="profile").expand(source=found.output)
    copies = MaskOperator.partial(task_id="mask", target="{{ params.output }}/{table}.parquet").expand(
        source=found.output
    )
    profiles >> copies
