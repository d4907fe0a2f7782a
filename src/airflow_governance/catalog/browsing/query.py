"""From what a person types to a search: a query, the bare name of a tag, or free text."""

import re
from dataclasses import dataclass
from functools import cache

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedInput, UnexpectedToken

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_SEARCH_CONDITIONS, MAX_SEARCH_DEPTH, MAX_SEARCH_LENGTH, MAX_SEARCH_WORDS
from airflow_governance.model.names import NOT_TEXT

Node = Tree[Token]
_KIND = r"(?:from\s+)?(?:column|dataset|table|view|file)s?"
_START = re.compile(rf"{_KIND}(?:$|\s+(?:where|isa?|has|order\s*by|limit|offset)\b)|(?:where|isa)\b", re.IGNORECASE)
_EXPECTED = {
    "NAME": "a name",
    "TEXT": "a text in quotes",
    "NUMBER": "a number",
    "OPERATOR": "a comparison",
    "_AND": "and",
    "_OR": "or",
    "LPAR": "'('",
    "RPAR": "')'",
}


@dataclass(frozen=True)
class Query:
    kind: str | None = None
    """Column, dataset, table, view or file. None where it isn't said."""
    condition: Node | None = None
    words: tuple[str, ...] = ()
    order: Token | None = None
    is_descending: bool = False
    limit: int | None = None
    offset: int = 0


def parse(text: str) -> Query:
    text = text.strip()
    if len(text) > MAX_SEARCH_LENGTH:
        raise UsageError(f"A search can have at most {MAX_SEARCH_LENGTH:,} characters.")
    if NOT_TEXT.search(text):
        raise UsageError("The search holds a character that is not text.")
    if not _START.match(text):
        words = tuple(quoted or plain for quoted, plain in re.findall(r'"([^"]+)"|([^\s"]+)', text))
        if len(words) > MAX_SEARCH_WORDS:
            raise UsageError(f"Free text can have at most {MAX_SEARCH_WORDS} words.")
        return Query(words=words)
    try:
        parts: list = _parser().parse(text).children  # type: ignore[type-arg]
    except UnexpectedInput as error:
        raise _explained(error, len(text)) from None
    kind, condition, order, limit, offset = parts
    _refuse_too_large(condition)
    field, direction = order.children if order else (None, None)
    return Query(
        kind and kind.lower().removesuffix("s"),
        condition,
        order=field,
        is_descending=(direction or "").lower() == "desc",
        limit=limit and _count(limit),
        offset=_count(offset) if offset else 0,
    )


def value_of(token: Token) -> str:
    return token[1:-1].replace(token[0] * 2, token[0]) if token.type == "TEXT" else str(token)


def quoted(text: str) -> str:
    """The text as a value in a query."""
    return text if re.fullmatch(r"[A-Za-z]\w*", text) else "'{}'".format(text.replace("'", "''"))


def mistake(position: int | None, problem: str) -> UsageError:
    return UsageError(f"The search has a mistake at character {(position or 0) + 1}: {problem}")


@cache
def _parser() -> Lark:
    return Lark.open_from_package(__name__, "query.lark", parser="lalr")


def _explained(error: UnexpectedInput, length: int) -> UsageError:
    if isinstance(error, UnexpectedCharacters):
        problem = "this quote is never closed." if error.char in "'\"" else f"{error.char!r} belongs inside quotes."
        return mistake(error.pos_in_stream, problem)
    assert isinstance(error, UnexpectedToken)
    expected = " or ".join(text for name, text in _EXPECTED.items() if name in (error.accepts or error.expected))
    has_ended = error.token.type == "$END"
    found = "it ends" if has_ended else f"{error.token.value!r} stands"
    return mistake(length if has_ended else error.pos_in_stream, f"{found} where {expected or 'the end'} should be.")


def _count(token: Token) -> int:
    if not re.fullmatch(r"[0-9]{1,9}", token):
        raise mistake(token.start_pos, "this has to be a whole number of at most nine digits.")
    return int(token)


def _refuse_too_large(condition: Node | None) -> None:
    level, count = [condition] if condition else [], 0
    for _ in range(MAX_SEARCH_DEPTH):
        count += len(level)
        level = [child for node in level for child in node.children if isinstance(child, Tree)]
    if level or count > MAX_SEARCH_CONDITIONS:
        raise UsageError(
            f"A search can have at most {MAX_SEARCH_CONDITIONS} conditions, nested {MAX_SEARCH_DEPTH} deep."
        )
