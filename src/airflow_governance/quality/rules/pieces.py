"""SQL that knows how long it will be. A template can repeat a part, so nesting can double it at each level."""

import re
from collections.abc import Sequence
from typing import Any

from airflow_governance.quality.rules.syntax import Mistake
from airflow_governance.quality.sql import Sql

_MOST_SIZE = 300_000
_OF_A_LITERAL, _OF_OTHER_SQL = 5, 100


class Piece(Sql):
    """Its template is in brackets or is one call, so it can stand anywhere.

    :param repeats: How often SQL that is no Piece repeats the pieces within it, and those pieces.
    """

    def __init__(self, template: str, repeats: Sequence["Piece"] = (), **parts: Any) -> None:
        super().__init__(template, **parts)
        used = (parts[name] for name in re.findall(r":([a-z]\w*)", template))
        self.size: int = len(template) + sum(map(_size, (*used, *repeats)))
        inner = (each for each in (*parts.values(), *repeats) if isinstance(each, Piece))
        self.hints: set[str] = {hint for each in inner for hint in each.hints}
        """What may be why it is null."""
        if self.size > _MOST_SIZE:
            raise Mistake("it is too complex. Split it into several rules")


def joined(word: str, conditions: Sequence[Piece]) -> Piece:
    """In halves, since databases limit how deep an expression is."""
    if middle := len(conditions) // 2:
        return Piece(f"(:x {word} :y)", x=joined(word, conditions[:middle]), y=joined(word, conditions[middle:]))
    return conditions[0]


def negated(condition: Piece) -> Piece:
    return Piece("(NOT :x)", x=condition)


def _size(part: Any) -> int:
    if isinstance(part, list):
        return sum(map(_size, part))
    return part.size if isinstance(part, Piece) else _OF_OTHER_SQL if isinstance(part, Sql) else _OF_A_LITERAL
