"""What importing our operators adds to parsing a DAG file, in a new process and in one that has Airflow loaded.

usage: python -m benchmarks.parsing
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import WORK, set_up_airflow

ROUNDS = 15
AIRFLOWS = """
from airflow.providers.common.sql.operators.sql import SQLExecuteQueryOperator
from airflow.sdk import DAG
{imports}
with DAG("bench"):
    SQLExecuteQueryOperator(task_id="load", sql="select 1") >> {task}
"""
DAGS = {
    "Airflow's alone": AIRFLOWS.format(imports="", task='SQLExecuteQueryOperator(task_id="copy", sql="select 2")'),
    "with ours": AIRFLOWS.format(
        imports="from airflow_governance.operators import MaskOperator",
        task='MaskOperator(task_id="copy", source="/in/a.csv", target="/out/a.parquet")',
    ),
}
PARSE = """
import sys, time
from airflow.dag_processing.dagbag import DagBag
loaded = time.process_time()
assert DagBag(sys.argv[1]).dags
print(time.process_time(), time.process_time() - loaded)
"""


def main():
    WORK.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=WORK) as home:
        set_up_airflow(Path(home))
        rounds = {name: [] for name in DAGS}
        for _ in range(ROUNDS):
            for name, text in DAGS.items():
                (file := Path(home) / "dags/bench.py").write_text(text)
                printed = subprocess.check_output([sys.executable, "-c", PARSE, file], text=True)
                rounds[name].append([*map(float, printed.splitlines()[-1].split())])
    theirs, ours = ([*map(statistics.median, zip(*each, strict=True))] for each in rounds.values())
    for what, one, other in zip(("whole process", "the file alone"), theirs, ours, strict=True):
        print(f"{what:15}{1000 * one:6.0f} ms of CPU, and {1000 * other:.0f} ms with ours: {other / one - 1:+.1%}")


if __name__ == "__main__":
    main()
