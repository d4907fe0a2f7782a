"""Time `governance profile` as a whole process: on the benchmark table beside ydata-profiling, and on small tables.

usage: python -m benchmarks.profile [ROWS] [FOLDER_OF_CSV_FILES]
"""

import os
import statistics
import sys
import tempfile
from pathlib import Path

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, measure, peer, people, set_up_airflow, timed


def main(rows, folder):
    source = people(rows)
    jobs = {f"{rows:,} rows, Parquet": [source], f"{rows:,} rows, CSV": [source.with_suffix(".csv")]}
    if tables := sorted(folder.glob("*.csv")):
        jobs[f"{len(tables)} small tables"] = tables
    ours = []
    print(f"Median of {ROUNDS} on {os.cpu_count()} cores")
    with tempfile.TemporaryDirectory(dir=WORK) as home:
        set_up_airflow(Path(home))
        for name, sources in jobs.items():
            rounds = [timed([PROGRAMS / "governance", "profile", *sources, "--json"]) for _ in range(ROUNDS)]
            wall, cpu, peak = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name:26}{wall:6.2f} s{cpu:6.2f} s of CPU{peak:6.0f} MB")
            ours.append(wall)
    theirs, peak = measure(peer("ydata") / "python", HERE / "peers/profile_ydata.py", source)
    print(f"{'ydata, minimal, once':26}{theirs:6.2f} s{peak:21.0f} MB: we are {theirs / ours[0]:.1f}x as fast")


if __name__ == "__main__":
    main(
        int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000,
        Path(sys.argv[2]) if len(sys.argv) > 2 else HERE.parents[1] / "shared/data/columns",
    )
