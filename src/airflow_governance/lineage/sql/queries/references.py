"""Expressions that name a column or a whole row."""

from sqlglot import exp

from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.relations import Relation

_ROW_AS_JSON = ("to_json", "to_jsonb", "row_to_json")


def column_parts(node: exp.Expr, scope: Scope) -> list[str] | None:
    """The names in a reference to one column, such as `t.a` or `(t).a`."""
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return [scope.name_of(part) for part in node.parts]
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Identifier):
        row = column_parts(node.this.unnest(), scope)
        if row and scope.sources_named(row) and not scope.is_column(row[-1]):
            return [*row, scope.name_of(node.expression)]
    return None


def starred_row(node: exp.Expr, scope: Scope) -> Relation | None:
    """The columns of `*`, `t.*` or `(t).*`."""
    if isinstance(node, exp.Star):
        return scope.star
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Star):
        return scope.row([scope.name_of(part) for part in node.parts[:-1]])
    if isinstance(node, exp.Dot) and isinstance(node.expression, exp.Star):
        row = column_parts(node.this.unnest(), scope)
        if row and not scope.is_column(row[-1]):
            return scope.row(row)
    return None


def function_name(node: exp.Expr) -> str:
    call = node.expression if isinstance(node, exp.Dot) else node
    return call.name.lower() if isinstance(call, exp.Anonymous) else ""


def json_members(node: exp.Expr, scope: Scope) -> Relation | None:
    """The columns that are left in `to_jsonb(t)`, `to_jsonb(t) - 'a'` or `to_jsonb(t) ->> 'a'`."""
    exact = scope.session.grammar.exact
    if isinstance(node, exp.JSONExtract | exp.JSONExtractScalar):
        keys = node.expression.expressions[1:2] if isinstance(node.expression, exp.JSONPath) else []
        row = _json_object(node.this, scope)
        if row and keys and isinstance(keys[0], exp.JSONPathKey) and (found := row.named(keys[0].name, exact)):
            return Relation.of(found)
    return _json_object(node, scope) if isinstance(node, exp.Sub) else None


def _json_object(node: exp.Expr, scope: Scope) -> Relation | None:
    removed = set()
    while isinstance(node, exp.Paren | exp.Cast) or (isinstance(node, exp.Sub) and node.expression.is_string):
        if isinstance(node, exp.Sub):
            removed.add(node.expression.name)
        elif isinstance(node, exp.Cast) and not node.to.is_type("json", "jsonb"):
            return None
        node = node.this
    if scope.session.grammar.name != "postgres" or function_name(node) not in _ROW_AS_JSON:
        return None
    parts = column_parts(node.expressions[0], scope)
    # A run of unknown columns may hold one that has the row's name.
    if not parts or len(parts) > 1 or len(scope.candidates(parts[0])) != 1 or scope.is_column(parts[0]):
        return None
    return Relation.of(column for column in scope.row(parts).fields if column.name not in removed)
