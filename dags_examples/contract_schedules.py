"""Test each contract in a folder on its cron schedules. Airflow gets a DAG for each."""

from airflow_governance.schedules import contract_dags

contract_dags(
    "contracts",
    source="{{ params.source }}",
    junit="{{ params.output }}/{{ dag.dag_id }}.xml",
    exceptions="{{ params.output }}/{{ dag.dag_id }}.parquet",
    dag_arguments={
        "params": {"source": "/data/incoming/orders.csv", "output": "/data/reports"},
        "tags": ["governance"],
    },
)
