"""Time masking beside a pandas script that applies the same masks, in turns, and print the ratios.

usage: python -m benchmarks.mask [ROWS]
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / ".bench"
PROGRAMS = Path(sys.executable).parent
POLICY = HERE / "mask_people.policy.yaml"
ROUNDS = 3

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


def peers_python():
    """The peers live in an environment of their own."""
    python = WORK / "peers/bin/python"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", WORK / "peers"], check=True)
    packages = ["cryptography", "faker", "numpy", "pandas", "polars", "pyarrow"]
    install = [PROGRAMS / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python, *packages]
    subprocess.run(install, check=True)
    return python


def measure(*command):
    """Wall seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def measure_task(home):
    """The seconds that the operator ran, its imports included, and the peak megabytes of Airflow with it."""
    _, megabytes = measure(PROGRAMS / "airflow", "dags", "test", "bench")
    return float((home / "dags/bench.seconds").read_text()), megabytes


def set_up_airflow(home):
    for name in [name for name in os.environ if name.startswith(("AIRFLOW", "OPENLINEAGE", "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    os.environ.update(AIRFLOW_HOME=str(home), AIRFLOW__CORE__LOAD_EXAMPLES="False")
    measure(PROGRAMS / "airflow", "db", "migrate")
    measure(PROGRAMS / "governance", "init")
    (home / "dags").mkdir()


def main(rows):
    python, source = peers_python(), WORK / f"people_{rows}.csv"
    if not source.exists():
        subprocess.run([python, HERE / "make_people.py", str(rows), source.with_suffix("")], check=True)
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
