"""What flows into the value of an expression."""

from collections.abc import Iterable

from sqlglot import exp

from airflow_governance.lineage.sql.flows import FROM_CLIENT, NOTHING, UNKNOWN_FUNCTION, Flow, derived, merged
from airflow_governance.lineage.sql.queries.references import column_parts, function_name, json_members, starred_row
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.relations import Field
from airflow_governance.lineage.sql.state.mentions import assume, may_write

_CARRYING_PARTS: dict[type[exp.Expr], tuple[str, ...]] = {
    exp.Case: ("ifs", "default"),
    exp.If: ("true", "false"),
    **dict.fromkeys((exp.Exists, exp.Count, exp.CountIf, exp.ApproxDistinct, exp.Grouping), ()),
    exp.Nullif: ("this",),
    exp.Window: ("this",),
    exp.Filter: ("this",),
    exp.Order: ("this",),
    exp.Limit: ("this",),
    exp.HavingMax: ("this",),
    exp.ArgMax: ("this",),
    exp.ArgMin: ("this",),
    exp.Collate: ("this",),
    exp.Extract: ("expression",),
    exp.Kwarg: ("expression",),
}
"""The other parts of these only choose or order values. Every part of any other expression carries."""

_NONE, _FIRST, _AFTER_FIRST = slice(0), slice(1), slice(1, None)
_CARRYING_ARGUMENTS = {
    **dict.fromkeys(("count", "count_big", "count_if", "countif", "approx_count_distinct", "regr_count"), _NONE),
    **dict.fromkeys(("exists", "grouping", "pg_typeof", "typeof"), _NONE),
    **dict.fromkeys(("nullif", "max_by", "min_by", "arg_max", "arg_min"), _FIRST),
    **dict.fromkeys(("if", "iif", "iff", "nvl2"), _AFTER_FIRST),
}
_ONLY_ORDERED_WITHIN_GROUP = ("listagg", "string_agg", "array_agg", "rank", "dense_rank", "percent_rank", "cume_dist")
_RUN_THEIR_STRINGS = ("query_to_xml", "table_to_xml", "identifier", "query", "query_table", "openquery")
_SETTINGS = "current_setting"


def field_of(node: exp.Expr, scope: Scope) -> Field:
    """An expression as an output column, with its name where that is certain."""
    if isinstance(node, exp.Alias):
        return Field(scope.name_of(node.args["alias"]), flow_of(node.this, scope))
    if isinstance(node, exp.Paren):
        return field_of(node.this, scope)
    if (parts := column_parts(node, scope)) is not None:
        # SQLite reads "x" as a string if there is no such column, and calls the second of two columns "x:1".
        is_quoted = len(parts) == 1 and node.this.args.get("quoted") and ":" not in parts[0]
        return scope.column(parts, may_be_string=bool(is_quoted) and scope.session.grammar.name == "sqlite")
    if isinstance(node, exp.Query | exp.Values):
        rows = scope.rows_of(node)
        if len(rows.fields) > 1 or rows.is_open:
            return Field(None, rows.whole)
        return Field(rows.names[0] if scope.session.grammar.is_postgres else None, rows.fields[0].flow)
    return Field(_given_name(node, scope), derived(_carried_by([node], scope)))


def flow_of(node: exp.Expr, scope: Scope) -> Flow:
    return field_of(node, scope).flow


def notice(parts: Iterable[object], scope: Scope) -> None:
    """Records the tables and functions in parts of a statement whose values go nowhere."""
    for part in parts:
        for node in part if isinstance(part, list) else [part]:
            if isinstance(node, exp.Expr):
                for inner in node.walk(prune=lambda inner: isinstance(inner, exp.Query | exp.Anonymous)):
                    if isinstance(inner, exp.Query | exp.Anonymous):
                        flow_of(inner, scope)


def _given_name(node: exp.Expr, scope: Scope) -> str | None:
    """PostgreSQL names an output after the column or function under its casts."""
    if not scope.session.grammar.is_postgres:
        return None
    while isinstance(
        node, exp.Cast | exp.Paren | exp.Window | exp.Filter | exp.WithinGroup | exp.Collate | exp.Bracket
    ):
        node = node.this
    if isinstance(node, exp.Column) and isinstance(node.this, exp.Identifier):
        return scope.name_of(node)
    return function_name(node) or None


