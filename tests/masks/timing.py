"""CPU seconds that each mask takes for a million values, on one thread: `python -m tests.masks.timing`."""

import time

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.masks import parse_mask
from airflow_governance.protect.restoring import Restorer
from tests.masks.applying import subkeys

VALUES, BATCH = 1_000_000, 2**16
MASKS = [
    ("replace", "ssn"),
    ("redact", "ssn"),
    ({"redact": {"keep_last": 4}}, "ssn"),
    ({"redact": {"pattern": r"\d+"}}, "ssn"),
    ({"random": {"min": 1, "max": 99}}, "number"),
    ("encrypt", "ssn"),
    ({"generalize": {"to": "year"}}, "date"),
    ({"generalize": {"band": 10}}, "number"),
    ({"fake": {"kind": "first_name"}}, "ssn"),
    ({"fake": {"kind": "email"}}, "ssn"),
    ("hash", "ssn"),
    ("encrypt_deterministic", "ssn"),
    ("encrypt_format", "ssn"),
    ({"shift_date": {"per": "id"}}, "date"),
    ("shuffle", "ssn"),
]


def table(different):
    numbers = pa.array(100_000_000 + np.random.default_rng(0).permutation(VALUES) % different)
    ssn = pc.replace_substring_regex(numbers.cast(pa.string()), r"(...)(..)(....)", r"\1-\2-\3")
    return pa.table(
        {"number": numbers, "ssn": ssn, "date": pa.array(numbers.to_numpy() % 30_000, pa.int32()).cast(pa.date32())}
    )


def timed(work, items):
    start = time.process_time()
    results = [work(*each) for each in items]
    return f"{time.process_time() - start:.2f}", results


def seconds(written, column, rows):
    mask = parse_mask(written).fitted(rows[column].type)
    batches = rows.to_batches(max(BATCH, mask.rows_at_once))
    taken, results = timed(
        mask.bind(subkeys()), [[each[column], *[each["number"]] * len(mask.reads)] for each in batches]
    )
    if mask.gives_text and "reversibility" in mask.keeps:
        back, _ = timed(Restorer(subkeys(), ["c"], False), [[pa.record_batch({"c": each})] for each in results])
        return f"{taken}, and {back} to open"
    return taken


if __name__ == "__main__":
    tables = table(VALUES), table(1000)
    for written, column in MASKS:
        print(f"| `{parse_mask(written)}` | {' | '.join(seconds(written, column, each) for each in tables)} |")
