"""Real operators and hooks under capture, in this process. tests/airflow_runs has them under real Airflow."""

import itertools
import uuid
from types import SimpleNamespace

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG, BaseOperator
from airflow.sdk.bases.operator import ExecutorSafeguard

from airflow_governance.capture.listener import on_task_instance_running

_numbers = itertools.count(1)


class Calling(BaseOperator):
    def __init__(self, function, **kwargs):
        super().__init__(**kwargs)
        self.function = function

    def execute(self, context):
        return self.function()


def task(operator, task_id=None, dag=None, **arguments):
    return operator(task_id=task_id or f"task_{next(_numbers)}", dag=dag or DAG("dag"), **arguments)


def run(operator, context=None):
    task_instance = SimpleNamespace(
        id=uuid.uuid4(), task=operator, dag_id=operator.dag_id, map_index=-1, start_date=None, get_template_context=dict
    )
    on_task_instance_running(None, task_instance)
    ExecutorSafeguard.tracker.set(operator)
    return operator.execute(context=context or {})


def run_sql(sql, task_id=None, conn_id="db", **arguments):
    return run(task(SQLExecuteQueryOperator, task_id, sql=sql, conn_id=conn_id, **arguments))


def run_python(function, **arguments):
    return run(task(Calling, function=function, **arguments))
