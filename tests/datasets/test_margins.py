"""Rows around a table's data, and what is said of those that are left out."""

import pytest

from airflow_governance import File
from airflow_governance.datasets.files import margins, streams
from airflow_governance.model.errors import GovernanceError
from airflow_governance.reports.profile_text import profile_tables
from airflow_governance.reports.terminal import as_log_text

REPORT = """\
Stock;;
product;weight;price
;kg;[EUR]
pen;1;1.210,50
;;
;
ink;2;(3,25)
Total;;1.207,25
"""


def test_what_is_left_out_is_counted(site):
    source = site.write("a.csv", REPORT)
    assert site.mask(source) == {"product": ["pen", "ink"], "weight": [1, 2], "price": ["1.210,50", "(3,25)"]}
    notes = site.result.to_json()["notes"]
    assert notes == [
        "Rows above the header that were left out: 1.",
        "Rows of units that were left out: 1.",
        "Rows of empty cells that were left out: 2.",
        "Rows of totals that were left out: 1.",
    ]
    site.profile(source)
    assert all(note in as_log_text(profile_tables(site.result)) for note in notes)


def test_amounts_are_profiled_and_generalized_as_numbers(site):
    source = site.write("a.csv", REPORT)
    site.profile(source)
    assert site.columns["price"]["inferred_type"] == "decimal"
    site.rules("{when: {column: [price]}, mask: {generalize: {band: 100}}}")
    assert site.mask(source)["price"] == ["1200", "-100"]


def test_units_and_totals_are_data_when_told_so(site):
    assert site.mask(File(site.write("a.csv", REPORT), all_rows=True))["product"] == [None, "pen", "ink", "Total"]


@pytest.mark.parametrize(
    "rows",
    [
        ["Shell,5", "Eni,4", "Total,7"],
        ["Shell,5", "Total,5"],
        ["Shell,0.001", "Eni,0.005", "Total,0.003"],
        [",(null)", "Eni,4", "Aral,1"],
        ["Shell,5", "Eni,4", "Total,9", "Aral,1"],
        ["Shell,kg", "Eni,4", "Aral,1"],
        [",kg", "Eni,g", "Aral,t"],
    ],
)
def test_a_row_that_could_be_data_stays(site, rows):
    copy = site.mask(File(site.write("a.csv", "\n".join(["company,size", *rows])), header=True), "b.csv")
    assert copy["size"] == [row.split(",")[1] for row in rows]


def test_totals_are_added_up_over_all_of_a_long_file(site, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 512)
    text = "step,size\n" + "Sum,1\n" * 2000 + "Sum,2000\n"
    assert site.mask(File(site.write("a.csv", text), header=True))["size"] == [1] * 2000


def test_totals_that_do_not_add_up_are_not_guessed_at(site):
    with pytest.raises(GovernanceError, match="labelled as totals, but holds no sum"):
        site.mask(site.write("a.csv", REPORT.replace("1.207,25", "999")))


def test_one_sum_among_many_amounts_does_not_make_totals(site):
    with pytest.raises(GovernanceError, match="holds few sums"):
        site.mask(site.write("a.csv", "company,rank,sales,staff\nShell,1,50,9\nEni,2,70,8\nTotal,3,90,4\n"))


def test_the_header_of_a_pandas_series_is_no_row(site):
    assert site.mask(site.write("a.csv", ",0\n0,5\n1,7\n")) == {"column_1": [0, 1], "0": [5, 7]}


def test_a_first_row_of_plain_words_is_data_if_it_recurs_and_is_otherwise_remarked_on(site):
    copy = site.mask(site.write("a.csv", "think,say\n" + "walk,run\n" * 60 + "think,run\n"))
    assert len(copy["column_1"]) == 62
    assert list(site.mask(site.write("b.csv", "think,say\nwalk,run\n"))) == ["think", "say"]
    assert "--no-header" in site.result.to_json()["notes"][0]


def test_totals_are_added_up_in_only_the_first_pass(site, monkeypatch):
    passes, add_up = [], margins._which_add_up
    monkeypatch.setattr(margins, "_which_add_up", lambda *given: passes.append(given) or add_up(*given))
    assert site.mask(site.write("a.csv", REPORT))["product"] == ["pen", "ink"]
    assert len(passes) == 1
