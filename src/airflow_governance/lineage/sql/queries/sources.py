"""The items of FROM, and the scope that they make."""

from collections.abc import Iterable

from sqlglot import exp

from airflow_governance.lineage.sql.flows import UNKNOWN_SOURCE, UnresolvableError, assumed, derived, merged
from airflow_governance.lineage.sql.queries.joins import joined
from airflow_governance.lineage.sql.queries.pivots import pivoted
from airflow_governance.lineage.sql.queries.references import function_name
from airflow_governance.lineage.sql.queries.scopes import Scope, Source
from airflow_governance.lineage.sql.queries.values import flow_of, notice
from airflow_governance.lineage.sql.relations import Field, Relation, run_of
from airflow_governance.lineage.sql.state.mentions import assume

_ONE_COLUMN = ("generate_series", "generate_subscripts", "regexp_split_to_table", "regexp_matches", "string_to_table")
_FLATTENED = ("SEQ", "KEY", "PATH", "INDEX", "VALUE", "THIS")


def scope_of(items: Iterable[exp.Expr], outer: Scope) -> Scope:
    """The scope in which the items are visible. Each is a source of rows, or a join to those before it."""
    scope = outer.inner()
    _enter(items, scope, outer)
    return scope


def from_items(select: exp.Expr) -> list[exp.Expr]:
    first = select.args.get("from_")
    return [*([first.this] if first else []), *_attached(select)]


def alias_columns(node: exp.Expr, scope: Scope) -> list[str]:
    alias = node.args.get("alias")
    return [scope.name_of(column) for column in alias.columns] if isinstance(alias, exp.TableAlias) else []


def _attached(node: exp.Expr) -> list[exp.Expr]:
    return [*(node.args.get("laterals") or ()), *(node.args.get("joins") or ())]


def _flattened(items: Iterable[exp.Expr]) -> list[exp.Expr]:
    """sqlglot hangs joins on the first table wherever there is no SELECT to hold them."""
    return [part for item in items for part in (item, *([] if isinstance(item, exp.Join) else _attached(item)))]


def _enter(items: Iterable[exp.Expr], scope: Scope, outer: Scope) -> None:
    """`outer` is what a subquery that is not lateral can see."""
    grammar = scope.session.grammar
    before_comma: tuple[Field, ...] = ()
    current = Relation()
    for item in _flattened(items):
        join = item if isinstance(item, exp.Join) else None
        if join and _attached(join.this):
            right = _group([join.this], scope, outer)
        else:
            right = _add(join.this if join else item, scope, outer)
        if join and (any(map(join.args.get, ("on", "using", "kind", "method", "side"))) or grammar.name == "sqlite"):
            current = joined(current, right, join, grammar)
        else:
            before_comma, current = before_comma + current.fields, right
        scope.star = Relation(before_comma + current.fields) if before_comma else current
        if join:
            notice([join.args.get("on")], scope)
            if join.args.get("pivots"):
                before_comma, current = (), _pivot(join, scope.star, scope, scope)
                scope.star = current


def _group(items: list[exp.Expr], scope: Scope, outer: Scope) -> Relation:
    """Joins in parentheses."""
    inner = scope.inner()
    _enter(items, inner, outer)
    scope.sources += inner.sources
    return inner.star


def _add(node: exp.Expr, scope: Scope, outer: Scope) -> Relation:
    count = len(scope.sources)
    source = _source(node, scope, outer)
    alias = node.args.get("alias")
    if isinstance(alias, exp.TableAlias) and alias.this:
        del scope.sources[count:]
        source = source._replace(alias=scope.name_of(alias))
    if node.args.get("pivots"):
        return _pivot(node, source.relation, scope, outer.inner([source], source.relation))
    scope.sources.append(source)
    return source.relation


def _pivot(node: exp.Expr, relation: Relation, scope: Scope, rows: Scope) -> Relation:
    alias = rows.sources[-1].alias
    for pivot in node.args["pivots"]:
        relation = pivoted(pivot, rows.inner(rows.sources, relation)).renamed(alias_columns(pivot, scope))
        alias = scope.name_of(pivot.args["alias"]) if pivot.alias else alias
    scope.sources.append(Source(alias, relation))
    return relation


