"""Statements that are told by their words, because sqlglot parses them poorly or not at all."""

import re
from collections.abc import Callable
from functools import cache

from airflow_governance.lineage.sql.effects.alteration import link, move
from airflow_governance.lineage.sql.flows import UNPARSED, UnresolvableError
from airflow_governance.lineage.sql.state.mentions import assume
from airflow_governance.lineage.sql.state.session import Session
from airflow_governance.lineage.sql.text.statements import DEFINES_ROUTINE, Statement

_PART = r"""(?:"(?:[^"]|"")*"|`[^`]*`|\[[^\]]*\]|'[^']*'|[\w$#]+)"""
_NAME = rf"{_PART}(?: \. {_PART})*"
_ALTER = rf"alter (?:foreign |materialized )?(?P<kind>table|view) (?:if exists )?(?:only )?(?P<name>{_NAME})"
_OTHER_OBJECTS = (
    "index|sequence|extension|role|user|group|type|domain|policy|statistics|collation|server|tablespace|publication"
    "|warehouse|stage|file format|default privileges|session|system"
)
_WRAPPED = ("SELECT", "INSERT", "UPDATE", "DELETE", "MERGE", "WITH", "VALUES", "TABLE", "CREATE", "EXECUTE")

Handler = Callable[[re.Match[str], Statement, Session], Statement | None]
"""Follows a statement, or gives the one to follow in its place."""
_HANDLERS: list[tuple[str, Handler]] = []


@cache
def _pattern(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE | re.DOTALL)


