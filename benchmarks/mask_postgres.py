"""Time masking from PostgreSQL to PostgreSQL beside a pandas script and a plain COPY, in turns, and print the ratios.

usage: python -m benchmarks.mask_postgres [ROWS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, measure, peers_python, people, set_up_airflow
from tests.support.postgres import find_programs, running_server

PEOPLE = """
    create table people (id bigint, first_name text, last_name text, email text, phone text, ssn text, card text,
        birth_date date, street text, city text, state text, zip text, ip text, plan text, order_ref bigint, sku text,
        quantity int, amount numeric(9, 2), created_at timestamp, notes text)
"""
PIPE = '"$0" "$1" -Xc "copy people to stdout" | "$0" "$2" -Xc "$3" -c "copy people from stdin"'


def time_all(server, psql, python, file):
    source = server.create_sibling()
    source.run(PEOPLE)
    with file.open() as rows:
        subprocess.run([psql, source.url, "-Xqc", "copy people from stdin csv header"], stdin=rows, check=True)
    source.run("vacuum analyze")
    target = server.create_sibling()
    for conn_id, database in (("SOURCE", source), ("TARGET", target)):
        os.environ[f"AIRFLOW_CONN_{conn_id}"] = database.url.replace("postgresql:", "postgres:")
    contenders = {
        "pandas script": (python, HERE / "peers/mask_postgres_pandas.py", source.url, target.url),
        "COPY out and in": ("sh", "-c", PIPE, psql, source.url, target.url, PEOPLE),
        "governance mask": (PROGRAMS / "governance", "mask", "source:people", "target:people"),
        "governance mask-schema": (PROGRAMS / "governance", "mask-schema", "source", "target"),
    }

    def run(command):
        server.run("checkpoint")
        figures = measure(*command)
        if target.run("select count(*) from people") != source.run("select count(*) from people"):
            sys.exit(f"Rows are missing after: {' '.join(map(str, command))}")
        target.run("drop table people")
        return figures

    return [{name: run(command) for name, command in contenders.items()} for _ in range(ROUNDS)]


def main(rows):
    python, programs = peers_python(), find_programs()
    if programs is None:
        sys.exit("PostgreSQL's server is not installed.")
    with tempfile.TemporaryDirectory(dir=WORK) as scratch, running_server(programs) as server:
        set_up_airflow(Path(scratch))
        rounds = time_all(server, programs / "psql", python, people(rows).with_suffix(".csv"))
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in rounds[0]}
    print(f"{rows:,} rows, PostgreSQL to PostgreSQL, median of {ROUNDS} on {os.cpu_count()} cores")
    for name, own in seconds.items():
        peak = max(each[name][1] for each in rounds)
        ratios = (
            f"{seconds['pandas script'] / own:6.1f}x pandas's speed{own / seconds['COPY out and in']:6.1f}x COPY's time"
        )
        print(f"{name:24}{own:6.2f} s{peak:7.0f} MB{ratios}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
