"""All that a contract demands, as rules. It looks at no data."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from airflow_governance.model.errors import UsageError
from airflow_governance.quality.contracts.checks.keys import primary_key_rule, relationship_rule
from airflow_governance.quality.contracts.checks.logical_types import of_type
from airflow_governance.quality.contracts.checks.metrics import METRICS, metric_rule, nulls
from airflow_governance.quality.contracts.checks.options import OPTIONS, option_rules
from airflow_governance.quality.contracts.checks.physical_types import of_physical_type
from airflow_governance.quality.contracts.checks.repeats import repeats
from airflow_governance.quality.contracts.checks.rules import (
    Measure,
    Plan,
    Raising,
    Rule,
    Unchecked,
    Verdict,
    counting,
    rule_of,
)
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.checks.service_levels import service_level_rules
from airflow_governance.quality.contracts.checks.sql_rules import sql_rule
from airflow_governance.quality.contracts.checks.values import not_among
from airflow_governance.quality.contracts.contract import Contract, Problem
from airflow_governance.quality.contracts.elements import Element

RULE_TYPES = (
    *("text", "library", "sql", "custom", "freshness", "sla", *METRICS),
    *("present", "logicalType", "physicalType", "required", "unique", "enum", "classification", *OPTIONS),
    *("primaryKey", "relationship", "requiredProperties"),
)
"""They can be excluded whether or not a contract has such a rule."""
_UNCHECKED_KEYS = {
    "partitioned": "how the data is partitioned is not checked",
    "encryptedName": "the encrypted column is checked only if it is a property itself",
}


def rules_of(contract: Contract, objects: Sequence[Element]) -> dict[Element, list[Rule]]:
    """Each object's rules, in the order of the contract."""
    rules = {each: list(_rules_in(each, contract.problems)) for each in objects}
    for rule in service_level_rules(contract, objects) if objects else ():
        rules[rule.element.parent or rule.element].append(rule)
    for bare in (each for each, own in rules.items() if not own):
        rules[bare] = [rule_of(bare, "present", "", Raising(Unchecked("the object has no properties and no rules")))]
    return {each: list(_numbered(own)) for each, own in rules.items()}


def _numbered(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Names that we made up are told apart. A rule's own name is left as it is."""
    seen = Counter[str]()
    for rule in rules:
        seen[rule.name] += 1
        is_ours = rule.name.rpartition(".")[2] in rule.labels
        yield replace(rule, name=f"{rule.name}.{seen[rule.name]}") if is_ours and seen[rule.name] > 1 else rule


def _rules_in(element: Element, problems: Sequence[Problem]) -> Iterator[Rule]:
    if element.parent:
        yield from _property_rules(element)
    if parts := [each for each in element.properties if each.get("primaryKey")]:
        yield primary_key_rule(element, parts)
    yield from (relationship_rule(element, each) for each in element.get("relationships", ()))
    for at, content in enumerate(element.get("quality", ())):
        own = [each for each in problems if each.rule == (*element.address, "quality", at)]
        yield _quality_rule(element, content if isinstance(content, dict) else {}, own)
    for child in element.children:
        rules = _rules_in(child, problems)
        if child.get("semanticType", "column") != "column" and child.get("transformLogic"):
            unstored = Raising(Unchecked(f"a {child.get('semanticType')} is worked out, and not stored"))
            rules = (replace(rule, plan=unstored) for rule in rules)
        yield from rules


def _property_rules(element: Element) -> Iterator[Rule]:
    kind, physical = element.get("logicalType"), element.get("physicalType")

    def present(scope: Scope) -> Verdict:
        assert element.parent
        scope.inside(element.parent).field(*element.names)
        return Verdict()

    def typed(scope: Scope) -> Measure | Verdict:
        return of_type(*scope.locate(element), kind)

    def stored(scope: Scope) -> Measure | Verdict:
        return of_physical_type(*scope.locate(element), physical, scope.subject.dialect)

    def required(scope: Scope) -> Measure:
        return nulls(scope, element)

    def unique(scope: Scope) -> Measure:
        relation, field = scope.locate(element)
        return repeats(relation, [field])

    def enumerated(scope: Scope) -> Measure:
        relation, field = scope.locate(element)
        return counting(relation, not_among(field, [each["value"] for each in element.get("enum")], kind))

    def public(scope: Scope) -> Verdict:
        reason = scope.sensitivity(element, *scope.locate(element))
        return Verdict(is_met=reason is None, hint=reason)

    demands: list[tuple[str, Any, str, Plan]] = [
        ("present", element.name, "the column is there", present),
        ("logicalType", kind, f"every value is of the type {kind}", typed),
        ("physicalType", physical, f"the column is of the type {physical}", stored),
        ("required", element.get("required"), "no value is null", required),
        ("unique", element.get("unique"), "no value is repeated", unique),
        ("enum", element.get("enum"), "every value is one of those listed", enumerated),
        ("classification", element.is_public, "no data is sensitive", public),
        *((key, element.get(key), "", Raising(Unchecked(why))) for key, why in _UNCHECKED_KEYS.items()),
    ]
    yield from (rule_of(element, key, expected, plan) for key, is_stated, expected, plan in demands if is_stated)
    yield from option_rules(element)


def _quality_rule(element: Element, content: dict[str, Any], problems: Sequence[Problem]) -> Rule:
    kind = str(content.get("type", "library"))
    try:
        expected, plan = _planned(element, content, kind, problems)
    except UsageError as error:
        expected, plan = "the rule can run", Raising(error)
    own = [str(content[key]) for key in ("name", "id") if content.get(key) is not None]
    metric = str(content.get("metric", kind))
    name = next(iter(own), f"{element.path or element.name}.{metric}")
    severity = content.get("severity")
    return Rule(name, (kind, metric, *own[1:]), element, expected, plan, None if severity is None else str(severity))


def _planned(element: Element, content: dict[str, Any], kind: str, problems: Sequence[Problem]) -> tuple[str, Plan]:
    if "query" in content and "type" not in content:
        raise UsageError("A rule with a query needs `type: sql`.")
    if problems:
        raise UsageError(" ".join(f"Line {each.line}: {each.message}" for each in problems))
    if kind == "text":
        return "", Raising(Unchecked("it is only text"))
    if kind == "custom":
        raise UsageError(f"The rule is for another engine: {content['engine']}. Exclude it by name, or by `custom`.")
    if kind == "sql" and "metric" in content and "rule" not in content:
        raise UsageError("A rule has a query or a metric, and not both.")
    return sql_rule(element, content) if kind == "sql" else metric_rule(element, content)
