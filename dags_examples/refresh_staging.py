"""Copy the database behind the connection `production` into `staging` each night, with its constraints.

With no policy, people are redacted and hashed. Set `policy` to `staging_policy.yaml` for made-up ones instead.
"""

from airflow.sdk import DAG, Param

from airflow_governance.operators.mask_schema import MaskSchemaOperator

with DAG(
    "refresh_staging",
    schedule="0 3 * * *",
    max_active_runs=1,
    is_paused_upon_creation=True,
    params={"policy": Param("", type="string", enum=["", "staging_policy.yaml"])},
    tags=["governance"],
):
    MaskSchemaOperator(
        task_id="refresh",
        source_conn_id="production",
        target_conn_id="staging",
        exclude=["tmp_*"],
        policy="{{ params.policy }}",
        retries=1,
    )
