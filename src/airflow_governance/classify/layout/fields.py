"""The values in a text that follow a key: front matter, forms, and the fields of log entries."""

import re
from collections.abc import Iterator

from airflow_governance.classify.layout.lines import Place

_KEY = r"[^\W\d_][\w.'/-]{0,39}+"
_ON_A_LINE = re.compile(
    rf"(?<![^\r\n])(?P<indent>[ \t>]*+)(?:[-*+] ++)?+[*_]{{0,2}}+(?P<key>{_KEY}(?: {_KEY}){{0,4}}+)"
    r"\*{0,2}+(?:[ \t]*+:(?!//)| ++=)\*{0,2}+[ \t]*+(?P<value>[^\r\n]*+)"
)
_WITHIN_A_LINE = re.compile(
    rf"""(?<![\w.-])(?P<key>{_KEY})(?:=|["']\s*+:[ \t]*+|:[ \t]*+(?=[\d$€£]))"""
    r"""(?:"((?:[^"\\\r\n]|\\.){1,500}+)"|'([^'\r\n]{1,500}+)'|((?:[^\s,;&"'(){}\[\]]|,(?=\d{3}))++))"""
)
_BENEATH = re.compile(r"[\r\n]{1,3}+([ \t]*+)(- ++)?+([^\r\n]++)")
_OPENS_A_BLOCK = re.compile(r"(?:[|>][-+]?)?")


def fields_in(text: str) -> Iterator[tuple[str, Place]]:
    """Each key with the place of its value. A value of several lines is given line by line."""
    for match in _ON_A_LINE.finditer(text):
        value = match["value"].rstrip()
        if _OPENS_A_BLOCK.fullmatch(value):
            yield from ((match["key"], place) for place in _block(text, match.end(), len(match["indent"])))
        else:
            quotes = int(len(value) > 1 and value[0] == value[-1] and value[0] in "\"'`")
            yield match["key"], (match.start("value") + quotes, match.start("value") + len(value) - quotes)
    for match in _WITHIN_A_LINE.finditer(text):
        yield match["key"], match.span(match.lastindex or 0)


def _block(text: str, start: int, indent: int) -> Iterator[Place]:
    """The items of a list, or the indented lines, beneath a key. Those with a key of their own go by that."""
    while (line := _BENEATH.match(text, start)) and (line[2] or len(line[1]) > indent):
        if _ON_A_LINE.match(text, line.start(1)):
            return
        start = line.end()
        yield line.span(3)
