"""SQL that a person wrote is parsed, vetted and written anew, so that what runs is what was vetted."""

from collections.abc import Callable, Collection

import sqlglot
from sqlglot import exp
from sqlglot.errors import ErrorLevel, ParseError, SqlglotError
from sqlglot.tokenizer_core import Token, TokenType

from airflow_governance.model.databases import parse_budget
from airflow_governance.model.errors import UsageError
from airflow_governance.quality.sql import verbatim

FunctionGuard = Callable[[Collection[str], Collection[str]], Collection[str]]
"""From the names that are called and those that follow a dot, those that may reach more than tables."""

_CHANGES = (exp.DML, exp.DDL, exp.Command, exp.Into, exp.Lock, exp.NextValueFor, exp.Drop, exp.Alter, exp.Set)
_FILE_READERS = (exp.ReadCSV, exp.ReadParquet)
_ROW_GENERATORS = {"unnest", "range", "generate_series", "json_each", "json_tree"}


def vetted(sql: str, dialect: str, unsafe_among: FunctionGuard) -> exp.Query:
    """One SELECT that changes nothing and reads only tables. No message quotes the SQL."""
    statements = _parsed(sql, dialect)
    if len(statements) != 1:
        raise UsageError("The SQL has to be one statement.")
    (query,) = statements
    if not isinstance(query, exp.Query) or query.find(*_CHANGES):
        raise UsageError("The SQL has to be a SELECT that changes and locks nothing.")
    called = {each.name.lower() for each in query.find_all(exp.Anonymous, exp.AnonymousAggFunc)}
    dotted = {each.name.lower() for each in query.find_all(exp.Dot, exp.Column) if each.args.get("table", True)}
    unsafe = set(unsafe_among(called, dotted))
    if dialect == "duckdb":
        sources = (each.this for each in query.find_all(exp.Table, exp.Lateral))
        unsafe |= {each.name.lower() for each in sources if isinstance(each, exp.Anonymous)} - _ROW_GENERATORS
    unsafe |= {each.sql_name().lower() for each in query.find_all(*_FILE_READERS)}
    if unsafe:
        raise UsageError(f"The SQL may not use {', '.join(sorted(unsafe))}: a rule reads only tables.")
    return query


def rendered(tree: exp.Expr, dialect: str) -> str:
    """Without its comments, since MySQL runs those that start with `!`."""
    for hint in list(tree.find_all(exp.Hint)):
        hint.pop()
    if dialect == "sqlite":
        # SQLite takes a name in double quotes for text if no column has it, and a rule about that text would pass.
        for name in [each.this for each in tree.find_all(exp.Column) if each.this.args.get("quoted")]:
            name.replace(verbatim(name.sql("mysql")))
    return tree.sql(dialect, comments=False, unsupported_level=ErrorLevel.IGNORE)


def _parsed(sql: str, dialect: str) -> list[exp.Expr]:
    try:
        grammar = sqlglot.Dialect.get_or_raise(dialect)
        tokens = grammar.tokenize(sql)
        # sqlglot logs a statement that it doesn't know, literals and all, so it is given none.
        starts = [token for before, token in zip([None, *tokens], tokens, strict=False) if _ends(before)]
        if any(token.text.upper() not in ("SELECT", "WITH", "FROM", "(", ";") for token in starts):
            raise UsageError("The SQL has to be one SELECT, which changes and locks nothing.")
        statements = grammar.parse(sql, max_nodes=parse_budget(len(sql)))
    except ParseError as error:
        place = next((f" near line {each['line']}, column {each['col']}" for each in error.errors), "")
        raise UsageError(f"The SQL can't be read as a {dialect} SELECT{place}.") from None
    except (SqlglotError, RecursionError, ValueError):
        raise UsageError(f"The SQL can't be read as a {dialect} SELECT.") from None
    return [each for each in statements if each and not isinstance(each, exp.Semicolon)]


def _ends(token: Token | None) -> bool:
    return token is None or token.token_type is TokenType.SEMICOLON
