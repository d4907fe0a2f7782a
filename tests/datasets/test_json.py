import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from airflow_governance import File
from airflow_governance.datasets.files import streams
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.model.errors import GovernanceError
from tests.support.samples import is_token

ROWS = [{"id": 1, "email": "kim@example.org", "plan": "größe ]}"}, {"id": 2, "email": "lee@example.org", "plan": None}]
ORDER = {"id": 7, "shop": "north", "items": [{"sku": "pen"}, {"sku": "ink"}]}
SAME_AS_LINES = {
    "list.json": json.dumps(ROWS),
    "list.jsonl": json.dumps(ROWS),
    "indented.json": json.dumps(ROWS, indent=2).replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16.json": json.dumps(ROWS, ensure_ascii=False).encode("utf-16"),
    "wrapped.json": json.dumps({"members": ROWS}, indent=2),
    "page.json": json.dumps({"errors": [], "totalCount": 2, "results": ROWS, "links": {"next": None}}),
    "lines.json": "\n".join(map(json.dumps, ROWS)),
    "indented_lines.json": "\n".join(json.dumps(row, indent=2) for row in ROWS),
}


@pytest.mark.parametrize("name", SAME_AS_LINES)
def test_a_list_of_objects_reads_like_json_lines(site, name):
    copy = site.mask(site.write(name, SAME_AS_LINES[name]))
    assert (list(copy), copy["id"], copy["plan"]) == (["id", "email", "plan"], [1, 2], ["größe ]}", None])
    assert all(map(is_token, copy["email"]))


def test_the_copy_of_a_list_is_a_list_and_what_was_beside_it_is_counted(site):
    source = site.write("a.json", '{"count": 2, "data": [{"n": 1.50}, {"n": 2}]}')
    site.mask(source, "b.json")
    assert (site.folder / "b.json").read_text() == '[\n{"n":1.50},\n{"n":2}\n]\n'
    assert site.result.to_json()["notes"] == ["Fields beside the list of rows that were left out: 1."]
    site.mask(source, "b.jsonl")
    assert (site.folder / "b.jsonl").read_text() == '{"n":1.50}\n{"n":2}\n'


def test_an_empty_page_adds_no_row(site):
    site.write("in/a.json", '{"data": [{"n": 1}], "next": 2}')
    site.write("in/b.json", '{"data": [], "next": null}')
    site.write("in/c.json", "[]")
    assert site.mask("in") == {"n": [1]}


def test_one_object_is_one_row(site):
    assert site.mask(site.write("a.json", json.dumps({"id": 7, "sizes": [1]}, indent=2)))["id"] == [7]
    assert site.mask(site.write("a.jsonl", json.dumps(ORDER)))["id"] == [7]
    assert site.mask(File(site.write("b.json", json.dumps(ORDER, indent=2)), format="jsonl"))["id"] == [7]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_numbers_that_only_python_writes_are_read(site, name):
    rows = [{"ratio": float("nan"), "top": float("-inf"), "word": 'a \\" NaN'}, {"ratio": 0.5, "top": 1, "word": "NaN"}]
    source = site.write(name, json.dumps(rows) if name == "a.json" else "\n".join(map(json.dumps, rows)))
    copy = site.mask(source)
    assert copy == {"ratio": [None, 0.5], "top": ['"-Infinity"', "1"], "word": ['a \\" NaN', "NaN"]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (json.dumps(ORDER), "can't be told what a row is"),
        (json.dumps({"results": [], "links": ROWS}), "can't be told what a row is"),
        (json.dumps({"schema": ROWS, "rows": [["secret"]]}), "can't be told what a row is"),
        (json.dumps({"data": ROWS, "errors": ROWS}), "several lists of objects"),
        (json.dumps({"data": {"members": ROWS}}), "inside another object"),
        ('{"id": {"0": 1}, "name": {"0": "secret"}}', "not as a list of objects"),
        ('{"columns": ["name"], "data": [["secret"]]}', "not as a list of objects"),
        ('[\n{"a": 1},\n{"a": "secret"},\n]', "line [34]: this is not valid JSON"),
        ('[\n{"a": 1}\n{"a": "secret"}\n]', "line 3: this is not valid JSON"),
        ('[{"a": 1}]\n[{"a": "secret"}]', "line 2: this is not valid JSON"),
        ('[\n{"a": 1},\n{"a": "secret', "not closed"),
        ('["secret"]', "not an object"),
    ],
)
def test_json_that_is_unclear_or_broken_is_refused_by_its_cause(site, text, message):
    with pytest.raises(GovernanceError, match=message) as caught:
        site.mask(site.write("a.json", text))
    assert "secret" not in str(caught.value)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=100)
@given(
    st.lists(st.text('a"\\[]{},é', max_size=6), min_size=1, max_size=12), st.integers(8, 60), st.sampled_from([None, 1])
)
def test_any_strings_survive_whichever_way_the_list_is_cut(tmp_path, monkeypatch, texts, block_size, indent):
    monkeypatch.setattr(streams, "BATCH_BYTES", block_size)
    path = tmp_path / "a.json"
    path.write_text(json.dumps([{"box": [{}], "text": text} for text in texts], indent=indent))
    batches = FileDataset(File(path, encoding="utf-8"), None, None).batches()
    assert [row["text"] for batch in batches for row in batch.to_pylist()] == texts
