"""Test one contract on data with planted faults, here and in datacontract-cli, and print where the two differ.

usage: python -m benchmarks.contract_agreement
"""

import datetime as dt
import json
import shutil
import subprocess
import tempfile
from collections import defaultdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import yaml

from benchmarks.harness import HERE, PROGRAMS, peer, set_up_governance

CUSTOMERS, ORDERS = 1_000, 5_000
# What we call datacontract-cli's kinds of checks. It makes two of a primary key, and two of an exclusive bound.
OUR_KEYS = {
    "field_is_present": "present",
    "field_type": "logicalType",
    "field_required": "required",
    "field_unique": "unique",
    "field_primary_key_required": "primaryKey",
    "field_primary_key_unique": "primaryKey",
    "field_regex": "pattern",
    "field_min_length": "minLength",
    "field_max_length": "maxLength",
    "field_minimum": "minimum",
    "field_maximum": "maximum",
    "field_not_equal": "exclusiveMinimum",
    "field_relationships": "relationship",
}


def write_shop(folder):
    now = dt.datetime.now(dt.UTC).replace(tzinfo=None)
    customers = [
        {
            "id": number,
            "email": f"customer{number}@example.org",
            "phone": f"+1 202 555 {number:04}",
            "country": ("DE", "FR", "NO", "US")[number % 4],
            "updated_at": now - dt.timedelta(days=3, hours=number),
        }
        for number in range(CUSTOMERS)
    ]
    orders = [
        {
            "id": number,
            "customer_id": number % CUSTOMERS,
            "basket": number,
            "sku": f"SKU-{number % 300:05}",
            "quantity": 1 + number % 5,
            "amount": 5.25 + number % 200,
            "voucher": None if number % 10 else f"V{number}",
            "placed_at": now - dt.timedelta(hours=2, minutes=number),
            "shipped_at": now,
        }
        for number in range(ORDERS)
    ]
    for rows, places, change in [
        (customers, [1, 2], {"email": None}),
        (customers, [3, 4, 5], {"email": "shared@example.org"}),
        (customers, [6], {"email": "no address"}),
        (customers, range(10, 50), {"phone": None}),
        (customers, range(50, 70), {"phone": "N/A"}),
        (customers, [70, 71], {"country": "USA"}),
        (customers, [72], {"country": "de"}),
        (orders, [1], {"id": 2}),
        (orders, [3, 4, 5], {"customer_id": -1}),
        (orders, [1006], {"basket": 6}),
        (orders, [7, 8], {"sku": "SKU-12"}),
        (orders, [9], {"quantity": 0}),
        (orders, [11, 12], {"amount": 0.0}),
        (orders, [13], {"amount": 25_000.0}),
        (orders, [21, 22, 23], {"voucher": "V10"}),
        (orders, [24, 25, 26, 27], {"shipped_at": dt.datetime(2000, 1, 1)}),
    ]:
        for place in places:
            rows[place] |= change
    for name, rows in {"customers": customers, "orders": orders}.items():
        pq.write_table(pa.Table.from_pylist(rows), folder / f"{name}.parquet")


def ours(contract):
    """Each check's status and value."""
    done = subprocess.run([PROGRAMS / "governance", "contract", "test", contract, "--json"], capture_output=True)
    checks = json.loads(done.stdout)["checks"]
    return {(each["dataset"], each["name"]): (each["status"], each["value"]) for each in checks}


def theirs(contract):
    report = contract.with_suffix(".json")
    command = [peer("datacontract") / "datacontract", "test", contract, "--output", report, "--output-format", "json"]
    subprocess.run(command, capture_output=True, cwd=contract.parent)
    parts = defaultdict(list)
    for check in json.loads(report.read_text())["checks"]:
        own = check["qualityId"] or yaml.safe_load(check["qualityDefinition"] or "{}").get("name")
        figures = check["diagnostics"] or {}
        name = own or f"{check['field']}.{OUR_KEYS[check['type']]}"
        parts[check["model"], name].append((check["result"], figures.get("percent", figures.get("value"))))
    return {name: min(results, key=lambda each: each[0] == "passed") for name, results in parts.items()}


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        set_up_governance(folder)
        write_shop(folder)
        contract = Path(shutil.copy(HERE / "contract_shop.odcs.yaml", folder))
        here, there = ours(contract), theirs(contract)
    groups = defaultdict(list)
    for name, (status, value) in here.items():
        their_status, their_value = there[name]
        if their_status == "warning":
            group = "not checked by datacontract-cli"
        elif status != their_status:
            group = "another verdict"
        else:
            group = "another figure" if None not in (value, their_value) and value != their_value else f"both {status}"
        groups[group].append(name)
    for group, names in sorted(groups.items(), reverse=True):
        print(f"{len(names):3} of {len(here)} checks: {group}")
        for name in names if group.startswith("another") else ():
            print(f"      {'.'.join(name):30} here {here[name]}, there {there[name]}")


if __name__ == "__main__":
    main()
