"""Run the `mask_files` DAG in an Airflow of its own, and show the findings and some masked rows.

usage: python run.py HOME [FILE]
"""

import json
import shutil
import sys
from pathlib import Path

import pyarrow.parquet as pq
from own_airflow import CONSOLE, OwnAirflow, say
from patients import write_patients

from airflow_governance.datasets.text import as_text
from airflow_governance.reports.terminal import table

EXAMPLES = Path(__file__).resolve().parents[1]


def main(home: Path, file: str | None) -> None:
    source, output = Path(file or home / "patients.csv").resolve(), home / "masked"
    if not file:
        write_patients(source)
    if not source.is_file():
        sys.exit(f"{source} is not a file.")
    shutil.rmtree(output, ignore_errors=True)
    airflow = OwnAirflow(home, EXAMPLES)
    run, log = airflow.run, airflow.log
    conf = json.dumps({"source": str(source), "output": str(output)})
    airflow.set_up()
    # Each sheet of a workbook is a source of its own.
    found = [each["source"] for each in airflow.ask("discover", str(source))["datasets"]]
    sources = [str(source / each.get("sheet", "")) for each in found] or [str(source)]
    has_passed = run("airflow", "dags", "test", "mask_files", "--conf", conf)
    if not run("governance", "profile", *sources, quiet=False) or not has_passed:
        sys.exit(f"The DAG failed. See {log}")
    for copy in output.glob("*.parquet"):
        rows = pq.read_table(copy)[:1]
        say(f"The first row of {copy}")
        columns = [(name, *as_text(rows[name].combine_chunks()).to_pylist()) for name in rows.column_names]
        CONSOLE.print(table(["Column", "Value"], columns))
    say(f"Airflow's log, with the plan and the reason for each mask, is in {log}")


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), sys.argv[2] if len(sys.argv) > 2 else None)
