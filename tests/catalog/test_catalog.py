"""One suite for the catalog in SQLite and in PostgreSQL."""

import multiprocessing

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from airflow_governance.catalog import tables
from airflow_governance.hooks.installation import Installation
from airflow_governance.model.errors import UsageError
from airflow_governance.model.tags import Status
from tests.support.samples import PEOPLE, PEOPLE_MASKS


@pytest.fixture
def site(any_site):
    return any_site


def run_sql(site, sql):
    with sa.create_engine(Installation().catalog_url(), poolclass=sa.NullPool).begin() as connection:
        connection.exec_driver_sql(sql)


def statuses(site, source, column):
    return {tag.label.short: tag.status for tag in site.hook.tags(source)[column]}


def test_the_migration_makes_the_tables_that_the_code_expects(site):
    with sa.create_engine(Installation().catalog_url(), poolclass=sa.NullPool).connect() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": tables.VERSION_TABLE})
        assert compare_metadata(context, tables.metadata) == []
        assert context.get_current_revision() == tables.REVISION


def test_init_is_safe_to_repeat(site):
    source = site.write("a.csv", PEOPLE)
    before = site.mask(source)
    assert (Installation().catalog.migrate(), Installation().init_keys()) == (False, False)
    assert site.tagged(source).keys() == PEOPLE_MASKS.keys()
    assert site.mask(source) == before


def test_a_catalog_of_a_newer_version_is_refused(site):
    run_sql(site, f"update {tables.VERSION_TABLE} set version_num = '9999'")
    for use in (site.hook.datasets, Installation().catalog.migrate):
        with pytest.raises(UsageError, match="newer version"):
            use()


def test_a_profile_is_stored_with_its_reasons(site):
    source = site.write("a.csv", PEOPLE)
    site.profile(source)
    profile = site.hook.latest_profile(source)
    email = next(column for column in profile["columns"] if column["name"] == "email")
    assert (profile["rows"], email["nulls"], email["data_class"], email["status"]) == (3, 1, "email", "suggested")
    assert "values match" in email["reason"]
    assert [dataset.name.name for dataset in site.hook.datasets()] == [str(source)]
    assert [column.name for column in site.hook.columns(source)][:2] == ["id", "first_name"]


def test_decisions_survive_a_rescan_and_are_audited(site):
    source = site.write("a.csv", PEOPLE)
    site.hook.tag(source, "PLAN", "pii", reason="reveals kim@example.org's illness")
    site.hook.untag(source, "zip", "PII", reason="of the shop")
    site.hook.tag(source, "ssn", "PII")
    site.profile(source)
    assert [statuses(site, source, column) for column in ("plan", "zip", "ssn")] == [
        {"PII": Status.CONFIRMED},
        {"postal_code": Status.REJECTED},
        {"ssn": Status.CONFIRMED},
    ]
    assert site.masks(source).keys() == PEOPLE_MASKS.keys() - {"zip"} | {"plan"}
    decisions = [each for each in site.hook.audit(source) if each["action"] in ("confirmed", "rejected")]
    assert [(each["actor"], each["column"]) for each in decisions] == [
        ("steward", name) for name in ("ssn", "zip", "plan")
    ]
    assert decisions[-1]["detail"]["reason"] == "tagged by steward: reveals <EMAIL>'s illness"


def test_a_rejection_covers_one_data_class_on_one_column(site):
    source = site.write("a.csv", "id,contact,other\n1,help@example.org,kim@example.org\n")
    site.hook.untag(source, "contact", "PII")
    assert site.mask(source)["contact"] == ["help@example.org"]
    site.write("a.csv", "id,contact,other\n1,312-58-7741,kim@example.org\n")
    assert site.masks(source) == {"contact": "hash", "other": "hash"}