def _source(node: exp.Expr, scope: Scope, outer: Scope) -> Source:
    names = alias_columns(node, scope)
    inner = node.this
    if isinstance(node, exp.Table) and isinstance(inner, exp.Identifier | exp.Dot | exp.Literal):
        source = _named(node, scope)
        return source._replace(relation=source.relation.renamed(names))
    if isinstance(node, exp.Subquery):
        is_join = isinstance(inner, exp.Table) or (not isinstance(inner, exp.Select) and _attached(inner))
        return Source("", (_group([inner], scope, outer) if is_join else outer.rows_of(inner)).renamed(names))
    if isinstance(node, exp.Values | exp.Query):
        return Source("", outer.rows_of(node).renamed(names))
    if isinstance(node, exp.Lateral) and isinstance(inner, exp.Query | exp.Values):
        return Source(scope.name_of(inner.args["alias"]) if inner.alias else "", scope.rows_of(inner).renamed(names))
    if isinstance(node, exp.Lateral) and isinstance(inner, exp.Unnest) and not node.alias:
        return _source(inner, scope, outer)._replace(alias=inner.alias)
    if isinstance(node, exp.Unnest):
        return Source("unnest", _unnested(node, names, scope))
    if isinstance(node, exp.Table | exp.Lateral | exp.TableFromRows):
        return Source(function_name(inner) if inner else "", _returned(node, names, scope))
    raise UnresolvableError


def _named(node: exp.Table, scope: Scope) -> Source:
    session = scope.session
    parts = session.tables.parts_of(node)
    if len(parts) == 1 and (cte := scope.cte(parts[0])) is not None:
        return Source(parts[0], cte)
    may_be_array = session.grammar.name in ("redshift", "bigquery") and len(parts) > 1
    if may_be_array and scope.sources_named(parts[:1]) and not session.tables.existing(parts):
        return Source(parts[-1], Relation((run_of(scope.column(parts).flow),)))
    if parts[-1].lower() == "dual" and not session.tables.existing(parts):
        return Source(parts[-1], Relation())
    table = session.tables.find(parts)
    return Source(parts[-1], session.read(table), table)


def _unnested(node: exp.Unnest, names: list[str], scope: Scope) -> Relation:
    flows = [derived(flow_of(array, scope)) for array in node.expressions]
    offset = node.args.get("offset")
    counter = [Field(scope.name_of(offset) if isinstance(offset, exp.Expr) else "ordinality")] if offset else []
    if len(names) == len(flows) and scope.session.grammar.name != "bigquery":
        return Relation((*map(Field, names, flows), *counter))
    # An array of structures gives a column for each member.
    flow = merged(flows)
    return Relation((*(Field(name, flow) for name in names), run_of(flow), *counter))


def _returned(node: exp.Expr, names: list[str], scope: Scope) -> Relation:
    """The rows of a table function. Each of its columns may hold any of its arguments."""
    calls = [table.this or table for table in node.args.get("rows_from") or ()] or [node.this]
    flow = derived(merged(flow_of(call, scope) for call in calls))
    if isinstance(calls[0], exp.DynamicIdentifier) or not isinstance(calls[0], exp.Func | exp.Dot):
        # A name that is given as a string or a variable.
        scope.session.journal.blind_spot("table named at run time")
        flow = assumed(flow, UNKNOWN_SOURCE) | assume(calls[0].name, scope.session, UNKNOWN_SOURCE, writes=False)
    function = function_name(calls[0]) if len(calls) == 1 else ""
    if function == "flatten" and scope.session.grammar.name == "snowflake":
        rows = Relation.of(Field(name) if name in ("SEQ", "INDEX") else Field(name, flow) for name in _FLATTENED)
        return rows.renamed(names)
    if function.endswith(("_each", "_each_text")) and scope.session.grammar.is_postgres:
        columns = [Field("key", flow), Field("value", flow)]
    elif function in _ONE_COLUMN or function.endswith(("_array_elements", "_array_elements_text")):
        columns = [Field(None, flow)]
    else:
        return Relation((*(Field(name, flow) for name in names), run_of(flow)))
    return Relation((*columns, *([Field("ordinality")] if node.args.get("ordinality") else []))).renamed(names)
