"""Statements that change rows. Each gives the rows of its RETURNING."""

from collections.abc import Callable, Sequence
from typing import Any

from sqlglot import exp

from airflow_governance.lineage.sql.flows import NOTHING, Flow, UnresolvableError, merged
from airflow_governance.lineage.sql.queries.outputs import outputs_of, row_of
from airflow_governance.lineage.sql.queries.scopes import Scope, Source
from airflow_governance.lineage.sql.queries.sources import alias_columns, from_items, scope_of
from airflow_governance.lineage.sql.queries.values import flow_of, notice
from airflow_governance.lineage.sql.relations import GAP, Field, Relation, blurred, run_of
from airflow_governance.lineage.sql.state.tables import Table
from airflow_governance.model.lineage import WriteMode

_OVERWRITE_ONLY_SOME_PARTITIONS = ("hive", "spark", "spark2", "databricks", "starrocks", "doris")
_ROW_VERSIONS = ("inserted", "deleted", "old", "new")


def placed(rows: Relation, table: Table, names: Sequence[str | None], scope: Scope) -> Relation:
    """Rows under the names of the columns that they fill by position: those given, or else the table's."""
    if names:
        return rows.placed_in(names)
    if table.relation.is_open:
        return Relation((run_of(blurred(rows.fields)),))
    # PostgreSQL fills the first columns. Others skip generated ones, wherever those are.
    return rows.placed_in(table.relation.names, fills_all=not scope.session.grammar.is_postgres)


def column_list(target: exp.Expr | None, scope: Scope) -> list[str]:
    if isinstance(target, exp.Schema | exp.Tuple):
        return [_assigned_name(column, scope) for column in target.expressions]
    return alias_columns(target, scope) if target else []


def _insert(insert: exp.Insert, scope: Scope) -> Relation:
    session = scope.session
    target = insert.this.this if isinstance(insert.this, exp.Schema) else insert.this
    table = session.tables.find(session.tables.parts_of(target))
    source = insert.expression or insert.args.get("source")
    rows = scope.rows_of(source) if source else None
    partition = target.args.get("partition") or insert.args.get("partition")
    names = column_list(insert.this, scope)
    if rows is None:
        values = Relation()
    elif insert.args.get("by_name"):
        values = rows
    else:
        values = placed(rows, table, names or _unpartitioned(table, partition, scope), scope)
    replaces = insert.args.get("overwrite") and not (partition or insert.args.get("where") or table.bases)
    replaces = replaces and session.grammar.name not in _OVERWRITE_ONLY_SOME_PARTITIONS
    in_order = isinstance(source, exp.Values) and _only_positional(source)
    session.write(table, values, WriteMode.REPLACE if replaces else WriteMode.ADD, in_order=in_order)

    alias = scope.name_of(target.args["alias"]) if target.alias else session.tables.parts_of(target)[-1]
    own = Source(alias, table.relation, table)
    if source and (conflict := insert.args.get("conflict")) and conflict.expressions:
        _upsert(conflict, source, own, table.relation.emptied().receiving(values, session.grammar.exact), scope)
    return _returning(insert, own, scope.inner([own], own.relation))


def _only_positional(values: exp.Values) -> bool:
    """Whether each parameter fills one column, in the order in which they were sent."""
    cells = (cell for row in values.expressions for cell in row.expressions)
    found = [list(cell.find_all(exp.Placeholder, exp.Parameter)) for cell in cells]
    numbers = [parameter.name for parameters in found for parameter in parameters if parameter.this]
    return all(len(parameters) < 2 for parameters in found) and numbers == [str(n + 1) for n in range(len(numbers))]


def _unpartitioned(table: Table, partition: exp.Expr | None, scope: Scope) -> list[str | None]:
    """The columns that are left to fill when PARTITION gives constants to the others."""
    fixed = {scope.name_of(part).lower() for part in partition.expressions if part.expression} if partition else set()
    names = table.relation.names
    return [name for name in names if name and name.lower() not in fixed] if fixed and None not in names else []


