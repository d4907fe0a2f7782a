"""The cases that define the product, and the faults that users of other tools reported, on every kind of store."""

import csv
import io

import pytest
import yaml

from airflow_governance.model.errors import UsageError
from tests.contracts.harness import HEAD, faults, named, of_things, run, sql_rules, values


def columns_of(text):
    names, *rows = csv.reader(io.StringIO(text))
    columns = {name: [row[at] or None for row in rows] for at, name in enumerate(names)}
    return {
        name: [cell and int(cell) for cell in cells]
        if all(c.lstrip("-").isdigit() for c in filter(None, cells))
        else cells
        for name, cells in columns.items()
    }


def test_the_shared_cases(store, site, shared):
    cases = yaml.safe_load((shared / "cases/contracts.yaml").read_text())
    found, expected = {}, {}
    for name, case in cases.items():
        result = run(site, of_things(case["object"]), store.put(columns_of(case["csv"]), name))
        wanted = case.get("values", {})
        found[name] = result.status, {rule: values(result)[rule] for rule in wanted}
        expected[name] = case["status"], wanted
    assert len(found) >= 9
    assert found == expected


def test_a_rule_that_cannot_run_does_not_vanish_or_stop_the_others(store, site):
    text = of_things("""
        quality:
        - {name: soda, type: custom, engine: soda, implementation: "row_count > 0"}
        - {name: prose, type: text, description: Checked by hand}
        - {name: misplaced, metric: nullValues, mustBe: 0}
        - {name: untyped, query: SELECT 0, mustBe: 0}
        - {name: both, type: sql, query: SELECT 0, metric: rowCount, mustBe: 0}
        - {name: counted, type: sql, query: "SELECT COUNT(*) FROM {object}", unit: percent, mustBeLessThan: 5}
        - {name: bare, description: Says nothing}
        properties:
        - name: a
          quality:
          - {name: typo, metric: nulValues, mustBe: 0}
          - {name: fine, metric: nullValues, mustBe: 0}
          - {name: no_comparison, metric: nullValues}
          - {name: no_list, metric: invalidValues, arguments: {validValue: [1]}, mustBe: 0}
          - {name: lookahead, metric: invalidValues, arguments: {pattern: "(?=x)"}, mustBe: 0}
          - {name: unit, metric: nullValues, unit: permille, mustBe: 0}
          - {name: word, metric: nullValues, mustBe: none}
    """)
    result = run(site, text, store.put({"a": [1, 2]}))
    assert result.status == "error"
    assert [each.name for each in result.checks if each.status == "passed"] == ["a.present", "fine"]
    causes = {
        "soda": "another engine: soda",
        "misplaced": "belongs in the quality of a property",
        "untyped": "needs `type: sql`",
        "both": "and not both",
        "counted": "the query gives a count",
        "bare": "needs a metric",
        "typo": "Line 20: the standard has no such 'metric'. Did you mean 'nullValues'?",
        "no_comparison": "needs a comparison",
        "no_list": "Did you mean 'validValues'?",
        "lookahead": "no lookaround",
        "unit": "rows or percent",
        "word": "has to be a number",
    }
    assert faults(result).keys() == causes.keys()
    assert {name: problem for name, problem in faults(result).items() if causes[name] not in problem} == {}
    assert [(each.name, each.reason) for each in result.listed] == [("prose", "it is only text")]


def test_a_percent_is_not_compared_as_a_count(store, site):
    text = of_things("""
        properties:
        - name: a
          quality:
          - {name: few, metric: duplicateValues, unit: percent, mustBeLessThan: 1}
          - {name: exactly, metric: duplicateValues, unit: percent, mustBe: 0.1}
    """)
    result = run(site, text, store.put({"a": [*range(999), 5]}))
    assert (result.status, values(result)["few"]) == ("passed", 0.1)


@pytest.mark.files
def test_nothing_tested_is_an_error(site):
    source = site.write("things.csv", "a\n1\n")
    assert run(site, HEAD, source).status == "error"
    bare = run(site, of_things("description: No rules"), source)
    assert (bare.status, [each.name for each in bare.listed]) == ("error", ["things.present"])
    assert run(site, of_things("properties: [{name: a}]"), source, only=["sql"]).status == "error"
    with pytest.raises(UsageError, match=r"no rule or type of rule 'presnt'\. Did you mean 'present'"):
        run(site, of_things("properties: [{name: a}]"), source, only=["presnt"])


def test_a_percent_of_no_rows_is_not_zero(store, site):
    if store.kind == "jsonl":
        assert (
            "no columns" in faults(run(site, of_things("properties: [{name: a}]"), store.put({"a": []})))["a.present"]
        )
        return
    text = of_things("""
        quality: [{name: rows, metric: rowCount, mustBeGreaterThan: 0}]
        properties: [{name: a, quality: [{name: nulls, metric: nullValues, unit: percent, mustBeLessThan: 5}]}]
    """)
    result = run(site, text, store.put({"a": []}))
    assert "no rows to evaluate" in faults(result)["nulls"]
    assert (named(result, "rows").status, named(result, "rows").value) == ("failed", 0)


def test_failed_rows_and_sql_leak_nothing(store, site):
    people = {"id": [7, 8], "email": ["kim@x.org", "lee@x.org"], "ssn": ["312-58-7741", "428-61-3057"], "age": [-1, 30]}
    rules = sql_rules(literal="SELECT COUNT(*) FROM {object} WHERE ssn = '312-58-7741'")
    rules["properties"] = [
        {"name": "age", "logicalType": "integer", "logicalTypeOptions": {"minimum": 0}},
        {"name": "ssn", "enum": [{"value": "428-61-3057"}]},
    ]
    result = run(site, of_things(rules), store.put(people), failed_rows=5)
    shown = {check["name"]: check for check in result.to_json(with_rows=True)["checks"]}
    (row,) = shown["age.minimum"]["failed_rows"]
    assert (row["id"], row["age"]) == ("7", "-1")
    assert shown["literal"]["sql"].translate(dict.fromkeys(b'"`')) == "SELECT COUNT(*) FROM things WHERE ssn = ?"
    stored = b"".join(path.read_bytes() for path in site.home.rglob("catalog.db*"))
    for secret in ("kim@x.org", "312-58-7741", "428-61-3057"):
        assert secret not in str(shown)
        assert secret.encode() not in stored
