"""Time masking beside a pandas script that applies the same masks, in turns, and print the ratios.

usage: python -m benchmarks.mask [ROWS]
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, measure, peers_python, people, set_up_airflow

POLICY = HERE / "mask_people.policy.yaml"

DAG = """
import pathlib, time
from airflow.sdk import DAG
from airflow_governance.operators import MaskOperator

class Timed(MaskOperator):
    def execute(self, context):
        start = time.perf_counter()
        super().execute(context)
        pathlib.Path(__file__).with_suffix(".seconds").write_text(str(time.perf_counter() - start))

with DAG("bench"):
    Timed(task_id="mask", source={source!r}, target={target!r}, policy={policy!r})
"""


def measure_task(home):
    """The seconds that the operator ran, its imports included, and the peak megabytes of Airflow with it."""
    _, megabytes = measure(PROGRAMS / "airflow", "dags", "test", "bench")
    return float((home / "dags/bench.seconds").read_text()), megabytes


def main(rows):
    python, source = peers_python(), people(rows).with_suffix(".csv")
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        home, target = Path(scratch), f"{scratch}/copy.parquet"
        set_up_airflow(home)
        (home / "dags/bench.py").write_text(DAG.format(source=str(source), target=target, policy=str(POLICY)))
        contenders = {
            "pandas script": lambda: measure(python, HERE / "peers/mask_pandas.py", source, target),
            "governance mask": lambda: measure(PROGRAMS / "governance", "mask", source, target, "--policy", POLICY),
            "with no policy": lambda: measure(PROGRAMS / "governance", "mask", source, target),
            "MaskOperator": lambda: measure_task(home),
        }
        rounds = [{name: run() for name, run in contenders.items()} for _ in range(ROUNDS)]
    seconds = {name: statistics.median(each[name][0] for each in rounds) for name in contenders}
    print(f"{rows:,} rows, CSV to Parquet, median of {ROUNDS} on {os.cpu_count()} cores")
    for name in contenders:
        peak = max(each[name][1] for each in rounds)
        print(f"{name:18}{seconds[name]:6.2f} s{peak:7.0f} MB{seconds['pandas script'] / seconds[name]:6.1f}x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
