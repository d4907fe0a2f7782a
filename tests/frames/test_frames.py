import datetime as dt
import pickle
import sys
from collections import namedtuple
from dataclasses import dataclass
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from pandas.testing import assert_frame_equal

from airflow_governance import Table, frames
from airflow_governance.model.errors import FailedCheckError, UsageError
from tests.support.samples import PEOPLE, PEOPLE_MASKS, is_token

EMAILS = ["kim@example.org", None, "lee@example.org"]


@pytest.fixture
def people(site):
    return pd.read_csv(site.write("people.csv", PEOPLE), dtype={"zip": str})


def masks(frame):
    return {each["column"]: each["mask"] for each in frame.attrs["governance"]["plan"] if each["mask"] != "keep"}


def varied():
    columns = {
        "count": pd.array([1, None, 2**60], "Int64"),
        "ratio": np.array([0.5, np.nan, np.inf], "float32"),
        "kind": pd.Categorical(["a", "b", None]),
        "at": pd.to_datetime(["2020-01-01 10:00:00.000000001", None, "2021-06-01"], format="ISO8601", utc=True),
        "span": pd.to_timedelta([1, 2, None], "h"),
        "month": pd.period_range("2020-01", periods=3, freq="M"),
        "mixed": [1, "b", pd.NA],
        "price": [Decimal("1.50"), None, Decimal("2.25")],
        "day": [dt.date(2020, 1, 2), pd.NaT, None],
        "items": [np.array([1, 2]), [3], None],
        "nothing": [None] * 3,
    }
    return pd.DataFrame(columns, index=[7, 3, 3])


def test_a_frame_gets_the_masks_and_tokens_that_its_file_does(site, people):
    before, masked = people.copy(), frames.mask(people)
    assert masks(masked) == PEOPLE_MASKS
    assert masked["ssn"].tolist() == site.mask("people.csv")["ssn"]
    assert masked["email"].isna().tolist() == [False, False, True]
    assert_frame_equal(people, before)


def test_what_is_kept_comes_back_as_it_was(site):
    frame = varied()
    assert_frame_equal(frames.mask(frame.assign(email=EMAILS)).drop(columns="email"), frame)


@pytest.mark.parametrize("mask", ["encrypt", "encrypt_deterministic"])
def test_encrypted_columns_come_back_with_their_types_and_that_is_audited(site, mask):
    frame = varied()[["count", "at", "price"]].assign(email=EMAILS)
    site.rules(f"{{when: {{column: [count, at, price, email]}}, mask: {mask}}}")
    masked = frames.mask(frame, policy=site.policy_file)
    assert all(isinstance(value, str) for value in masked.iloc[0])
    assert_frame_equal(frames.decrypt(masked, reason="a test"), frame)
    assert [each["detail"]["reason"] for each in site.hook.audit() if each["action"] == "decrypted"] == ["a test"]


def test_an_index_odd_labels_categories_and_documents_are_searched_too(site):
    emails = ["kim@example.org", "ann@example.org", "lee@example.org"]
    frame = pd.DataFrame({0: pd.Categorical(emails), "a": 1, "b": [{"email": each, "n": 1} for each in emails]})
    frame = frame.set_axis([0, "a", "a"], axis=1).set_axis(pd.MultiIndex.from_arrays([emails, [1, 2, 3]]))
    frame.attrs["first"] = emails[0]
    masked = frames.mask(frame)
    assert "example.org" not in masked.to_csv() + repr(masked.attrs) + repr(masked.dtypes)
    token = masked.iloc[0, 0]
    assert is_token(token)
    assert (list(masked.columns), masked.index[0]) == ([0, "a", "a"], (token, 1))
    assert masked.iloc[0, 2] == {"email": token, "n": 1}


def test_a_stray_is_scrubbed_or_fails(site):
    frame = pd.DataFrame({"status": pd.Categorical(["open"] * 200_000 + ["to kim@example.org"])})
    assert frames.mask(frame)["status"].iloc[-1] == "to <EMAIL>"
    with pytest.raises(FailedCheckError, match="'status' holds a stray"):
        frames.mask(frame, fail_on_strays=True)


def test_only_a_named_frame_is_remembered(site):
    for name, later in ((None, {}), ("leads", {"value": "hash"})):
        assert masks(frames.mask(pd.DataFrame({"value": EMAILS}), name=name)) == {"value": "hash"}
        assert masks(frames.mask(pd.DataFrame({"value": ["a", "b"]}), name=name)) == later


def test_a_frame_inherits_from_its_source(site, database):
    database.run("create table staff (grade text, team text, desk text); insert into staff values ('a', 'b', 'c')")
    site.hook.tag(Table("staff", "db"), "grade", "PII")
    site.rules("{when: {dataset: staff, column: desk}, mask: nullify}")
    frame = pd.DataFrame({"GRADE": ["a"], "team": ["b"], "desk": ["c"], "renamed": ["a"]})
    masked = frames.mask(frame, source=Table("staff", "db"), policy=site.policy_file)
    assert masks(masked) == {"GRADE": "redact", "desk": "nullify", "renamed": "nullify"}


