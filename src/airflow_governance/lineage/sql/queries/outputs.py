"""The columns of a select list."""

from collections.abc import Iterable, Sequence

from sqlglot import exp

from airflow_governance.lineage.sql.queries.references import function_name, starred_row
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.queries.values import field_of, flow_of
from airflow_governance.lineage.sql.relations import GAP, Field, Relation, run_of

_MAY_GIVE_SEVERAL_COLUMNS = ("explode", "explode_outer", "posexplode", "inline", "json_tuple", "stack", "unnest")


def outputs_of(nodes: Iterable[exp.Expr], scope: Scope, excluded: Sequence[exp.Expr] = ()) -> Relation:
    fields: list[Field] = []
    for node in nodes:
        columns = _columns(node, scope)
        fields += columns
        if isinstance(node, exp.Alias) and columns[0].name and scope.session.grammar.name != "postgres":
            scope.aliases[columns[0].name.lower()] = columns[0].flow
    return _without(Relation.of(fields), excluded, scope)


def row_of(node: exp.Expr, scope: Scope) -> Relation:
    """The members of `(a, b)`, `ROW(a, b)` or a subquery."""
    if isinstance(node, exp.Query):
        return scope.rows_of(node)
    members = node.expressions if isinstance(node, exp.Tuple) or function_name(node) == "row" else [node]
    if len(members) == 1 and function_name(members[0]) == "row" and scope.session.grammar.name == "mysql":
        members = members[0].expressions
    return Relation.of(column for member in members for column in _columns(member, scope))


def _columns(node: exp.Expr, scope: Scope) -> Sequence[Field]:
    if (row := starred_row(node, scope)) is not None:
        return _modified(row, node if isinstance(node, exp.Star) else node.expression or node.this, scope).fields
    if isinstance(node, exp.Aliases):
        flow = flow_of(node.this, scope)
        return [Field(scope.name_of(name), flow) for name in node.expressions]
    grammar = scope.session.grammar
    if grammar.name in ("tsql", "fabric") and isinstance(node, exp.EQ) and isinstance(node.this, exp.Parameter):
        scope.session.stash(node.this.name, flow_of(node.expression, scope))
    if (
        (isinstance(node, exp.Dot) and isinstance(node.expression, exp.Star))
        or (function_name(node) in _MAY_GIVE_SEVERAL_COLUMNS and not grammar.is_postgres)
        or (grammar.name in ("duckdb", "clickhouse") and node.find(exp.Columns, exp.Apply))
    ):
        return [run_of(flow_of(node, scope))]
    return [field_of(node, scope)]


def _modified(row: Relation, star: exp.Expr, scope: Scope) -> Relation:
    """Applies the EXCEPT, REPLACE, RENAME and ILIKE of a star."""
    exact = scope.session.grammar.exact
    row = _without(row, star.args.get("except_") or (), scope)
    changes = [(change.args["alias"], change) for change in star.args.get("replace") or ()]
    changes += [(change.this, change) for change in star.args.get("rename") or ()]
    if not changes and not star.args.get("ilike"):
        return row
    fields = list(row.fields)
    for old, change in changes:
        positions = row.positions(scope.name_of(old), exact)
        column = field_of(change, scope)
        for position in positions:
            fields[position] = (
                column if fields[position] is row.fields[position] else column.plus(fields[position].flow)
            )
        if not positions:
            fields = [*fields, column, GAP]
    return Relation((GAP, *fields, GAP)) if star.args.get("ilike") else Relation.of(fields)


def _without(row: Relation, columns: Sequence[exp.Expr], scope: Scope) -> Relation:
    if not columns:
        return row
    matches = [row.positions(scope.name_of(column), scope.session.grammar.exact) for column in columns]
    if any(len(positions) > 1 for positions in matches):
        # It is not known which of the columns with one name goes.
        return Relation((GAP, *row.fields, GAP))
    dropped = {position for positions in matches for position in positions}
    return Relation.of(column for position, column in enumerate(row.fields) if position not in dropped)
