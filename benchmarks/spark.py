"""Time each job on this machine alone and on a local Spark, and print its fixed cost and its rate for each core.

usage: python -m benchmarks.spark [ROWS]
"""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.harness import HERE, PROGRAMS, WORK, people, set_up_governance

FEW = 10_000
SPARK = ("--spark", f"local[{os.cpu_count()}]")


def timed_with_descendants(*command):
    """Wall and CPU seconds. Nobody waits for Java and its Python workers, so they are watched while they run."""
    start, seconds = time.perf_counter(), {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            for each in (process, *process.children(recursive=True)):
                seconds[each.pid] = sum(each.cpu_times()[:2])
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"Failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, sum(seconds.values())


def jobs(source, scratch):
    policy, contract = HERE / "mask_people.policy.yaml", HERE / "contract_people.odcs.yaml"
    return {
        "mask CSV": ("mask", source.with_suffix(".csv"), f"{scratch}/{source.stem}/", "--policy", policy),
        "contract Parquet": ("contract", "test", contract, "--source", source),
        "profile Parquet": ("profile", source),
    }


def main(rows):
    sources = people(FEW), people(rows)
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        set_up_governance(Path(scratch))
        os.environ["PYSPARK_SUBMIT_ARGS"] = "--driver-memory 4g pyspark-shell"
        sizes = [jobs(source, scratch) for source in sources]
        print(f"Wall and CPU seconds for {FEW:,} and for {rows:,} rows, and the rows that a CPU second adds")
        for name in sizes[0]:
            for where, options in (("one machine", ()), ("Spark", SPARK)):
                few, many = (timed_with_descendants(PROGRAMS / "governance", *each[name], *options) for each in sizes)
                figures = "".join(f"{each:8.1f}" for each in (*few, *many))
                print(f"{name:18}{where:12}{figures}{(rows - FEW) / (many[1] - few[1]):12,.0f}", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3_000_000)
