"""Masks with files, other columns and keys, and the faults that users of other tools reported of those."""

import datetime as dt
import hashlib
import json
import re
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance.masks.keys import Keyring
from airflow_governance.model.errors import UsageError
from tests.support.samples import PEOPLE, is_token

KEYED = ["hash", "fake", "encrypt_deterministic", "encrypt_format", "{scrub: {with: hash}}"]


def rule(column, mask):
    return f"{{when: {{column: {column}}}, mask: {mask}}}"


def test_a_token_is_equal_in_two_tables_and_no_plain_hash(site):
    one, other = (site.mask(site.write(name, "ssn\n312-58-7741\n"))["ssn"][0] for name in ("a.csv", "b.csv"))
    assert one == other
    assert one[-24:] not in hashlib.sha256(b"312-58-7741").hexdigest()


@pytest.mark.parametrize("mask", [*KEYED, "encrypt"])
def test_a_missing_key_is_an_error(site, mask):
    site.rules(rule("ssn", mask))
    (site.home / "governance/keys").unlink()
    with pytest.raises(UsageError, match="There is no key at"):
        site.mask(site.write("a.csv", "ssn\n312-58-7741\n"), "b.csv")
    assert not Path("b.csv").exists()


def test_the_configured_key_is_the_one_that_is_used(site):
    site.rules(
        *(rule(f"ssn_{number}", mask) for number, mask in enumerate(KEYED)),
        rule("seen", "{shift_date: {per: ssn_0, days: 30000}}"),
    )
    site.write("a.csv", "ssn_0,ssn_1,ssn_2,ssn_3,ssn_4,seen\n" + "312-58-7741," * 5 + "2020-01-02\n")
    site.setenv("AIRFLOW__GOVERNANCE__KEYS_CONN_ID", "keys")
    copies = []
    for master in (b"a", b"b", b"a"):
        password = Keyring({1: master * 32}).serialize()
        site.setenv("AIRFLOW_CONN_KEYS", json.dumps({"conn_type": "governance_keys", "password": password}))
        copies.append(site.mask("a.csv"))
    assert copies[0] == copies[2]
    assert [name for name in copies[0] if copies[0][name] == copies[1][name]] == []


def test_odd_column_names_are_all_masked(site):
    site.rules(rule("order", "encrypt"))
    copy = site.mask(site.write("a.csv", "ssn,Home Phone,2nd-mail,order\n312-58-7741,(415) 555-2600,k@example.org,7\n"))
    assert copy.pop("order")[0].startswith("ge1_")
    assert [is_token(values[0]) for values in copy.values()] == [True] * 3


def test_a_late_value_that_is_too_short_fails_the_run_and_leaves_the_earlier_copy(site):
    site.rules(rule("account", "encrypt_format"))
    site.write("a.csv", "account\n" + "12345678\n" * 5000 + "9431\n")
    with pytest.raises(UsageError, match=r"^encrypt_format can't take 'account': a value is too short\D*1?\D*$"):
        site.mask("a.csv", site.write("b.csv", "earlier"))
    assert Path("b.csv").read_text() == "earlier"
    site.rules(rule("account", "{encrypt_format: {unfit: nullify}}"))
    assert site.mask("a.csv")["account"][-1] is None
    assert site.result.unreadable == {"account": 1}


def test_a_persons_dates_move_together_in_every_table_though_their_id_is_dropped(site):
    site.rules(rule("[born, seen]", "{shift_date: {per: PATIENT}}"), rule("patient", "drop"))
    people = site.mask(site.write("a.csv", "patient,born\n7,1983-04-17\n,1990-01-01\n"))
    assert (people["born"][1], site.result.unreadable) == (None, {"born": 1})
    pq.write_table(pa.table({"Patient": [7.0], "seen": [dt.datetime(1983, 4, 27)]}), "b.parquet")
    assert site.mask("b.parquet")["seen"][0].date() - people["born"][0] == dt.timedelta(10)


@pytest.mark.parametrize(("per", "why"), [("idd", "Did you mean 'id'"), ("birth_date", "another column")])
def test_the_other_column_has_to_be_there(site, per, why):
    site.rules(rule("birth_date", f"{{shift_date: {{per: {per}}}}}"))
    with pytest.raises(UsageError, match=why):
        site.mask(site.write("a.csv", PEOPLE))


@pytest.mark.parametrize(
    ("mask", "key"), [("{replace: {value: [1]}}", "value"), ("{generalize: {bands: [a]}}", "bands")]
)
def test_a_parameter_of_the_wrong_type_is_named_with_its_line(site, mask, key):
    site.rules(rule("a", mask))
    with pytest.raises(UsageError, match=f"line 4: '{key}' has a value of the wrong type"):
        site.mask("a.csv")


@pytest.mark.usefixtures("tiny_batches")
def test_a_shuffles_windows_do_not_depend_on_how_the_rows_arrive(site):
    pq.write_table(pa.table({"pay": range(107)}), "a.parquet", row_group_size=7)
    site.rules(rule("pay", "{shuffle: {window: 25}}"))
    moved = site.mask("a.parquet")["pay"]
    for start, end in ((0, 25), (25, 50), (50, 75), (75, 107)):
        assert sorted(moved[start:end]) == list(range(start, end))
    assert any(abs(row - source) > 7 for row, source in enumerate(moved))


def test_a_fake_takes_its_kind_from_the_data_class(site):
    site.rules("{when: {classification: PII}, mask: fake}")
    copy = {name: values[0] for name, values in site.mask(site.write("a.csv", PEOPLE)).items()}
    assert re.fullmatch(
        r"[A-Z][a-z]+ \S+@example\.org \d{3}-\d\d-\d{4} \d{5}", "{first_name} {email} {ssn} {zip}".format(**copy)
    )
    assert dt.date(1940, 1, 1) <= copy["birth_date"] != dt.date(1983, 4, 17)


@pytest.mark.parametrize("target", ["b.csv", "b.jsonl", "b.parquet"])
@pytest.mark.parametrize(
    "mask",
    ["replace", "{random: {min: 1, max: 9}}", "{generalize: {band: 1000}}", "encrypt_format", "{fake: {kind: ssn}}"],
)
def test_numbers_in_untyped_files_are_masked_for_every_format(site, mask, target):
    for source in (site.write("a.csv", "id,n\n1,7654321\n2,\n"), site.write("a.jsonl", '{"n": 7654321}\n{"id": 2}')):
        site.rules(rule("n", mask))
        site.mask(source, target)
        site.rules("{when: {dataset: '*', column: n}, mask: keep}")
        first, second = site.mask(target, "c.parquet")["n"]
        assert (first not in (None, 7654321, "7654321"), second) == (True, None)
