import datetime as dt
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Table
from airflow_governance.jobs.mask import MappedTask
from airflow_governance.lineage.facets import input_dataset
from airflow_governance.model.errors import UsageError
from airflow_governance.model.tags import masked_by
from airflow_governance.reports.profile_text import profile_tables
from airflow_governance.reports.terminal import as_log_text
from tests.support.samples import PEOPLE, PEOPLE_MASKS, is_token


def test_with_no_policy_every_sensitive_column_is_protected_and_the_rest_unchanged(site):
    copy = site.mask(site.write("a.csv", PEOPLE))
    assert [is_token(each) for each in copy.pop("ssn") + copy.pop("email")] == [True] * 5 + [False]
    assert copy == {
        "id": [1, 2, 3],
        "first_name": ["####"] * 3,
        "birth_date": [dt.date(1983, 1, 1), dt.date(1975, 1, 1), dt.date(1990, 1, 1)],
        "zip": ["021", "941", "606"],
        "plan": ["pro", "free", "pro"],
        "amount": [10.5, 0.25, 7.0],
    }
    assert all(step.reason for step in site.result.plan)


def test_tokens_join_across_formats_and_databases(site, database):
    database.run("create table t (ssn bigint); insert into t values (312587741)")
    pq.write_table(pa.table({"ssn": [312587741.0]}), "a.parquet")
    sources = [
        Table("t", "db"),
        "a.parquet",
        site.write("a.csv", "ssn\n312587741.0\n"),
        site.write("a.jsonl", '{"ssn": 312587741}'),
    ]
    assert len({site.mask(source, target)["ssn"][0] for source in sources for target in ("b.csv", "b.parquet")}) == 1


def test_a_new_column_is_masked_on_its_first_run(site):
    site.rules("{when: {column: email}, mask: redact}")
    site.mask(site.write("a.csv", "id,email\n1,kim@example.org\n"))
    source = site.write("a.csv", "id,email,backup_email\n1,kim@example.org,k@example.net\n")
    assert site.masks(source) == {"email": "redact", "backup_email": "hash"}


def test_a_copy_is_known_as_masked_and_that_exempts_nothing(site):
    first = site.mask(site.write("a.csv", PEOPLE), "b.csv")
    assert site.mask("b.csv", "c.csv")["ssn"] == first["ssn"]
    tags = site.hook.tags("b.csv")
    assert {column: masked_by(tags[column]) for column in PEOPLE_MASKS} == {
        column: mask.partition("(")[0] for column, mask in PEOPLE_MASKS.items()
    }
    site.write("b.csv", PEOPLE)
    assert site.mask("b.csv", "c.csv") == first
    assert masked_by(site.hook.tags("b.csv")["ssn"]) is None


@pytest.fixture
def notes_with_a_stray():
    return [f"crate {number} left the dock" for number in range(20_000)] + ["ask kim@example.org about 312587741"]


def test_an_identifier_that_the_sample_missed_is_replaced(site, notes_with_a_stray):
    notes = notes_with_a_stray
    table = {
        "remark": notes,
        "box": [{"lines": [note]} for note in notes],
        "doc": pa.array(map(json.dumps, notes)).cast(pa.json_()),
    }
    pq.write_table(pa.table(table), "a.parquet")
    copy, scrubbed = site.mask("a.parquet"), "ask <EMAIL> about 312587741"
    assert copy["remark"] == [*notes[:-1], scrubbed]
    assert (copy["box"][-1], copy["box"][0], copy["doc"][-1]) == (
        {"lines": [scrubbed]},
        {"lines": notes[:1]},
        f'"{scrubbed}"',
    )
    assert site.result.strays == {"remark": 1, "box": 1, "doc": 1}
    site.rules("{when: {dataset: a.parquet, column: remark}, mask: keep}")
    assert site.mask("a.parquet")["remark"] == notes


def test_a_stray_in_a_key_fails_the_run(site):
    database = site.sqlite()
    database.run("create table t (ref text primary key)")
    database.run(
        "with n(i) as (select 1 union all select i + 1 from n where i < 20000) insert into t select 'r' || i from n"
    )
    database.run("insert into t values ('kim@example.org')")
    with pytest.raises(UsageError, match="key column 'ref' holds a personal identifier"):
        site.mask(Table("t", "db"))


def test_values_that_cannot_be_generalized_are_nulled_and_counted(site):
    copy = site.mask(site.write("a.csv", "id,birth_date\n1,1983-04-17\n2,17/4/83\n3,\n"))
    assert (copy["birth_date"], site.result.unreadable) == (["1983-01-01", None, None], {"birth_date": 1})