def _upsert(conflict: exp.OnConflict, source: exp.Expr, own: Source, proposed: Relation, scope: Scope) -> None:
    sources = [own, Source("excluded", proposed)]
    if conflict.args.get("duplicate"):
        # MySQL also sees the tables of the SELECT, or the new row under an alias.
        scope = scope_of(from_items(source), scope)
        if source.alias:
            names = alias_columns(source, scope)
            sources.append(Source(source.alias, scope.rows_of(source).renamed(names) if names else proposed))
            scope = scope.inner(star=sources[-1].relation)
        elif not isinstance(source, exp.Select | exp.Values) or source.args.get("with_"):
            raise UnresolvableError
    inner = scope.inner(sources, own.relation)
    _assign(conflict.expressions, own, inner)
    notice([conflict.args.get("where")], inner)


def _update(update: exp.Update, outer: Scope) -> Relation:
    scope, own = _changed_rows(update, from_items(update), outer)
    _assign(update.expressions, own, scope)
    notice([update.args.get("where")], scope)
    return _returning(update, own, scope)


def _delete(delete: exp.Delete, outer: Scope) -> Relation:
    if not delete.this:
        delete = exp.Delete(**{**delete.copy().args, "this": delete.args["tables"][0].copy(), "tables": None})
    scope, own = _changed_rows(delete, delete.args.get("using") or [], outer)
    notice([delete.args.get("where")], scope)
    returned = _returning(delete, own, scope)
    # Rows that are returned, or that the rest of the statement reads, still need the table's tags.
    narrowed = delete.parent or any(value for key, value in delete.args.items() if key != "this")
    empty(own.table, delete.this, scope, partly=bool(narrowed))
    return returned


def empty(table: Table | None, node: exp.Expr, scope: Scope, *, partly: bool) -> None:
    if table:
        partly = partly or any(map(node.args.get, ("only", "partition", "joins"))) or bool(table.bases)
        scope.session.write(table, Relation(), WriteMode.ADD if partly else WriteMode.REPLACE)


def _merge(merge: exp.Merge, outer: Scope) -> Relation:
    scope, own = _changed_rows(merge, [merge.args["using"]], outer)
    incoming = Relation(scope.star.fields[len(own.relation.fields) :])
    unmatched = outer.inner([source for source in scope.sources if source is not own], incoming)
    notice([merge.args.get("on")], scope)
    for when in merge.args["whens"].expressions:
        notice([when.args.get("condition")], scope)
        action = when.args["then"]
        if not own.table or isinstance(action, exp.Var):
            continue
        if isinstance(action, exp.Insert) and action.expression:
            names = column_list(action.this, scope)
            outer.session.write(own.table, placed(row_of(action.expression, unmatched), own.table, names, scope))
        elif isinstance(action, exp.Update) and action.find(exp.EQ):
            _assign(action.expressions, own, scope)
        elif isinstance(action, exp.Insert | exp.Update):
            # `INSERT *` and `UPDATE SET *` go by name, and `INSERT ROW` by position.
            by_name = action.find(exp.Star) or isinstance(action, exp.Update)
            outer.session.write(own.table, incoming if by_name else placed(incoming, own.table, [], scope))
        else:
            raise UnresolvableError
    return _returning(merge, own, scope)


def _insert_into_several(statement: exp.MultitableInserts, outer: Scope) -> Relation:
    session = outer.session
    rows = outer.rows_of(statement.args["source"])
    scope = outer.inner([Source("", rows)], rows)
    for insert in (branch.this for branch in statement.expressions):
        table = session.tables.find(session.tables.parts_of(insert.this))
        values = scope.rows_of(insert.expression) if insert.expression else rows
        session.write(table, placed(values, table, column_list(insert.this, scope), scope))
    return Relation()


