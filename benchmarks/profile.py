"""Time `governance profile` as a whole process: on the benchmark table, and on a folder of small tables.

usage: python -m benchmarks.profile [ROWS] [FOLDER_OF_CSV_FILES]
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.mask import HERE, PROGRAMS, ROUNDS, WORK, measure, peers_python, set_up_airflow


def cpu_seconds():
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def time_profile(sources):
    """Wall seconds, CPU seconds and peak megabytes."""
    before = cpu_seconds()
    seconds, megabytes = measure(PROGRAMS / "governance", "profile", *sources, "--json")
    return seconds, cpu_seconds() - before, megabytes


def main(rows, folder):
    people = WORK / f"people_{rows}.parquet"
    if not people.exists():
        subprocess.run([peers_python(), HERE / "make_people.py", str(rows), people.with_suffix("")], check=True)
    jobs = {f"{rows:,} rows, Parquet": [people], f"{rows:,} rows, CSV": [people.with_suffix(".csv")]}
    if tables := sorted(folder.glob("*.csv")):
        jobs[f"{len(tables)} small tables"] = tables
    print(f"Median of {ROUNDS} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(dir=WORK) as home:
        set_up_airflow(Path(home))
        for name, sources in jobs.items():
            wall, cpu, peak = map(statistics.median, zip(*(time_profile(sources) for _ in range(ROUNDS)), strict=True))
            print(f"{name:26}{wall:6.2f} s{cpu:6.2f} s of CPU{peak:6.0f} MB")


if __name__ == "__main__":
    main(
        int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000,
        Path(sys.argv[2]) if len(sys.argv) > 2 else HERE.parents[1] / "shared/data/columns",
    )
