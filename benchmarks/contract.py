"""Time the test of one contract on Parquet beside datacontract-cli, Soda and pandera, in turns, and print the ratios.

usage: python -m benchmarks.contract [ROWS...]
"""

import os
import shutil
import statistics
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, peer, people, set_up_governance, timed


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
