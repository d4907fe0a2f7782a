"""The rows of a query."""

from sqlglot import exp

from airflow_governance.lineage.sql.effects.changes import CHANGES
from airflow_governance.lineage.sql.flows import UnresolvableError
from airflow_governance.lineage.sql.queries.ctes import with_ctes
from airflow_governance.lineage.sql.queries.outputs import outputs_of, row_of
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.queries.sources import from_items, scope_of
from airflow_governance.lineage.sql.queries.values import notice
from airflow_governance.lineage.sql.relations import GAP, Field, Relation
from airflow_governance.model.limits import MAX_COLUMNS

_CHOOSING_CLAUSES = ("where", "prewhere", "group", "having", "qualify", "order", "limit", "windows", "connect")


def evaluate(node: exp.Expr, outer: Scope) -> Relation:
    scope = with_ctes(node, outer)
    if isinstance(node, exp.Select):
        return _select(node, scope)
    if isinstance(node, exp.SetOperation):
        return _combine(node, scope)
    if isinstance(node, exp.Values):
        return _values(node, scope)
    if isinstance(node, exp.Subquery | exp.Table):
        return scope_of([node], scope).star
    if type(node) in CHANGES:
        return CHANGES[type(node)](node, scope)
    raise UnresolvableError


def _select(select: exp.Select, outer: Scope) -> Relation:
    if select.args.get("pivots") or select.args.get("match"):
        raise UnresolvableError
    scope = scope_of(from_items(select), outer)
    rows = outputs_of(select.expressions, scope, excluded=select.args.get("exclude") or ())
    # Each `SELECT *, *` doubles the columns.
    if len(rows.fields) > MAX_COLUMNS:
        raise UnresolvableError
    notice(map(select.args.get, _CHOOSING_CLAUSES), scope)
    if select.args.get("for_") or select.args.get("kind"):
        # FOR JSON and AS STRUCT pack a row into one value, and AS VALUE unpacks one.
        return Relation((Field(None, rows.whole, is_run=True),))
    return rows


def _combine(node: exp.SetOperation, scope: Scope) -> Relation:
    # A loop, because a long chain of unions is as deep as it is long.
    operations = [node]
    while isinstance(first := operations[-1].this, exp.SetOperation) and not first.args.get("with_"):
        operations.append(first)
    rows = scope.rows_of(first)
    for operation in reversed(operations):
        more = scope.rows_of(operation.expression)
        if isinstance(operation, exp.Except):
            continue
        if not operation.args.get("by_name"):
            rows = rows.stacked_on(more)
        elif operation.args.get("on") or operation.args.get("kind") or operation.args.get("side"):
            rows = Relation((GAP, *rows.receiving(more, scope.session.grammar.exact).fields, GAP))
        else:
            rows = rows.receiving(more, scope.session.grammar.exact)
    return rows


def _values(values: exp.Values, scope: Scope) -> Relation:
    first, *others = (row_of(row, scope) for row in values.expressions)
    for other in others:
        first = first.stacked_on(other)
    grammar = scope.session.grammar
    if first.is_open or not (grammar.is_postgres or grammar.name in ("sqlite", "snowflake")):
        return Relation.of(column._replace(name=None) for column in first.fields)
    return first.renamed([grammar.spell(f"column{number + 1}") for number in range(len(first.fields))])
