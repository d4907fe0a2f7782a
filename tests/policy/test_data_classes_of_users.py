"""Data classes by reference and by function, built-in ones switched off, and rules by built-in term."""

import sys
from itertools import cycle, islice

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from airflow_governance.classify import BUILT_IN_CLASSES, BUILT_IN_TERMS
from airflow_governance.jobs.inspecting import detectors
from airflow_governance.model.errors import GovernanceError, UsageError

SHIPS = "id,escort,cargo\n1, ZORBLAT ,oil\n2,quuxen,oil\n3,other,ore\n"


def by_reference(site, reference):
    site.policy(f"data_classes:\n  vessel: {{reference: {reference}, classification: PII}}\n")


def test_a_class_by_the_column_of_a_table_leaves_no_value_behind(site, database, caplog):
    database.run("create table fleet (ship text); insert into fleet values ('Zorblat'), ('Quuxen'), (null)")
    by_reference(site, "{table: fleet, conn_id: db, column: SHIP}")
    assert site.masks(site.write("a.csv", SHIPS)) == {"escort": "redact"}
    stored = b"".join(path.read_bytes() for path in site.home.rglob("catalog.db*"))
    assert b"vessel" in stored
    assert b"zorblat" not in (stored + caplog.text.encode() + repr(site.result).encode()).lower()


def test_a_reference_file_is_found_beside_the_policy_and_numbers_match_in_any_type(site, monkeypatch):
    pq.write_table(pa.table({"hull": [70412.0, 70977.0]}), "fleet.parquet")
    by_reference(site, "{file: fleet.parquet, column: hull}")
    source = site.write("elsewhere/a.csv", "id,escort\n1,70412\n2,70977\n")
    monkeypatch.chdir(source.parent)
    assert site.profile(source) == {"escort": "vessel"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "fleet.csv does not exist"),
        ("id,name\n1,Zorblat\n", "has no column 'ship'"),
        ("id,ship\n1,\n2,n/a\n", "has no values"),
        ("id,ship\n1,Zorblat\n2,Quuxen,Zorblat\n", "line 3"),
        ("id,ship\n1,Zorblat\n2,Quuxen\n3,Wibble\n", "more than 2 different values"),
    ],
)
def test_a_reference_that_cannot_be_used_stops_the_copy(site, monkeypatch, content, message):
    monkeypatch.setattr(detectors, "MAX_REFERENCE_VALUES", 2)
    if content:
        site.write("fleet.csv", content)
    by_reference(site, "{file: fleet.csv, column: ship, header: true}")
    with pytest.raises(GovernanceError, match=f"reference of the data class 'vessel'.*{message}") as raised:
        site.mask(site.write("a.csv", SHIPS))
    assert "Zorblat" not in str(raised.value)
    assert not (site.folder / "out").exists()


@pytest.fixture
def package(site, monkeypatch):
    site.write(
        "packages/fleet_checks.py",
        "def is_ship(text):\n    return 'u' in text or 'Z' in text\n\ndef broken(text):\n    raise KeyError(text)\n",
    )
    site.write("packages/fleet-1.dist-info/METADATA", "Name: fleet\nVersion: 1\n")
    offered = {"ship": "is_ship", "broken": "broken", "gone": "gone", "odd": "__name__"}
    lines = "".join(f"{name} = fleet_checks:{function}\n" for name, function in offered.items())
    site.write("packages/fleet-1.dist-info/entry_points.txt", f"[airflow_governance.data_classes]\n{lines}")
    monkeypatch.syspath_prepend(site.folder / "packages")
    yield
    sys.modules.pop("fleet_checks", None)


@pytest.mark.usefixtures("package")
@pytest.mark.parametrize(("pattern", "expected"), [(".+", {"escort": "vessel"}), ("[a-z]+", {})])
def test_a_class_by_function_checks_the_values_that_have_its_pattern(site, pattern, expected):
    site.policy(f"data_classes: {{vessel: {{function: ship, pattern: '{pattern}'}}}}")
    assert site.profile(site.write("a.csv", SHIPS)) == expected


