"""Time scrubbing, and classifying a folder of CSV files, beside Presidio. Its model is installed with micromamba.

usage: python -m benchmarks.detect [FOLDER]
"""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow.csv
import pyarrow.parquet

from benchmarks.harness import HERE, PROGRAMS, ROUNDS, WORK, measure, people, set_up_airflow

FEW, MANY = 10_000, 1_000_000
POLICY = "policies: {bench: {rules: [{when: {column: notes}, mask: scrub}]}}"


def presidio_python():
    home = WORK / "presidio"
    if not home.exists():
        model = ["python=3.11", "spacy-model-en_core_web_lg"]
        subprocess.run(
            ["micromamba", "create", "--quiet", "--yes", "-p", home, "-c", "conda-forge", *model], check=True
        )
    packages = ["pandas", "presidio-analyzer", "presidio-anonymizer", "presidio-structured", "pyarrow"]
    install = [PROGRAMS / "uv", "pip", "install", "--quiet", "--compile-bytecode", "--python", home / "bin/python"]
    subprocess.run([*install, *packages], check=True)
    return home / "bin/python"


def write_notes(folder):
    notes = pyarrow.parquet.read_table(people(MANY), columns=["id", "notes"])
    for rows in (FEW, MANY):
        pyarrow.csv.write_csv(notes[:rows], folder / f"notes{rows}.csv")
    (folder / "policy.yaml").write_text(POLICY)


def our_seconds(*arguments):
    return statistics.median(measure(PROGRAMS / "governance", *arguments)[0] for _ in range(ROUNDS))


def main(tables):
    python = presidio_python()
    with tempfile.TemporaryDirectory(dir=WORK) as scratch:
        home = Path(scratch)
        set_up_airflow(home)
        write_notes(home)
        theirs, _ = measure(python, HERE / "peers/scrub_presidio.py", home / f"notes{FEW}.csv", home / "copy.parquet")
        print(f"Presidio scrubs {FEW:,} notes in {theirs:.1f} s, {FEW / theirs:,.0f} a second")
        for rows in (FEW, MANY):
            ours = our_seconds(
                "mask", home / f"notes{rows}.csv", home / "copy.parquet", "--policy", home / "policy.yaml"
            )
            print(
                f"We scrub {rows:,} in {ours:.1f} s, {rows / ours:,.0f} a second: {rows / ours / (FEW / theirs):.0f}x"
            )
        if tables:
            theirs, _ = measure(python, HERE / "peers/classify_presidio.py", *tables)
            ours = our_seconds("profile", *tables, "--json")
            print(f"{len(tables)} tables: Presidio {theirs:.1f} s, our profile {ours:.1f} s: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main(sorted(Path(sys.argv[1]).glob("*.csv")) if len(sys.argv) > 1 else [])
