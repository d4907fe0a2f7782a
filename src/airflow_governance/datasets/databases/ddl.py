"""SQL as plain text: quoted, run and taken apart. Parsing and printing a definition would respell its types."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import sqlalchemy as sa
import sqlglot
from sqlglot import Token, TokenType

from airflow_governance.model.databases import sql_dialect

_NESTING = {TokenType.L_PAREN: 1, TokenType.R_PAREN: -1}
_MYSQL_TEXT = r"'(?:[^'\\]|\\.)*+'?|`[^`]*+`?|(?:#|--[ \t])[^\n]*|/\*(?!!).*?(?:\*/|\Z)"
"""A literal, a name or a comment, within which no mark means anything."""
_IN_DOUBLE_QUOTES = re.compile(_MYSQL_TEXT + r'|"((?:[^"]|"")*+)"?', re.DOTALL)
_VERSION_MARKS = re.compile(rf"({_MYSQL_TEXT})|/\*!\d*|\*/", re.DOTALL)


def run(connection: sa.Connection, sql: str) -> sa.CursorResult[*tuple[Any, ...]]:
    """Run SQL as it stands, with no `%` or `:` in it taken for a placeholder."""
    return connection.exec_driver_sql(sql, execution_options={"no_parameters": True})


def quoted(connection: sa.Connection, *parts: str) -> str:
    """A name for SQL that is parsed, or run as it stands. SQLAlchemy's own quoting doubles each `%`."""
    preparer = connection.dialect.identifier_preparer
    # Backticks mean a name in each of MySQL's modes.
    is_mysql = sql_dialect(connection.dialect.name) == "mysql"
    opening, closing = ("`", "`") if is_mysql else (preparer.initial_quote, preparer.final_quote)
    return ".".join(opening + part.replace(closing, closing * 2) + closing for part in parts if part)


def with_backticks(sql: str) -> str:
    """MySQL's SQL with each text in double quotes as a name."""

    def respelt(found: re.Match[str]) -> str:
        return found[0] if found[1] is None else "`" + found[1].replace('""', '"').replace("`", "``") + "`"

    return _IN_DOUBLE_QUOTES.sub(respelt, sql)


def uncommented(statement: str) -> str:
    """MySQL puts its newer clauses, such as partitioning, in comments that it runs and a parser doesn't."""
    return _VERSION_MARKS.sub(r"\1", statement)


def words(sql: str, dialect: str) -> list[str]:
    """The words as they were written, each with the space before it, and without comments. A bracket is one word."""
    found: list[str] = []
    depth, end = 0, -1
    for token in sqlglot.tokenize(sql, dialect):
        if token.end > end:
            text = " " * (token.start > end + 1) + sql[max(token.start, end + 1) : token.end + 1]
            found.append(found.pop() + text if depth else text)
        depth, end = depth + _NESTING.get(token.token_type, 0), token.end
    return found


def keyword(word: str) -> str:
    return " ".join(word.upper().split())


def is_enforced(constraint: Sequence[str]) -> bool:
    """Whether the rows are known to meet it."""
    return keyword("".join(constraint[-2:])) not in ("NOT ENFORCED", "NOT VALID")


def is_bracket(word: str) -> bool:
    return word.lstrip().startswith("(")


def items(bracket: str, dialect: str) -> list[list[str]]:
    """The words of each item of a list in brackets."""
    listed = split([",", *words(bracket.strip()[1:-1], dialect)], {","})
    return [item[1:] for item in listed if item]


def split(phrase: Iterable[str], starts: Collection[str]) -> list[list[str]]:
    """The words before the first of these keywords, and then each keyword with the words that follow it."""
    pieces: list[list[str]] = [[]]
    for word in phrase:
        if keyword(word) in starts:
            pieces.append([])
        pieces[-1].append(word)
    return pieces


def names_in(sql: str, dialect: str) -> list[str]:
    """All that could be a name, without its quotes."""
    return [token.text for token in sqlglot.tokenize(sql, dialect) if token.token_type is not TokenType.STRING]


def literals_in(sql: str, dialect: str) -> list[str]:
    return [token.text for token in sqlglot.tokenize(sql, dialect) if is_literal(token)]


def is_literal(token: Token) -> bool:
    return token.token_type.name.endswith(("STRING", "NUMBER"))


def name_of(word: str, dialect: str) -> str:
    return sqlglot.tokenize(word, dialect)[0].text


def literal(text: str) -> str:
    return sqlglot.exp.Literal.string(text).sql("postgres")
