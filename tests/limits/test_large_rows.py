"""Rows of Parquet files and of tables, whose size shows only once they are decoded."""

from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import File, Query, Table
from airflow_governance.datasets import dataset, survey
from airflow_governance.datasets.files import parquet, parquet_sizes
from airflow_governance.datasets.files.storage import Place
from airflow_governance.model.errors import GovernanceError

LARGE = "x" * 50_000
LATE = [None] * 100 + ["y"] * 100 + [LARGE] * 200


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (pa.array(LATE), {}),
        (pa.array(LATE).dictionary_encode(), {}),
        (pa.array(LATE).cast(pa.json_()), {}),
        (pa.array([each and [{"b": each}] for each in LATE]), {}),
        (pa.array([each and [("k", each)] for each in LATE], pa.map_(pa.string(), pa.string())), {}),
        (pa.array([LARGE.encode()] * 200, pa.binary(len(LARGE))), {}),
        (pa.array([[7] * 6_000] * 200), {}),
        (pa.array([LARGE] * 200), {"use_dictionary": False, "column_encoding": "DELTA_BYTE_ARRAY"}),
    ],
    ids=["text", "categories", "json", "list", "map", "fixed size", "numbers", "prefixes"],
)
def test_a_value_that_is_stored_once_is_not_decoded_for_all_rows_at_once(tmp_path, monkeypatch, values, options):
    monkeypatch.setattr(parquet_sizes, "_BYTES_AT_WORST", 2**20)
    pq.write_table(pa.table({"a": values}), path := tmp_path / "a.parquet", **options)
    batches = list(parquet.read_parquet(Place.of(File(path), None)))
    assert max(each.nbytes for each in batches) < 3 * 2**20
    assert pa.Table.from_batches(batches)["a"].to_pylist() == values.to_pylist()


def test_decimals_that_are_stored_as_bytes_of_any_length_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(parquet_sizes, "_BYTES_AT_WORST", 2**10)
    pq.write_table(pa.table({"a": [b"\x07", b"\x01\x00"] * 100}), path := tmp_path / "a.parquet", store_schema=False)
    # Arrow doesn't write them, so the column's entry in the footer gains Thrift's fields for DECIMAL(10, 2).
    name, decimal, content = b"\x18\x01a", b"\x25\x0a\x15\x04\x15\x14", path.read_bytes()
    size = (int.from_bytes(content[-8:-4], "little") + len(decimal)).to_bytes(4, "little")
    path.write_bytes(content[:-8].replace(name + b"\0", name + decimal + b"\0") + size + b"PAR1")
    read = pa.Table.from_batches(parquet.read_parquet(Place.of(File(path), None)))
    assert read["a"].to_pylist() == [Decimal("0.07"), Decimal("2.56")] * 100


def test_a_long_row_of_a_table_is_refused(site, database, monkeypatch):
    monkeypatch.setattr(dataset, "_LARGE_BATCH_BYTES", 2**12)
    monkeypatch.setattr(dataset, "MAX_ROW_BYTES", 2**15)
    database.run("create table t (id int, a text)")
    database.run(f"insert into t values (1, 'a'), (2, '{'x ' * 10_000}'), (3, 'b'), (4, '{'x ' * 20_000}')")
    assert site.mask(Table("t", "db", where="id < 4"))["id"] == [1, 2, 3]
    for source in (Table("t", "db"), Query("select * from t", "db")):
        with pytest.raises(GovernanceError, match="row of the source is longer than the limit"):
            site.mask(source)


def test_a_sample_of_large_values_is_cut_short_and_retires_nothing(site, monkeypatch, tiny_batches):
    site.write("in/0.csv", "size,memo\n1,kim@example.org\n2,lee@example.org\n")
    assert site.profile("in") == {"memo": "email"}
    for number in range(3):
        site.write(f"in/{number}.csv", "size,memo\n" + f"1,{'x' * 100}\n" * 10)
    with monkeypatch.context() as patch:
        patch.setattr(survey, "_SAMPLE_BYTES", 1_000)
        assert site.profile("in") == {"memo": "email"}
    assert site.profile("in") == {}
