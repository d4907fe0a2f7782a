import json
import re
from pathlib import Path

import pytest
import yaml

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.demands import rules_of
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.elements import objects_of
from tests.contracts.harness import HEAD, of_things

# A key, and what its line becomes. Each is wrong wherever the standard has that key.
BREAKAGES = {
    "kind": "kind: DataProduct",
    "apiVersion": "apiVersion: 3",
    "logicalType": "logicalType: strng",
    "required": "required: maybe",
    "primaryKey": "primarykey: true",
    "primaryKeyPosition": "primaryKeyPosition: first",
    "physicalType": "physicalType: [a, b]",
    "metric": "metric: nulValues",
    "dimension": "dimension: beauty",
    "host": "host: [a]",
}


@pytest.fixture(scope="module")
def examples(shared):
    paths = sorted((shared / "data/odcs").glob("examples*/**/*.yaml"))
    assert len(paths) == 46
    return {path: path.read_text() for path in paths}


def problems(text):
    return [(each.line, each.message) for each in Contract(text, Path("c.yaml")).problems]


def test_the_standards_examples_are_valid_and_become_rules(examples):
    contracts = [Contract(text, path) for path, text in examples.items()]
    assert {each.path: each.problems for each in contracts if each.problems} == {}
    assert sum(len(rules) for each in contracts for rules in rules_of(each, objects_of(each)).values()) > 2_000


def test_a_broken_copy_is_refused_with_the_lines_that_were_changed(examples):
    broken_keys = set()
    for path, text in examples.items():
        lines, changed = text.split("\n"), []
        for key, wrong in BREAKAGES.items():
            form = re.compile(rf"^([ -]*){key}: +[\w\"'].*")
            # The options and parts that a property may have depend on its type, so they would be refused with it.
            is_alone = key != "logicalType" or not re.search(r"logicalTypeOptions|\b(items|map):|: object", text)
            if is_alone and (found := [at for at, line in enumerate(lines) if form.match(line)]):
                at = found[len(found) // 2]
                lines[at] = form.sub(rf"\1{wrong}", lines[at])
                changed.append(at + 1)
                broken_keys.add(key)
        assert sorted({line for line, _ in problems("\n".join(lines))}) == sorted(changed), path
    assert broken_keys == BREAKAGES.keys()


@pytest.mark.parametrize("indent", [2, "\t"])
def test_json_has_lines_too(indent):
    content = yaml.safe_load(of_things("properties: [{name: 😀, logicalType: number}, {name: b, unique: 1.5}]"))
    text = json.dumps(content, indent=indent)
    ((line, message),) = problems(text)
    assert (text.split("\n")[line - 1].strip(), message) == ('"unique": 1.5', "'unique' has to be true or false.")
    assert Contract(text, Path("c.json")).objects[0]["properties"][0]["name"] == "😀"


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        (HEAD.replace("id: things\n", ""), 1, "the contract needs the key 'id'."),
        (HEAD.replace("1.0.0", "1.0"), 4, "'version' has to be text. Quote it."),
        (HEAD.replace("v3.1.0", "v2.2.2"), 1, "only version 3"),
        (HEAD + "shema: []", 6, "Did you mean 'schema'?"),
        (HEAD + "servers:\n- {server: s, type: local, format: csv}", 7, "needs the key 'path'"),
        (of_things("properties:\n- logicalType: string"), 9, "needs the key 'name'"),
        (of_things("properties:\n- name: a\n  logicalTypeOptions: {maxLength: 3}"), 10, "logicalType"),
        (of_things("properties:\n- name: a\n  logicalType: string\n  logicalTypeOptions: {minimum: 3}"), 11, "depend"),
        (of_things("quality:\n- {type: sql, mustBe: 0}"), 9, "needs the key 'query'"),
        (of_things("quality:\n- {metric: rowCount, mustBeBetween: [1]}"), 9, "at least 2 items"),
    ],
    ids=lambda each: each if isinstance(each, str) and "\n" not in each else "",
)
def test_each_problem_names_its_line_and_its_cause(text, line, message):
    ((found_line, found),) = problems(text)
    assert (found_line, message in found) == (line, True), found


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEAD + "id: again", "line 6: the key 'id' is repeated"),
        (HEAD + "schema:\n\t- name: '312-58-7741'", "line 7: this is not valid YAML"),
        (HEAD + "tags: [312-58-7741\nname: x", "line 7: this is not valid YAML"),
        ("- 312-58-7741", "a contract is a mapping"),
        ("", "a contract is a mapping"),
    ],
)
def test_text_that_is_no_contract_is_not_quoted(text, message):
    with pytest.raises(UsageError, match=message) as raised:
        problems(text)
    assert "7741" not in str(raised.value)


def test_yaml_does_not_change_what_was_written():
    rule = "quality:\n- {metric: invalidValues, mustBe: 0, arguments: {validValues: [NO, on, 007, 2024-01-01, 1.10]}}"
    values = Contract(of_things(rule), Path("c.yaml")).objects[0]["quality"][0]["arguments"]["validValues"]
    assert list(map(str, values)) == ["NO", "on", "007", "2024-01-01", "1.10"]
