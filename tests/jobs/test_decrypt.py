import datetime as dt
import json
import re
from decimal import Decimal
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import Table
from airflow_governance.hooks.installation import Installation
from airflow_governance.masks.keys import Keyring
from airflow_governance.model.tags import masked_by
from tests.support.samples import PEOPLE
from tests.support.site import read_columns

PERSONAL = "[first_name, email, ssn, birth_date, zip, amount]"
FORMAT = "{when: {data_class: ssn}, mask: encrypt_format}"


def encrypting(site, columns=PERSONAL, mask="encrypt"):
    site.rules(f"{{when: {{column: {columns}}}, mask: {mask}}}", head="audiences: {research: {}}")


def trail(action):
    with Installation().catalog.reading() as session:
        return [entry for entry in session.history.trail(None, 100) if entry["action"] == action]


@pytest.mark.parametrize("mask", ["encrypt", "{encrypt_deterministic: {domain: crm}}"])
@pytest.mark.parametrize("between", ["b.csv", "b.jsonl", "b.parquet"])
def test_a_csv_comes_back_as_it_was_typed_with_nothing_but_the_keys(site, governance, mask, between):
    encrypting(site, mask=mask)
    site.mask(site.write("a.csv", PEOPLE), between, audience="research")
    assert b"Maria" not in Path(between).read_bytes()
    governance("decrypt", between, "c.csv")
    assert Path("c.csv").read_text() == PEOPLE
    governance("decrypt", between, "c.parquet")
    restored = read_columns(Path("c.parquet"))
    assert (restored["birth_date"][0], restored["zip"][0], restored["amount"]) == (
        dt.date(1983, 4, 17),
        "02151",
        [10.5, 0.25, 7.0],
    )


def test_types_come_back_through_a_csv(site, governance):
    table = pa.table(
        {
            "a": pa.array([7, None], pa.int16()),
            "b": ["7", ""],
            "c": [Decimal("1.50"), None],
            "d": [{"x": [1]}, None],
            "e": pa.array([1, 2], pa.timestamp("ns", "Europe/Paris")),
        }
    )
    pq.write_table(table, "a.parquet")
    encrypting(site, "[a, b, c, d, e]")
    site.mask("a.parquet", "b.csv")
    governance("decrypt", "b.csv", "c.parquet")
    assert pq.read_table("c.parquet").equals(pq.read_table("a.parquet"))


def test_a_table_is_restored_into_a_table(site, database, governance):
    database.run("create table a (id integer, ssn text, pay integer); insert into a values (1, '312-58-7741', 52000)")
    encrypting(site, "[ssn, pay]")
    site.mask(Table("a", "db"), Table("b", "db"))
    governance("decrypt", "db:b", "db:c")
    assert list(map(tuple, database.run("select * from c"))) == [(1, "312-58-7741", 52000)]


def test_ids_join_across_files_and_tables_though_one_file_has_a_letter(site, governance):
    site.sqlite().run("create table t (ref integer); insert into t values (7)")
    encrypting(site, "ref", "encrypt_deterministic")
    sources = [Table("t", "db"), site.write("a.jsonl", '{"ref": 7}'), site.write("a.csv", "ref\n7\n")]
    assert len({site.mask(each, "b.csv")["ref"][0] for each in [*sources, site.write("m.csv", "ref\n7\nA7\n")]}) == 1
    governance("decrypt", "b.csv", "c.parquet")
    assert read_columns(Path("c.parquet")) == {"ref": ["7", "A7"]}


def test_a_decryption_is_audited_and_its_copy_is_known_as_raw(site, governance):
    encrypting(site)
    site.hook.tag(site.write("a.csv", PEOPLE), "amount", "Financial")
    site.mask("a.csv", "b.csv")
    answer = governance("decrypt", "b.csv", "c.csv", "--column", "AMOUNT", "--reason", "for kim@example.org", "--json")
    assert (answer["decrypted"], answer["key_versions"], answer["rows"]) == (["amount"], [1], 3)
    (entry,) = trail("decrypted")
    assert (entry["detail"]["columns"], entry["detail"]["reason"]) == (["amount"], "for <EMAIL>")
    tags = site.hook.tags("c.csv")
    assert (masked_by(tags["amount"]), masked_by(tags["ssn"])) == (None, "encrypt")
    assert read_columns(Path("c.csv"))["ssn"] == read_columns(Path("b.csv"))["ssn"]
    assert site.tagged("c.csv")["amount"] == {"Financial"}


def test_other_keys_and_a_changed_byte_fail_and_write_nothing(site, governance):
    encrypting(site)
    last = site.mask(site.write("a.csv", PEOPLE), "b.csv")["ssn"][-1]
    site.write("changed.csv", Path("b.csv").read_text().replace(last, last[:-1] + "01"[last[-1] == "0"]))
    assert "A ciphertext in 'ssn' does not open" in governance("decrypt", "changed.csv", "c.csv", status=2)
    (site.home / "governance/keys").write_text(Keyring.generate().serialize())
    assert "other keys" in governance("decrypt", "b.csv", "c.csv", status=2)
    assert not Path("c.csv").exists()