def _on(pattern: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _HANDLERS.append((pattern, handler))
        return handler

    return register


_TEMPORARY = _pattern(rf"create (?:\w+ )*?temp(?:orary)? (?:\w+ )??(?:table|view) (?:if not exists )?(?P<name>{_NAME})")
_PLAIN = _pattern(r"(?:insert|update|delete|merge|with|truncate|(?:create|drop) table|select(?!.* set_config )) ")
_UNDOES = _pattern(r"(rollback|abort)\b")
_BRANCHES = _pattern(
    r"(if|else|elsif|elseif|while|loop|for|repeat|case|exception|when|goto|return)\b"
    r"|begin (?!(work|tran|transaction|isolation|read|deferred|immediate|exclusive|name)\b)"
)


def casts_doubt(statement: Statement) -> bool:
    """Whether other statements of the script may have been undone or skipped."""
    if not statement.tokens:
        return "ROLLBACK" in statement.words
    return bool(_UNDOES.match(statement.outline) or _BRANCHES.match(statement.outline))


def run_command(statement: Statement, session: Session) -> Statement | None:
    """Follows the statement if it is one of these. Otherwise gives what is left to parse."""
    if _PLAIN.match(statement.outline):
        return statement
    for pattern, handler in _HANDLERS:
        if found := _pattern(pattern).match(statement.outline):
            inner = handler(found, statement, session)
            return inner and run_command(inner, session)
    return statement


def _parts(names: str, session: Session) -> list[str]:
    spell = session.grammar.spell
    return [
        spell(part[1:-1].replace('""', '"'), quoted=True) if part[0] in "\"`['" else spell(part)
        for part in re.findall(_PART, names)
    ]


@_on(r"(?:begin|start)(?:$| (?:work|tran|transaction|isolation|read|deferred|immediate|exclusive|name)\b(?!.*\bset\b))")
def _begin(found: re.Match[str], statement: Statement, session: Session) -> Statement | None:
    session.path_after_rollback = session.path_after_commit
    return statement.starting_at(*_WRAPPED) if statement.words.intersection(_WRAPPED) else None


@_on(r"(?:commit|end)(?: (?:work|tran|transaction|and|no|chain|if|loop|try|catch))*$")
def _commit(found: re.Match[str], statement: Statement, session: Session) -> None:
    session.tables.search_path = session.path_after_rollback = session.path_after_commit


@_on(r"(?:rollback|abort)\b")
def _roll_back(found: re.Match[str], statement: Statement, session: Session) -> None:
    _ignore(found, statement, session)
    if "TO" not in statement.words:
        session.tables.search_path = session.path_after_commit = session.path_after_rollback
    for table in session.tables.real.values():
        session.tables.reload(table)


@_on(r"set (?:session |(?P<local>local) )?(?:search_path (?:to|=)|schema|current_schema =) (?P<path>.*)")
@_on(r"alter session set current_schema = (?P<path>.*)")
@_on(r"select (?:pg_catalog \. )?set_config \( 'search_path' , '(?P<path>[^']*)' , (?:(?P<local>true)|false) \)$")
@_on(r"reset (?:search_path|all)$")
def _set_search_path(found: re.Match[str], statement: Statement, session: Session) -> None:
    given = found.groupdict().get("path", "default")
    path = session.context.search_path if given.lower() == "default" else _parts(given, session)
    session.tables.search_path = tuple(name for name in path if name not in ("$user", "pg_temp", "pg_catalog"))
    if not found.groupdict().get("local"):
        session.path_after_commit = session.tables.search_path


@_on(rf"use (?!role |warehouse |secondary )(?:(?P<kind>schema|database|catalog) )?(?P<name>{_NAME})$")
def _use(found: re.Match[str], statement: Statement, session: Session) -> None:
    tables = session.tables
    parts = _parts(found["name"], session)
    if len(parts) == 1 and session.context.database and (found["kind"] or "").lower() != "schema":
        tables.database = parts[0]
        if session.grammar.name == "snowflake":
            tables.search_path = ("PUBLIC",)
    else:
        tables.database = ".".join(parts[:-1]) or tables.database
        tables.search_path = (parts[-1],)
    session.path_after_commit = session.path_after_rollback = tables.search_path


@_on(r"discard (?:temp|temporary|all)$")
def _discard(found: re.Match[str], statement: Statement, session: Session) -> None:
    for table in list(session.tables.temporary.values()):
        session.drop(table)


@_on(rf"{_ALTER} set schema (?P<schema>{_PART})$")
def _set_schema(found: re.Match[str], statement: Statement, session: Session) -> None:
    old = _parts(found["name"], session)
    move(old, [*_parts(found["schema"], session), old[-1]], session, is_view=found["kind"].lower() == "view")


@_on(rf"rename (?:tables? )?{_NAME} to {_NAME}(?: , {_NAME} to {_NAME})*$")
def _rename_tables(found: re.Match[str], statement: Statement, session: Session) -> None:
    for old, new in re.findall(
        rf"(?:^rename(?: tables?)?| ,) ({_NAME}) to ({_NAME})", statement.outline, re.IGNORECASE
    ):
        move(_parts(old, session), _parts(new, session), session)


@_on(rf"alter schema (?:if exists )?(?P<old>{_PART}) rename to (?P<new>{_PART})$")
def _rename_schema(found: re.Match[str], statement: Statement, session: Session) -> None:
    (old,), (new,) = _parts(found["old"], session), _parts(found["new"], session)
    # Only the tables that the script has used are known to be in it.
    session.journal.blind_spot(f"schema {old} renamed to {new}")
    for place in [place for place in session.tables.real if place.schema == session.grammar.table_key(old)]:
        move([old, place.name], [new, place.name], session)


@_on(rf"{_ALTER} (?:attach partition|inherit) (?P<other>{_NAME})")
@_on(rf"{_ALTER} exchange partition .*? with table (?P<other>{_NAME})")
def _attach(found: re.Match[str], statement: Statement, session: Session) -> None:
    first, second = (session.tables.find(_parts(found[group], session)) for group in ("name", "other"))
    link(first, second, session)


@_on(rf"{DEFINES_ROUTINE.pattern}(?P<name>{_NAME})")
def _define(found: re.Match[str], statement: Statement, session: Session) -> None:
    if not found["fires"]:
        name = _parts(found["name"], session)[-1].lower()
        # The word CREATE would make every routine look as if it writes.
        session.routines[name] = f"{session.routines.get(name, '')}\n{statement.text[len('create') :]}"
        return

    def fire() -> None:
        assume(statement.text, session, UNPARSED, writes=True)

    session.journal.blind_spot(f"trigger {_label(found, session)}")
    with session.watching() as tables:
        assume(statement.text, session, UNPARSED, writes=False)
    # Most triggers only stamp their own row, and must not spread a tag over all of its columns.
    if len(set(tables)) > 1:
        fire()
        for table in dict.fromkeys(tables):
            table.upkeep.append(fire)


@_on(rf"prepare (?P<name>{_PART}) (?:\(.*?\) )?as ")
def _prepare(found: re.Match[str], statement: Statement, session: Session) -> None:
    name = found["name"].lower()
    session.prepared[name] = statement.starting_at(*_WRAPPED)
    session.routines[name] = statement.text


@_on(rf"(?:call|exec|execute)\b ?(?P<name>{_NAME})?")
def _call(found: re.Match[str], statement: Statement, session: Session) -> Statement | None:
    name = (found["name"] or "").lower()
    if name in session.prepared:
        return session.prepared[name]
    is_dynamic = name in ("", "immediate", "sp_executesql") or statement.has_literal_at(1)
    session.journal.blind_spot("dynamic SQL" if is_dynamic else f"procedure {_label(found, session)}")
    assume(statement.text, session, UNPARSED, writes=True)
    return None


@_on(r"explain (?:\( [^)]*)?analy[sz]e\b")
@_on(rf"declare {_PART} (?:\w+ )*?cursor (?:\w+ )*?for ")
def _unwrap(found: re.Match[str], statement: Statement, session: Session) -> Statement:
    inner = statement.starting_at(*_WRAPPED)
    return inner.starting_at(*_WRAPPED) if inner.outline.lower().startswith("with hold") else inner


@_on(r"attach\b")
def _attach_database(found: re.Match[str], statement: Statement, session: Session) -> None:
    session.journal.blind_spot("attached database")


@_on(r"(?:create|alter) (?:or replace )?(?:transient )?(?:schema|database) .* (?:clone|swap|rename) ")
def _copy_schema(found: re.Match[str], statement: Statement, session: Session) -> None:
    session.journal.blind_spot("schema or database cloned, swapped or renamed")


@_on(
    r"(?:grant|revoke|comment|vacuum|analy[sz]e|lock|unlock|reindex|cluster|checkpoint|listen|unlisten|notify|show"
    r"|describe|desc|explain|pragma|savepoint|release|deallocate|close|refresh|optimize|flush|reset|discard|use"
    r"|detach|move|fetch(?!.* into )|set(?!.*(?:\(|@|\$))|drop(?! (?:\w+ )?(?:table|view) ))\b"
    rf"|(?:create|alter) (?:or replace |unique |clustered |nonclustered |temp |temporary )*(?:{_OTHER_OBJECTS})\b"
    r"|(?:create|alter) (?:schema|database)\b(?!.* create )"
)
def _ignore(found: re.Match[str], statement: Statement, session: Session) -> None:
    """These move no values, unless another statement follows with no semicolon, as it may in T-SQL or after SET."""
    verb = statement.outline.partition(" ")[0].upper()
    may_run_on = verb == "SET" or (session.grammar.name in ("tsql", "fabric") and verb not in ("GRANT", "REVOKE"))
    if may_run_on and statement.words & {"INSERT", "UPDATE", "MERGE", "SELECT", "EXEC", "EXECUTE"}:
        raise UnresolvableError


def temporary_made_by(statement: Statement, session: Session) -> list[str] | None:
    """The name of the temporary table or view that the statement makes."""
    found = _TEMPORARY.match(statement.outline)
    return _parts(found["name"], session) if found else None


def _label(found: re.Match[str], session: Session) -> str:
    return ".".join(_parts(re.sub(r"'[^']*'", "", found["name"]), session))
