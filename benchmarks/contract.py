"""Time the test of one contract on Parquet beside datacontract-cli, Soda and pandera, in turns, and print the ratios.

usage: python -m benchmarks.contract [ROWS...]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.mask import HERE, PROGRAMS, ROUNDS, WORK, measure, peers_python
from benchmarks.profile import cpu_seconds

PACKAGES = {
    "datacontract": ["datacontract-cli[duckdb,parquet]==1.2.8"],
    "soda": ["soda-core==4.28.0", "soda-duckdb==4.28.0"],
    "pandera": ["pandera[polars]==0.37.1"],
}


def peer(name):
    """The folder of a peer's programs. They can't share an environment."""
    python = WORK / name / "bin/python"
    if not python.exists():
        subprocess.run([PROGRAMS / "uv", "venv", "--quiet", "--python", sys.executable, WORK / name], check=True)
    install = [PROGRAMS / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    subprocess.run([*install, *PACKAGES[name]], check=True)
    return python.parent


def set_up_governance(home):
    for name in [name for name in os.environ if name.startswith(("AIRFLOW", "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    os.environ.update(AIRFLOW_HOME=str(home), SODA_CORE_TELEMETRY_ENABLED="false")
    measure(PROGRAMS / "governance", "init")


def people(rows):
    path = WORK / f"people_{rows}.parquet"
    if not path.exists():
        subprocess.run([peers_python(), HERE / "make_people.py", str(rows), path.with_suffix("")], check=True)
    return path


def timed(command):
    """Wall seconds, CPU seconds and peak megabytes. A program that finds a fault ends the benchmark."""
    before = cpu_seconds()
    seconds, megabytes = measure(*command)
    return seconds, cpu_seconds() - before, megabytes


def main(sizes):
    soda = ["contract", "verify", "-ds", HERE / "peers/soda_source.yml", "-c", HERE / "peers/soda_contract.yml"]
    commands = {
        "governance": [PROGRAMS / "governance", "contract", "test", "people.odcs.yaml"],
        "datacontract-cli": [peer("datacontract") / "datacontract", "test", "people.odcs.yaml"],
        "soda-core": [peer("soda") / "soda", *soda],
        "pandera": [peer("pandera") / "python", HERE / "peers/contract_pandera.py", "people.parquet"],
    }
    for rows in sizes:
        source = people(rows)
        with tempfile.TemporaryDirectory(dir=WORK) as scratch, chdir(scratch):
            set_up_governance(Path(scratch))
            os.link(source, "people.parquet")
            shutil.copy(HERE / "contract_people.odcs.yaml", "people.odcs.yaml")
            rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(ROUNDS)]
        runs = {name: zip(*(each[name] for each in rounds), strict=True) for name in commands}
        medians = {name: [*map(statistics.median, figures)] for name, figures in runs.items()}
        print(f"{rows:,} rows of Parquet, median of {ROUNDS} on {os.cpu_count()} cores")
        for name, (wall, cpu, peak) in medians.items():
            ratio = wall / medians["governance"][0]
            print(f"{name:18}{wall:6.2f} s{cpu:6.2f} s of CPU{peak:6.0f} MB{ratio:6.1f}x our time")


if __name__ == "__main__":
    main([*map(int, sys.argv[1:])] or [10_000, 10_000_000])
