"""Time the same tasks with capture on and off, under a real scheduler, each in a process of its own.

usage: python -m benchmarks.capture
"""

import os
import statistics
import tempfile
from pathlib import Path

import pytest

from airflow_governance import Table
from tests.support.airflow import Airflow, migrated_database
from tests.support.postgres import find_programs, running_server
from tests.support.site import Site

TASKS = 15

DAG = """
    import time
    from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator as Sql
    from airflow.sdk import DAG, chain, task

    SQL = '''drop table if exists mart; create table mart as
        with spent as (select person_id, sum(qty) as n from orders group by 1)
        select p.id, lower(p.email) as contact, p.city, s.n from people p join spent s on s.person_id = p.id'''
    began = []

    def note(context, result):
        with open("{log}", "a") as log:
            kind = context["task"].task_id.partition("_")[0]
            print(context["dag"].dag_id, kind, time.perf_counter() - began[0], file=log)

    timed = dict(pre_execute=lambda context: began.append(time.perf_counter()), post_execute=note)
    for dag_id in ("on", "off"):
        with DAG(dag_id):
            sql = [Sql(task_id=f"sql_{{n}}", conn_id="db", sql=SQL, **timed) for n in range({tasks})]
            chain(*sql, *(task(task_id=f"plain_{{n}}", **timed)(lambda: None)() for n in range({tasks})))
"""


def measure(folder, server, catalog, transport):
    with pytest.MonkeyPatch.context() as patch:
        site = Site(folder, patch)
        if catalog == "PostgreSQL":
            site.keep_catalog_in(server.create_sibling())
        database = site.init().connect("db", server.create_sibling())
        database.run(
            "create table people (id int, email text, city text); create table orders (person_id int, qty int)"
        )
        site.hook.tag(Table("people", "db"), "email", "PII")
        airflow = Airflow(site, migrated_database(folder / "template"))
        site.setenv("AIRFLOW__OPENLINEAGE__DISABLED", str(not transport))
        site.setenv("AIRFLOW__GOVERNANCE__CAPTURE", "on, !off")
        airflow.add_dag(DAG.format(log=folder / "times", tasks=TASKS))
        with airflow.scheduling():
            for count, dag_id in enumerate(("on", "off"), 1):
                airflow.trigger(dag_id)
                assert airflow.finished_runs(count) == ["success"] * count, airflow.task_logs()
        assert site.tagged(Table("mart", "db")) == {"contact": {"PII"}}
    lines = [line.split() for line in (folder / "times").read_text().splitlines()]
    for kind in ("sql", "plain"):
        on, off = (
            statistics.median(float(line[2]) for line in lines if line[:2] == [state, kind]) for state in ("on", "off")
        )
        setting = f"{kind} task, catalog in {catalog}, {'a' if transport else 'no'} transport"
        print(f"{setting:48}{off * 1000:7.1f} ms without, {(on - off) * 1000:+7.1f} ms with capture")


def main():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    with tempfile.TemporaryDirectory() as scratch, running_server(find_programs()) as server:
        os.environ.update(AIRFLOW_HOME=scratch, AIRFLOW__CORE__LOAD_EXAMPLES="False", DO_NOT_TRACK="1")
        for catalog, transport in (("SQLite", False), ("PostgreSQL", True)):
            (folder := Path(scratch, catalog)).mkdir()
            measure(folder, server, catalog, transport)


if __name__ == "__main__":
    main()
