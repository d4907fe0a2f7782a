"""Made-up rows, enough for several tasks."""

import datetime as dt
from decimal import Decimal

import pyarrow as pa

from airflow_governance.jobs.opening import opened
from airflow_governance.model.sources import as_source

ROWS = 300


def people():
    rows = range(ROWS)
    return {
        "id": list(rows),
        "email": [f"kim{n}@example.org" if n % 50 else None for n in rows],
        "ssn": [f"312-58-{1000 + n}" for n in rows],
        "birth_date": [dt.date(1950, 1, 1) + dt.timedelta(61 * n) for n in rows],
        "plan": [("free", "pro", "N/A")[n % 3] for n in rows],
        "amount": [Decimal(n * 37 % 500) / 4 + Decimal("0.00") for n in rows],
        "status": ['sent,\n"twice"' if n % 7 else "open" for n in rows],
    }


def rows_in(site, source):
    """As this package reads them."""
    with opened(site.hook.workspace(), as_source(source)) as dataset:
        return pa.Table.from_batches(dataset.batches()).to_pydict()


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
