"""What needs no running Spark."""

import csv
import io
import json
import sys

import pyarrow as pa
import pytest
from fsspec.implementations.local import LocalFileSystem
from hypothesis import given
from hypothesis import strategies as st

from airflow_governance import File
from airflow_governance.datasets.files.csv import CsvReader
from airflow_governance.datasets.files.notes import Notes
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import Malformed
from airflow_governance.datasets.spark.parts import csv_parts
from airflow_governance.hooks.spark import address_of
from airflow_governance.model.errors import UsageError
from tests.support.samples import PEOPLE
from tests.support.site import Site


@pytest.fixture
def site(tmp_path, monkeypatch):
    return Site(tmp_path, monkeypatch).init()


def rows(batches):
    return pa.Table.from_batches(batches).to_pylist()


def whole_and_parts(path, text, size):
    path.write_bytes(text.encode())
    place = Place(LocalFileSystem(), "file", str(path))
    reader = CsvReader(",", File("", header=True, delimiter=",", encoding="utf-8"), None, Notes())
    return rows(reader(place)), place, csv_parts(place, size, reader, "utf-8", Notes())


CELLS = st.lists(st.sampled_from(["a", "é", ",", '"', "\n", "\r\n", "x,y\n"]), max_size=5).map("".join)


@given(st.lists(st.tuples(CELLS, CELLS), min_size=20, max_size=60), st.integers(100, 200), st.sampled_from("\n\r"))
def test_the_parts_of_a_csv_file_hold_its_rows(tmp_path_factory, cells, size, ending):
    text = io.StringIO()
    csv.writer(text, lineterminator=ending.strip("\n") + "\n", quoting=csv.QUOTE_ALL).writerows(cells)
    whole, place, parts = whole_and_parts(tmp_path_factory.mktemp("csv") / "a.csv", f"a,b\n{text.getvalue()}", size)
    assert rows(batch for part in parts for batch in part.read(place)) == whole


def test_a_cut_inside_a_long_field_is_never_read_as_rows(tmp_path):
    _, place, parts = whole_and_parts(tmp_path / "a.csv", 'a,b\n1,"' + "2,3\n" * 500 + '"\n4,5\n', 400)
    with pytest.raises(Malformed) as raised:
        list(parts[0].read(place))
    assert "too long for Spark" in raised.value.problem


def test_totals_are_left_out_of_the_parts_too(tmp_path):
    _, place, parts = whole_and_parts(tmp_path / "a.csv", "a,b\n" + "x,1\n" * 500 + "Total,500\n,\n", 400)
    assert rows(batch for part in parts for batch in part.read(place)) == [{"a": "x", "b": "1"}] * 500


def test_addresses_and_connections(site):
    def of(**connection):
        site.setenv("AIRFLOW_CONN_CLUSTER", json.dumps(connection))
        return address_of("cluster")

    memory = {"spark.executor.memory": "4g"}
    assert of(conn_type="spark", host="h", port=7077, extra=memory | {"queue": "x"}) == ("spark://h:7077", memory)
    assert of(conn_type="spark", host="yarn") == address_of("yarn") == ("yarn", {})
    remote = of(conn_type="spark_connect", host="sc://h", port=1, login="me", password="a;b", extra={"use_ssl": True})
    assert remote == ("sc://h:1/;user_id=me;token=a%3Bb;use_ssl=True", {})
    with pytest.raises(UsageError, match="type spark or spark_connect"):
        of(conn_type="http", host="h")
    with pytest.raises(UsageError, match="holds a token"):
        address_of("sc://h/;token=x")


@pytest.mark.slow
def test_commands_without_spark_do_not_import_it(site):
    site.write("a.csv", PEOPLE)
    script = """
import sys
from airflow_governance.cli.main import main
import airflow_governance.jobs.contracts.testing
assert main(["mask", "a.csv", "out/"]) == main(["profile", "a.csv"]) == 0
assert "pyspark" not in sys.modules
"""
    site.run("python", "-c", script)


def test_a_missing_extra_is_named(site, governance, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyspark", None)
    assert "`spark` extra" in governance("profile", "a.csv", "--spark", "local", status=2)
