import random

import pyarrow as pa
import pytest

from airflow_governance.classify import BUILT_IN_CLASSES, ColumnSample, classify, rules_out

LENGTH = 6
FIXED_WIDTH = [
    *(pa.timestamp(unit, zone) for unit in ("s", "ns") for zone in (None, "Europe/Paris", "Nowhere/Known")),
    *(pa.duration("s"), pa.duration("ns"), pa.date32(), pa.date64(), pa.time32("s"), pa.time64("ns")),
    *(pa.month_day_nano_interval(), pa.float16(), pa.float64(), pa.uint64(), pa.int8(), pa.bool_()),
    *(pa.decimal128(38, 4), pa.decimal256(76, -3), pa.binary(3)),
]
TEXTS = [b"", b"\xff", b"kim@example.org\xe9", b'{"\\ud800": "\\ud800"}', b"\x00", b"[" * 3000, b"dob", b"a=1;b", None]


def leaf(chance):
    if chance.random() < 0.6:
        data = chance.choice([chance.randbytes(32 * LENGTH), b"\x01\0\0\0\0\0\0\0" * 4 * LENGTH])
        buffers = [pa.py_buffer(chance.randbytes(1)), pa.py_buffer(data)]
        return pa.Array.from_buffers(chance.choice(FIXED_WIDTH), LENGTH, buffers)
    raw = pa.array(chance.choices(TEXTS, k=LENGTH), pa.binary())
    ids = pa.array([chance.randbytes(16)] * LENGTH, pa.uuid())
    texts = raw.view(pa.string())
    documents = pa.ExtensionArray.from_storage(pa.json_(), texts)
    return chance.choice([raw, texts, documents, raw.cast(pa.binary_view()), ids, pa.nulls(LENGTH)])


def any_array(chance, depth):
    if not depth:
        return leaf(chance)
    inner, other = any_array(chance, depth - 1), leaf(chance)
    offsets, nulls = [0, 2, 2, 3, 4, 5, 6], pa.array([False, True, *[False] * 4])
    names = chance.choices(["dob", "value", "key", "", "x"], k=2)
    return chance.choice(
        [
            lambda: pa.StructArray.from_arrays([inner, other], names, mask=nulls),
            lambda: pa.ListArray.from_arrays(offsets, inner, mask=nulls),
            lambda: pa.LargeListArray.from_arrays(offsets, inner),
            lambda: pa.ListViewArray.from_arrays([3, 0, 0, 1, 2, 5], [2, 0, 3, 1, 1, 1], inner),
            lambda: pa.FixedSizeListArray.from_arrays(inner, 1),
            lambda: pa.MapArray.from_arrays(offsets, pa.array(names * 3), inner),
            lambda: pa.DictionaryArray.from_arrays(pa.array([0, None, 1, 1, 5, 2]), inner),
            lambda: pa.Array.from_buffers(
                pa.run_end_encoded(pa.int64(), inner.type),
                LENGTH,
                [None],
                children=[pa.array([1, 3, LENGTH]), inner[:3]],
            ),
            lambda: pa.UnionArray.from_sparse(pa.array([0, 1] * 3, pa.int8()), [inner, other]),
            lambda: pa.UnionArray.from_dense(
                pa.array([0, 1] * 3, pa.int8()), pa.array(range(6), pa.int32()), [inner, other]
            ),
            lambda: pa.array([{}] * LENGTH),
        ]
    )()


@pytest.mark.parametrize("seed", range(60))
def test_any_type_and_any_value_can_be_classified(seed):
    chance = random.Random(seed)
    for _ in range(60):
        values = any_array(chance, chance.randrange(4))[chance.choice([0, 1, LENGTH]) :]
        sample = ColumnSample(chance.choice(["x", "dob", "lat", "value"]), values, values.type)
        found = classify([sample] * 2, table="people")[0]
        assert all(0 < finding.confidence <= 1 for finding in found)
        sensitive = {finding.data_class for finding in found if finding.classification}
        assert not any(rules_out(sample, each) for each in BUILT_IN_CLASSES if each.name in sensitive)


def test_times_that_python_cannot_hold_leave_their_neighbours_readable():
    fields = {
        "at": pa.array([[1]], pa.list_(pa.timestamp("ns"))),
        "took": pa.array([1], pa.duration("ns")),
        "until": pa.array([3_000_000], pa.date32()),
        "to": pa.array(["kim@example.org"]),
    }
    values = pa.StructArray.from_arrays(fields.values(), list(fields))
    (findings,) = classify([ColumnSample("x", values, values.type)])
    assert [finding.data_class for finding in findings] == ["nested_data", "email"]


def test_bytes_are_read_unless_they_are_mostly_not_text(sensitive, fake):
    table = {
        "a": [b"\xe9", *(fake.email().encode() for _ in range(199))],
        "b": [b"\x89\xff to " + fake.email().encode() for _ in range(200)],
        "c": [fake.binary(64) for _ in range(200)],
    }
    assert sensitive(table) == {"a": ["email"], "b": ["personal_text"], "c": []}
