"""Resolves scripts and queries."""

from collections.abc import Sequence
from functools import cache

from airflow_governance.lineage.sql.effects.commands import casts_doubt
from airflow_governance.lineage.sql.execution import follow
from airflow_governance.lineage.sql.flows import UNPARSED, edges_of
from airflow_governance.lineage.sql.relations import Relation, run_of
from airflow_governance.lineage.sql.resolution import Resolution
from airflow_governance.lineage.sql.state.history import History
from airflow_governance.lineage.sql.state.mentions import assume
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.text.grammar import grammar_of
from airflow_governance.lineage.sql.text.statements import Statement, split
from airflow_governance.model.databases import SqlContext
from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import ALL_COLUMNS


def resolve_script(statements: Sequence[str], context: SqlContext, *, committed: bool = True) -> Resolution:
    """What one connection's statements did, in order. Each item may hold several statements.

    Unless they are known to have been `committed`, every write only adds.
    """
    grammar = grammar_of(context.dialect)
    split_once = cache(lambda text: split(text, grammar))
    script = [statement for text in statements for statement in split_once(text)]
    return _follow_script(script, context, committed).journal.resolution()


def resolve_query(sql: str, context: SqlContext, columns: Sequence[str]) -> tuple[Edge, ...]:
    """The edges of a query or of a view's definition, into its real output `columns`, which are given in order."""
    script = split(sql, grammar_of(context.dialect))
    queries = [_query_in(statement) for statement in script]
    session = _follow_script(queries, context, committed=True)
    results = [selection.relation for selection in session.journal.resolution().selected]
    if not results:
        results = [Relation((run_of(assume(sql, session, UNPARSED, writes=False)),))]
    if not columns:
        return edges_of((ALL_COLUMNS, rows.whole) for rows in results)
    # A view may give its columns other names than its query does.
    by_name = queries == script
    placed = (
        rows.fitted_to(columns, session.grammar.exact) if rows.is_open and by_name else rows.placed_in(columns)
        for rows in results
    )
    return edges_of((name, column.flow) for rows in placed for name, column in zip(columns, rows.fields, strict=True))


def _query_in(statement: Statement) -> Statement:
    if statement.outline.lower().startswith("create ") and "VIEW" in statement.words:
        return statement.after("AS")
    return statement


def _follow_script(script: Sequence[Statement], context: SqlContext, committed: bool) -> Session:
    certain = committed and not any(map(casts_doubt, set(script)))
    history = History(context, certain=certain)

    def read_through() -> Session:
        session = Session(context, history, certain=certain)
        try:
            for history.statement, statement in enumerate(script):
                follow(statement, session)
        except Exception:
            # Even the assumption for one statement failed, so nothing that was learnt can be trusted.
            session = Session(context, history, certain=False)
            text = "\n".join(statement.text for statement in dict.fromkeys(script))
            session.journal.select(Relation((run_of(assume(text, session, UNPARSED, writes=True)),)))
        return session

    # Only the shapes after the script can be looked up. The first reading learns how it changed them.
    session = read_through()
    if history.rewind():
        session = read_through()
    if history.lookup_failed:
        session.journal.blind_spot("tables that could not be looked up")
    return session
