"""Time each command on 10,000 rows beside datacontract-cli on the small contract, in turns.

usage: python -m benchmarks.small
"""

import os
import shutil
import statistics
import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, peer, people, set_up_governance, timed
from benchmarks.mask import POLICY

ROWS = 10_000
COMMANDS = {
    "--help": [],
    "profile": ["people.csv"],
    "mask": ["people.csv", "copy.parquet", "--policy", POLICY],
    "decrypt": ["copy.parquet", "restored.parquet", "--reason", "Benchmark"],
    "rule test": ["quantity > 0 AND ssn matches_format '999-99-9999'", "people.parquet"],
    "contract test": ["people.odcs.yaml"],
    "discover": ["./", "--include", "people*"],
    "search": ["PII"],
    "tag": ["people.csv", "order_ref", "PII", "--reason", "Benchmark"],
    "explain": ["copy.parquet", "email"],
}


def main():
    source = people(ROWS)
    commands = {"datacontract-cli": [peer("datacontract") / "datacontract", "test", "people.odcs.yaml"]}
    commands |= {name: [PROGRAMS / "governance", *name.split(), *rest] for name, rest in COMMANDS.items()}
    with tempfile.TemporaryDirectory(dir=WORK) as home, tempfile.TemporaryDirectory(dir=WORK) as data, chdir(data):
        set_up_governance(Path(home))
        os.link(source, "people.parquet")
        os.link(source.with_suffix(".csv"), "people.csv")
        shutil.copy(HERE / "contract_people.odcs.yaml", "people.odcs.yaml")
        rounds = [{name: timed(command) for name, command in commands.items()} for _ in range(ROUNDS)]
    runs = {name: zip(*(each[name] for each in rounds), strict=True) for name in commands}
    medians = {name: [*map(statistics.median, figures)] for name, figures in runs.items()}
    print(f"{ROWS:,} rows, median of {ROUNDS} on {os.cpu_count()} cores")
    for name, (wall, cpu, peak) in medians.items():
        ratio = wall / medians["datacontract-cli"][0]
        print(f"{name:18}{wall:6.2f} s{cpu:6.2f} s of CPU{peak:6.0f} MB{ratio:6.2f}x datacontract-cli's time")


if __name__ == "__main__":
    main()
