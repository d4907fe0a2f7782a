import pytest

from tests.support.samples import PEOPLE
from tests.support.site import read_columns

pytestmark = pytest.mark.slow


def test_templates_policies_and_retries(site, airflow):
    site.write("in/people_2027-01-01.csv", PEOPLE)
    site.sqlite().run(
        "create table t (id integer, day text); insert into t values (1, '2027-01-01'), (2, '2027-01-02')"
    )
    site.write(airflow.dags / "rules/policy.yaml", "policies: {a: {rules: [{when: {column: plan}, mask: drop}]}}")
    site.write(airflow.dags / "misspelt.yaml", "polices: {}")
    site.write(airflow.dags / "team/day.sql", "select id from t where day = '{{ ds }}'")
    dag = """
        import os
        from pathlib import Path
        from airflow.sdk import DAG, ObjectStoragePath, task
        from airflow_governance import File, Query, Table
        from airflow_governance.hooks import CatalogHook
        from airflow_governance.operators import MaskOperator

        def uri(path):
            return ObjectStoragePath("file://" + os.path.abspath(path))

        with DAG("conventions", default_args={"retries": 1, "retry_delay": 0}):
            today = File("in/people_{{ ds }}.csv")

            @task
            def choose():
                CatalogHook().tag("in/people_2027-01-01.csv", "amount", "Financial")
                return "in/people_2027-01-01.csv"

            @task
            def stored():
                return uri("in/people_2027-01-01.csv")

            @task
            def sources():
                return [File("in/people_2027-01-01.csv"), Table("t", "db")]

            MaskOperator(task_id="dated", source=today, target="out/{{ ds }}.csv", policy="rules/policy.yaml")
            MaskOperator(task_id="chosen", source=File(choose()), target=File("out/{table}.csv"))
            MaskOperator(task_id="sql", source=Query("day.sql", "db"), target=Path("out/sql_{{ ds }}.csv"))
            MaskOperator(task_id="object", source=File(stored()), target=uri("out/o.csv"))
            MaskOperator.partial(task_id="each", target="out/each_{table}.csv").expand(source=sources())
            MaskOperator(task_id="where", source=Table("t", "db", where="day = '{{ ds }}'"), target="out/t.csv")
            MaskOperator(task_id="misspelt", source=today, target="out/never.csv", policy="misspelt.yaml")
            MaskOperator(task_id="missing", source="in/late.csv", target="out/never.csv")
    """
    airflow.add_dag(dag, "team/dag.py")
    log = airflow.test("conventions", "2027-01-01", status=1)

    assert "plan" not in read_columns(site.folder / "out/2027-01-01.csv")
    assert read_columns(site.folder / "out/people.csv")["amount"] == [""] * 3
    assert read_columns(site.folder / "out/t.csv")["id"] == ["1"]
    assert read_columns(site.folder / "out/sql_2027-01-01.csv") == {"id": ["1"]}
    assert all(read_columns(site.folder / f"out/{name}.csv") for name in ("o", "each_people", "each_t"))
    assert "conventions.choose" in [each["actor"] for each in site.hook.audit()]
    failures = dict(airflow.query("select task_id, try_number from task_instance where state = 'failed'"))
    assert failures == {"misspelt": 1, "missing": 2}
    assert "line 1: the key 'polices' is not known here" in log
    assert "late.csv does not exist" in log
