import json

import pytest
from junitparser import JUnitXml

from airflow_governance import File, Table
from airflow_governance.model.errors import GovernanceError, UsageError
from tests.checking.people import PEOPLE, STOCK, as_csv, assert_no_secret
from tests.support.buckets import bucket, endpoint  # noqa: F401
from tests.support.samples import is_token
from tests.support.site import read_columns

UNIT = {"name": "unit", "quality": [{"name": "has unit", "metric": "nullValues", "mustBe": 0}]}


def test_every_failed_row_is_written_with_each_check_that_it_failed(site, store, contract):
    rows = range(1000)
    units, stocks = [None if row % 3 == 0 else "kg" for row in rows], [-1 if row % 2 else 1 for row in rows]
    source = store.put({"id": list(rows), "unit": units, "stock": stocks})
    run = site.hook.test_contract(contract(UNIT, STOCK), source=source, exceptions="bad.parquet", failed_rows=0)
    (minimum,) = {check.name for check in run.checks if check.status == "failed"} - {"has unit"}
    written = read_columns(site.folder / "bad.parquet")
    expected = [*(("has unit", row) for row in rows[::3]), *((minimum, row) for row in rows[1::2])]
    assert sorted(zip(written["failed_check"], map(int, written["id"]), strict=True)) == sorted(expected)
    assert run.datasets[0].exceptions.rows == len(expected)


def test_a_table_is_masked_tagged_and_emptied_by_a_run_that_passes(site, store, contract):
    database = getattr(store, "database", None) or site.sqlite()
    source, target = store.put(PEOPLE), Table("bad", "db")
    assert site.hook.test_contract(contract(STOCK), source=source, exceptions=target).unwritten == ()
    ((identity, email, stock),) = database.run("select id, email, stock from bad")
    assert (int(identity), is_token(email), int(stock)) == (7, True, -1)
    assert [tag.masked_by for tag in site.hook.tags(target)["email"]] == ["hash"]
    assert [link.target.name.rpartition(".")[2] for link in site.hook.lineage(source).downstream] == ["bad"]

    store.put(PEOPLE | {"stock": [1] * 4})
    site.hook.test_contract(contract(STOCK), source=source, exceptions=target).raise_unless_passed()
    assert not database.run("select * from bad")


def test_a_table_made_by_a_clean_run_takes_a_later_value_of_the_wrong_type(site, postgres, contract):
    site.connect("db", postgres)
    for stock in (1, "three"):
        source = as_csv(site, stock=[1, 2, stock, 4])
        assert site.hook.test_contract(contract(STOCK), source=source, exceptions=Table("bad", "db")).unwritten == ()
    assert postgres.run("select distinct stock from bad") == [("three",)]


def test_a_table_of_other_data_is_never_replaced(site, contract):
    database = site.sqlite()
    database.run("create table precious (id, email, ssn, stock); insert into precious values (1, 2, 3, 4)")
    run = site.hook.test_contract(
        contract(STOCK), source=as_csv(site, stock=[1] * 4), exceptions=Table("precious", "db")
    )
    assert (run.status, database.run("select * from precious")) == ("passed", [(1, 2, 3, 4)])
    with pytest.raises(GovernanceError, match="has no column 'failed_check'"):
        run.raise_unless_passed()


@pytest.mark.parametrize(("target", "problem"), [("things.csv", "is the source"), ("bad/", "not into a folder")])
def test_a_target_that_cannot_serve_is_reported_beside_the_verdict(site, contract, target, problem):
    before = (source := as_csv(site)).read_text()
    run = site.hook.test_contract(contract(STOCK), source=source, exceptions=target)
    assert (run.status, problem in run.verdict, source.read_text()) == ("failed", True, before)


def test_rows_that_are_withheld_leave_the_earlier_file(site, contract):
    site.rules("{when: {data_class: ssn}, deny: true}")
    earlier = site.write("bad.csv", "a\n1\n")
    run = site.hook.test_contract(contract(STOCK), source=as_csv(site), exceptions=earlier)
    assert (run.status, "denied" in run.unwritten[0], earlier.read_text()) == ("failed", True, "a\n1\n")


def test_each_dataset_of_a_contract_has_its_own(site, contract):
    as_csv(site, "in/things.csv"), as_csv(site, "in/others.csv", failed_check=list("abcd"))
    server = {"server": "here", "type": "local", "path": "in/{object}.csv", "format": "csv"}
    path = contract(STOCK, others=[{"name": "others", "properties": [STOCK]}], servers=[server])
    with pytest.raises(UsageError, match=r"needs \{table}"):
        site.hook.test_contract(path, exceptions="bad.csv")
    site.hook.test_contract(path, exceptions="bad/{table}.csv")
    assert read_columns(site.folder / "bad/things.csv")["id"] == ["7"]
    assert read_columns(site.folder / "bad/others.csv")["failed_check"] == ["c"]


def test_reports_go_to_object_storage(site, contract, bucket):  # noqa: F811
    junit, rows = (File(f"s3://{bucket.name}/{key}", "lake") for key in ("report.xml", "bad.jsonl"))
    site.hook.test_contract(contract(STOCK), source=as_csv(site), junit=junit, exceptions=rows)
    report, written = (bucket.Object(key).get()["Body"].read() for key in ("report.xml", "bad.jsonl"))
    assert (JUnitXml.fromstring(report).failures, int(json.loads(written)["stock"])) == (1, -1)
    assert_no_secret(report, written)
