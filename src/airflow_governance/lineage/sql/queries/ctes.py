"""The common table expressions of WITH."""

from functools import cache, partial

from sqlglot import exp

from airflow_governance.lineage.sql.flows import UnresolvableError
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.queries.sources import alias_columns
from airflow_governance.lineage.sql.relations import Field, Relation, blurred

_RECURSIVE_WITHOUT_KEYWORD = ("tsql", "fabric", "oracle", "snowflake", "")


def with_ctes(node: exp.Expr, outer: Scope) -> Scope:
    clause = node.args.get("with_")
    if not clause:
        return outer
    grammar = outer.session.grammar
    scope = outer.inner()
    names = [grammar.alias_key(outer.name_of(cte.args["alias"])) for cte in clause.expressions]
    sees_all = bool(clause.args.get("recursive")) or grammar.name == "sqlite"
    definitions = [
        cache(partial(_rows, cte, name, scope, sees_all)) for name, cte in zip(names, clause.expressions, strict=True)
    ]
    if sees_all:
        scope.ctes.update(zip(names, definitions, strict=True))
    for name, definition in zip(names, definitions, strict=True):
        definition()
        scope.ctes[name] = definition
    return scope


def _rows(cte: exp.CTE, name: str, scope: Scope, sees_itself: bool) -> Relation:
    if cte.args.get("scalar"):
        raise UnresolvableError
    columns = alias_columns(cte, scope)
    body = cte.this.unnest() if not cte.this.args.get("with_") else cte.this
    grammar = scope.session.grammar
    may_recur = isinstance(body, exp.SetOperation) and (sees_itself or grammar.name in _RECURSIVE_WITHOUT_KEYWORD)
    if not may_recur or not any(table.name.lower() == name.lower() for table in body.find_all(exp.Table)):
        return scope.rows_of(cte.this).renamed(columns)

    if not sees_itself and scope.session.tables.existing([name]):
        rows = scope.rows_of(body).renamed(columns)
    else:
        anchor = body
        while isinstance(anchor, exp.SetOperation):
            anchor = anchor.this
        rows = with_ctes(body, scope).rows_of(anchor).renamed(columns)
    inner = scope.inner()
    inner.ctes[name] = lambda: rows
    while (grown := rows.stacked_on(inner.rows_of(body))) != rows:
        rows = grown
    if cte.parent and (cte.parent.args.get("search") or cte.parent.args.get("cycle")):
        # SEARCH and CYCLE add columns that hold the path of values that led to a row.
        return Relation((*rows.fields, Field(None, blurred(rows.fields), is_run=True)))
    return rows
