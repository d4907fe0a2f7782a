"""The DAG that `governance doctor` runs. It fails unless a tag follows a column through both kinds of task."""

import os
from pathlib import Path

from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.providers.sqlite.hooks.sqlite import SqliteHook
from airflow.sdk import DAG, task

from airflow_governance import Table
from airflow_governance.hooks import CatalogHook


@task
def tag() -> None:
    SqliteHook("trial").run("create table people (alpha text)")
    catalog = CatalogHook()
    catalog.get_conn().migrate()
    catalog.tag(Table("people", "trial"), "alpha", "PII")


@task
def copy_with_a_hook() -> None:
    SqliteHook("trial").run("create table by_hook as select lower(beta) as gamma from by_operator")


@task
def look() -> None:
    catalog = CatalogHook()
    known = {each.name.title for each in catalog.datasets()}
    for table, column, way in (("by_operator", "beta", "a SQL operator"), ("by_hook", "gamma", "a hook")):
        if table not in known or not catalog.tags(Table(table, "trial")).get(column):
            message = f"A tag was lost in {way}, so a renamed column could go out unmasked."
            Path(os.environ["AIRFLOW_HOME"], "lost.txt").write_text(message)
            raise RuntimeError(message)


with DAG("trial"):
    sql = "create table by_operator as select upper(alpha) as beta from people"
    copy_with_an_operator = SQLExecuteQueryOperator(task_id="copy_with_an_operator", conn_id="trial", sql=sql)
    tag() >> copy_with_an_operator >> copy_with_a_hook() >> look()
