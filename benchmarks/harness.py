"""What the benchmarks share: the peers' environments, the table of people, and timing a whole process."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE.parent / ".bench"
PROGRAMS = Path(sys.executable).parent
ROUNDS = 3
PACKAGES = {
    "peers": ["cryptography", "faker", "numpy", "pandas", "polars", "psycopg[binary]", "pyarrow", "sqlalchemy"],
    "datacontract": ["datacontract-cli[duckdb,parquet]==1.2.8"],
    "soda": ["soda-core==4.28.0", "soda-duckdb==4.28.0"],
    "pandera": ["pandera[polars]==0.37.1"],
    "ydata": ["fg-data-profiling==4.20.*", "pyarrow", "setuptools"],
}


def peer(name):
    """The folder of a peer's programs. They can't share an environment."""
    python = WORK / name / "bin/python"
    if not python.exists():
        subprocess.run([PROGRAMS / "uv", "venv", "--quiet", "--python", sys.executable, WORK / name], check=True)
    install = [PROGRAMS / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", python]
    subprocess.run([*install, *PACKAGES[name]], check=True)
    return python.parent


def peers_python():
    """For the scripts that use only pandas and its like."""
    return peer("peers") / "python"


def people(rows):
    """The Parquet file. The same rows are beside it as CSV."""
    path = WORK / f"people_{rows}.parquet"
    if not path.exists():
        subprocess.run([peers_python(), HERE / "make_people.py", str(rows), path.with_suffix("")], check=True)
    return path


def set_up_governance(home):
    for name in [name for name in os.environ if name.startswith(("AIRFLOW", "OPENLINEAGE", "PYTHONDONTWRITEBYTECODE"))]:
        del os.environ[name]
    os.environ.update(AIRFLOW_HOME=str(home), AIRFLOW__CORE__LOAD_EXAMPLES="False", SODA_CORE_TELEMETRY_ENABLED="false")
    measure(PROGRAMS / "governance", "init")


def set_up_airflow(home):
    set_up_governance(home)
    measure(PROGRAMS / "airflow", "db", "migrate")
    (home / "dags").mkdir()


def measure(*command):
    """Wall seconds and peak megabytes of a whole process."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def timed(command):
    """Wall seconds, CPU seconds and peak megabytes. A program that finds a fault ends the benchmark."""
    before = cpu_seconds()
    seconds, megabytes = measure(*command)
    return seconds, cpu_seconds() - before, megabytes


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