def test_only_a_scan_of_all_rows_retires_a_finding(site):
    source = site.write("a.csv", "id,contact\n1,kim@example.org\n")
    site.mask(source, "copy.csv")
    phones = [f"{number},+44 20 7946 {number:04}\n" for number in range(150)]
    site.write("a.csv", "id,contact\n" + "".join(phones))
    site.masks(source)
    site.profile(source, sample_size=100)
    assert statuses(site, source, "contact") == {"email": Status.SUGGESTED, "phone": Status.SUGGESTED}
    site.profile(source)
    assert statuses(site, source, "contact") == {"email": Status.RETIRED, "phone": Status.SUGGESTED}
    assert "retired" in [each["action"] for each in site.hook.audit(source)]
    assert "email" in site.tagged("copy.csv")["contact"]


def test_a_decision_holds_for_other_partitions_and_one_partition_retires_nothing(site):
    site.write("in/a_2027-01-01.csv", "id,extra,alpha\n1,kim@example.org,x\n")
    today = site.write("in/a_2027-01-02.csv", "id,extra,ALPHA\n1,plain,x\n")
    site.profile("in/a_2027-01-01.csv")
    site.hook.tag("in/a_2027-01-01.csv", "alpha", "PII")
    site.profile(today)
    assert site.masks(today) == {"extra": "hash", "ALPHA": "redact"}


def test_a_folder_a_glob_and_their_files_share_tags(site):
    for name in ("a", "b"):
        site.write(f"in/{name}.csv", "id,alpha,beta,c3\n1,x,y,z\n")
    site.hook.tag("in", "alpha", "PII")
    site.hook.tag("in/*.csv", "beta", "PII")
    site.hook.tag("in/a.csv", "c3", "PII")
    assert site.masks("in/b.csv").keys() == {"alpha", "beta"}
    assert site.masks("in").keys() == site.masks("in/a*").keys() == {"alpha", "beta", "c3"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("emial", "PII"), "no column 'emial'. Did you mean 'email'"),
        (("plan", "PPI"), "no classification"),
        (("plan", "PII"), "not tagged PII"),
    ],
)
def test_a_mistaken_decision_is_refused(site, arguments, message):
    with pytest.raises(UsageError, match=message):
        site.hook.untag(site.write("a.csv", PEOPLE), *arguments)


@pytest.mark.parametrize("change", ["update governance_audit set actor = 'x'", "delete from governance_audit"])
def test_the_audit_trail_is_append_only(site, change):
    site.profile(site.write("a.csv", PEOPLE))
    with pytest.raises(sa.exc.DBAPIError, match="append-only"):
        run_sql(site, change)


@pytest.mark.slow
def test_parallel_writers_lose_nothing(site):
    columns = [f"c{number}" for number in range(8)]
    source = site.write("a.csv", ",".join([*columns, "email"]) + "\n" + "1," * 8 + "kim@example.org\n")
    writers = [
        multiprocessing.get_context("spawn").Process(target=exec, args=(WRITER.format(column), {}))
        for column in columns
    ]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * 8
    assert site.tagged(source) == {**{column: {"PII"} for column in columns}, "email": {"email"}}
    actions = [each["action"] for each in site.hook.audit(source)]
    assert (len(site.hook.datasets()), actions.count("profiled"), actions.count("suggested")) == (1, 80, 1)


WRITER = """
from airflow_governance import File
from airflow_governance.hooks.installation import Installation
from airflow_governance.jobs.profile import profile
from airflow_governance.jobs.tag import tag
for _ in range(10):
    profile(Installation().workspace(), File("a.csv"))
    tag(Installation().workspace(), File("a.csv"), "{}", "PII")
"""


def test_a_finding_is_not_retired_while_its_values_are_there_or_were_not_looked_for(site):
    rows = "id,memo,badge\n1,Maria Rodriguez,E123456\n2,John Smith,E234567\n3,Anna Jones,E345678\n"
    site.policy("data_classes: {staff_number: {pattern: 'E[0-9]{6}'}}")
    found = site.profile(site.write("a.csv", rows))
    site.policy_file = None
    assert (
        site.profile(site.write("a.csv", rows + "4,walk-in,none\n" * 20))
        == found
        == {"memo": "person_name", "badge": "staff_number"}
    )
