"""Each kind of finding, on every kind of file and database."""

import datetime as dt
import random

import pytest

from airflow_governance import Table
from airflow_governance.model.errors import UsageError


def findings(profile):
    found = {name: {each["kind"]: each["cells"] for each in column["findings"]} for name, column in profile.items()}
    return {name: kinds for name, kinds in found.items() if kinds}


def planted(clean, *faults):
    return [*map(clean, range(200 - len(faults))), *faults]


FAULTY = {
    "id": planted(lambda n: n, 7, 7, 8),
    "email": planted(lambda n: f"user{n}@example.org", "nobody", "Kim@Example.org"),
    "weight": planted(lambda n: str(10 + n % 50), "heavy", "12 kg", "9999", "-9999"),
    "sku": planted(lambda n: f"{n % 90:03}-AB", "12-AB", "AB-012"),
    "shipped_on": planted(lambda n: dt.date(2024, 1, 1) + dt.timedelta(days=n), dt.date(1900, 1, 1), None, None),
    "colour": planted(lambda n: [None, "red", "Écru"][n % 3], "N/A", "null", " ", "RED", "écru", "red "),
}


def test_planted_faults_are_found_and_a_cell_counts_once(store):
    profile = store.profile(FAULTY)
    assert findings(profile) == {
        "id": {"duplicates": 3},
        "email": {"wrong_class": 1, "mixed_case": 1},
        "weight": {"wrong_type": 2, "outliers": 2},
        "sku": {"wrong_format": 2},
        "shipped_on": {"outliers": 1, "missing_values": 2},
        "colour": {"mixed_missing": 3, "mixed_case": 3},
    }
    flawed = [3, 2, 4, 2, 3, 6]
    assert [each["score"] for each in profile.values()] == [1 - count / 200 for count in flawed]
    assert store.site.result.dataset.score == pytest.approx(1 - sum(flawed) / 1200)


def test_a_cell_with_several_findings_counts_once(store):
    ssn = planted(lambda n: f"312-58-{n + 1:04}", "312-58-77", "312-58-77", "312-58-0001", "N/A", None)
    profile = store.profile({"id": list(range(200)), "ssn": ssn})
    assert findings(profile) == {
        "ssn": {"wrong_class": 2, "wrong_format": 2, "duplicates": 2, "missing_values": 2, "mixed_missing": 1}
    }
    assert profile["ssn"]["score"] == 1 - 5 / 200


def test_a_pattern_that_only_re2_reads_gives_the_same_count(store):
    store.site.policy(r"data_classes: {badge: {pattern: '(?i:emp)\pL\d+'}, locker: {pattern: 'L.\d\w\S'}}")
    columns = {
        "a": planted(lambda n: f"EMPé{n % 9}", "EMP-1"),
        "b": planted(lambda n: f"Lé{n % 9}a!", "Lé٣a!", "Lé1é!"),
    }
    assert findings(store.profile(columns)) == {"a": {"wrong_class": 1}, "b": {"wrong_class": 2}}


@pytest.mark.parametrize("store", ["csv"], indirect=True)
def test_a_pattern_added_to_a_built_in_class_counts_as_its_shape(store):
    store.site.policy("data_classes: {email: {pattern: '[a-z]+ at [a-z]+'}}")
    emails = planted(lambda n: f"user{n}@example.org", "kim at example", "nobody")
    assert findings(store.profile({"email": emails})) == {"email": {"wrong_class": 1}}


@pytest.mark.files
def test_ordinary_data_raises_no_alarm(site):
    draw, rows = random.Random(2), range(5000)
    columns = {
        "id": [1000 + n for n in rows],
        "amount": [round(draw.lognormvariate(3, 1.5), 2) for _ in rows],
        "refund": [draw.expovariate(0.01) if draw.random() < 0.03 else 0 for _ in rows],
        "cost": [f"${draw.uniform(9.7, 99):.2f}" for _ in rows],
        "ticket": [f"T-{5100 + n}" for n in rows],
        "status": ["active" if draw.random() < 0.98 else "on hold" for _ in rows],
        "region": [draw.choice(["NA", "EU", "APAC", ""]) for _ in rows],
        "severity": [draw.choice(["None", "Mild", "Severe", ""]) for _ in rows],
        "created_at": [dt.datetime(2024, 1, 1) + dt.timedelta(seconds=draw.randrange(10**6)) for _ in rows],
    }
    lines = [",".join(map(str, row)) + "\n" for row in (columns, *zip(*columns.values(), strict=True))]
    site.profile(site.write("clean.csv", "".join(lines)))
    assert findings(site.columns) == {}
    assert site.result.dataset.score == 1


def test_chinook_raises_no_alarm(site, shared):
    site.sqlite(path=shared / "data/samples/Chinook.sqlite")
    found = {}
    for table in ("Album", "Artist", "Employee", "Genre", "Invoice", "InvoiceLine", "PlaylistTrack", "Customer"):
        site.profile(Table(table, "db"))
        found |= findings(site.columns)
    # One customer of 59 does lack a phone.
    assert found == {"Phone": {"missing_values": 1}}


@pytest.mark.parametrize("store", ["parquet"], indirect=True)
def test_ignored_findings_are_listed_and_do_not_count(store):
    store.site.policy("""
        datasets:
          things: {ignore: {WEIGHT: outliers, "*": [mixed_case]}}
          others: {ignore: {"*": "*"}}
    """)
    profile = store.profile(FAULTY, ignore={"sku": "*", "id": ["duplicates"]})
    assert [round(200 * (1 - each["score"])) for each in profile.values()] == [0, 1, 2, 0, 3, 3]
    assert {each["kind"]: each["ignored"] for each in profile["weight"]["findings"]} == {
        "wrong_type": False,
        "outliers": True,
    }


def test_a_misspelt_kind_is_refused(site):
    source = site.write("a.csv", "id\n1\n")
    with pytest.raises(UsageError, match=r"no kind of finding 'outlier'\. Did you mean 'outliers'"):
        site.profile(source, ignore={"id": "outlier"})
    with pytest.raises(UsageError, match="by column"):
        site.profile(source, ignore=["outliers"])
    site.policy("datasets:\n  a:\n    ignore:\n      id:\n        - outliers\n        - duplicate\n")
    with pytest.raises(UsageError, match="line 6: There is no kind of finding 'duplicate'"):
        site.profile(source)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (planted(lambda n: f"{n}.25", "1,234", "oops", "999999"), {"wrong_type": 2, "outliers": 1}),
        (planted(lambda n: f"2024-05-{n % 28 + 1:02}", "03/04/2024", "2024-13-45"), {"wrong_type": 2}),
        (planted(lambda n: f"{n}.5", *["oops"] * 40), {"wrong_type": 40}),
        (planted(lambda n: str(n % 5 + 1), "99999"), {"outliers": 1}),
        (planted(lambda n: f"2024-05-{n % 28 + 1:02}", "9999-12-31"), {}),
        (planted(lambda n: f"{n % 80 + 10}x34", "12x120"), {}),
    ],
)
def test_one_odd_cell_neither_hides_the_others_nor_is_always_a_fault(store, values, expected):
    assert findings(store.profile({"id": list(range(200)), "reading": values})).get("reading", {}) == expected