def _carried_by(nodes: Iterable[exp.Expr], scope: Scope) -> Flow:
    # A loop, because a long chain of operators is as deep as it is long.
    flows = []
    pending = list(nodes)
    while pending:
        node = pending.pop()
        if (flow := _own_flow(node, scope)) is not None:
            flows.append(flow)
            continue
        parts = list(node.iter_expressions())
        carrying = _carrying(node, parts)
        if carrying is not parts:
            chosen = set(map(id, carrying))
            notice([part for part in parts if id(part) not in chosen], scope)
        pending += carrying
    return merged(flows)


def _carrying(node: exp.Expr, parts: list[exp.Expr]) -> list[exp.Expr]:
    if isinstance(node.parent, exp.WithinGroup) and isinstance(node, exp.Order):
        aggregate = node.parent.this
        only_orders = isinstance(aggregate, exp.GroupConcat) or function_name(aggregate) in _ONLY_ORDERED_WITHIN_GROUP
        return [] if only_orders else parts
    if isinstance(node, exp.DecodeCase):
        return parts[2::2] + parts[-1:]
    keys = _CARRYING_PARTS.get(type(node))
    return parts if keys is None else [part for part in parts if part.arg_key in keys]


def _own_flow(node: exp.Expr, scope: Scope) -> Flow | None:
    """None if the node only combines its parts."""
    if isinstance(node, exp.Literal | exp.Identifier | exp.DataType):
        return NOTHING
    if isinstance(node, exp.Query | exp.Values) or column_parts(node, scope):
        return flow_of(node, scope)
    if (row := starred_row(node, scope)) is not None:
        return row.whole | _carried_by(node.iter_expressions(), scope)
    if (row := json_members(node, scope)) is not None:
        return row.whole
    if isinstance(node, exp.Anonymous):
        # IDENTIFIER('a') may name any column.
        return _result_of(node, scope) | (scope.star.whole if function_name(node) == "identifier" else NOTHING)
    if isinstance(node, exp.Placeholder | exp.Parameter):
        by_position = isinstance(node, exp.Parameter) and node.name.isdigit() and not scope.session.grammar.is_postgres
        return FROM_CLIENT | scope.session.stashed(node.name) | (scope.star.whole if by_position else NOTHING)
    if isinstance(node, exp.Columns | exp.PositionalColumn | exp.DynamicIdentifier):
        return scope.star.whole
    if isinstance(node, exp.PropertyEQ) and isinstance(node.this, exp.Parameter):
        scope.session.stash(node.this.name, flow_of(node.expression, scope))
        return scope.session.stashed(node.this.name)
    if isinstance(node, exp.Lambda):
        # `f(a -> 'key')` parses as a lambda even where it reads the JSON column `a`.
        columns = [column for name in node.expressions for column in scope.candidates(scope.name_of(name))]
        return merged(column.flow for column in columns) | flow_of(node.this, scope)
    return None


def _result_of(call: exp.Anonymous, scope: Scope) -> Flow:
    session = scope.session
    name = function_name(call)
    arguments = call.expressions
    if name in session.routines or name.startswith(_RUN_THEIR_STRINGS) or not _is_built_in(call, scope):
        return _result_of_unknown(call, scope)
    if name == "values":
        return merged(scope.column(["excluded", scope.name_of(column)]).flow for column in arguments)
    carrying = range(len(arguments))[_CARRYING_ARGUMENTS.get(name, slice(None))]
    notice((argument for position, argument in enumerate(arguments) if position not in carrying), scope)
    flow = _carried_by((arguments[position] for position in carrying), scope)
    if name == "set_config":
        session.stash(_SETTINGS, flow)
    return flow | session.stashed(_SETTINGS) if name == _SETTINGS else flow


def _is_built_in(call: exp.Anonymous, scope: Scope) -> bool:
    dot = call.parent
    if isinstance(dot, exp.Dot) and dot.expression is call and dot.this.name.lower() not in ("pg_catalog", "safe"):
        return False
    return function_name(call) == "values" or scope.session.grammar.is_built_in(function_name(call))


def _result_of_unknown(call: exp.Anonymous, scope: Scope) -> Flow:
    """Its arguments, the tables named in its strings, and those in its body if the script defined it."""
    session = scope.session
    name = function_name(call)
    session.journal.blind_spot(f"function {name}")
    body = session.routines.get(name, "")
    strings = [node.name for node in call.find_all(exp.Literal, exp.RawString, exp.ByteString, exp.Heredoc)]
    text = "\n".join([body, *strings])
    writes = may_write(body) or any(may_write(string) and " " in string for string in strings)
    return assume(text, session, UNKNOWN_FUNCTION, writes=writes, given=_carried_by(call.expressions, scope))
