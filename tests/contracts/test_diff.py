from pathlib import Path

import pytest

from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.diff import changes_between
from tests.contracts.harness import of_things

OLD = """\
apiVersion: v3.1.0
kind: DataContract
id: orders
version: 1.0.0
status: active
servers: [{server: prod, type: local, path: orders.csv, format: csv}]
slaProperties: [{property: latency, value: 4, unit: d}]
schema:
  - name: orders
    quality: [{name: some, metric: rowCount, mustBeGreaterThan: 0}, {type: text, description: Ask Kim}]
    properties:
      - {name: id, logicalType: integer, primaryKey: true, required: true}
      - {name: ssn, logicalType: string, classification: PII, logicalTypeOptions: {pattern: 312-58-7741}}
      - {name: note, description: A note}
      - name: unit
        quality: [{name: known, metric: invalidValues, arguments: {validValues: [kg, lb]}, mustBe: 0}]
      - {name: lines, logicalType: array, items: {logicalType: object, properties: [{name: sku, logicalType: string}]}}
"""
NOTE = "      - {name: note, description: A note}\n"


def changes(before, after):
    assert before in OLD
    found = changes_between(Contract(OLD, Path("old")), Contract(OLD.replace(before, after), Path("new")))
    return [(each.place, each.change, each.breaking) for each in found]


@pytest.mark.parametrize(
    ("before", "after", "place", "change"),
    [
        (NOTE, "", "orders.note", "was removed"),
        (NOTE, NOTE + "      - {name: paid, required: true}\n", "orders.paid", "was added, and is required"),
        ("name: note,", "name: note, physicalName: nt,", "orders.note", "is stored as nt, and was as note"),
        ("name: note,", "name: note, required: true,", "orders.note", "is now required"),
        (", required: true", "", "orders.id", "is no longer required"),
        ("integer", "number", "orders.id", "logicalType changed from integer to number"),
        ("PII", "public", "orders.ssn", "classification changed from PII to public"),
        ("312-58-7741", "428-61-3057", "orders.ssn", "pattern changed"),
        ("[kg, lb]", "[kg, lb, oz]", "orders.unit", "in the rule 'known', arguments changed"),
        ("{name: some, metric: rowCount, mustBeGreaterThan: 0}, ", "", "orders", "the rule 'some' was removed"),
        ("name: some,", "name: some, severity: info,", "orders", "in the rule 'some', severity was added"),
        ("sku, logicalType: string", "sku", "orders.lines[].sku", "logicalType changed from string to none"),
        ("orders.csv", "other.csv", "", "in the server 'prod', path changed"),
        ("value: 4", "value: 9", "", "in the service level 'latency', value changed"),
    ],
)
def test_breaking_changes(before, after, place, change):
    assert changes(before, after) == [(place, change, True)]


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (NOTE, NOTE + "      - {name: paid}\n"),
        ("A note", "Another note"),
        ("1.0.0", "1.1.0"),
        ("name: some", "name: any"),
        ("name: some,", "name: some, scheduler: cron, schedule: 0 1 * * *,"),
        ("{name: some,", "{metric: rowCount, mustBeLessThan: 9}, {name: some,"),
        (", {type: text, description: Ask Kim}", ""),
        ("name: note,", "name: note, classification: PII,"),
    ],
)
def test_changes_that_break_nothing(before, after):
    found = changes(before, after)
    assert found
    assert not any(breaking for _, _, breaking in found)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("[kg, lb]", "[lb, kg]"),
        ("name: note,", "name: note, required: false, physicalName: note,"),
        ("kind", "#\nkind"),
    ],
)
def test_another_way_to_say_the_same_is_no_change(before, after):
    assert changes(before, after) == []


def test_the_command_exits_with_1_only_on_a_breaking_change(site, governance):
    old, new = site.write("old.yaml", OLD), site.write("new.yaml", OLD.replace("312-58-7741", "428-61-3057"))
    printed = governance("contract", "diff", old, new, status=1)
    assert "orders.ssn" in printed
    assert "-58-" not in printed
    assert "-61-" not in printed
    assert governance("contract", "diff", old, old, "--json") == {"breaking": False, "changes": []}
    governance("contract", "register", old)
    assert governance("contract", "diff", new, "--json", status=1)["breaking"]
    assert "line 9" in governance(
        "contract", "diff", site.write("bad.yaml", OLD.replace("- name: o", "- nam: o")), status=2
    )


def test_a_new_name_or_label_is_one_harmless_change():
    def version(rule, label):
        text = of_things(f"""
            quality: [{{name: {rule}, metric: rowCount, mustBe: 1}}]
            properties: [{{name: a, enum: [{{value: x, label: {label}}}]}}]
        """)
        return Contract(text, Path("c.yaml"))

    (change,) = changes_between(version("old", "Ex"), version("new", "Cross"))
    assert ("'old' was renamed" in str(vars(change)), change.breaking) == (True, False)
