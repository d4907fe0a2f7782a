"""Text split into statements, and each made ready for the parser."""

import re
from dataclasses import dataclass
from functools import cached_property

from sqlglot import exp
from sqlglot.tokenizer_core import Token, TokenType

from airflow_governance.lineage.sql.text.grammar import Grammar
from airflow_governance.lineage.sql.text.literals import LITERALS
from airflow_governance.lineage.sql.text.rephrasing import plain_definition, rephrased, word_of
from airflow_governance.model.limits import MAX_SQL_LENGTH
from airflow_governance.model.names import NOT_TEXT

DEFINES_ROUTINE = re.compile(
    r"(?:create|alter) (?:(?!(?:table|view|index|type|schema|sequence|policy|role|user|on) )[^ (]+ ){0,8}?"
    r"(?:(?P<fires>trigger|rule|event)|function|procedure|proc|macro) (?:if not exists )?",
    re.IGNORECASE,
)
_OUTLINE_TOKENS = 400
_MOST_UNCLOSED = 20
_NESTING = {"BEGIN": 1, "CASE": 1, "(": 1, "END": -1, ")": -1}
_ENDS_UNCOUNTED = ("IF", "LOOP", "WHILE", "REPEAT", "FOR")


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
        return _outline(self.tokens[:_OUTLINE_TOKENS], self.script) + " …" * (len(self.tokens) > _OUTLINE_TOKENS)

    @cached_property
    def words(self) -> frozenset[str]:
        """Its keywords and unquoted names, in upper case."""
        if not self.tokens:
            return frozenset(re.findall(r"\w+", self.script.upper()))
        return frozenset(part for token in self.tokens for part in word_of(token).split())

    @cached_property
    def tree(self) -> exp.Expr | None:
        if not self.tokens:
            return None
        tree = self.grammar.parse(rephrased(self.tokens, self.script), self.script)
        if tree is None and (plain := plain_definition(self.tokens, self.script)):
            return self.grammar.parse(rephrased(self.grammar.tokenize(plain) or self.tokens, plain), plain)
        return tree

    def has_literal_at(self, position: int) -> bool:
        return any(token.token_type in LITERALS for token in self.tokens[position : position + 1])

    def starting_at(self, *words: str) -> "Statement":
        """The statement that this one wraps, which starts with one of the words."""
        start = next((i for i, token in enumerate(self.tokens) if i and word_of(token) in words), None)
        return Statement(self.grammar, self.script, self.tokens[start:] if start else [])

    def after(self, word: str) -> "Statement":
        rest = self.starting_at(word)
        return Statement(self.grammar, self.script, rest.tokens[1:])


def split(script: str, grammar: Grammar) -> list[Statement]:
    # No catalog could keep a name with such a character.
    script = NOT_TEXT.sub("\ufffd", script)
    tokens = grammar.tokenize(script) if len(script) <= MAX_SQL_LENGTH else None
    if tokens is None:
        return [Statement(grammar, script, [])]
    statements = []
    start = unclosed = 0
    while start < len(tokens):
        end = _end_of_statement(tokens, start, script, grammar)
        if end is None:
            # Each of these was read to the end of the script.
            if (unclosed := unclosed + 1) > _MOST_UNCLOSED:
                return [Statement(grammar, script, [])]
            end = _next_semicolon(tokens, start)
        if end > start:
            statements.append(Statement(grammar, script, tokens[start:end]))
        start = end + 1
    return statements


def _outline(tokens: list[Token], script: str) -> str:
    return " ".join(token.text if word_of(token) else script[token.start : token.end + 1] for token in tokens)


def _next_semicolon(tokens: list[Token], start: int) -> int:
    return next((at for at in range(start, len(tokens)) if tokens[at].token_type is TokenType.SEMICOLON), len(tokens))


def _end_of_statement(tokens: list[Token], start: int, script: str, grammar: Grammar) -> int | None:
    """The statements in the body of a trigger or routine don't run now, so they stay in its definition.

    None if that body is never closed.
    """
    first = _next_semicolon(tokens, start)
    if not DEFINES_ROUTINE.match(_outline(tokens[start : min(first, start + 16)], script)):
        return first
    if grammar.name in ("tsql", "oracle"):
        return len(tokens)
    depth = 0
    for position in range(start, len(tokens)):
        word = word_of(tokens[position])
        if word == ";" and depth <= 0:
            return position
        step = _NESTING.get(word, 0)
        follows_end = position > start and word_of(tokens[position - 1]) == "END"
        depth += (word in _ENDS_UNCOUNTED) + min(step, 0) if follows_end else step
    return None if depth > 0 else len(tokens)
