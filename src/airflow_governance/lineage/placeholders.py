"""SQL with placeholders for its values. It is rough and quick. What is stored uses `sql.without_literals`."""

import re

_NAME_OR_VALUE = re.compile(r"""("[^"]*"|`[^`]*`|--[^\n]*)|\b[Ee]?'(?:[^']|'')*'|'(?:[^']|'')*'|(?<![\w$])\d[\d.]*""")


def with_placeholders(sql: str) -> str:
    return _NAME_OR_VALUE.sub(lambda found: found[1] or "?", sql)
