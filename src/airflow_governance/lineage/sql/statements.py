"""Text split into statements, and each made ready for the parser."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from airflow_governance.lineage.sql.grammar import Grammar
from airflow_governance.lineage.sql.literals import LITERALS

MAX_SQL_LENGTH = 2_000_000
"""Longer text, in characters, is treated as SQL that can't be parsed."""

_OUTLINE_TOKENS = 400
_PLACEHOLDER = re.compile(r"(?<![\w)\]'\"`%])%(\(\w+\))?[sbt]\b|\?\d+")
_HAS_BODY = re.compile(r"(create|alter) ([^(]*? )??(trigger|procedure|proc|function|event|rule) ", re.IGNORECASE)
_NOT_A_ROUTINE = re.compile(r"\b(table|view|index|type|schema)\b", re.IGNORECASE)
_NESTING = {"BEGIN": 1, "CASE": 1, "(": 1, "END": -1, ")": -1}
_ENDS_UNCOUNTED = ("IF", "LOOP", "WHILE", "REPEAT", "FOR")
_REPHRASED = {
    ("OVERRIDING", "SYSTEM", "VALUE"): 0,
    ("OVERRIDING", "USER", "VALUE"): 0,
    ("ON", "COMMIT", "DROP"): 0,
    ("WITH", "CHECK", "OPTION"): 0,
    ("WITH", "LOCAL", "CHECK", "OPTION"): 0,
    ("WITH", "CASCADED", "CHECK", "OPTION"): 0,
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


@dataclass(frozen=True, eq=False)
class Statement:
    grammar: Grammar
    script: str
    tokens: list[Token]
    """Empty if the script could not be tokenized. The statement is then all of it."""

    @cached_property
    def text(self) -> str:
        return self.script[self.tokens[0].start : self.tokens[-1].end + 1] if self.tokens else self.script

    @cached_property
    def outline(self) -> str:
        """Its start for patterns to match: no comments, and one space between tokens."""
        return _outline(self.tokens[:_OUTLINE_TOKENS], self.script)

    @cached_property
    def words(self) -> frozenset[str]:
        """Its keywords and unquoted names, in upper case."""
        if not self.tokens:
            return frozenset(re.findall(r"\w+", self.script.upper()))
        return frozenset(part for token in self.tokens for part in _word(token).split())

    @cached_property
    def tree(self) -> exp.Expr | None:
        if not self.tokens:
            return None
        tokens = _rephrased(_with_placeholders(self.tokens, self.script))
        return self.grammar.parse(_without_repeated_rows(tokens), self.script)

    def starting_at(self, *words: str) -> "Statement":
        """The statement that this one wraps, which starts with one of the words."""
        start = next((i for i, token in enumerate(self.tokens) if i and _word(token) in words), None)
        return Statement(self.grammar, self.script, self.tokens[start:] if start else [])

    def after(self, word: str) -> "Statement":
        rest = self.starting_at(word)
        return Statement(self.grammar, self.script, rest.tokens[1:])


def split(script: str, grammar: Grammar) -> list[Statement]:
    tokens = grammar.tokenize(script) if len(script) <= MAX_SQL_LENGTH else None
    if tokens is None:
        return [Statement(grammar, script, [])]
    statements = []
    start = 0
    while start < len(tokens):
        end = _end_of_statement(tokens, start, script, grammar)
        if end > start:
            statements.append(Statement(grammar, script, tokens[start:end]))
        start = end + 1
    return statements


def _word(token: Token) -> str:
    return "" if token.token_type in LITERALS or token.token_type is TokenType.IDENTIFIER else token.text.upper()


def _outline(tokens: list[Token], script: str) -> str:
    return " ".join(token.text if _word(token) else script[token.start : token.end + 1] for token in tokens)


def _end_of_statement(tokens: list[Token], start: int, script: str, grammar: Grammar) -> int:
    """The statements in the body of a trigger or routine don't run now, so they stay in its definition."""
    header = _HAS_BODY.match(_outline(tokens[start : start + 12], script))
    has_body = header is not None and not _NOT_A_ROUTINE.search(header[0])
    if has_body and grammar.name in ("tsql", "oracle"):
        return len(tokens)
    depth = 0
    for position in range(start, len(tokens)):
        token = tokens[position]
        if token.token_type is TokenType.SEMICOLON and depth <= 0:
            return position
        if has_body and _word(tokens[position - 1]) != "END":
            depth += _NESTING.get(_word(token), 0)
        elif has_body:
            depth += (_word(token) in _ENDS_UNCOUNTED) + min(_NESTING.get(_word(token), 0), 0)
    return len(tokens)


def _like(token: Token, kind: TokenType, text: str) -> Token:
    return Token(kind, text, token.line, token.col, token.start, token.end)


def _with_placeholders(tokens: list[Token], script: str) -> list[Token]:
    """Drivers' placeholders in the one form that every dialect parses."""
    result = []
    end = 0
    for token in tokens:
        if token.text[:1] in ("%", "?") and (found := _PLACEHOLDER.match(script, token.start)):
            result.append(_like(token, TokenType.PLACEHOLDER, "?"))
            end = found.end()
        elif token.start >= end:
            result.append(token)
    return result


def _rephrased(tokens: list[Token]) -> list[Token]:
    words = [_word(token) for token in tokens]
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
                form = tuple(token.text if has_words else _word(token) for token in row)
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
