"""What the stack runs beside the examples."""

import os
from datetime import timedelta

from airflow.providers.standard.sensors.time_delta import TimeDeltaSensor
from airflow.sdk import DAG, task

from airflow_governance import Table
from airflow_governance.hooks import CatalogHook, KeysHook
from airflow_governance.operators import MaskOperator


@task(queue="south")
def use_the_defaults():
    for option in ("CATALOG", "KEYS"):
        del os.environ[f"AIRFLOW__GOVERNANCE__{option}_CONN_ID"]
    return [hook.test_connection()[1] for hook in (CatalogHook(), KeysHook())]


with DAG("defaults"):
    TimeDeltaSensor(task_id="wait", delta=timedelta(seconds=1), deferrable=True) >> use_the_defaults()

with DAG("killed"):
    MaskOperator(
        task_id="mask",
        source=Table("customers", "crm"),
        target=Table("customers", "staging"),
        retries=1,
        retry_delay=timedelta(seconds=1),
    )
