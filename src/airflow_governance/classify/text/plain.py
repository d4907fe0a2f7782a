"""A text as its reader sees it: without markup, escapes and typographic spaces, which would hide what is in it."""

import html
import re
from bisect import bisect_right
from collections.abc import Iterable
from functools import wraps

from airflow_governance.classify.patterns import ODD_DASHES, ODD_SPACES
from airflow_governance.classify.text.spans import BLANK, Find, Span

_INLINE_TAGS = "b|i|u|em|strong|span|a|font|mark|small|code"
_BLOCK_TAGS = "p|br|div|li|ul|ol|tr|table|h[1-6]"
_DRESS = re.compile(
    rf"(?P<space>[{ODD_SPACES}]|(?<=[ (]\d{{4}}|\(\d{{3}}\))\r?\n(?=\d{{3,4}}[ .-])(?!\d+-\d\d-))"
    rf"|(?P<dash>[{ODD_DASHES}])"
    rf"|(?P<label><[A-Z]+_[A-Z_]+>|<(?:EMAIL|PHONE|SSN|IBAN|SALARY|PASSWORD|USERNAME|PASSPORT)>)"
    rf"|(?P<nothing>(?i:</?(?:{_INLINE_TAGS})>)|(?:\x1b|\\x1b|\\033|\\u001b)\[[\d;]{{0,16}}m|[\u00ad\u200b\ufeff]"
    r"|(?<![\w*])[*_]{1,3}+(?=[^\s*_])|(?<=[^\s*_])[*_]{1,3}+(?![\w*]))"
    rf"|(?P<line>(?i:</?(?:{_BLOCK_TAGS}) ?/?>)|\\r\\n|\\n)|(?P<cell>(?i:</?t[dh]>)|\\t)|(?P<end></[\w:.-]{{1,40}}>)"
    r"|(?P<entity>&(?:#\d{2,5}|#x[\da-fA-F]{2,4}|[A-Za-z]{2,8});)"
)
_UNDRESSED = {"space": " ", "dash": "-", "label": BLANK, "nothing": "", "line": "\n", "cell": " ", "end": f" {BLANK}"}
_MAY_BE_DRESSED = re.compile(r"[^\w ,.:;!?'\"()@+/-]|_")


def plain(text: str) -> str:
    return _DRESS.sub(_undressed, text)


def in_plain_text(find: Find) -> Find:
    """The search runs on the plain text, and gives places in the text as it was written."""

    @wraps(find)
    def search(text: str) -> Iterable[Span]:
        changes = list(_DRESS.finditer(text)) if _MAY_BE_DRESSED.search(text) else ()
        if not changes:
            return find(text)
        # Where each stretch of the plain text starts, and which characters its first one stands for.
        starts, origins, shift = [0], [(0, 1)], 0
        for change in changes:
            length = len(_undressed(change))
            starts += [change.start() - shift, change.start() - shift + length]
            origins += [change.span(), (change.end(), change.end() + 1)]
            shift += len(change[0]) - length

        def origin(place: int) -> tuple[int, int]:
            stretch = bisect_right(starts, place) - 1
            further = 0 if stretch % 2 else place - starts[stretch]
            return origins[stretch][0] + further, origins[stretch][1] + further

        return [Span(origin(start)[0], origin(end - 1)[1], kind) for start, end, kind in find(plain(text))]

    return search


def _undressed(match: re.Match[str]) -> str:
    return html.unescape(match[0]).replace("\xa0", " ") if match["entity"] else _UNDRESSED[match.lastgroup or ""]
