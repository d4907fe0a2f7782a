"""One suite over every kind of file and database: the same rows give the same figures."""

import datetime as dt
import random
import statistics
from collections import Counter
from decimal import Decimal

import numpy as np
import pytest

from airflow_governance.quality.in_duckdb import DuckDbEngine
from tests.support.stores import STORES


@pytest.fixture(autouse=True)
def databases_do_their_own_work(store, monkeypatch):
    if store.kind in ("sqlite", "postgres", "mariadb"):
        monkeypatch.setattr(DuckDbEngine, "load", lambda *_: pytest.fail("the rows were streamed"))


def counted(entries):
    return [(each["value"], each["count"]) for each in entries]


def test_numbers(store):
    draw = random.Random(1)
    columns = {
        "quantity": [draw.choice([None, *range(1, 8)]) for _ in range(400)],
        "weight": [round(draw.gauss(0, 50), 3) for _ in range(400)],
        "price": [Decimal(draw.randrange(100, 99_999)).scaleb(-2) for _ in range(400)],
        "serial": [2**62 + 2 * step + 1 for step in range(400)],
    }
    profile = store.profile(columns)
    assert [each["inferred_type"] for each in profile.values()] == ["integer", "decimal", "decimal", "integer"]
    for name in ("quantity", "weight", "price"):
        values, found = [float(each) for each in columns[name] if each is not None], profile[name]
        once = sum(count == 1 for count in Counter(values).values())
        assert (found["count"], found["nulls"]) == (len(values), 400 - len(values))
        assert (found["distinct"], found["unique"]) == (len(set(values)), once)
        assert found["uniqueness"] == len(set(values)) / len(values)
        spread = found["distribution"]
        assert (spread["min"], spread["max"]) == (min(values), max(values))
        assert spread["mean"] == pytest.approx(statistics.fmean(values), rel=1e-9)
        shares = [0.05, 0.25, 0.5, 0.75, 0.95]
        assert spread["quantiles"] == {str(each): np.quantile(values, each, method="inverted_cdf") for each in shares}
        edges = [spread["histogram"][0]["start"], *(each["end"] for each in spread["histogram"])]
        assert [each["count"] for each in spread["histogram"]] == list(np.histogram(values, edges)[0])
    assert dict(counted(profile["quantity"]["frequent_values"])) == Counter(filter(None, columns["quantity"]))
    assert len(profile["quantity"]["distribution"]["histogram"]) == 7
    serial = profile["serial"]
    assert (serial["distinct"], serial["distribution"]["min"], serial["distribution"]["max"]) == (
        400,
        2**62 + 1,
        2**62 + 799,
    )


def test_dates_and_times(store):
    days = [dt.date(1969, 12, 1) + dt.timedelta(days=step) for step in range(99)]
    times = [dt.datetime(2024, 2, 28, 23) + dt.timedelta(minutes=step) for step in range(99)]
    profile = store.profile({"shipped_on": days, "created_at": times})
    day, time = (profile[name]["distribution"] for name in ("shipped_on", "created_at"))
    assert [each["inferred_type"] for each in profile.values()] == ["date", "timestamp"]
    assert (day["min"], day["quantiles"]["0.5"], day["mean"], day["max"]) == (
        "1969-12-01",
        "1970-01-19",
        "1970-01-19",
        "1970-03-09",
    )
    assert day["histogram"][0] == {"start": "1969-12-01", "end": "1969-12-06", "count": 5}
    assert (time["min"], time["mean"], time["max"]) == (
        "2024-02-28T23:00:00",
        "2024-02-28T23:49:00",
        "2024-02-29T00:38:00",
    )


def test_text_is_compared_by_its_characters(store):
    kinds = ["pro"] * 30 + ["Pro"] * 21 + ["pro "] * 20 + ["prö"] * 19 + ["東京-7😀"] * 5 + [""] * 3 + [None] * 2
    (found,) = list(store.profile({"id": list(range(100)), "plan": kinds}).values())[1:]
    assert (found["inferred_type"], found["count"], found["nulls"], found["distinct"]) == ("text", 95, 5, 5)
    assert counted(found["frequent_values"]) == [("pro", 30), ("Pro", 21), ("pro ", 20)]
    assert counted(found["formats"]) == [("aaa", 30), ("Aaa", 21), ("aaa ", 20), ("aax", 19), ("xx-9x", 5)]
    assert found["lengths"] == {"min": 3, "max": 5, "mean": 3.32}
    assert found["distribution"] is None


