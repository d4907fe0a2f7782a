import json
import re
import shutil

import pytest

from tests.rules.counting import ENGINES
from tests.support.site import read_columns

RULE = "IF dept = 'OPS' THEN salary > 36000 AND ssn <> '731-58-7741'"
STAFF = {
    "dept": ["OPS", "OPS", "IT", None],
    "salary": [35_340, 40_000, 10, 10],
    "ssn": ["312-58-7741", "423-11-9082", "534-77-1203", None],
}


def counts(answer):
    return answer["rows"], answer["met"], answer["not_met"]


def named(store, columns):
    store.put(columns)
    return f"things.{store.kind}" if store.kind in ("csv", "parquet") else "db:things"


@pytest.mark.parametrize("store", ENGINES, indirect=True)
@pytest.mark.one_machine
def test_a_test_gives_counts_and_results_to_act_on(site, store, governance):
    source = named(store, STAFF)
    assert counts(governance("rule", "test", RULE, source, "--json", status=1)) == (4, 3, 1)
    assert governance("rule", "test", RULE, source, "--json", "--tolerance", "25%")["status"] == "passed"

    outputs = ("--junit", "out/rule.xml", "--exceptions", "out/rows.csv", "--failed-rows", "2")
    answer, shown = (governance("rule", "test", RULE, source, *outputs, *more, status=1) for more in (["--json"], []))
    (check,) = answer["checks"]
    assert check["expected"] == "IF dept = ? THEN salary > ? AND ssn <> ?"
    assert check["sql"].startswith("SELECT COUNT(*) FROM source WHERE")
    assert [(row["dept"], row["salary"]) for row in check["failed_rows"]] == [("OPS", "####")]
    assert read_columns(site.folder / "out/rows.csv")["dept"] == ["OPS"]
    assert "4 rows: 3 met, 1 not met." in shown
    kept = b"".join(path.read_bytes() for path in (*site.folder.glob("out/*"), *site.home.rglob("catalog*")))
    everything = json.dumps(answer) + shown + kept.decode("latin-1")
    # The digits could also be those of a timestamp or an id.
    assert re.findall(r"(?<![\w.])(?:35340|36000)\b|-58-7741", everything) == []


@pytest.mark.parametrize("store", ENGINES, indirect=True)
@pytest.mark.one_machine
def test_no_rows_are_an_error_unless_allowed(store, governance):
    source = named(store, {"dept": [], "salary": []})
    answer = governance("rule", "test", "salary > 0", source, "--json", status=2)
    assert (answer["status"], counts(answer)) == ("error", (0, 0, 0))
    assert governance("rule", "test", "salary > 0", source, "--json", "--allow-empty")["status"] == "passed"


@pytest.mark.parametrize("store", ENGINES[2:], indirect=True)
def test_the_failed_rows_of_a_join_are_masked_by_their_tables_tags(site, store, governance):
    site.hook.tag(store.put({"dept": ["a", "b"], "alpha": ["zqxsecret", "x"]}, "emp"), "alpha", "PII")
    store.put({"code": ["a", "b"], "floor": [0, 1]}, "dept")
    query = ("db", "--query", "select alpha as beta, floor from emp join dept on dept = code")
    answer = governance("rule", "test", "floor > 0 AND beta unique", *query, "--json", "--failed-rows", 5, status=1)
    assert answer["checks"][0]["failed_rows"] == [{"beta": "####", "floor": "0"}]


def test_a_test_needs_no_catalog(site, governance):
    shutil.rmtree(site.home)
    assert counts(governance("rule", "test", "a > 1", site.write("a.csv", "a,b\n2,3\n"), "--json")) == (1, 1, 0)
    assert not list(site.home.rglob("catalog*"))


def test_what_cannot_run_exits_with_2(site, governance):
    source = site.write("a.csv", "a,b\n2,3\n")
    for words, problem in {
        ("IF a > 1 THEN", source): "line 1, column 14",
        ("c > 1", source): "no column 'c'",
        ("a > 1", "absent.csv"): "does not exist",
        ("a > 1", source, "--tolerance", "some"): "tolerance",
        ("a > 1", source, "--bind", "a"): "VARIABLE=COLUMN",
    }.items():
        assert problem in governance("rule", "test", *words, "--json", status=2)["error"]


def test_a_value_is_json_or_plain_text(site, governance):
    source = site.write("a.csv", "code,version\n007,1.10\n7,1.1\n")
    for rule, value in {"code = x": "007", "version = x": '"1.10"', "code IN x": '["7", "8"]'}.items():
        assert governance("rule", "test", rule, source, "--value", f"x={value}", "--json", status=1)["met"] == 1


def test_from_publishing_to_deleting(site, governance):
    source, known = site.write("a.csv", "dept,pay\nOPS,1\nIT,9\n"), site.write("known.csv", "code,n\nOPS,1\n")
    rule = "dept in_reference_column known OR amount > low * 2"
    governance("rule", "publish", "pay", rule, "--description", "Known or well paid")
    assert governance("rule", "show", "pay").strip() == rule
    assert {"pay", "email"} < {each["name"] for each in governance("rule", "list", "--json")}
    bindings = ("--bind", "amount=pay", "--value", "low=5", "--reference", "known", known, "code")
    assert "2 rows: 1 met, 1 not met" in governance("rule", "attach", "pay", source, *bindings, "--as", "mine")
    assert "amount=pay, low=?, known=(reference)" in governance("rule", "list", source)
    assert counts(governance("profile", source, "--json")[0]["rules"][0]) == (2, 1, 1)
    assert "1 not met" in governance("profile", source, "--report", "report.html")
    assert "low * ?" in (site.folder / "report.html").read_text()
    governance("rule", "detach", "mine", source)
    assert governance("rule", "delete", "pay", "--json") == {"deleted": "pay"}
