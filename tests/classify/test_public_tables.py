import csv
import sqlite3
from collections import Counter
from contextlib import closing

import pytest

from airflow_governance.classify import judge_first_row
from airflow_governance.model.findings import FirstRow


def read(path):
    with path.open(newline="", encoding="utf-8") as file:
        header, *rows = csv.reader(file)
    return header, rows


def by_column(header, rows):
    return {name: [row[at] for row in rows if row[at] not in ("", None)] for at, name in enumerate(header)}


def left_clear(found):
    return " ".join(name for name, classes in found.items() if not classes)


def test_synthea_patients(sensitive, shared):
    found = sensitive(by_column(*read(shared / "data/samples/synthea/patients.csv")), table="patients")
    assert left_clear(found) == "Id SUFFIX STATE COUNTY HEALTHCARE_EXPENSES HEALTHCARE_COVERAGE"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Customer", "CustomerId Company State Country SupportRepId"),
        ("Employee", "EmployeeId Title ReportsTo HireDate State Country"),
        ("Genre", "GenreId Name"),
        ("Album", "AlbumId Title ArtistId"),
    ],
)
def test_chinook(sensitive, shared, table, expected):
    with closing(sqlite3.connect(f"file:{shared}/data/samples/Chinook.sqlite?immutable=1", uri=True)) as database:
        cursor = database.execute(f"select * from {table}")
        columns = by_column([column[0] for column in cursor.description], cursor.fetchall())
    assert left_clear(sensitive(columns, table=table)) == expected


@pytest.mark.parametrize(("blind", "least_f1"), [(False, 0.98), (True, 0.89)])
def test_labelled_tables(sensitive, shared, blind, least_f1):
    folder = shared / "data/columns"
    labels = {(row[0], row[1]): row[2] for row in read(folder / "labels.csv")[1]}
    counts = Counter()
    for file in {file for file, _ in labels}:
        header, rows = read(folder / file)
        names = [f"c{at + 1}" for at in range(len(header))] if blind else header
        assert judge_first_row(names, rows[:200]) in (FirstRow.NAMES, FirstRow.SENSITIVE_NAMES)
        found = sensitive(by_column(names, rows), table="" if blind else file.removesuffix(".csv"))
        for name, classes in zip(header, found.values(), strict=True):
            if labels[file, name] != "skip":
                counts[labels[file, name] != "none", bool(classes)] += 1
    hits, mistakes = counts[True, True], counts[True, False] + counts[False, True]
    assert 2 * hits / (2 * hits + mistakes) >= least_f1
