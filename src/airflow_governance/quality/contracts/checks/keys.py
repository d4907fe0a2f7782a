"""Primary keys and relationships."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sqlglot import exp

from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.quality.contracts.checks.logical_types import declared_field
from airflow_governance.quality.contracts.checks.repeats import filled, repeats
from airflow_governance.quality.contracts.checks.rules import Measure, Rule, rule_of
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.data.fields import Field, Held, read_as_declared
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.dialects import MARIADB, SQLITE
from airflow_governance.quality.sql import Fragment, Sql, all_of, tree_of, verbatim

_QUALIFIED = re.compile(r"/?schema/([^/]+)/properties/([^/]+)")


def primary_key_rule(holder: Element, parts: Sequence[Element]) -> Rule:
    def plan(scope: Scope) -> Measure:
        relation = scope.inside(holder)
        return repeats(relation, [scope.locate(each)[1] for each in parts], counts_nulls=True)

    names = ", ".join(each.name for each in parts)
    return rule_of(parts[0] if len(parts) == 1 else holder, "primaryKey", f"({names}) is unique and never null", plan)


def relationship_rule(element: Element, content: dict[str, Any]) -> Rule:
    targets = _listed(content["to"])

    def plan(scope: Scope) -> Measure:
        holder, theirs = _resolved(targets, scope.objects)
        parent = scope.whole(holder)
        is_apart = parent.home != scope.subject.home or not (element.is_column or element.parent is None)
        relation = scope.locate(element)[0] if element.parent else scope.subject.relation
        names = [element.name] if element.parent else _resolved(_listed(content["from"]), [element])[1]
        if len(names) != len(theirs):
            raise UsageError("A relationship needs as many columns in `from` as in `to`.")
        # A statement that is nested in another can't bring its own parameters.
        is_apart |= bool(getattr(parent.dataset, "parameters", None))
        other = parent.relation
        if is_apart or relation.engine.dialect is not other.engine.dialect:
            relation, other = relation.in_duckdb(), other.in_duckdb()
        if element.parent:
            ours = [read_as_declared(relation.field(*element.names), element)]
        else:
            ours = [declared_field(relation, element, name) for name in names]
        pairs = [(one, declared_field(other, holder, name)) for one, name in zip(ours, theirs, strict=True)]
        orphaned, shown = _orphaned(relation, other, pairs), _in_short(holder, pairs)
        return Measure(relation, Sql("SELECT COUNT(*) FROM source WHERE :x", x=orphaned), orphaned, shown=shown)

    rule = rule_of(element, "relationship", f"every value is in {', '.join(targets)}", plan)
    return Rule(content["id"], rule.labels, element, rule.expected, plan) if "id" in content else rule


def _listed(references: str | list[str]) -> list[str]:
    return [references] if isinstance(references, str) else references


def _resolved(references: Sequence[str], objects: Sequence[Element]) -> tuple[Element, list[str]]:
    """The one object that the references point into, and the names of their columns."""
    holders, columns = set(), []
    for reference in references:
        if "#" in reference:
            raise UsageError("A relationship to another contract can't be checked.")
        qualified = _QUALIFIED.fullmatch(reference)
        steps = qualified.groups() if qualified else reference.split(".")
        holder = next((each for each in objects if each.is_called(steps[0])), None)
        if len(steps) != 2 or holder is None:
            hint = did_you_mean(steps[0], (each.name for each in objects)) if holder is None else ""
            raise UsageError(f"{reference} is not a column of {' or '.join(each.name for each in objects)}.{hint}")
        holders.add(holder)
        columns.append(steps[1])
    if len(holders) > 1:
        raise UsageError("The columns of a relationship's end have to be in one object.")
    return holders.pop(), columns


def _orphaned(relation: Relation, parent: Relation, pairs: Sequence[tuple[Field, Field]]) -> Fragment:
    ours, theirs = zip(*(_comparable(*pair) for pair in pairs), strict=True)
    named = [exp.alias_(tree_of(each), f"k{number}") for number, each in enumerate(theirs)]
    keys = Sql(
        "SELECT :keys FROM source WHERE :all", keys=named, all=all_of([Sql(":x IS NOT NULL", x=x) for x in theirs])
    )
    parents = verbatim(f"({parent.engine.statement(keys)[0]}) AS parents")
    # Each database makes a join of only one of these two forms, and runs the other once for every row.
    if relation.engine.dialect not in (MARIADB, SQLITE):
        equal = all_of([Sql(f"parents.k{number} = :x", x=each) for number, each in enumerate(ours)])
        lacks = Sql("NOT EXISTS (SELECT 1 FROM :parents WHERE :equal)", parents=parents, equal=equal)
    else:
        key = exp.Tuple(expressions=[tree_of(each) for each in ours])
        lacks = Sql("NOT COALESCE(:key IN (SELECT * FROM :parents), FALSE)", key=key, parents=parents)
    return Sql(":filled AND :lacks", filled=filled([one for one, _ in pairs]), lacks=lacks)


def _in_short(parent: Element, pairs: Sequence[tuple[Field, Field]]) -> Fragment:
    ours = [one for one, _ in pairs]
    key = exp.Tuple(expressions=[tree_of(each.value) for each in ours])
    theirs = exp.select(*(tree_of(other.value) for _, other in pairs)).from_(exp.table_(parent.name, quoted=True))
    return Sql(":filled AND NOT :key IN (:theirs)", filled=filled(ours), key=key, theirs=theirs)


def _comparable(one: Field, other: Field) -> tuple[Fragment, Fragment]:
    if one.held is other.held is Held.NATIVELY and one.stored is other.stored:
        return one.key, other.key
    # A float, or text such as 7.0, holds a whole number that pandas has met beside a null.
    both, kinds = (one, other), {one.stored, other.stored}
    if kinds & {*NUMBERS[1:]} and all(each.is_text or each.stored in NUMBERS for each in both):
        return one.number, other.number
    if kinds & {*MOMENTS} and all(each.is_text or each.stored in MOMENTS for each in both):
        return one.seconds(), other.seconds()
    is_numeric = any(each.is_numeric or each.stored in NUMBERS for each in both)
    ours, theirs = (Sql("as_key(:x)", x=replace(each, is_numeric=is_numeric).shortest_text) for each in both)
    return ours, theirs