def test_text_that_stands_for_something_else(store):
    profile = store.profile(
        {
            "weight": [str(step / 2) for step in range(48)] + ["N/A", "heavy"],
            "shipped_on": [f"2024-02-{1 + step % 29:02}" for step in range(49)] + ["2023-02-29"],
            "is_paid": ["true", "false"] * 25,
            "batch": [f"{step:04}" for step in range(50)],
        }
    )
    assert [each["inferred_type"] for each in profile.values()] == ["decimal", "date", "boolean", "text"]
    assert profile["weight"]["distribution"]["max"] == 23.5
    assert profile["shipped_on"]["distribution"]["max"] == "2024-02-29"
    assert counted(profile["is_paid"]["frequent_values"]) == [("false", 25), ("true", 25)]
    assert (counted(profile["batch"]["formats"]), profile["batch"]["distribution"]) == ([("9999", 50)], None)


def test_other_notations_are_read_unless_they_could_mean_two_things(store):
    days = [dt.date(2024, 1, 5) + dt.timedelta(days=10 * step) for step in range(30)]
    profile = store.profile(
        {
            "a": [f"{day.month}/{day.day}/{day.year} 9:05" for day in days],
            "b": [f" {day:%d.%m.%Y}" for day in days[:-1]] + ["30.02.2024"],
            "c": [f"{day:%Y/%m/%d}" for day in days],
            "d": [f"{step},05" for step in range(30)],
            "e": [f"{step * 99_999:,}" for step in range(30)],
            "f": ["01/02/2024", "01/03/2024"] * 15,
            "g": ["1,234", "5,678"] * 15,
        }
    )
    spreads = [each["distribution"] for each in profile.values()]
    assert [each and (each["min"], each["max"]) for each in spreads] == [
        ("2024-01-05T09:05:00", "2024-10-21T09:05:00"),
        ("2024-01-05", "2024-10-11"),
        ("2024-01-05", "2024-10-21"),
        (0.05, 29.05),
        (0, 2_899_971),
        None,
        None,
    ]
    assert [name for name, each in profile.items() if each["findings"]] == ["b"]


def test_empty_equal_and_long_columns(store):
    long = ["lorem ipsum " * 3000 + ending for ending in ("a", "b", "b") * 10]
    profile = store.profile({"nothing": [None] * 30, "same": [0.5] * 30, "body": long})
    assert profile["nothing"].items() >= {"inferred_type": "empty", "nulls": 30, "distinct": 0, "score": 1}.items()
    assert profile["same"]["distribution"]["histogram"] == [{"start": 0.5, "end": 1.5, "count": 30}]
    assert counted(profile["same"]["frequent_values"]) == [(0.5, 30)]
    body = profile["body"]
    assert body["findings"] == []
    assert (body["distinct"], body["lengths"]["max"], body["formats"], body["frequent_values"]) == (2, 36_001, [], [])


def test_numbers_near_the_limits_of_a_double(store):
    found = store.profile({"weight": [1.7e308, -1.7e308, 5e-324, 1.5, 2.5] + [2.0] * 25})["weight"]
    assert (found["distinct"], found["distribution"]["min"], found["distribution"]["max"]) == (6, 0, 2.5)


@pytest.mark.parametrize("store", [each for each in STORES if each != "jsonl"], indirect=True)
def test_a_table_with_no_rows_has_no_score(store):
    assert store.profile({"a": [], "b": []})["a"].items() >= {"count": 0, "uniqueness": None}.items()
    assert store.site.result.dataset.score is None


def test_odd_column_names(store):
    names = ["select", "two words", 'a"b', "50%", "%s", ":x", "größe", "c0", "v", "n", "source", "it's", "a.b"]
    profile = store.profile({name: [position, 100, 100] for position, name in enumerate(names)})
    assert {name: each["distribution"]["min"] for name, each in profile.items()} == {
        name: position for position, name in enumerate(names)
    }
