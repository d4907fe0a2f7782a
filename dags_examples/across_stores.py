"""Tags follow columns from PostgreSQL (`crm`) through MariaDB (`warehouse`) to a masked copy in a bucket (`lake`).

The two tasks in the middle are Airflow's own, and know nothing of this provider.
"""

from airflow.providers.common.sql.operators.generic_transfer import GenericTransfer
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG

from airflow_governance import File, Table
from airflow_governance.operators import MaskOperator

with DAG("across_stores", params={"bucket": "lake"}, tags=["governance"]):
    join = SQLExecuteQueryOperator(
        task_id="join",
        conn_id="crm",
        sql=[
            "DROP TABLE IF EXISTS mart_buyers",
            """CREATE TABLE mart_buyers AS
            SELECT c.id, lower(c.email) AS contact, c.segment AS kind, count(*) AS orders
            FROM customers c JOIN orders o ON o.customer_id = c.id GROUP BY c.id""",
        ],
    )
    move = GenericTransfer(
        task_id="move",
        source_conn_id="crm",
        sql="SELECT * FROM mart_buyers",
        destination_conn_id="warehouse",
        destination_table="buyers",
        preoperator=[
            "DROP TABLE IF EXISTS buyers",
            "CREATE TABLE buyers (id INT, contact TEXT, band TEXT, orders INT)",
        ],
    )
    copy = File("s3://{{ params.bucket }}/buyers.parquet", conn_id="lake")
    join >> move >> MaskOperator(task_id="mask", source=Table("buyers", conn_id="warehouse"), target=copy)