def test_reading_and_masking_obey_the_audience(site, people):
    site.rules(
        "{when: {audience: eu}, rows: plan = 'pro'}",
        "{when: {audience: eu, column: zip}, mask: drop}",
        "{when: {audience: nobody}, deny: true}",
        head="audiences: {eu: {}, nobody: {}}",
    )
    options = {"audience": "eu", "policy": site.policy_file}
    read, masked = frames.read("people.csv", **options), frames.mask(people.astype({"plan": "category"}), **options)
    assert read["id"].tolist() == masked["id"].tolist() == [1, 3]
    assert (list(masked.index), list(masked["plan"].cat.categories)) == ([0, 2], ["pro"])
    assert read["ssn"].tolist() == masked["ssn"].tolist() != frames.read("people.csv")["ssn"].tolist()[::2]
    assert "zip" not in {*read, *masked}
    assert len(frames.read("people.csv", limit=1, **options)) == 1
    assert site.hook.audit("people.csv")[0]["detail"]["audience"] == "eu"
    with pytest.raises(UsageError, match="denied"):
        frames.read("people.csv", audience="nobody", policy=site.policy_file)


def test_a_profile_holds_no_sensitive_value(site, people):
    profile = frames.profile(people.join(varied().reset_index(drop=True))).to_json()
    assert {each["name"] for each in profile["columns"] if each["sensitive"]} == set(PEOPLE_MASKS)
    assert "example.org" not in str(profile)


@pytest.mark.parametrize("rows", [0, 1])
def test_small_frames_and_other_things(site, people, rows):
    assert frames.mask(people[:rows]).shape == (rows, 8)
    with pytest.raises(UsageError, match="not this Series"):
        frames.mask(people["email"])


class Opaque:
    def __init__(self, email):
        self.email = email


@dataclass
class Visit:
    last_name: str
    count: int


Person = namedtuple("Person", "dob last_name")


def test_no_value_goes_out_inside_an_object_or_a_dtype(site):
    email, words = "kim@example.org", ["open", "open", "kim@example.org"]
    columns = {
        "a": [Opaque(email)] * 3,
        "b": [{"inner": [Opaque(email)]}] * 3,
        "c": pd.Series([pd.Series(["x"] * 40 + [email] + ["x"] * 40)] * 3, dtype=object),
        "d": [{"items": np.array(["x"] * 1500 + [email] + ["x"] * 9)}] * 3,
        "e": [Person("1983-04-17", "Kowalski")] * 3,
        "f": pd.Categorical(words),
        "g": pd.arrays.ArrowExtensionArray(pa.array(words).dictionary_encode()),
        email: 0,
    }
    frame = pd.DataFrame(columns)
    frame.columns = pd.MultiIndex.from_product([frame.columns, [""]])
    masked = frames.mask(frame.iloc[:2, :-1])
    stored = pickle.dumps(masked).replace(b"\0", b"")
    assert not [each for each in (b"kim", b"Kowalski", b"04-17") if each in stored]
    assert list(masked["f"].cat.categories) == ["open"]


def test_records_and_numpy_values_are_masked_as_what_they_are(site):
    columns = {
        "visit": [Visit("Kowalski", np.int64(3))] * 3,
        "birth_date": pd.Series([np.datetime64("1983-04-17T00:00:00", "ns")] * 3, dtype=object),
    }
    masked = frames.mask(pd.DataFrame(columns).set_axis(pd.Index([None] * 3, dtype="Int64")))
    assert masked.iloc[0].tolist() == [{"last_name": "####", "count": 3}, pd.Timestamp("1983-01-01")]


def test_dictionaries_come_back_from_their_ciphertexts(site):
    site.rules("{when: {column: extra}, mask: encrypt}")
    frame = pd.DataFrame({"extra": [{"a": 1}, {"b": [2]}]})
    assert_frame_equal(frames.decrypt(frames.mask(frame, policy=site.policy_file)), frame)


def test_a_frame_that_cannot_be_masked_says_why(site):
    with pytest.raises(UsageError, match="has no columns"):
        frames.mask(pd.DataFrame())
    with pytest.raises(UsageError, match="before it is pivoted"):
        frames.mask(pd.DataFrame({"kim@example.org": [1]}))
    with pytest.raises(UsageError, match="not valid Unicode"):
        frames.mask(pd.DataFrame({"word": pd.Series(["caf\udce9"], dtype=object)}))


def test_without_pandas_the_extra_is_named(site, monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(UsageError, match="`pandas` extra"):
        frames.read("people.csv")
