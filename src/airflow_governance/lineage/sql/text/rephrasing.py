"""Turns statements that sqlglot refuses, or parses slowly, into others with the same lineage."""

import re
from collections.abc import Iterator

from sqlglot.tokenizer_core import Token, TokenType

from airflow_governance.lineage.sql.text.literals import LITERALS

_PLACEHOLDER = re.compile(r"(?<![\w)\]'\"`%])%(\(\w+\))?[sbt]\b|\?\d+|\$[a-z]\w*")
_MARKS = {
    "?": TokenType.PLACEHOLDER,
    "(": TokenType.L_PAREN,
    ")": TokenType.R_PAREN,
    ".": TokenType.DOT,
    "*": TokenType.STAR,
}
_ANY_ROW = "((?).*)"
"""In `VALUES %s` the driver fills in whole rows."""
_REPHRASED = {
    ("OVERRIDING", "SYSTEM", "VALUE"): 0,
    ("OVERRIDING", "USER", "VALUE"): 0,
    ("ON", "COMMIT", "DROP"): 0,
    ("WITH", "CHECK", "OPTION"): 0,
    ("WITH", "LOCAL", "CHECK", "OPTION"): 0,
    ("WITH", "CASCADED", "CHECK", "OPTION"): 0,
    ("CREATE", "LOCAL"): 1,
    ("ALTER", "MATERIALIZED"): 1,
    ("ALTER", "FOREIGN"): 1,
    ("INSERT", "LOW_PRIORITY"): 1,
    ("INSERT", "HIGH_PRIORITY"): 1,
    ("UPDATE", "LOW_PRIORITY"): 1,
    ("UPDATE", "IGNORE"): 1,
    ("%", "%"): 1,
}
"""Phrases that sqlglot refuses and that move no values, with how many of their first words to keep."""
_PHRASE_STARTS = {phrase[0] for phrase in _REPHRASED}
_KINDS_OF_TABLE = ("CREATE", "OR", "REPLACE", "TEMP", "TEMPORARY", "VOLATILE", "MATERIALIZED", "DYNAMIC")
_QUERY_STARTS = ("SELECT", "WITH", "VALUES", "TABLE", "(")


def word_of(token: Token) -> str:
    return "" if token.token_type in LITERALS or token.token_type is TokenType.IDENTIFIER else token.text.upper()


def rephrased(tokens: list[Token], script: str) -> list[Token]:
    return _without_repeated_rows(_without_phrases(_with_placeholders(tokens, script)))


def plain_definition(tokens: list[Token], script: str) -> str | None:
    """`CREATE TABLE … AS` or `CREATE VIEW` without its storage options, of which every database has its own."""
    words = [word_of(token) for token in tokens]
    kind = next((i for i, word in enumerate(words[:30]) if word in ("TABLE", "VIEW")), None)
    if words[0] != "CREATE" or kind is None:
        return None
    end = kind + (4 if words[kind + 1 : kind + 3] == ["IF", "NOT"] else 1)
    while words[end + 1 : end + 2] == ["."]:
        end += 2
    last = end + len(next(_rows(tokens, end + 1), ()))
    depth = 0
    for position in range(last + 1, len(words) - 1):
        depth += (words[position] == "(") - (words[position] == ")")
        if depth == 0 and words[position] == "AS" and words[position + 1] in _QUERY_STARTS:
            break
    else:
        return None

    def text(first: int, final: int) -> str:
        return script[tokens[first].start : tokens[final].end + 1]

    query = text(position + 1, -4 if words[-3:-1] == ["WITH", "NO"] else -3 if words[-2:] == ["WITH", "DATA"] else -1)
    if "RECURSIVE" in words[:kind]:
        query = f"WITH RECURSIVE {text(end, last)} AS ({query}) SELECT * FROM {text(end, end)}"
    header = [word for word in words[:kind] if word in _KINDS_OF_TABLE]
    return " ".join([*header, text(kind, last), "AS", query])


def _like(token: Token, kind: TokenType, text: str) -> Token:
    return Token(kind, text, token.line, token.col, token.start, token.end)


def _with_placeholders(tokens: list[Token], script: str) -> list[Token]:
    """Drivers' placeholders in the one form that every dialect parses."""
    result: list[Token] = []
    end = 0
    for token in tokens:
        may_be_one = token.text[:1] in ("%", "?") or (token.token_type is TokenType.VAR and token.text[:1] == "$")
        if may_be_one and (found := _PLACEHOLDER.match(script, token.start)):
            is_rows = bool(result) and result[-1].token_type is TokenType.VALUES
            result += [_like(token, _MARKS[mark], mark) for mark in (_ANY_ROW if is_rows else "?")]
            end = found.end()
        elif token.start >= end:
            result.append(token)
    return result


def _without_phrases(tokens: list[Token]) -> list[Token]:
    words = [word_of(token) for token in tokens]
    dropped = {
        position
        for start, word in enumerate(words)
        if word in _PHRASE_STARTS
        for phrase, kept in _REPHRASED.items()
        if tuple(words[start : start + len(phrase)]) == phrase
        for position in range(start + kept, start + len(phrase))
    }
    first, *rest = [token for position, token in enumerate(tokens) if position not in dropped] or tokens
    return [_like(first, TokenType.INSERT, "INSERT") if words[0] in ("REPLACE", "UPSERT") else first, *rest]


def _without_repeated_rows(tokens: list[Token]) -> list[Token]:
    """Rows of VALUES that differ only in their literals have the same lineage, and parsing them is slow."""
    result: list[Token] = []
    position = 0
    while position < len(tokens):
        result.append(tokens[position])
        position += 1
        if result[-1].token_type is TokenType.VALUES:
            seen = set()
            for row in _rows(tokens, position):
                position += len(row)
                # Any word may be the name of a function whose strings are SQL.
                has_words = any(token.token_type in (TokenType.VAR, TokenType.IDENTIFIER) for token in row)
                form = tuple(token.text if has_words else word_of(token) for token in row)
                if form not in seen:
                    seen.add(form)
                    result += row
    return result


def _rows(tokens: list[Token], start: int) -> Iterator[list[Token]]:
    """The parenthesized rows from `start` on, each with the comma before it."""
    depth = 0
    for position in range(start, len(tokens)):
        kind = tokens[position].token_type
        if depth == 0 and kind is not TokenType.L_PAREN and (kind is not TokenType.COMMA or position > start):
            return
        depth += (kind is TokenType.L_PAREN) - (kind is TokenType.R_PAREN)
        if depth == 0 and kind is TokenType.R_PAREN:
            yield tokens[start : position + 1]
            start = position + 1
