"""SQL with placeholders for its values, and no comments. It is rough and quick.

What is stored uses `sql.without_literals`.
"""

import re

_PIECE = re.compile(
    r"""(?P<comment> --[^\n]* | /\*.*?(?:\*/|\Z) )
    | (?P<code> "[^"]*" | `[^`]*` | \b(?:do|as) \s* (?:language\s+\w+\s*)? (?P<body>\$\w*\$) .*? (?:(?P=body)|\Z) )
    | (?<![\w$]) (?P<quote>\$(?!\d)\w*\$) .*? (?:(?P=quote)|\Z)
    | \bE'(?:[^'\\]|\\.|'')*' | '(?:[^']|'')*' | (?<![\w$])\d[\d.]*""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)


def with_placeholders(sql: str) -> str:
    return _PIECE.sub(lambda found: found["code"] or (" " if found["comment"] else "?"), sql)