@pytest.mark.usefixtures("package")
def test_a_function_that_fails_quotes_no_data(site):
    site.policy("data_classes: {vessel: {function: broken}}")
    with pytest.raises(GovernanceError, match="'broken' raised KeyError") as raised:
        site.mask(site.write("a.csv", "escort,cargo\nZorblat-1,7\n"))
    assert "Zorblat" not in str(raised.value)
    assert raised.value.__context__ is None


@pytest.mark.usefixtures("package")
@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ("vessel: {function: shipp}", "no installed package has 'shipp'.*Did you mean 'ship'"),
        ("vessel: {function: gone}", "can't be loaded"),
        ("vessel: {function: odd}", "not a function"),
        ("vessel: {reference: {column: a}}", "either `table` or `file`"),
        ("vessel: {reference: {column: a, table: t}}", "needs a `conn_id`"),
        ("vessel: {reference: {column: a, table: t, conn_id: db, header: true}}", "only for a reference to a file"),
        ("gendre: {enabled: false}", "Did you mean 'gender'"),
        ("nested_data: {enabled: false}", "classes in its fields"),
    ],
)
def test_a_mistaken_class_is_refused_with_its_line(site, entry, message):
    site.policy(f"data_classes:\n  {entry}\n")
    with pytest.raises(UsageError, match=f"line 2: .*{message}"):
        site.profile(site.write("a.csv", SHIPS))


def test_a_class_that_is_off_is_not_suggested_but_still_reveals_its_neighbours(site):
    rows = "".join(f"{('female', 'male')[row % 2]},{1995 - row * 7 % 23}-03-{row % 28 + 1:02}\n" for row in range(60))
    before = site.profile(site.write("a.csv", "c1,c2\n" + rows))
    site.policy("data_classes: {gender: {enabled: false}}")
    assert before == {"c1": "gender", "c2": "birth_date"}
    assert site.profile(site.write("b.csv", "c1,c2\n" + rows)) == {"c2": "birth_date"}
    assert site.profile(site.write("c.jsonl", '{"a": {"gender": "male"}, "b": {"gender": "male", "ssn": "odd"}}')) == {
        "b": "nested_data"
    }


def test_a_class_that_is_off_keeps_its_tags_and_is_still_a_stray(site):
    text = "id,email\n1,kim@example.org\n"
    site.profile(site.write("a.csv", text))
    site.policy("data_classes: {email: {enabled: false}}")
    site.profile(site.write("a.csv", "id,email\n1,7\n"))
    assert site.tagged("a.csv") == {"email": {"email"}}
    assert site.mask(site.write("b.csv", text))["email"] == ["<EMAIL>"]
    assert site.tagged("b.csv") == {}


def test_values_that_a_class_that_is_off_outbid_get_their_own(site):
    site.policy("data_classes: {phone: {enabled: false}}")
    source = site.write("a.csv", "c1\n943 476 5919\n401 023 2137\n450 557 7104\n654 100 3238\n")
    assert site.profile(source) == {"c1": "patient_number"}


def test_a_built_in_class_can_be_found_only_in_ones_own_way(site):
    site.policy("data_classes: {city: {enabled: false, names: [roots]}}")
    assert site.profile(site.write("a.csv", "id,city,roots\n1,Lyon,up north\n")) == {"roots": "city"}


@pytest.mark.parametrize("term", BUILT_IN_TERMS)
def test_one_rule_keeps_all_of_a_term_for_one_audience(site, term):
    shown = [each for each in BUILT_IN_CLASSES if each.examples and each.classification and each.names]
    table = {each.names.split()[0]: list(islice(cycle(each.examples), 12)) for each in shown}
    of_term = {each.names.split()[0] for each in shown if term in each.terms}
    pq.write_table(pa.table(table), "people.parquet")
    site.rules(f"{{when: {{term: {term}, audience: research}}, mask: keep}}", head="audiences: {research: {}}")
    copy = site.mask("people.parquet", audience="research")
    assert {name for name, values in table.items() if copy[name] == values} == of_term != set()
    assert site.masks("people.parquet").keys() == table.keys()
