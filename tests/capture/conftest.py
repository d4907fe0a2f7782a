import pytest

from airflow_governance import Table
from tests.lineage.sql.harness import load

SETUP = load("postgres_scripts.yaml")["setup"]


@pytest.fixture
def db(site, postgres):
    """PostgreSQL behind `db`, with `people` and `orders`. Only its tag gives people.alpha away."""
    site.connect("db", postgres).run(SETUP)
    site.hook.tag(Table("people", "db"), "alpha", "PII")
    return postgres


@pytest.fixture
def masked(site):
    return lambda table="result", conn_id="db": set(site.masks(Table(table, conn_id)))
