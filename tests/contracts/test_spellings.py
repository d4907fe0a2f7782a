"""Numbers and dates as a spreadsheet saves them."""

import pytest

from tests.contracts.harness import faults, of_things, run

# The first value of each is the only one above the maximum.
NUMBERS = {
    "german": ["1.210,50", "12,5", "1.000"],
    "french": ["1\N{NARROW NO-BREAK SPACE}210,50", "12,5", "-3"],
    "swiss": ["1'210.50", "12.5", "-3"],
    "brackets": ["1,210.50", "(3,000.25)", "7"],
    "sign_last": ["1210.5", "3000.25-", "7"],
    "dollars": ["$1,210", "($3,000)", "$7"],
    "euros": ["1.210,50 €", "-3.000,00 €", "7,00 €"],
}
DATES = {
    "short": ["31 Jan 2025", "1-FEB-2024", "3 Sept. 2024"],
    "long": ["May 3rd, 2025", "June 1, 2024", "Dec 9 2024"],
}


def faults_of(site, columns, kinds, maximum):
    rows = [columns, *zip(*columns.values(), strict=True)]
    source = site.write("things.csv", "".join(";".join(row) + "\n" for row in rows))
    properties = [
        {"name": name, "logicalType": kind, "logicalTypeOptions": {"maximum": maximum}}
        for name, kind in zip(columns, kinds, strict=False)
    ]
    return faults(run(site, of_things({"properties": properties}), source))


@pytest.mark.files
def test_a_column_that_is_spelt_alike_is_read_so(site):
    assert faults_of(site, NUMBERS, ["number"] * len(NUMBERS), 1200) == {f"{name}.maximum": 1 for name in NUMBERS}
    assert faults_of(site, DATES, ["date"] * 2, "2024-12-31") == {f"{name}.maximum": 1 for name in DATES}


@pytest.mark.files
def test_a_value_that_is_spelt_unlike_the_others_is_a_fault(site):
    columns = {"comma": ["1.5", "2,5", "3"], "dollar": ["$5", "6", "7"], "minus": ["-1", "(2)", "3"]}
    assert faults_of(site, columns, ["number"] * 3, 9) == {f"{name}.logicalType": 1 for name in columns}


@pytest.mark.files
def test_another_column_tells_what_the_mark_in_a_whole_number_is(site):
    seats, kinds = {"seats": ["1.200", "3", "15"]}, ["integer", "number"]
    assert faults_of(site, seats | {"price": ["1,5", "2", "3"]}, kinds, 1000) == {"seats.maximum": 1}
    for prices in (["1.5", "2", "3"], ["1", "2", "3"]):
        assert faults_of(site, seats | {"price": prices}, kinds, 1000) == {"seats.logicalType": 1}


@pytest.mark.files
def test_a_point_that_may_stand_between_thousands_is_named_as_unclear(site):
    weights, kinds = {"weight": ["1.234", "3", "15"]}, ["number"] * 2
    assert faults_of(site, weights | {"price": ["1.5", "2", "3"]}, kinds, 1000) == {}
    for prices in (["1,5", "2", "3"], ["1", "2", "3"]):
        assert faults_of(site, weights | {"price": prices}, kinds, 1000) == {"weight.logicalType": 1}


@pytest.mark.files
def test_times_with_am_and_pm_are_read(site):
    columns = {
        "us": ["1/31/2024 1:00 PM", "1/31/2024 12:59 PM", "1/31/2024 12:30:05 AM"],
        "iso": ["2024-01-31 11:00pm", "2024-01-31 11:00am", "2024-01-31 12:00pm"],
    }
    assert faults_of(site, columns, ["timestamp"] * 2, "2024-01-31 12:59:00") == {"us.maximum": 1, "iso.maximum": 1}


@pytest.mark.files
@pytest.mark.parametrize(
    ("spelling", "values", "found"),
    [
        (None, ["31.01.24", "31.01.83"], {"day.logicalType": 2}),
        ("dd.MM.yy", ["31.01.24", "31.01.83"], {"day.maximum": 1}),
        ("%d-%b-%y", ["31-Jan-25", "31-Jan-83", "31-Jan-24"], {"day.maximum": 1}),
        ("M/d/yy h:mm a", ["1/31/24 1:00 PM", "1/31/24 12:10 AM", "1/31/24 11:00 AM"], {"day.maximum": 1}),
    ],
)
def test_a_year_of_two_digits_is_read_only_by_a_format(site, spelling, values, found):
    options = {"maximum": "2024-01-31 12:00:00"} | ({"format": spelling} if spelling else {})
    properties = [{"name": "day", "logicalType": "timestamp", "logicalTypeOptions": options}]
    source = site.write("things.csv", "\n".join(["day", *values]))
    assert faults(run(site, of_things({"properties": properties}), source)) == found
