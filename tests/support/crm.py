"""A small CRM whose names and values are easy to look for."""

from airflow_governance import Table
from airflow_governance.jobs.browsing.viewer import Viewer
from tests.support.tasks import run_sql

EMAIL, SSN = "ada.lovelace{}@example.org", "536-22-{:04}"
CONTRACT = """
apiVersion: v3.1.0
kind: DataContract
id: {id}
name: Contract of {table}
version: 1.0.0
status: active
servers: [{server}]
schema:
  - name: {table}
    properties:
      - {{name: visits, logicalType: integer, logicalTypeOptions: {{minimum: 3}}}}
"""


def table(name):
    return Table(name, conn_id="db")


def contract(table="people", contract_id="people", server="{server: db, type: custom}"):
    return CONTRACT.format(id=contract_id, table=table, server=server)


def fill(site, database):
    """`people` and `payroll` are joined into `mart_pay`, and `people` has a masked copy."""
    database.run("create table people (id integer primary key, email text, visits integer, plan text)")
    database.run("create table payroll (id integer primary key, ssn text, visits integer)")
    people = ", ".join(f"({n}, '{EMAIL.format(n)}', {n % 9}, '{('basic', 'gold')[n % 2]}')" for n in range(1, 41))
    payroll = ", ".join(f"({n}, '{SSN.format(n + 1000)}', {n % 7})" for n in range(1, 41))
    database.run(f"insert into people values {people}")
    database.run(f"insert into payroll values {payroll}")
    for name in ("people", "payroll"):
        site.profile(table(name))
    run_sql("create table mart_pay as select email as c1, ssn as c2, plan from people join payroll using (id)", "join")
    site.mask(table("people"), "data/copy.parquet")


def viewer(site, name="ana", is_steward=True, may_read_dags=True, connections=()):
    from airflow_governance.hooks import CatalogHook

    workspace = CatalogHook(policy=site.policy_file, actor=name).workspace()
    return Viewer(workspace, is_steward, lambda dag_id: may_read_dags, connections.__contains__)


def ids(site):
    return {each.name.title: each.id for each in site.hook.datasets()}
