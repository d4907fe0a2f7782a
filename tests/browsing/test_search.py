"""Free text and the query language, on both kinds of catalog."""

import csv
import io
import random

import pytest

from airflow_governance import File
from airflow_governance.catalog.browsing.search import Search
from airflow_governance.jobs.browsing.search import search
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_NAME_BYTES
from airflow_governance.model.paging import Window
from tests.support import crm

POLICY = """
    classifications: {Licensed: {parent: PII}, Temporary: {parent: null}}
    terms: {Customer Plan: {}}
"""
FOUND = {
    "PII": "copy.email mart_pay.c1 mart_pay.c2 payroll.ssn payroll.visits people.email",
    "licensed": "payroll.visits",
    "Government ID": "mart_pay.c2 payroll.ssn",
    "customer plan": "copy.plan mart_pay.plan people.plan",
    "email": "copy.email mart_pay.c1 people.email",
    "column where isa PII and not masked and dataset.name like 'mart*' orderby name limit 1": "mart_pay.c1",
    "COLUMNS WHERE ISA pii AND Masked": "copy.email",
    "column where mask = hash": "copy.email",
    "column where isa Temporary and not sensitive and not inherited": "people.visits",
    "column where inherited and dataset isa ssn and not term = 'Customer Plan'": "mart_pay.c1 mart_pay.c2",
    "column where waiting": "payroll.ssn people.email",
    "where name in (ssn, 'C1') or (name like 'e?ail' and dataset.kind = file)": "copy.email mart_pay.c1 payroll.ssn",
    "column where name like 'c_'": "",
    "column where dataset.name = 'main.payroll' and type != integer": "payroll.ssn",
    "column where dataset.name = people order by name desc limit 2 offset 1": "people.plan people.id",
    "column where name not like '*i*' and dataset.name contains roll": "payroll.ssn",
    "dataset": "copy mart_pay payroll people",
    "from table where isa ssn": "mart_pay payroll",
    "file": "copy",
    "dataset where masked": "copy",
    "dataset where has ssn or column.name = c1": "mart_pay payroll",
    "dataset where rows >= 40 and score <= 1": "payroll people",
    "dataset where not rows > 0": "copy mart_pay",
    "dataset where published": "people",
    "dataset where waiting orderby name desc": "people payroll",
    "_pa": "mart_pay",
    "VISITS main": "payroll people",
    "plan PII mart": "mart_pay",
    "100%": "",
    "'; drop table governance_tags; --": "",
}


@pytest.fixture
def catalog(filled):
    filled.policy(POLICY)
    filled.hook.tag(crm.table("payroll"), "visits", "Licensed")
    filled.hook.tag(crm.table("people"), "visits", "Temporary")
    filled.hook.tag(crm.table("people"), "plan", "Customer Plan")
    filled.hook.publish(crm.table("people"))
    return filled


def found(site, text, window=None, **filters):
    page = search(crm.viewer(site), Search(text, **filters), window or Window()).page
    names = (f"{hit.dataset_title}.{hit.name}" if hasattr(hit, "dataset") else hit.title for hit in page.items)
    return " ".join(names).replace(".parquet", "")


def test_what_each_search_finds(catalog):
    assert {text: found(catalog, text) for text in FOUND} == FOUND
    assert found(catalog, "", tag="ssn", kind="table") == "mart_pay payroll"
    assert found(catalog, "PII", state="clear", tag="Contact") == "mart_pay.c1 people.email"
    assert found(catalog, "", state="staged") == "copy mart_pay payroll"
    assert found(catalog, "column where isa PII limit 3", Window(2, 2)) == "mart_pay.c2"
    # A tag that only another policy file declares is still found, and is sensitive.
    catalog.policy("")
    assert found(catalog, "column where isa Temporary and sensitive and not inherited") == "people.visits"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("column where", "character 13: it ends where a name"),
        ("column where isa PIE", "character 18: .*Did you mean 'PII'"),
        ("column where nmae = x", "Did you mean 'name'"),
        ("column where name = 'x", "never closed"),
        ("column where name = a*", "'\\*' belongs inside quotes"),
        ("column where masked sensitive", "'sensitive' stands where"),
        ("dataset where rows > many", "is a number"),
        ("column where mask like 'h*'", "takes only"),
        ("dataset orderby type", "can't be ordered"),
        ("column limit 1.5", "whole number"),
        ("column where " + "not " * 900 + "masked", "nested 20 deep"),
        ("x" * 4001, "at most 4,000"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_is_named(site, text, cause):
    with pytest.raises(UsageError, match=cause):
        found(site, text)


def test_any_text_gives_results_or_a_mistake(catalog):
    chance, viewer, outcomes = random.Random(1), crm.viewer(catalog), set()
    parts = ["and", "or", "not", "(", ")", "isa PII", "masked", "has id", "name", "dataset.name", "rows", "score > 0.5"]
    parts += ["=", "like", "in (a, 1)", "'%_!\\'", '"é"', "7", "9" * 30, "dataset isa ssn", "column.masked", "."]
    parts += ["orderby score", "orderby type desc", "limit 0", "offset 2"]
    for _ in range(400):
        text = f"{chance.choice(['column', 'dataset'])} where {' '.join(chance.choices(parts, k=chance.randint(1, 4)))}"
        try:
            outcomes.add(search(viewer, Search(text), Window()).kind)
        except UsageError:
            outcomes.add("mistake")
    assert outcomes == {"column", "dataset", "mistake"}


def test_the_command_and_the_hook(site, governance):
    site.profile(site.write("in.csv", f"email,-sum\n{crm.EMAIL.format(1)},1\n"))
    assert [each["name"] for each in governance("search", "PII", "--json")] == ["email"]
    assert "Found 1 dataset." in governance("search", "in.csv")
    assert [row[1] for row in csv.reader(io.StringIO(governance("search", "column", "--csv")))] == [
        "column",
        "email",
        "'-sum",
    ]
    assert "character 14" in governance("search", "column where ?", status=2)
    assert governance("publish", "in.csv", "--json") == {"published": 1}
    assert [each["title"] for each in site.hook.search("dataset where published")] == ["in.csv"]
    assert governance("publish", "in.csv", "--undo", "--json") == {"unpublished": 1}


def test_a_column_can_have_a_very_long_name(any_site):
    name = "".join(chr(0x4E00 + n * 7919 % 20_000) for n in range(MAX_NAME_BYTES // 3))
    any_site.profile(File(str(any_site.write("survey.csv", f"{name},b\n1,2\n")), header=True))
    assert [each["name"] for each in any_site.hook.search(f"column where name like '{name[:9]}*'")] == [name]