def test_a_dry_run_shows_masked_rows_and_writes_nothing(site):
    assert site.mask(site.write("a.csv", PEOPLE), dry_run=True) is None
    assert [row["first_name"] for row in site.result.preview] == ["####"] * 3


def test_mapped_tasks_never_overwrite_each_other(site):
    first, second = site.write("a/t.csv", "id\n1\n"), site.write("b/t.csv", "id\n2\n")
    for _retry in range(2):
        assert site.mask(first, "out/{table}.csv", mapped=MappedTask("run", 0)) == {"id": ["1"]}
    with pytest.raises(UsageError, match="Another item of this mapped task"):
        site.mask(second, "out/{table}.csv", mapped=MappedTask("run", 1))
    assert site.mask(second, "out/{table}.csv", mapped=MappedTask("next run", 0)) == {"id": ["2"]}


def test_a_tables_name_stays_inside_the_target_folder(site):
    site.sqlite().run('create table "../up" (id integer)')
    site.mask(Table('"../up"', "db"), "out/{table}.csv")
    assert [path.name for path in (site.folder / "out").iterdir()] == ["%2E.%2Fup.csv"]


def test_a_tag_covers_other_spellings_and_repeats_of_its_column(site):
    site.hook.tag(site.write("a.csv", "id,memo\n1,x\n"), "memo", "PII")
    assert site.masks(site.write("a.csv", "id,memo,Memo ,memo\n1,x,y,z\n")).keys() == {"memo", "Memo ", "memo__2"}


def test_a_tag_on_a_link_holds_when_it_is_pointed_elsewhere(site):
    link = site.folder / "latest.csv"
    link.symlink_to(site.write("v1.csv", "id,memo\n1,x\n"))
    site.hook.tag(link, "memo", "PII")
    link.unlink()
    link.symlink_to(site.write("v2.csv", "id,memo\n2,y\n"))
    assert site.masks(link) == site.masks("v1.csv") == {"memo": "redact"}


def test_nan_is_missing_and_gets_no_token(site):
    pq.write_table(pa.table({"ssn": [312587741.0, float("nan")]}), "a.parquet")
    assert site.mask("a.parquet")["ssn"][1] is None


def test_the_plan_says_who_lifted_a_finding(site):
    site.hook.untag(site.write("a.csv", PEOPLE), "email", "PII", reason="ours")
    site.mask("a.csv")
    assert "email (PII): rejected by steward: ours" in [step.reason for step in site.result.plan]


def test_a_row_of_nulls_and_odd_times_survive_a_text_copy(site):
    times = {"at": pa.array([[1], None], pa.list_(pa.timestamp("ns"))), "took": pa.array([1, None], pa.duration("ns"))}
    pq.write_table(pa.table(times), "a.parquet")
    site.mask("a.parquet", "b.csv")
    assert site.mask("b.csv") == {"at": ['["1970-01-01 00:00:00.000000001"]', None], "took": ["1 ns", None]}


def test_a_stray_fails_the_run_if_that_is_preferred(site, governance):
    site.write("a.csv", "id,status\n" + "1,open\n" * 200_000 + "2,to kim@example.org\n")
    assert "'status' holds a stray" in governance("mask", "a.csv", "b.csv", "--fail-on-strays", status=1)
    assert not (site.folder / "b.csv").exists()


def test_the_lowest_and_highest_email_of_a_profile_are_nowhere(site):
    site.profile(site.write("a.csv", "id,email\n1,aa@x.org\n2,zz@x.org\n"))
    result = site.result
    told = [result.to_json(), result.to_xcom(), as_log_text(profile_tables(result)), input_dataset(result.dataset)]
    stored = b"".join(path.read_bytes() for path in site.home.rglob("*") if path.is_file())
    assert site.columns["email"]["distinct"] == 2
    assert b"@x.org" not in repr(told).encode() + stored


def test_the_catalog_keeps_a_record_of_each_run(site):
    source = site.write("a.csv", "id,email,dob\n1,kim@example.org,17/4/83\n2,lee@example.org,1983-04-17\n3,,\n")
    site.rules("{when: {}, rows: id < 3}")
    site.mask(source)
    (record,) = (each["detail"] for each in site.hook.audit("out/copy.parquet") if each["action"] == "masked")
    assert [each["mask"] for each in record["plan"]] == ["keep", "hash", "generalize(to=year)"]
    assert (record["policy_version"], record["key_versions"]) == (site.hook.workspace().policy.version, [1])
    assert (record["rows"], record["filtered"], record["unreadable"]) == (2, 1, {"dob": 1})
