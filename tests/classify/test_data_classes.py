import pickle
import re

import pyarrow as pa
import pytest

from airflow_governance.classify import BUILT_IN_CLASSES, BUILT_IN_TERMS, ColumnSample, Nature, classify, custom_class


def classes_of(name, values, data_classes=BUILT_IN_CLASSES):
    (findings,) = classify([ColumnSample(name, pa.array(values, pa.string()), pa.string())], data_classes=data_classes)
    return [finding.data_class for finding in findings]


def own_name(data_class):
    return next(iter(data_class.names.split()), "column_1")


def needs_no_name(data_class):
    return any(not (sign.near or sign.among_people) for sign in data_class.signs) and not data_class.strict


def each(condition):
    return pytest.mark.parametrize(
        "data_class", list(filter(condition, BUILT_IN_CLASSES)), ids=lambda found: found.name
    )


@each(lambda data_class: data_class.examples)
def test_examples_are_found_under_the_name_of_their_class(data_class):
    assert classes_of(own_name(data_class), data_class.examples) == [data_class.name]


@each(needs_no_name)
def test_examples_are_found_with_no_name(data_class):
    assert data_class.name in classes_of("column_1", data_class.examples)


@each(lambda data_class: data_class.near_misses)
def test_near_misses_are_not_found(data_class):
    name = "column_1" if needs_no_name(data_class) else (data_class.hints or data_class.names).split()[0]
    assert data_class.name not in classes_of(name, data_class.near_misses)


def test_declarations_are_consistent():
    assert len({each.name for each in BUILT_IN_CLASSES}) == len(BUILT_IN_CLASSES)
    for data_class in BUILT_IN_CLASSES:
        assert re.fullmatch("[a-z_]+", data_class.name)
        assert set(data_class.terms) <= BUILT_IN_TERMS.keys()
        assert data_class.classification in ("PII", "Financial", "Health", "Credential", None)
        assert not ("Demographics" in data_class.terms and data_class.nature is Nature.IDENTIFIER)


def test_a_class_that_is_switched_off_is_not_found():
    others = [each for each in BUILT_IN_CLASSES if each.name != "gender"]
    assert classes_of("gender", ["female", "male"], others) == []


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("EmpNo", [], True),
        ("old_emp_no", ["odd"], True),
        ("order_ref", ["E123456", "E654321"], True),
        ("x", ["apollo", " Gemini "], True),
        ("x", ["E1234567", "XE123456"], False),
    ],
)
def test_a_custom_class_is_found_by_name_pattern_or_value(name, values, expected):
    custom = custom_class(
        "staff", classification="Licensed", pattern=r"E\d{6}", names=["emp_no"], values=["Apollo", "Gemini"]
    )
    assert ("staff" in classes_of(name, values, [*BUILT_IN_CLASSES, custom])) is expected
    assert pickle.loads(pickle.dumps(custom)).name == "staff"


def test_a_custom_class_does_not_displace_a_built_in_one():
    anything = custom_class("anything", classification="Licensed", pattern=".+")
    assert classes_of("x", ["kim@example.org"], [*BUILT_IN_CLASSES, anything]) == ["anything", "email"]


@pytest.mark.parametrize("pattern", ["(", r"(?=a)b", r"(a)\1", "a)(b", r"\Qa"])
def test_a_bad_pattern_is_refused_quietly(pattern, capfd):
    with pytest.raises(ValueError, match="'staff' is not valid RE2"):
        custom_class("staff", classification="PII", pattern=pattern)
    assert capfd.readouterr().err == ""
