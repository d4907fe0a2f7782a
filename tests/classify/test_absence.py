import pyarrow as pa
import pytest

from airflow_governance.classify import BUILT_IN_CLASSES, ColumnSample, custom_class, rules_out

CLASSES = {each.name: each for each in BUILT_IN_CLASSES}


def sample(values, name="memo"):
    array = pa.array(values)
    return ColumnSample(name, array, array.type)


@pytest.mark.parametrize(
    ("data_class", "values"),
    [
        ("email", ["(212) 555-0187", "+44 20 7946 0958"]),
        ("person_name", ["walk-in", "N/A"]),
        ("ssn", ["ok", "late again"]),
        ("personal_text", ["ok", "3"]),
        ("nested_data", ["ok"]),
        ("nationality", [True, False]),
        ("private_key", ["rotated"]),
    ],
)
def test_a_class_that_is_plainly_gone(data_class, values):
    assert rules_out(sample(values), CLASSES[data_class])


@pytest.mark.parametrize(
    ("data_class", "values"),
    [
        ("person_name", ["Maria Rodriguez", *["walk-in"] * 2000]),
        ("email", ["N/A", "-"]),
        ("email", []),
        ("ssn", ["ok", "it is 312-58-7741."]),
        ("ssn", [{"a": 1}]),
        ("email", ["ok", "/u?to=jc%40example.com"]),
        ("personal_text", ["ok", "told her twice"]),
        ("nested_data", ["ok", '{"a": 1}']),
        ("nationality", ["anything"]),
        ("likeness", [b"\xff\xd8\xff"]),
    ],
)
def test_a_class_that_may_be_left(data_class, values):
    assert not rules_out(sample(values), CLASSES[data_class])


@pytest.mark.parametrize("data_class", BUILT_IN_CLASSES, ids=CLASSES)
def test_one_example_among_other_values_keeps_a_class(data_class):
    assert not any(rules_out(sample([each, *["?!"] * 99]), data_class) for each in data_class.examples)


def test_a_name_keeps_a_class_whose_values_are_coded():
    assert not rules_out(sample([1, 2], "sex"), CLASSES["gender"])


@pytest.mark.parametrize("declared", [{"pattern": r"E\d{3}"}, {"values": ["E123"]}])
def test_a_custom_class(declared):
    badge = custom_class("badge", **declared)
    assert [rules_out(sample(["a", "b", last]), badge) for last in ("E123", "c")] == [False, True]
