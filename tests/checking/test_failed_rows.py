import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from junitparser import JUnitXml
from openlineage.client.serde import Serde

from airflow_governance import Query, Table
from airflow_governance.lineage.facets import checked_datasets
from airflow_governance.model.errors import UsageError
from airflow_governance.reports.checks_text import check_tables
from airflow_governance.reports.terminal import as_log_text
from tests.checking.people import PEOPLE, STOCK, as_csv, assert_no_secret, shown_rows
from tests.support.samples import is_token
from tests.support.site import read_columns


def test_the_reported_leaks_reach_no_output(site, store, contract):
    source = store.put(PEOPLE)
    site.profile(source)
    query = "SELECT COUNT(*) FROM {object} WHERE ssn = '312-58-7741'"
    rules = [{"name": "no Kim", "type": "sql", "query": query, "mustBe": 0}]
    run = site.hook.test_contract(contract(STOCK, rules=rules), source=source, junit="out.xml", exceptions="out.csv")

    assert run.status == "failed"
    row, kims_row = shown_rows(run)
    assert (row["id"], row["stock"], kims_row) == ("7", "-1", row)
    assert is_token(row["email"])
    (kim,) = [check for check in run.checks if check.name == "no Kim"]
    assert (kim.value, kim.sql.endswith("ssn = ?")) == (1, True)
    log, files = as_log_text(check_tables(run)), [(site.folder / name).read_text() for name in ("out.xml", "out.csv")]
    assert all(row["email"] in text for text in (log, *files))
    events = [Serde.to_dict(each) for side in checked_datasets(run) for each in side]
    catalog = (site.home / "governance/catalog.db").read_bytes()
    assert_no_secret(log, *files, events, catalog, run, json.dumps(run.to_xcom()), site.result.to_xcom())
    assert row["email"] not in str([events, catalog, run.to_xcom()])


@pytest.mark.files
def test_a_token_is_the_one_in_a_masked_copy(site, contract):
    source = as_csv(site)
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source=source))
    assert row["email"] == site.mask(source)["email"][2]


def test_rows_that_fail_only_beside_others(site, store, contract):
    source = store.put({"id": list(range(300)), "code": [f"c{number % 298}" for number in range(300)]})
    rows = shown_rows(site.hook.test_contract(contract({"name": "code", "unique": True}), source=source))
    assert {row["code"] for row in rows} == {"c0", "c1"}


def test_only_so_many_rows_are_shown(site, store, contract):
    source = store.put({"id": list(range(300)), "stock": [1] * 200 + [-1] * 100})
    rows = shown_rows(site.hook.test_contract(contract(STOCK), source=source, failed_rows=3))
    assert [row["stock"] for row in rows] == ["-1"] * 3


def test_the_rows_of_a_partition_and_of_a_query(site, database, contract):
    database.run("create table t (id int, contact text, stock int, part text)")
    database.run("insert into t values (1, 'aa@x.org', -1, '5%'), (2, 'kim@x.org', -2, 'b')")
    run = site.hook.test_contract(contract(STOCK), source=Table("t", "db"), where="part = 'b'")
    assert [row["id"] for row in shown_rows(run)] == ["2"]
    mark = "?" if database.schema == "main" else "%s"
    query = Query(f"select id, substr(contact, 1, 2) as x, stock from t where part = {mark}", "db", ["5%"])
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source=query))
    assert (row["id"], row["x"] != "aa") == ("1", True)


@pytest.mark.parametrize("mask", ["keep", "shuffle", "encrypt_format", "encrypt", "fake", "{redact: {keep_last: 4}}"])
def test_no_rule_puts_more_than_a_token_in_a_log(site, contract, mask):
    site.rules(f"{{when: {{data_class: ssn}}, mask: {mask}}}")
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source=as_csv(site)))
    assert row["ssn"] == "####"


def test_what_any_audience_may_not_see_is_hidden(site, contract):
    rules = "{when: {column: [id], audience: partners}, mask: nullify}", "{when: {column: [ssn]}, mask: drop}"
    site.rules(*rules, head="audiences: {partners: {}}")
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source=as_csv(site)))
    assert (row["id"], row["stock"], "ssn" in row) == ("####", "-1", False)


@pytest.mark.files
def test_a_column_that_only_the_contract_calls_sensitive_is_hidden(site, contract):
    path = contract(STOCK, {"name": "tier", "classification": "restricted"})
    (row,) = shown_rows(site.hook.test_contract(path, source=as_csv(site, tier=["a", "b", "gold", "d"])))
    assert row["tier"] == "####"


@pytest.mark.files
def test_a_stray_is_hidden_even_in_a_column_that_a_rule_keeps(site, contract):
    site.rules("{when: {dataset: things.csv, column: [unit]}, mask: keep}")
    source = site.write("things.csv", "unit,stock\n" + "kg,1\n" * 50_000 + "312-58-7741,-1\n")
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source=source))
    assert_no_secret(row)


def test_a_nested_column_with_a_sensitive_field_is_hidden_whole(site, contract):
    owners = [{"email": each, "level": 1} for each in PEOPLE["email"]]
    pq.write_table(pa.table({"owner": owners, "sizes": [[1, 2]] * 4, "stock": PEOPLE["stock"]}), "things.parquet")
    (row,) = shown_rows(site.hook.test_contract(contract(STOCK), source="things.parquet"))
    assert (row["owner"], json.loads(row["sizes"])) == ("####", [1, 2])


