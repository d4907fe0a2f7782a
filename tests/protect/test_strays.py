import random

import pyarrow as pa
import pytest

from airflow_governance.protect.strays import without_strays


def cleaned(values, type_, spared=()):
    result, count = without_strays(pa.array([None, *values], type_)[1:], frozenset(spared))
    result.validate(full=True)
    assert result.type == type_
    return result.to_pylist(), count


def test_a_map_loses_the_items_of_sensitive_keys():
    rows = [
        [("name", "Lamp"), ("dob", "1971-07-20")],
        None,
        [("city", "Lyon"), ("to", "kim@example.org"), ("ssn", None)],
    ]
    assert cleaned(rows, pa.map_(pa.string(), pa.string()), {"city"}) == (
        [[("name", "Lamp"), ("dob", "<BIRTH_DATE>")], None, [("city", "Lyon"), ("to", "<EMAIL>"), ("ssn", None)]],
        2,
    )


@pytest.mark.parametrize(("item", "type_"), [(88000, pa.int64()), (["88000"], pa.list_(pa.string()))])
def test_an_item_that_is_not_text_becomes_null(item, type_):
    rows = [[("salary", item), ("visits", item)]]
    assert cleaned(rows, pa.map_(pa.string(), type_)) == ([[("salary", None), ("visits", item)]], 1)


@pytest.mark.parametrize("type_", [pa.binary(), pa.large_binary()])
def test_bytes_change_only_where_a_stray_is(type_):
    rows = [b"ssn 312-58-7741", b"\x89\xffkim@example.org\x00\xfe", b"\xff a@b", None]
    assert cleaned(rows, type_) == ([b"ssn <SSN>", b"\x89\xff<EMAIL>\x00\xfe", b"\xff a@b", None], 2)


def test_bytes_are_searched_at_any_depth():
    type_ = pa.list_(pa.struct([("raw", pa.binary(15))]))
    assert cleaned([[{"raw": b"kim@example.org"}]], type_) == ([[{"raw": b"<EMAIL>        "}]], 1)


def test_compressed_data_is_unchanged():
    chance = random.Random(1)
    rows = [chance.randbytes(100_000) + b"\xffx@Y.zQ\xff" for _ in range(50)]
    assert cleaned(rows, pa.binary()) == (rows, 0)


def test_json_keeps_its_type():
    assert cleaned(['{"password": "hunter2"}', "1"], pa.json_()) == (['{"password": "<PASSWORD>"}', "1"], 1)
