"""The columns of PIVOT and UNPIVOT."""

from collections.abc import Iterable

from sqlglot import exp

from airflow_governance.lineage.sql.flows import UNKNOWN_SOURCE, assumed, merged
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.queries.values import flow_of
from airflow_governance.lineage.sql.relations import Field, Relation, run_of

_VALUES_BEFORE_LABEL = ("bigquery", "tsql", "fabric")


def pivoted(pivot: exp.Pivot, scope: Scope) -> Relation:
    """`scope` holds the rows that are turned."""
    if pivot.args.get("group") or not all(isinstance(clause, exp.In) for clause in pivot.fields):
        return Relation((run_of(assumed(scope.star.whole, UNKNOWN_SOURCE)),))
    if pivot.unpivot:
        return _unpivoted(pivot, scope)
    cells = run_of(merged(flow_of(aggregate, scope) for aggregate in pivot.expressions))
    return Relation((*_unused([*pivot.expressions, *(clause.this for clause in pivot.fields)], scope), cells))


def _unpivoted(pivot: exp.Pivot, scope: Scope) -> Relation:
    groups = [_members(group) for clause in pivot.fields for group in clause.expressions]
    names = [scope.name_of(name) for target in pivot.expressions for name in _members(target)]
    values = Relation.of(map(Field, names))
    for group in groups:
        values = values.stacked_on(Relation.of(Field(None, flow_of(column, scope)) for column in group))
    labels = tuple(Field(scope.name_of(clause.this)) for clause in pivot.fields)
    added = values.fields + labels if scope.session.grammar.name in _VALUES_BEFORE_LABEL else labels + values.fields
    return Relation((*_unused((column for group in groups for column in group), scope), *added))


def _members(node: exp.Expr) -> list[exp.Expr]:
    node = node.unalias()
    return node.expressions if isinstance(node, exp.Tuple) else [node.unnest()]


def _unused(nodes: Iterable[exp.Expr], scope: Scope) -> list[Field]:
    exact = scope.session.grammar.exact
    names = (scope.name_of(column) for node in nodes for column in node.find_all(exp.Column))
    used = {position for name in names for position in scope.star.positions(name, exact)}
    return [column for position, column in enumerate(scope.star.fields) if position not in used]
