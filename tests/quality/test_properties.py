import datetime as dt
import re
import string

import pyarrow as pa
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_governance.classify import BUILT_IN_CLASSES
from airflow_governance.datasets.survey import survey
from airflow_governance.quality.checks import Check, run_checks
from airflow_governance.quality.findings import checks_for
from airflow_governance.quality.in_duckdb import DuckDbEngine
from airflow_governance.quality.patterns import Unportable, format_of, formats_of, portable
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.score import assess
from airflow_governance.quality.sql import any_of
from airflow_governance.quality.statistics import measure
from airflow_governance.quality.subjects import Role, Subject
from airflow_governance.quality.workbench import Workbench
from tests.support.stores import Store

CLASSES = {each.name: each for each in BUILT_IN_CLASSES}
USUAL = [str, "{:03}-AB".format, "u{}@example.org".format, lambda n: str(dt.date(2024, 1, 1) + dt.timedelta(n))]
USUAL += [lambda n: "ab"[n % 2], lambda n: str(n % 2 == 0), lambda n: f"{n / 7:.2f}", "{}/3/2024".format]
FAULTS = st.sampled_from([None, "", " ", "N/A", " N/A", "NA", "-", "1", "1e9", "-7e5", "A", "001-AB", "1900-02-28"])
ODD = st.text(string.printable + "éЖ東😀", max_size=6)


@st.composite
def columns(draw):
    usual = draw(st.sampled_from(USUAL))
    return [*map(usual, range(draw(st.integers(1, 150)))), *draw(st.lists(FAULTS | ODD, max_size=5))]


@pytest.fixture(scope="module")
def bench():
    with Workbench() as workbench:
        yield workbench


@given(st.lists(st.none() | st.text()), st.integers(0, 3))
def test_formats_hold_no_letter_or_digit_of_the_text(texts, skipped):
    formats = formats_of(pa.array(texts, pa.string())[skipped:]).to_pylist()
    assert formats == [text and format_of(text) for text in texts[skipped:]]
    for text, format_ in zip(texts[skipped:], formats, strict=True):
        assert len(format_ or "") == len(text or "")
        assert set(format_ or "") <= set("Aa9x " + string.punctuation)


@given(columns(), st.sampled_from([None, "key", "email"]))
def test_what_the_statistics_tell_is_what_the_sql_counts(bench, values, data_class):
    batches = [pa.record_batch({"a": pa.array(values, pa.string())})]
    readings = [Reading.of(survey(batches).columns[0], is_in_database=False)]
    with bench.session() as connection:
        engine = DuckDbEngine(connection, readings)
        engine.load(batches)
        checks = checks_for(Subject(Role(CLASSES.get(data_class), False), *measure(engine, readings, ())))
        (quality,) = assess([(checks, ())], engine, None)
        conditions = [*(each.measure for each in checks), any_of([each.measure for each in checks])]
        counted = run_checks([Check("", None, "", each) for each in conditions], engine, None)
    assert [each.value for each in counted] == [*(each.value for each in quality.checks), quality.flawed]


@pytest.mark.parametrize("store", ["sqlite", "postgres", "mariadb"], indirect=True)
def test_a_database_and_a_file_agree(store):
    file = Store("parquet", store.site, None)
    figures = ("inferred_type", "count", "distinct", "unique", "lengths", "formats", "frequent_values", "findings")

    @settings(max_examples=12, suppress_health_check=list(HealthCheck))
    @given(columns(), st.uuids())
    def agree(values, name):
        ours, theirs = (each.profile({"a": values}, f"t{name.int % 10**6}")["a"] for each in (file, store))
        assert [ours[key] for key in figures] == [theirs[key] for key in figures]
        assert (ours["score"], ours["distribution"]) == (theirs["score"], theirs["distribution"])

    agree()


@pytest.mark.parametrize("pattern", [r"(?i)a", r"\pL", r"\bx", r"[[:alpha:]]", r"[\D]", r"a{256}", r"a{b"])
def test_what_databases_could_read_otherwise_is_not_sent_to_them(pattern):
    with pytest.raises(Unportable):
        portable(pattern)


def test_a_respelt_pattern_is_about_ascii_alone():
    respelt = re.compile(portable(r"[\d\x{E9}-]\w\S."))
    assert [bool(respelt.fullmatch(each)) for each in ("é_\xa0x", "٣_xx", "1éxx", "1_x\n")] == [True] + [False] * 3
