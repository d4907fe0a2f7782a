"""Wherever a marked value ends up in a real database, the tag of its column must be there too."""

import random
import sqlite3
from contextlib import closing

import psycopg

from airflow_governance.lineage.sql import resolve_script
from tests.lineage.sql.harness import Tags, context_of, marked_columns, postgres_tables, sqlite_tables
from tests.lineage.sql.scripts import MARKED, SETUP, ScriptWriter

SEEDS = range(150)


def check(seed, dialect, connection, tables_of):
    """Returns how many columns hold a marked value."""
    script = ScriptWriter(random.Random(seed), dialect).script()
    for statement in [*SETUP.split(";")[:-1], *script]:
        connection.execute(statement)
    tables = {name.removeprefix("public."): columns for name, columns in tables_of(connection).items()}
    marked = {table: marked_columns(connection, table, columns) for table, columns in tables.items()}
    schema = "public" if dialect == "postgres" else "main"
    for committed in (True, False):
        writes = resolve_script(script, context_of(tables, dialect, None, (schema,)), committed=committed).writes
        tags = Tags(f"{schema}.{MARKED[0]}", MARKED[1]).apply(writes)
        for table, columns in marked.items():
            assert tags.among(f"{schema}.{table}", columns) == columns, (seed, committed, table, script)
    return sum(map(len, marked.values()))


def test_no_marked_value_escapes_on_sqlite():
    found = 0
    for seed in SEEDS:
        with closing(sqlite3.connect(":memory:")) as connection:
            found += check(seed, "sqlite", connection, sqlite_tables)
    assert found > 1.5 * len(SEEDS)


def test_no_marked_value_escapes_on_postgres(postgres):
    found = 0
    with psycopg.connect(postgres.url, prepare_threshold=None, options="-c jit=off") as connection:
        for seed in SEEDS:
            found += check(seed, "postgres", connection, postgres_tables)
            connection.rollback()
    assert found > 1.5 * len(SEEDS)
