"""SQL with its values taken out."""

from sqlglot.tokenizer_core import Token, TokenType

from airflow_governance.lineage.sql.text.grammar import grammar_of

LITERALS = frozenset(
    kind for kind in TokenType if kind in (TokenType.STRING, TokenType.NUMBER) or kind.name.endswith("_STRING")
)
_BOOLEANS = (TokenType.TRUE, TokenType.FALSE)
_STRINGS_IN_DOUBLE_QUOTES = ("sqlite", "")


def without_literals(sql: str, dialect: str) -> str | None:
    """The SQL with `?` for each literal and with no comments, or None if it can't be tokenized.

    >>> without_literals("select a from t where ssn = '312-58-7741' -- Kim", "postgres")
    'select a from t where ssn = ?'
    """
    grammar = grammar_of(dialect)
    tokens = grammar.tokenize(sql)
    if tokens is None or (not grammar.name and ("\\" in sql or "$" in sql or "#" in sql)):
        # Where the dialect is not known, neither is the end of a string or comment that uses these marks.
        return None
    pieces: list[str] = []
    end = -1
    for previous, token in zip([None, *tokens], tokens, strict=False):
        if token.token_type is TokenType.HINT or token.end <= end:
            continue
        if pieces and token.start > end + 1:
            pieces.append(" ")
        end = token.end
        if _may_be_value(token, previous, sql, grammar.name):
            pieces.append("?")
        elif token.token_type is TokenType.IDENTIFIER:
            pieces.append(sql[token.start : end + 1])
        else:
            # A keyword of two words can have a comment between them.
            pieces.append(token.text)
    return "".join(pieces)


def _may_be_value(token: Token, previous: Token | None, sql: str, dialect: str) -> bool:
    first = sql[token.start]
    if token.token_type in LITERALS or token.token_type in _BOOLEANS or first.isdigit():
        return True
    if previous and previous.token_type is TokenType.NUMBER and previous.end + 1 == token.start:
        return first.isalnum()
    # SQLite reads "Kim" as a string if there is no such column.
    return first == '"' and dialect in _STRINGS_IN_DOUBLE_QUOTES
