"""Run the `mask_files` DAG in an Airflow of its own, and show the findings and some masked rows.

usage: python run.py HOME [FILE]
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
from patients import write_patients
from rich.console import Console

from airflow_governance.datasets.text import as_text
from airflow_governance.reports.terminal import plain, table

EXAMPLES = Path(__file__).resolve().parents[1]
CONSOLE = Console()


def say(heading: str) -> None:
    CONSOLE.print()
    CONSOLE.print(plain(heading, "bold"), soft_wrap=True)


def main(home: Path, file: str | None) -> None:
    source, output, log = Path(file or home / "patients.csv").resolve(), home / "masked", home / "airflow.log"
    if not file:
        write_patients(source)
    if not source.is_file():
        sys.exit(f"{source} is not a file.")
    shutil.rmtree(output, ignore_errors=True)
    home.mkdir(parents=True, exist_ok=True)
    log.write_text("")
    # The demo must not touch an Airflow that is already set up here.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("AIRFLOW", "OPENLINEAGE"))}
    environment |= {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "AIRFLOW_HOME": str(home),
        "AIRFLOW__CORE__DAGS_FOLDER": str(EXAMPLES),
        "AIRFLOW__CORE__LOAD_EXAMPLES": "False",
    }

    def run(*command: str, quiet: bool = True) -> bool:
        say(f"$ {shlex.join(command)}")
        with log.open("a") as sink:
            streams = {"stdout": sink, "stderr": sink} if quiet else {}
            return subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, **streams).returncode == 0

    conf = json.dumps({"source": str(source), "output": str(output)})
    if not (run("airflow", "db", "migrate") and run("governance", "init", quiet=False)):
        sys.exit(f"Setting up failed. See {log}")
    has_passed = run("airflow", "dags", "test", "mask_files", "--conf", conf)
    if not run("governance", "profile", str(source), quiet=False) or not has_passed:
        sys.exit(f"The DAG failed. See {log}")
    for copy in output.glob("*.parquet"):
        rows = pq.read_table(copy)[:1]
        say(f"The first row of {copy}")
        columns = [(name, *as_text(rows[name].combine_chunks()).to_pylist()) for name in rows.column_names]
        CONSOLE.print(table(["Column", "Value"], columns))
    say(f"Airflow's log, with the plan and the reason for each mask, is in {log}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2] if len(sys.argv) > 2 else None)
