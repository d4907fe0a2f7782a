import datetime as dt
import json
import os
import signal
import subprocess
import time
import uuid
from decimal import Decimal
from unittest.mock import Mock

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance import File
from airflow_governance.datasets.dataset import SMALL_BATCH_BYTES, gathered
from airflow_governance.datasets.files import streams
from airflow_governance.datasets.types import UNTYPED
from airflow_governance.model.errors import GovernanceError
from airflow_governance.protect.stream import Masker
from tests.support.samples import PEOPLE, is_token
from tests.support.site import PROGRAMS


def test_json_lines_keep_what_was_typed(site):
    lines = [
        '{"n":1,"price":1.50,"big":123456789012345678901234567890,"day":"2020-01-02","mixed":"7","box":{"a":[1,2.0]}}',
        '{"n":2,"price":3,"big":1,"day":"é \\"x\\"","mixed":7,"box":null}',
    ]
    site.mask(site.write("a.jsonl", "\n".join(lines)), "b.jsonl")
    assert (site.folder / "b.jsonl").read_text().splitlines() == lines


@pytest.mark.usefixtures("tiny_batches")
def test_json_fields_that_come_late_or_change_type_are_read(site, monkeypatch):
    monkeypatch.setattr(streams, "BATCH_BYTES", 256)
    rows = [{"n": number, "size": "big"} for number in range(200)] + [{"n": 200, "size": 3, "mail": "kim@example.org"}]
    copy = site.mask(site.write("a.jsonl", "".join(json.dumps(row) + "\n" for row in rows)))
    assert copy["n"] == list(range(201))
    assert (copy["size"][0], copy["size"][-1], copy["mail"][0]) == ('"big"', "3", None)
    assert is_token(copy["mail"][-1])


@pytest.mark.parametrize(("line", "message"), [("[1]", "not a JSON object"), ('{"a": "secret', "not valid JSON")])
def test_a_bad_json_line_is_named(site, line, message):
    with pytest.raises(GovernanceError, match=f"line 2: this is {message}"):
        site.mask(site.write("a.jsonl", '{"a": 1}\n' + line + "\n"))


def test_parquet_values_come_out_as_they_went_in(site):
    table = pa.table(
        {
            "tiny": pa.array([1, None], pa.int8()),
            "price": [Decimal("1.50"), None],
            "ratio": pa.array([0.5, None], pa.float32()),
            "at": pa.array([dt.datetime(2020, 1, 2, 3, 4, 5, 6), None], pa.timestamp("ns", "Europe/Paris")),
            "kind": pa.array(["a", "a"]).dictionary_encode(),
            "long": pa.array(["b", ""], pa.large_string()),
            "raw": [b"\x00\xff", None],
            "sizes": [[1, 2], None],
            "box": [{"w": 1, "colour": "red"}, None],
            "pairs": pa.array([[("k", "v")], None], pa.map_(pa.string(), pa.string())),
            "ref": pa.array([uuid.UUID(int=7).bytes, None], pa.uuid()),
            "nothing": pa.nulls(2),
        }
    )
    pq.write_table(table, "a.parquet")
    assert site.mask("a.parquet") == table.to_pydict()
    assert site.mask("a.parquet", "b.csv")["at"][0] == "2020-01-02 04:04:05.000006+0100"
    site.mask("a.parquet", "b.jsonl")
    assert json.loads((site.folder / "b.jsonl").read_text().splitlines()[0])["box"] == {"w": 1, "colour": "red"}


def test_nested_values_that_are_sensitive_are_hidden(site):
    pq.write_table(pa.table({"owner": [{"contacts": [{"email": "kim@example.org"}]}]}), "a.parquet")
    assert site.mask("a.parquet")["owner"][0]["contacts"][0]["email"].startswith("gh1_")
    (owner,) = site.mask(site.write("a.jsonl", '{"owner": {"ssn": "312-58-7741"}}\n'))["owner"]
    assert owner.startswith('{"ssn":"gh1_')


@pytest.mark.parametrize("target", ["b.csv.gz", "b.tsv.bz2", "b.jsonl.zst", "b.csv.xz"])
def test_compressed_copies_read_back(site, target):
    source = site.write("a.csv", "id,plan\n1,pro\n2,free\n")
    site.mask(source, target)
    assert site.mask(target) == site.mask(source)


