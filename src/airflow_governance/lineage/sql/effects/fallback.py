"""What is assumed of a statement that can't be followed."""

import re

from airflow_governance.lineage.sql.effects.commands import temporary_made_by
from airflow_governance.lineage.sql.effects.creation import store
from airflow_governance.lineage.sql.flows import UNPARSED
from airflow_governance.lineage.sql.relations import GAP, Relation, run_of
from airflow_governance.lineage.sql.state.history import Break
from airflow_governance.lineage.sql.state.mentions import assume
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.text.statements import Statement
from airflow_governance.model.lineage import WriteMode

_QUERY = re.compile(r"(\( )*(select|with|values|table|from|pivot|unpivot|copy .* to stdout)\b", re.IGNORECASE)
_WRITING_WORDS = frozenset({"INSERT", "UPDATE", "MERGE", "INTO", "CREATE", "ALTER", "EXEC", "EXECUTE", "CALL", ":="})
_DEFINITION = re.compile(r"(create|alter) (\w+ )*?(table|view) ", re.IGNORECASE)
_MOVING_WORDS = frozenset(
    {"SELECT", "AS", "USING", "RENAME", "CHANGE", "SWAP", "CLONE", "COPY", "SWITCH", "APPEND", "EXCHANGE", "FROM"}
    | {"INHERITS", "OF", "UNION", "INSERT", "UPDATE", "EXEC", "SERVER", "LOCATION"}
)
_LOOKS_LIKE_MOVING = re.compile(
    r" (on update|as identity|rename constraint|using (index|btree|hash|gist|gin|heap))\b", re.IGNORECASE
)
_RESHAPING = re.compile(r"create | (add|drop|modify) (?!constraint |default|not null|primary key)", re.IGNORECASE)
_MOVES_IN_A_BLOCK = re.compile(
    r"\b(insert|update|merge|copy|into|execute|call|perform|rename|using|refresh|inherits?|attach|partition|generated|view"
    r"|trigger|rule|function|procedure|declare|set\s+schema)\b|:=|(?:^|;)(?>[^;]*?\bcreate\b)[^;]*\bas\b(?!\s+enum)",
    re.IGNORECASE,
)
_CALLS = re.compile(r"\b(execute|exec|call|perform)\b", re.IGNORECASE)


def assume_statement(statement: Statement, session: Session) -> None:
    """Every table that it names is both read and written, unless its words show that it can't write."""
    if name := temporary_made_by(statement, session):
        temporary = store(name, Relation((GAP,)), WriteMode.ADD, session, temporary=True)
        # The statement may read the real table that the new one hides.
        temporary.shadowed = session.tables.existing_real(name)
    if _only_declares(statement):
        _forget_shape(statement, session)
        return
    if _is_block_that_only_declares(statement, session):
        with session.watching() as tables:
            assume(statement.text, session, UNPARSED, writes=False)
        for table in tables:
            session.journal.reshape(table.dataset)
        return
    only_reads = bool(_QUERY.match(statement.outline)) and not statement.words & _WRITING_WORDS
    if not only_reads and _CALLS.search(statement.text):
        session.journal.blind_spot("dynamic SQL")
    flow = assume(statement.text, session, UNPARSED, writes=not only_reads)
    if only_reads or statement.words & {"RETURNING", "OUTPUT", "SELECT"}:
        session.journal.select(Relation((run_of(flow),)))


def _is_block_that_only_declares(statement: Statement, session: Session) -> bool:
    """Whether it is a DO block that only looks and adds columns, constraints or grants, as migrations do."""
    if not statement.outline.lower().startswith("do "):
        return False
    text = _LOOKS_LIKE_MOVING.sub(" ", statement.text)
    calls_a_routine = not session.routines.keys().isdisjoint(re.findall(r"\w+", text.lower()))
    return not (calls_a_routine or _MOVES_IN_A_BLOCK.search(text))


def _only_declares(statement: Statement) -> bool:
    """Whether it is about constraints, owners, storage or empty columns."""
    if not _DEFINITION.match(statement.outline):
        return False
    words = set(re.findall(r"\w+", _LOOKS_LIKE_MOVING.sub("", statement.text).upper()))
    return not words & statement.words & _MOVING_WORDS


def _forget_shape(statement: Statement, session: Session) -> None:
    if _RESHAPING.search(statement.outline):
        with session.watching() as tables:
            assume(statement.text, session, UNPARSED, writes=False)
        for table in tables[:1]:
            session.note(table, Break.RESHAPED)
            session.tables.reload(table)
