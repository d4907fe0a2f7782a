"""Join EMP and DEPT behind the connection `hr`, replace the table DEPTEMP, and hold it to a data rule."""

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG, task

from airflow_governance import Table
from airflow_governance.hooks import CatalogHook
from airflow_governance.operators import DataRuleOperator, ProfileOperator

DEPTEMP = Table("deptemp", conn_id="hr")

with DAG("salary_rule", params={"output": "/data/quality"}, tags=["governance"]):
    join = SQLExecuteQueryOperator(
        task_id="join",
        conn_id="hr",
        sql=[
            "DROP TABLE IF EXISTS deptemp",
            "CREATE TABLE deptemp AS SELECT emp.*, dept.* FROM emp JOIN dept ON emp.workdept = dept.deptno",
        ],
    )

    @task
    def attach() -> None:
        """Both steps are safe to repeat. From here on, the rule counts in each profile of the table."""
        catalog = CatalogHook()
        catalog.publish_rule("operations_pay", "IF DEPTNAME = 'OPERATIONS' THEN SALARY > 36000")
        catalog.attach_rule("operations_pay", DEPTEMP)

    analyse = ProfileOperator(task_id="analyse", source=DEPTEMP, report="{{ params.output }}/deptemp.html")
    apply = DataRuleOperator(
        task_id="apply",
        rule="operations_pay",
        source=DEPTEMP,
        severity="warning",
        exceptions="{{ params.output }}/underpaid.csv",
    )
    join >> attach() >> [analyse, apply]
