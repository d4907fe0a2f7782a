"""A sensitive column shows nothing from which a value can be read, and loses what it showed before."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from airflow_governance import Query, Table
from airflow_governance.hooks.installation import Installation
from airflow_governance.lineage.facets import input_dataset
from airflow_governance.reports.profile_text import profile_tables
from airflow_governance.reports.terminal import as_log_text
from tests.support.tasks import run_sql

WORD, NUMBER = "zqxmarker", 7654321
ROWS = "id,alpha,beta,colour\n" + "".join(f"{n},{WORD},{NUMBER},crimson\n" for n in range(30))


def table(site, **columns):
    rows = (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))
    return site.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def shown(column):
    return {key for key in ("lengths", "formats", "frequent_values", "distribution") if column[key]}


def catalog_bytes(site):
    """Every byte of the database's files, but for PostgreSQL's write-ahead log."""
    url = Installation().catalog_url()
    if url.get_backend_name() == "sqlite":
        return b"".join(path.read_bytes() for path in (site.home / "governance").glob("catalog.db*"))
    with Installation().catalog._engine.connect() as connection:
        connection.exec_driver_sql("checkpoint")
        folder = connection.exec_driver_sql(
            "select current_setting('data_directory') || '/base/' || oid from pg_database "
            "where datname = current_database()"
        ).scalar_one()
    return b"".join(path.read_bytes() for path in Path(folder).iterdir())


def test_a_sensitive_column_shows_only_what_a_crowd_shares(site):
    rows = range(120)
    source = table(
        site,
        ssn=[f"312-58-{n + 1:04}" for n in rows[1:]] + ["312/58/7741!"],
        gender=["Male", "Female"] * 60,
        salary=[50_000 + 999 * n for n in rows],
        wage=[f"${50_000 + 999 * n:,}" for n in rows],
        birth_date=["1961-07-23"] * 120,
        alpha=[f"{chr(0x4E00 + n)}田" for n in rows],
        beta=["+", "-"] * 60,
    )
    for column in ("wage", "alpha", "beta"):
        site.hook.tag(source, column, "PII")
    site.profile(source)
    assert all(column["sensitive"] and column["distinct"] for column in site.columns.values())
    assert {name: shown(column) for name, column in site.columns.items() if shown(column)} == {
        "ssn": {"lengths", "formats"},
        "alpha": {"lengths", "formats"},
    }
    assert site.columns["ssn"]["formats"] == [{"value": "999-99-9999", "count": 119}]
    assert site.columns["alpha"]["formats"] == [{"value": "xx", "count": 120}]


def test_strays_and_rare_values_are_not_shown(site):
    source = table(
        site,
        remark=["fine"] * 2000 + ["see kim@example.org"] * 20 + ["rare"] * 19 + [":-)"],
        amount=[*range(2039), 4111111111111111],
    )
    site.profile(source)
    for column in [name for name, each in site.columns.items() if each["sensitive"]]:
        site.hook.untag(source, column, "Sensitive")
    site.profile(source)
    assert site.columns["remark"]["frequent_values"] == [{"value": "fine", "count": 2000}]
    assert [each for each in ("kim@", "rare", ":-)", "41111111") if each in json.dumps(site.columns)] == []


def test_values_stay_out_of_logs_xcom_and_events(site):
    site.profile(site.write("a.csv", ROWS))
    result = site.result
    assert all(str(each) in json.dumps(site.columns) for each in (WORD, NUMBER))
    public = [as_log_text(profile_tables(result)), result.to_xcom(), input_dataset(result.dataset), result]
    assert [each for each in (WORD, str(NUMBER), f"{NUMBER:,}") if each in repr(public)] == []


@pytest.mark.parametrize(
    "rule", ["{when: {column: ALPHA}, mask: redact}", "{when: {dataset: t, column: alpha, audience: a}, deny: true}"]
)
def test_a_rule_by_name_withholds_values_even_under_another_name(site, rule):
    site.sqlite().run("create table t (alpha text, colour text);" + f"insert into t values ('{WORD}', 'red');" * 20)
    site.rules(rule, head="audiences: {a: {}}")
    for source in (Table("t", "db"), Query("select alpha as other, colour from t", "db")):
        site.profile(source)
        assert [bool(shown(each)) for each in site.columns.values()] == [False, True]
    assert WORD.encode() not in catalog_bytes(site)


def by_a_steward(site):
    site.hook.tag("in/a.csv", "alpha", "PII")


def by_a_folder(site):
    site.hook.tag("in", "alpha", "PII")


def by_a_rescan(site):
    site.write("in/a.csv", ROWS + "".join(f"{n},kim{n}@example.org,{NUMBER},crimson\n" for n in range(30, 90)))
    site.mask("in/a.csv", dry_run=True)


def by_a_tag_upstream(site):
    site.mask(site.write("origin.csv", ROWS), "in/a.csv")
    assert WORD.encode() in catalog_bytes(site)
    site.hook.tag("origin.csv", "alpha", "PII")


def by_new_lineage(site):
    site.hook.tag(site.write("origin.csv", ROWS), "alpha", "PII")
    site.mask("origin.csv", "in/a.csv")


def by_the_policys_tag(site):
    site.policy("datasets: {in/a.csv: {tags: {alpha: PII}}}")
    site.profile(site.write("other.csv", "id\n1\n"))


def by_the_policys_tag_upstream(site):
    site.mask(site.write("origin.csv", ROWS), "in/a.csv")
    site.policy("datasets: {origin: {tags: {alpha: PII}}}")
    site.hook.latest_profile("in/a.csv")


def by_the_policys_rule(site):
    site.rules("{when: {column: alpha}, mask: redact}")
    site.mask(site.write("other.csv", "id\n1\n"))


ROUTES = [by_a_steward, by_a_folder, by_a_rescan, by_a_tag_upstream, by_new_lineage]
ROUTES += [by_the_policys_tag, by_the_policys_tag_upstream, by_the_policys_rule]


@pytest.mark.parametrize("route", ROUTES)
def test_statistics_are_erased_when_a_column_becomes_sensitive(any_site, route):
    site = any_site
    for _ in range(3):
        site.profile(site.write("in/a.csv", ROWS))
    assert WORD.encode() in catalog_bytes(site)
    route(site)
    assert WORD.encode() not in catalog_bytes(site)
    columns = {each["name"]: each for each in site.hook.latest_profile("in/a.csv")["columns"]}
    assert (shown(columns["alpha"]), columns["alpha"]["distinct"]) == (set(), 1)
    assert columns["colour"]["frequent_values"] == [{"value": "crimson", "count": 30}]
    assert "erased statistics" in [each["action"] for each in site.hook.audit("in/a.csv")]


def test_another_tasks_sql_erases_them_too(site):
    site.sqlite().run("create table a (x int); create table b (y int);" + f"insert into b values ({NUMBER});")
    site.hook.tag(Table("a", "db"), "x", "PII")
    site.profile(Table("b", "db"))
    assert str(NUMBER).encode() in catalog_bytes(site)
    run_sql("insert into b select x from a")
    assert str(NUMBER).encode() not in catalog_bytes(site)


def test_nothing_stays_in_a_write_ahead_log(site):
    with closing(sqlite3.connect(site.home / "governance/catalog.db")) as other:
        other.execute("pragma journal_mode = wal")
        other.execute("select count(*) from governance_tags").fetchall()
        site.profile(site.write("in/a.csv", ROWS))
        assert WORD.encode() in (site.home / "governance/catalog.db-wal").read_bytes()
        site.hook.tag("in/a.csv", "*", "PII")
        assert [each for each in (WORD, NUMBER) if str(each).encode() in catalog_bytes(site)] == []


def test_a_tag_that_arrives_while_rows_are_measured_is_heeded(site, monkeypatch):
    from airflow_governance.jobs.inspecting import measuring

    def measure_and_tag(*arguments, measure=measuring.measure):
        by_a_steward(site)
        return measure(*arguments)

    monkeypatch.setattr(measuring, "measure", measure_and_tag)
    site.profile(site.write("in/a.csv", ROWS))
    assert shown(site.columns["alpha"]) == set()
    assert WORD.encode() not in catalog_bytes(site)


def columns_of(site, source):
    return {column["name"]: column for column in site.hook.latest_profile(source)["columns"]}


@pytest.mark.parametrize(
    "addition",
    [
        "terms: {Risk Band: {classification: Financial}}",
        "data_classes: {band: {names: [risk_band]}}",
        "data_classes: {band: {pattern: 'zq[a-z]+'}}",
    ],
)
def test_a_new_term_or_class_erases_what_it_covers(site, addition):
    site.profile(site.write("a.csv", "risk_band,colour\n" + "zqmarker,red\n" * 30))
    assert columns_of(site, "a.csv")["risk_band"]["frequent_values"]
    site.policy(addition)
    kept = [name for name, column in columns_of(site, "a.csv").items() if column["frequent_values"]]
    assert kept == ["colour"]


def test_a_rule_for_a_class_that_is_not_sensitive_withholds_its_values(site):
    site.rules("{when: {data_class: amount}, deny: true}")
    site.profile(site.write("a.csv", "price,weight\n" + "".join(f"{n},{n}\n" for n in range(30))))
    assert [bool(each["distribution"]) for each in site.result.to_json()["columns"]] == [False, True]


def test_rare_personal_values_and_the_sizes_of_pay_are_not_shown(site):
    odd = ["415-555-2671", "12 Acacia Avenue", "Maria Okafor", "10.20.30.40"]
    rows = (f"{odd[n % 4] if n < 100 else 'ok'},{30 + n % 99} {n % 900 + 100}\n" for n in range(6000))
    site.profile(site.write("a.csv", "outcome,salary\n" + "".join(rows)))
    outcome, salary = site.result.to_json()["columns"]
    assert [each["value"] for each in outcome["frequent_values"]] == ["ok"]
    assert (list(salary["formats"]), salary["lengths"]) == ([], None)


def test_the_latest_profile_knows_of_later_tags(site):
    site.profile(site.write("a.csv", "id,team\n1,red\n"))
    site.hook.tag("a.csv", "team", "PII")
    assert columns_of(site, "a.csv")["team"]["sensitive"]