def _changed_rows(statement: exp.Expr, others: list[exp.Expr], outer: Scope) -> tuple[Scope, Source]:
    """The scope of an UPDATE, DELETE or MERGE, and its target in it."""
    grammar = outer.session.grammar
    parts = outer.session.tables.parts_of(statement.this)
    if grammar.name in ("tsql", "fabric") and others and not statement.this.alias:
        # The target may be a second mention of an item of FROM.
        scope = scope_of(others, outer)
        if (again := scope.sources_named(parts)) and not isinstance(statement, exp.Merge):
            return scope, _writable(again[0])
    # A CTE can't be a target here, and so doesn't hide a table of its name.
    hidden = grammar.is_postgres or grammar.name == "sqlite"
    if hidden and len(parts) == 1 and outer.cte(parts[0]) is not None:
        raise UnresolvableError
    scope = scope_of([statement.this, *others], outer)
    return scope, _writable(scope.sources[0])


def _writable(source: Source) -> Source:
    if not source.table:
        raise UnresolvableError
    return source


def _assigned_name(column: exp.Expr, scope: Scope) -> str:
    """The column that `a`, `a[1]`, `a.member` or, outside PostgreSQL, `t.a` changes."""
    while isinstance(column, exp.Bracket | exp.Dot | exp.Paren):
        column = column.this
    if not isinstance(column, exp.Column):
        return scope.name_of(column)
    parts = [scope.name_of(part) for part in column.parts]
    if scope.session.grammar.name != "postgres":
        return next((parts[i] for i in range(1, len(parts)) if scope.sources_named(parts[:i])), parts[0])
    return parts[0]


def _assign(assignments: Sequence[exp.Expr], own: Source, scope: Scope) -> None:
    values: dict[Table, list[Field]] = {}
    earlier: dict[str, Flow] = {}
    for assignment in assignments:
        if not isinstance(assignment, exp.EQ) or isinstance(assignment.this, exp.Parameter):
            raise UnresolvableError
        target = assignment.this
        if isinstance(target, exp.Tuple):
            fields = row_of(assignment.expression, scope).placed_in(column_list(target, scope)).fields
        else:
            name, flow = _assigned_name(target, scope), flow_of(assignment.expression, scope)
            if scope.session.grammar.name == "mysql":
                # MySQL assigns from left to right, so a column may already hold its new value.
                used = (column.name.lower() for column in assignment.expression.find_all(exp.Column))
                flow = earlier[name.lower()] = flow | merged(earlier.get(column, NOTHING) for column in used)
            fields = (Field(name, flow),)
        for source in _assigned_sources(target, own, scope):
            if source.table:
                values.setdefault(source.table, []).extend(fields)
    for table, assigned in values.items():
        scope.session.write(table, Relation.of(assigned))


def _assigned_sources(target: exp.Expr, own: Source, scope: Scope) -> list[Source]:
    """MySQL can change any of the joined tables."""
    if scope.session.grammar.name != "mysql" or not isinstance(target, exp.Column):
        return [own]
    if target.table:
        return scope.sources_named([scope.name_of(part) for part in target.parts[:-1]]) or [own]
    having = [s for s in scope.sources if s.table and (s.relation.named(target.name, False) or s.relation.is_open)]
    return having or [own]


def _returning(statement: exp.Expr, own: Source, scope: Scope) -> Relation:
    returning = statement.args.get("returning")
    if not returning or not own.table:
        return Relation()
    if returning.args.get("into"):
        raise UnresolvableError
    after = own.relation.stacked_on(scope.session.read(own.table))
    others = [source for source in scope.sources if source is not own]
    versions = [Source(scope.session.grammar.spell(name), after) for name in _ROW_VERSIONS]
    rest = scope.star.fields[len(after.fields) :]
    star = (GAP, *after.fields, *rest, GAP) if isinstance(statement, exp.Merge) else after.fields + rest
    inner = scope.inner(versions).inner([own._replace(relation=after), *others], Relation(star))
    return outputs_of(returning.expressions, inner)


CHANGES: dict[type[exp.Expr], Callable[[Any, Scope], Relation]] = {
    exp.Insert: _insert,
    exp.Update: _update,
    exp.Delete: _delete,
    exp.Merge: _merge,
    exp.MultitableInserts: _insert_into_several,
}