def test_a_folder_is_one_dataset_with_its_partition_columns(site):
    site.write("t/day=2027-01-01/part-0.csv", "id,plan\n1,pro\n")
    site.write("t/day=2027-01-02/part-0.csv", "plan,id,email\nfree,2,kim@example.org\n")
    site.write("t/_SUCCESS", "")
    copy = site.mask("t")
    assert (copy["id"], copy["day"]) == ([1, 2], [dt.date(2027, 1, 1), dt.date(2027, 1, 2)])
    assert [is_token(each) for each in copy["email"]] == [False, True]
    assert site.mask("t/*/*.csv") == copy


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        ("missing.csv", "b.csv", "missing.csv does not exist"),
        ("in/*.tsv", "b.csv", "No file is in"),
        ("in/{{ ds }}.csv", "b.csv", "still holds '{{'"),
        ("in/a.csv", "{{ ds }}.csv", "still holds '{{'"),
        ("in", "b.csv", "shares too few columns"),
        ("in/a.csv", "in/a.csv", "is the source"),
        ("in/a.csv", "link.csv", "is the source"),
        ("in/a*.csv", "in/a2.csv", "lies inside it"),
        ("in/a.csv", "in", "is a folder"),
        ("in/a.csv", "b.doc", "format of .* is not known"),
        ("in/a.csv", "b.xlsx", "workbook can be read, but not written"),
        (File("in/a.csv", format="parquet"), "b.csv", "not a Parquet file"),
        ("nowhere://a/b.csv", "b.csv", "No installed provider reads nowhere://"),
    ],
)
def test_a_wrong_path_is_refused_by_its_cause(site, source, target, message):
    os.symlink(site.write("in/a.csv", PEOPLE), "link.csv")
    site.write("in/other.csv", "product,price\npen,2\n")
    with pytest.raises(GovernanceError, match=message):
        site.mask(source, target)
    assert (site.folder / "in/a.csv").read_text() == PEOPLE


def test_a_source_that_changes_after_it_was_classified_is_refused(site):
    source, earlier = site.write("a.csv", "id,extra\n1,plain\n"), site.write("out/copy.parquet", "earlier")
    with pytest.raises(GovernanceError, match="changed while it was being read"):
        site.mask(source, show_plan=lambda _: source.write_text("id,extra\n1,Maria Lopez\n"))
    assert [path.read_text() for path in earlier.parent.iterdir()] == ["earlier"]


@pytest.mark.slow
def test_a_killed_run_leaves_the_earlier_copy_and_nothing_unmasked(site):
    source = site.write("a.csv", "id,email\n" + "".join(f"{n},person{n}@example.org\n" for n in range(2_000_000)))
    earlier = site.write("out/copy.csv", "earlier")
    process = subprocess.Popen([PROGRAMS / "governance", "mask", source, earlier], stdout=subprocess.DEVNULL)
    while not any(draft.stat().st_size for draft in earlier.parent.glob(".*")):
        assert process.poll() is None
        time.sleep(0.005)
    process.send_signal(signal.SIGKILL)
    process.wait()
    assert earlier.read_text() == "earlier"
    assert not any(b"@" in path.read_bytes() for path in earlier.parent.iterdir())


def test_small_batches_are_joined_in_order_unless_their_columns_differ():
    plain = [pa.record_batch({"n": [str(number)]}) for number in range(3)]
    untyped = pa.record_batch([["3"]], pa.schema([pa.field("n", pa.string(), metadata=UNTYPED)]))
    large = pa.record_batch({"n": ["x" * SMALL_BATCH_BYTES]})
    joined = gathered([*plain, untyped, large, large, *plain[:2]])
    assert [[text[0] for text in batch["n"].to_pylist()] for batch in joined] == [
        *map(list, ["012", "3", "x", "x", "01"])
    ]


@pytest.mark.parametrize(("kept_bytes", "reads"), [(2**20, 1), (1, 2)])
def test_a_file_is_parsed_again_only_if_it_is_large(site, monkeypatch, kept_bytes, reads):
    detect = Mock(wraps=streams.chardet.detect)
    monkeypatch.setattr(streams.chardet, "detect", detect)
    monkeypatch.setattr("airflow_governance.datasets.files.dataset._KEPT_BYTES", kept_bytes)
    assert site.mask(site.write("a.csv", PEOPLE))["plan"] == ["pro", "free", "pro"]
    assert detect.call_count == reads


def test_many_small_files_are_masked_together(site, monkeypatch):
    for number in range(40):
        site.write(f"in/{number:02}.csv", f"id,email\n{number},person{number}@example.com\n")
    sizes, mask = [], Masker._mask
    monkeypatch.setattr(Masker, "_mask", lambda self, batch: sizes.append(batch.num_rows) or mask(self, batch))
    site.mask("in", "copy.parquet")
    copy = pq.read_table(site.folder / "copy.parquet").to_pydict()
    assert (sizes, copy["id"]) == ([40], [*range(40)])
    assert all(map(is_token, copy["email"]))