def test_a_plain_copy_does_not_pass_for_a_decryption(site, governance):
    site.write("a.csv", PEOPLE)
    assert "holds no ciphertext" in governance("decrypt", "a.csv", "c.csv", status=2)
    assert "no ciphertext in 'ssn'" in governance("decrypt", "a.csv", "c.csv", "--column", "ssn", status=2)
    assert "Did you mean 'email'" in governance("decrypt", "a.csv", "c.csv", "--column", "emial", status=2)
    assert governance("decrypt", site.write("empty.csv", "id,ssn\n"), "c.csv", "--json")["rows"] == 0


def test_spans_that_scrub_encrypted_are_restored_in_text_and_in_json(site, governance):
    row = {"notes": 'Ask "kim@example.org" or Maria Rodriguez.', "extra": {"password": 'a"b\\c-91xQ', "size": 3}}
    encrypting(site, "[notes, extra]", "{scrub: {with: encrypt}}")
    site.mask(site.write("a.jsonl", json.dumps(row)), "b.jsonl")
    assert not re.search("kim|Maria|91xQ", Path("b.jsonl").read_text())
    governance("decrypt", "b.jsonl", "c.jsonl")
    assert json.loads(Path("c.jsonl").read_text()) == row


def test_encrypt_format_needs_the_policy_and_the_audience_that_wrote_it(site, governance):
    site.rules(FORMAT, head="audiences: {research: {}}")
    encrypted = site.mask(site.write("a.csv", PEOPLE), "b.csv", audience="research")["ssn"]
    original = read_columns(Path("a.csv"))["ssn"]
    assert all(re.fullmatch(r"\d{3}-\d\d-\d{4}", each) and each not in original for each in encrypted)
    for options in ([], ["--policy", "policy.yaml"]):
        assert "Give the policy and the audience" in governance("decrypt", "b.csv", "c.csv", *options, status=2)
    site.write("elsewhere.csv", Path("b.csv").read_text())
    how = ("--policy", "policy.yaml", "--audience", "research")
    for source, named in (("b.csv", ()), ("elsewhere.csv", ("--column", "ssn"))):
        governance("decrypt", source, "c.csv", *how, *named)
        assert read_columns(Path("c.csv"))["ssn"] == original
    for plain in ("a.csv", "c.csv"):
        governance("decrypt", plain, "d.csv", *how, status=2)


def test_a_field_under_encrypt_format_is_not_passed_off_as_restored(site, governance):
    site.rules(FORMAT, "{when: {data_class: email}, mask: encrypt}")
    site.mask(site.write("a.jsonl", '{"extra": {"email": "kim@example.org", "ssn": "312-58-7701"}}'), "b.jsonl")
    assert "can't be restored" in governance("decrypt", "b.jsonl", "c.jsonl", "--policy", "policy.yaml", status=2)


def test_a_partition_from_before_a_change_of_key_is_not_decrypted_wrongly(site, governance):
    site.rules(FORMAT)
    site.mask(site.write("a.csv", PEOPLE), "out/2027-01-01.csv")
    governance("key", "rotate")
    site.rules("{when: {data_class: ssn}, mask: {encrypt_format: {key_version: 2}}}")
    site.mask("a.csv", "out/2027-01-02.csv")
    for source in ("out/2027-01-01.csv", "out/2027-01-02.csv"):
        governance("decrypt", source, "c.csv", "--policy", "policy.yaml")
        assert "312-58-7741" in (site.folder / "c.csv").read_text()
    assert "'ssn' was written by" in governance("decrypt", "out/*.csv", "c.csv", "--policy", "policy.yaml", status=2)


@pytest.mark.parametrize("mask", ["encrypt", "encrypt_deterministic"])
def test_the_example_in_the_docs_decrypts(site, mask):
    encrypting(site, mask=mask)
    copy = site.mask(site.write("a.csv", PEOPLE), audience="research")
    page = (Path(__file__).parents[2] / "docs/keys-and-tokens.md").read_text()
    exec(re.search(r"```python\n(.*?)```", page, re.DOTALL)[1], example := {})
    keys = (site.home / "governance/keys").read_text()
    assert example["decrypt"](copy["ssn"][0], keys) == ("", b"312-58-7741")
    assert example["decrypt"](copy["birth_date"][0], keys) == ("date", b"1983-04-17")


def test_a_row_that_looks_like_totals_is_restored_too(site, governance):
    encrypting(site, "ref", "encrypt")
    site.mask(
        site.write("a.jsonl", '{"k": "a", "n": 1, "ref": "x"}\n{"k": "b", "n": 2}\n{"k": "Total", "n": 3}'), "b.csv"
    )
    governance("decrypt", "b.csv", "c.csv")
    assert read_columns(site.folder / "c.csv")["k"] == ["a", "b", "Total"]
