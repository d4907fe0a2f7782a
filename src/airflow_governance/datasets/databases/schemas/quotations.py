"""Values of a column that a definition spells out, as a default, a check or a partial index can."""

import re
from collections.abc import Collection, Iterator
from itertools import pairwise

import sqlglot
from sqlglot import Token, TokenType

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.schemas.blueprint import Part
from airflow_governance.model.names import spellings_of

_BETWEEN_CONDITIONS = {"AND", "OR", "WHERE", "WHEN", "THEN", "ELSE"}
_BEFORE_A_FIELD = {"->", "->>", "#>", "#>>", "?"}
_SETTING = re.compile(r"(?i)::reg(?:config|class)")


def quotations(part: Part, dialect: str) -> Iterator[tuple[str, str]]:
    """Each column with each literal that is its default, or stands in one condition with it."""
    columns: Collection[str] = [part.owner] if part.owner else []
    for condition in _conditions(sqlglot.tokenize(part.sql, dialect)):
        names = (token.text for token in condition if not ddl.is_literal(token))
        # The upper end of a BETWEEN has no column of its own.
        columns = [column for name in names for column in spellings_of(name, part.columns)] or columns
        for before, token in pairwise(condition):
            is_value = before.text not in _BEFORE_A_FIELD and not _SETTING.match(part.sql, token.end + 1)
            yield from ((column, token.text) for column in columns if ddl.is_literal(token) and is_value)


def _conditions(tokens: list[Token]) -> list[list[Token]]:
    conditions: list[list[Token]] = [[]]
    for token in tokens:
        is_keyword = not ddl.is_literal(token) and token.token_type is not TokenType.IDENTIFIER
        if is_keyword and token.text.upper() in _BETWEEN_CONDITIONS:
            conditions.append([])
        conditions[-1].append(token)
    return conditions
