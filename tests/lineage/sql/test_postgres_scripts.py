import psycopg
import pytest

from airflow_governance.lineage.sql import resolve_script
from tests.lineage.sql.harness import Tags, context_of, load, marked_columns, postgres_tables

SCRIPTS = load("postgres_scripts.yaml")


@pytest.fixture(scope="module")
def database(postgres_server):
    return postgres_server.create_sibling()


@pytest.mark.parametrize("case", SCRIPTS["cases"].values(), ids=SCRIPTS["cases"])
def test_the_tag_reaches_exactly_the_listed_columns(database, case):
    database.run("drop schema if exists public, s cascade; create schema public;" + SCRIPTS["setup"])
    with psycopg.connect(database.url, autocommit=True) as connection:
        connection.execute(case["sql"])
        tables = postgres_tables(connection)
        columns = tables["public.result"]
        marked = marked_columns(connection, "public.result", columns)

    def tagged(committed):
        writes = resolve_script([case["sql"]], context_of(tables), committed=committed).writes
        return Tags("db.public.people", "alpha").apply(writes).among("db.public.result", columns)

    assert marked <= set(case["carries"])
    assert tagged(committed=True) == {*case["carries"], *case.get("assumed", ())}
    assert tagged(committed=False) >= set(case["carries"])
