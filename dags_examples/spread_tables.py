"""Spread a schema over Airflow's workers: a task for each table, and several for the one that is large."""

from itertools import pairwise

from airflow.sdk import DAG, BaseHook, task

from airflow_governance import File, Table
from airflow_governance.operators import DiscoverOperator, MaskOperator

PARTS = 4


@task
def ranges_of_orders():
    """The first and the last range are open, so that a row that arrives meanwhile is in one too."""
    crm = BaseHook.get_hook("crm")
    low, high = (int(each or 0) for each in crm.get_first("SELECT MIN(id), MAX(id) FROM orders"))
    cuts = [low + (high - low + 1) * part // PARTS for part in range(1, PARTS)]
    ranges = [f"id < {cuts[0]}", *(f"id >= {a} AND id < {b}" for a, b in pairwise(cuts)), f"id >= {cuts[-1]}"]
    return [Table("orders", "crm", where=each).to_json() for each in ranges]


with DAG(
    "spread_tables",
    params={"output": "/data/masked"},
    # Each task holds a connection to the database.
    max_active_tasks=8,
    default_args={"retries": 1},
    tags=["governance"],
):
    found = DiscoverOperator(task_id="discover", conn_id="crm", exclude=["orders"])
    MaskOperator.partial(task_id="mask_table", target="{{ params.output }}/{table}.parquet").expand(source=found.output)
    # The catalog knows the parts as one dataset.
    part = File("{{ params.output }}/orders/{{ ti.map_index }}.parquet", dataset="{{ params.output }}/orders")
    MaskOperator.partial(task_id="mask_orders", target=part).expand(source=ranges_of_orders())
