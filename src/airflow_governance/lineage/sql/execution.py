"""Follows one statement."""

from sqlglot import exp

from airflow_governance.lineage.sql.effects.alteration import alter
from airflow_governance.lineage.sql.effects.changes import column_list, empty, placed
from airflow_governance.lineage.sql.effects.commands import run_command
from airflow_governance.lineage.sql.effects.creation import create, store
from airflow_governance.lineage.sql.effects.fallback import assume_statement
from airflow_governance.lineage.sql.evaluation import evaluate
from airflow_governance.lineage.sql.flows import FROM_CLIENT, UnresolvableError
from airflow_governance.lineage.sql.queries.ctes import with_ctes
from airflow_governance.lineage.sql.queries.scopes import Scope
from airflow_governance.lineage.sql.queries.values import flow_of
from airflow_governance.lineage.sql.relations import Relation, run_of
from airflow_governance.lineage.sql.state.history import Break
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.text.statements import Statement
from airflow_governance.model.lineage import WriteMode

_FILES = "files on the server"


def follow(statement: Statement, session: Session) -> None:
    """A statement that can't be followed, whatever the reason, has its lineage assumed."""
    try:
        if inner := run_command(statement, session):
            statement = inner
            _follow_tree(statement, Scope(session, evaluate))
    except Exception:
        assume_statement(statement, session)


def _follow_tree(statement: Statement, scope: Scope) -> None:
    tree, session = statement.tree, scope.session
    if isinstance(tree, exp.Create) and tree.kind in ("TABLE", "VIEW"):
        create(tree, with_ctes(tree, scope), may_vanish="COMMIT" in statement.words)
    elif isinstance(tree, exp.Alter) and tree.kind in ("TABLE", "VIEW"):
        alter(tree, scope)
    elif isinstance(tree, exp.Drop):
        _drop(tree, session)
    elif isinstance(tree, exp.TruncateTable) and not tree.args.get("is_database"):
        for node in tree.expressions:
            table = session.tables.find(session.tables.parts_of(node))
            empty(table, node, scope, partly=bool(tree.args.get("partition") or tree.args.get("only")))
    elif isinstance(tree, exp.Copy):
        _copy(tree, scope)
    elif isinstance(tree, exp.Set):
        _set_variables(tree, scope)
    elif tree is None:
        raise UnresolvableError
    else:
        _deliver(tree, scope.rows_of(tree), session)


def _deliver(tree: exp.Expr, rows: Relation, session: Session) -> None:
    """Sends a query's rows INTO a table or variables, or else to the client."""
    first = tree
    while isinstance(first, exp.SetOperation | exp.Subquery):
        first = first.this
    if not (into := first.args.get("into")):
        if rows.fields:
            session.journal.select(rows)
    elif into.expressions or into.find(exp.Parameter) or session.grammar.name in ("mysql", "oracle"):
        for variable in into.find_all(exp.Parameter, exp.Identifier, exp.Placeholder):
            session.stash(variable.name, rows.whole)
    else:
        parts = session.tables.parts_of(into.this)
        store(parts, rows, WriteMode.REPLACE, session, temporary=bool(into.args.get("temporary")))


def _drop(drop: exp.Drop, session: Session) -> None:
    tables = session.tables
    for parts in map(tables.parts_of, drop.args["tables"]):
        table = tables.existing(parts)
        if not table and (drop.args.get("temporary") or tables.is_temporary_name(parts)):
            continue
        table = table or tables.find(parts)
        session.note(table, Break.DROPPED)
        # What was dropped may have been a namesake: a temporary one, or one earlier on the search path.
        if not table.dataset or not (drop.args.get("temporary") or table.place != tables.places(parts)[0]):
            session.drop(table)


def _copy(copy: exp.Copy, scope: Scope) -> None:
    session = scope.session
    (other,) = copy.args["files"]
    target = copy.this.this if isinstance(copy.this, exp.Schema) else copy.this
    names = column_list(copy.this, scope)
    by_client = other.name.lower() in ("stdin", "stdout") and not other.is_string
    into_table = isinstance(target, exp.Table) and isinstance(target.this, exp.Identifier)
    if copy.args.get("kind") and into_table:
        table = session.tables.find(session.tables.parts_of(target))
        flow = FROM_CLIENT if by_client else FROM_CLIENT | session.stashed(_FILES)
        session.write(table, placed(Relation((run_of(flow),)), table, names, scope), in_order=by_client)
    else:
        rows = scope.rows_of(other if copy.args.get("kind") else target)
        inner = scope.inner(star=rows)
        session.journal.select(Relation.of(inner.column([name]) for name in names) if names else rows)
        if not by_client:
            session.stash(_FILES, rows.whole)
    if not by_client:
        session.journal.blind_spot(_FILES)


def _set_variables(statement: exp.Set, scope: Scope) -> None:
    for item in statement.expressions:
        if not isinstance(item.this, exp.EQ):
            raise UnresolvableError
        value = item.this.expression
        # A string may be SQL that is run later.
        strings = "\n".join(literal.name for literal in value.find_all(exp.Literal))
        if " " in strings.strip():
            scope.session.routines[item.this.this.name.lower()] = strings
        for variable in item.this.this.find_all(exp.Parameter, exp.Identifier):
            scope.session.stash(variable.name, flow_of(value, scope))
