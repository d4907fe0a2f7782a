"""The lineage that is assumed for SQL that can't be followed: from and to every table that it names."""

import re
from collections.abc import Iterator

from airflow_governance.lineage.sql.flows import Flow, assumed, merged
from airflow_governance.lineage.sql.state.history import Break
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.state.tables import Table

_WORD = r"#{0,2}[^\W\d][\w$]*"
_QUOTED = r'"(?:[^"\n]|""){1,255}"|`[^`\n]{1,255}`|\[[^\]\n]{1,255}\]'
_PART = re.compile(rf"{_QUOTED}|{_WORD}")
# A lookahead also finds the names inside other quotes, and each tail of a qualified name.
_NAME = re.compile(rf"(?<![\w$#])(?=((?:{_PART.pattern})(?:\s*\.\s*(?:{_PART.pattern})){{0,2}}))")
_DOLLAR_QUOTE = re.compile(r"\$\w{0,63}\$")
_IN_STRING = re.compile(r"(?<=')[^'\n]{1,63}(?=')")
_START_OF_A_NAME = re.compile(r"(?<![\w\\%])(?:(\w+)\.)?([^\W\d][\w\\]+)(?:%|'\s*\|\|)")
_IS_DYNAMIC = re.compile(r"\bexecute\b", re.IGNORECASE)
_MOVES_ROWS = re.compile(r"\b(insert|merge|update|copy|as\s+select|as\s+table)\b", re.IGNORECASE)
_WRITES = re.compile(r"\b(insert|update|merge|into|create|alter|copy|call|exec|execute|perform)\b|:=", re.IGNORECASE)
_RESHAPES = re.compile(r"\b(alter|drop|rename|replace)\s+(table|view|materialized)\b", re.IGNORECASE)

_RESERVED = frozenset(
    {"and", "as", "begin", "call", "create", "do", "else", "end", "from", "if", "in", "insert", "into", "join", "not"}
    | {"null", "on", "or", "select", "set", "table", "then", "update", "values", "when", "where", "with", "default"}
)


def may_write(text: str) -> bool:
    return _WRITES.search(text) is not None


def assume(text: str, session: Session, reason: str, *, writes: bool, given: Flow = frozenset()) -> Flow:
    """All that the text may read, with what it is `given`. If it `writes`, that goes into every table it names."""
    text = _with_routines(text, session)
    words = _words(text)
    tables = list(dict.fromkeys(filter(None, map(session.tables.existing, _names(text, session)))))
    flow = merged([given, *(session.read(table).whole for table in tables), *map(session.stashed, words)])
    flow = assumed(flow, reason)
    if writes:
        _write(tables, flow, session, reshapes=_RESHAPES.search(text) is not None)
        for word in words:
            session.stash(word, flow)
    return flow


def _write(tables: list[Table], flow: Flow, session: Session, *, reshapes: bool) -> None:
    for table in tables:
        if reshapes:
            session.note(table, Break.RESHAPED)
            session.tables.reload(table)
        session.write_anywhere(table, flow)


def _with_dollar_quotes_apart(text: str) -> str:
    """A name can hold a `$`, so one that touches a dollar quote is read both with and without it."""
    apart = _DOLLAR_QUOTE.sub(" ", text)
    return text if apart == text else f"{text}\n;{apart}"


def _words(text: str) -> set[str]:
    return {word.lstrip("#") for word in re.findall(_WORD, _with_dollar_quotes_apart(text).lower())} - _RESERVED


def _with_routines(text: str, session: Session) -> str:
    """With the definitions of the script's own routines that it names, and of those that they name."""
    texts = [text]
    unseen = dict(session.routines)
    for known in texts:
        texts += [unseen.pop(name) for name in sorted(unseen.keys() & _words(known))] if unseen else []
    return "\n".join(texts)


def _names(text: str, session: Session) -> Iterator[list[str]]:
    spell = session.grammar.spell
    for name in dict.fromkeys(_NAME.findall(_with_dollar_quotes_apart(text))):
        parts = [
            spell(part[1:-1].replace('""', '"'), quoted=True) if part[0] in '"`[' else spell(part)
            for part in _PART.findall(name)
        ]
        yield from (parts[:length] for length in range(1, len(parts) + 1))
    # Dynamic SQL quotes such a string to make a name of it.
    yield from ([name] for name in dict.fromkeys(_IN_STRING.findall(text)) if re.fullmatch(r"[^\W\d][\w -]*", name))
    # Or it completes a name, as in `'events_' || month`, `format('events_%s', …)` and `LIKE 'events\_%'`.
    if _IS_DYNAMIC.search(text) and _MOVES_ROWS.search(text):
        for schema, prefix in dict.fromkeys(_START_OF_A_NAME.findall(text)):
            yield from session.tables.starting_with(prefix.replace("\\", ""), schema)