@pytest.mark.files
def test_a_row_filter_holds_for_failed_rows(site, contract):
    site.rules("{when: {dataset: things.csv}, rows: id < 7}")
    run = site.hook.test_contract(contract(STOCK), source=as_csv(site, stock=[-1] * 4))
    assert len(shown_rows(run)) == 2
    assert "policy.yaml line" in run.datasets[0].withheld


@pytest.mark.parametrize("cause", ["denied", "no key"])
def test_rows_that_cannot_be_masked_are_withheld_and_the_verdict_stands(site, contract, cause):
    if cause == "denied":
        site.rules("{when: {data_class: ssn}, deny: true}")
    else:
        (site.home / "governance/keys").unlink()
    run = site.hook.test_contract(contract(STOCK), source=as_csv(site), junit="out.xml")
    assert (run.status, shown_rows(run)) == ("failed", [])
    assert cause in as_log_text(check_tables(run))
    assert cause in (site.folder / "out.xml").read_text()


def test_a_run_that_passes_needs_no_key_and_classifies_nothing(site, contract):
    (site.home / "governance/keys").unlink()
    source = as_csv(site, stock=[1] * 4)
    run = site.hook.test_contract(contract(STOCK), source=source)
    assert (run.status, run.datasets[0].withheld) == ("passed", None)
    assert [entry["action"] for entry in site.hook.audit(source)] == ["checked"]


def test_junit_has_a_case_for_every_rule(site, contract):
    rules = [
        {"name": "some\x01", "metric": "rowCount", "mustBeGreaterThan": 0},
        {"name": "many", "metric": "rowCount", "mustBeGreaterThan": 9},
        {"name": "more", "metric": "rowCount", "mustBeGreaterThan": 9, "severity": "warning"},
        {"name": "typo", "metric": "rowCont", "mustBe": 4},
        {"name": "prose", "type": "text", "description": "Ask around"},
    ]
    site.hook.test_contract(contract(STOCK, rules=rules), source=as_csv(site), junit="out/report.xml")
    report = JUnitXml.fromfile("out/report.xml")
    cases = {case.name: case for suite in report for case in suite}
    assert (report.failures, report.errors, report.skipped) == (2, 1, 1)
    assert cases["some\\x01"].is_passed
    assert "Measured: 4" in cases["many"].result[0].message
    assert (cases["more"].is_passed, "warning" in cases["more"].system_err) == (True, True)
    assert (cases["typo"].is_error, cases["prose"].is_skipped) == (True, True)


def test_junit_does_not_read_as_a_success_when_nothing_ran(site, contract):
    assert site.hook.test_contract(contract(schema=[]), junit="out.xml").status == "error"
    assert JUnitXml.fromfile("out.xml").errors == 1


@pytest.mark.parametrize(
    ("options", "problem"),
    [
        ({"junit": "out.txt"}, "has to end in .xml"),
        ({"failed_rows": -1}, "From 0 to 100"),
        ({"audience": "nobody"}, "no audience"),
        ({"exceptions": Query("select 1", "db")}, "not into a query"),
    ],
)
def test_a_wrong_output_is_refused_before_the_work(site, contract, options, problem):
    with pytest.raises(UsageError, match=problem):
        site.hook.test_contract(contract(STOCK), source=as_csv(site), **options)
    assert site.hook.datasets() == []


def test_a_sql_rule_that_counts_rows_shows_them(site, store, contract):
    counted = "SELECT COUNT(*) AS n FROM {object} t WHERE t.stock < (SELECT AVG(stock) FROM things) AND ssn LIKE '%1%'"
    rules = [
        {"name": "low", "type": "sql", "query": counted, "mustBe": 0},
        {"name": "plain", "type": "sql", "query": "select count(1) from things where stock < 0", "mustBeLessThan": 1},
        {"name": "too few", "type": "sql", "query": counted, "mustBeGreaterThan": 3},
        {"name": "sum", "type": "sql", "query": "SELECT SUM(stock) FROM things WHERE stock < 0", "mustBe": 0},
    ]
    too_few = {"name": "id", "quality": [{"metric": "invalidValues", "arguments": {"validValues": [5]}, "mustBe": 9}]}
    file, source = contract(too_few, rules=rules), store.put(PEOPLE)
    run = site.hook.test_contract(file, source=source, exceptions="out.csv")
    assert run.counts["failed"] == 5
    assert [(row["id"], is_token(row["email"])) for row in shown_rows(run)] == [("5", True), ("7", True), ("7", True)]
    assert sorted(read_columns(site.folder / "out.csv")["failed_check"]) == ["low", "low", "plain"]
    assert_no_secret(shown_rows(run), (site.folder / "out.csv").read_text())
    part = site.hook.test_contract(file, source=source, where="id IN (6, 8)", only="plain")
    assert part.status == "passed"
    part = site.hook.test_contract(file, source=source, where="id > 5", only="low", failed_rows=1)
    assert [row["id"] for row in shown_rows(part)] == ["7"]
