"""Self-evident identifiers that strayed into a column that is otherwise not sensitive."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import accumulate, pairwise
from typing import Any
from urllib.parse import unquote

from airflow_governance.classify import patterns
from airflow_governance.classify.digits.checksums import is_card, is_international_phone, is_not_file_name
from airflow_governance.classify.patterns import EXTENSION
from airflow_governance.classify.text.plain import in_plain_text
from airflow_governance.classify.text.spans import Span


@dataclass(frozen=True)
class _Stray:
    """`pattern` is what gets replaced, and `before` and `after` are what must stand around it."""

    data_class: str
    pattern: str
    check: Callable[[str], bool] | None = None
    before: str = ""
    after: str = ""
    stands_alone: bool = True
    """Whether it is something else when it is part of a longer code."""

    @property
    def whole(self) -> str:
        return f"{self.before}({self.pattern}){self.after}"

    def spans(self, text: bytes) -> Iterator[Span]:
        for match in patterns.compiled(self.whole).finditer(text):
            start, end = match.span(1)
            if self.stands_alone and not self.before and _CODE_BEFORE.search(text[max(start - 2, 0) : start]):
                continue
            while end > start and not self._accepts(text, start, end):
                # The match may have run on into the next word or number.
                end = text.rfind(b" ", start, end) if self.check else start
            if end > start:
                yield Span(start, end, self.data_class)

    def _accepts(self, text: bytes, start: int, end: int) -> bool:
        if self.stands_alone and _CODE_AFTER.match(text, end):
            return False
        return self.check is None or self.check(text[start:end].decode())


def is_iban(text: str) -> bool:
    """By its own check digits. One with a wrong national check is still somebody's account, mistyped."""
    from stdnum import iban

    return bool(iban.is_valid(text, check_country=False))


def _cue(words: str) -> str:
    filler = r"(?:[ _](?:number|num|no|nr|is|was|given|as|me|us|him|her|them|back|on|at)\.?)*"
    return rf"""(?i:(?:\b|_)(?:{words}){filler})[ :=#"'.-]{{0,5}}"""


_CODE_BEFORE = re.compile(rb"(?:\w|\w-|\d\.)\Z")
_CODE_AFTER = re.compile(rb"\w|-\w|[.:]\d")
_GROUPED_CARD = r"(?:[3-6]\d|2[2-7])\d\d[ -](?:\d{4}[ -]\d{4}[ -]\d{4}(?:[ -]\d{3})?|\d{6}[ -]\d{4,5})"
_ENCODED_AT = r"%(?:25)?40"
_ENCODED_EMAIL = rf"\w(?:[\w.+-]|%(?:25)?2[BbEe])*{_ENCODED_AT}(?:[A-Za-z\d-]+(?:\.|%2[Ee]))+[A-Za-z]{{2,}}"

_STRAYS = (
    _Stray("private_key", patterns.PRIVATE_KEY, stands_alone=False),
    _Stray("password", r"[^\s/]+", before=r":\\?/\\?/[^\s/:@]*:", after="@", stands_alone=False),
    _Stray("password", r"""[^\s&;"']+""", before=r"(?i:[?&;](?:password|passwd|pwd)=)", stands_alone=False),
    _Stray("api_token", r"[\w+/=-]{12,}", before="Authorization: (?:Basic|Bearer|Token) ", after=r"(?:[^\w.]|$)"),
    _Stray("jwt", patterns.JWT, stands_alone=False),
    _Stray("api_token", patterns.API_TOKEN),
    _Stray("email", patterns.EMAIL, is_not_file_name, stands_alone=False),
    _Stray("email", _ENCODED_EMAIL, lambda text: is_not_file_name(unquote(text)), r"(?:%\w\w)?", stands_alone=False),
    _Stray("iban", patterns.IBAN, is_iban),
    _Stray("credit_card", _GROUPED_CARD, is_card),
    _Stray("credit_card", r"\d{13,19}", is_card, before=_cue("(?:credit_?)?card|cc|visa|mastercard|amex")),
    _Stray("ssn", patterns.SSN),
    _Stray("ssn", r"\d{3}[ .-]?\d{2}[ .-]?\d{4}", before=_cue("ssn|social[ _]security|itin")),
    _Stray("passport", r"[A-Z]{0,2}\d{6,9}[A-Z]?", before=_cue("passport")),
    _Stray("phone", patterns.INTERNATIONAL_PHONE + EXTENSION, is_international_phone),
    _Stray("phone", f"(?:1[ -]?)?{patterns.BRACKETED_PHONE}{EXTENSION}"),
    _Stray("phone", r"\(?\d(?:[ ()]{0,2}\d){8,12}", before=_cue("phone|telephone|tel|mobile|fax")),
    _Stray("phone", f"(?:1-)?{patterns.DASHED_PHONE}{EXTENSION}", before=_cue("phone|tel|mobile|cell|fax|call|text")),
)

# In raw JSON an escape can hide the start of a word, or stand for the @ or the +.
CANDIDATE = "|".join(
    [stray.whole for stray in _STRAYS if stray.data_class not in {"email", "iban"}]
    + [rf"\b{patterns.IBAN}", r"[^\s@]@[^\s@]+\.[^\s\d]", rf"\w{_ENCODED_AT}\w", r"\\u00(?:40|2[bB])"]
    + [
        rf"[\d)](?:{'|'.join(patterns.ODD_SPACES + patterns.ODD_DASHES)}|&nbsp;|\\u00a0|\\u201[0-3])\d\d",
        "&#0*64;",
        r"\d{4}\r?\n\d{4} ",
    ]
).replace(r"\b", r"(?:^|\W|_|\dm|\\[nrt])")


def strays_in_plain_text(text: str) -> list[Span]:
    encoded = text.encode(errors="replace")
    spans = [span for place in sorted(_index().Match(encoded) or ()) for span in _STRAYS[place].spans(encoded)]
    # In `user:password@host`, the end of the password and the host look like an email.
    at_signs = {span.end for span in spans if span.data_class == "password"}
    if at_signs:
        spans = [each for each in spans if each.data_class != "email" or encoded.find(b"@", each.start) not in at_signs]
    return by_character(spans, encoded)


strays_in = in_plain_text(strays_in_plain_text)


@cache
def _index() -> Any:
    """Says in one pass which of the patterns a text has."""
    return patterns.searched_together(stray.whole for stray in _STRAYS)


def by_character(spans: list[Span], encoded: bytes) -> list[Span]:
    """RE2 counts in bytes."""
    if encoded.isascii():
        return spans
    edges = sorted({0, *(edge for span in spans for edge in span[:2])})
    lengths = (len(encoded[start:end].decode()) for start, end in pairwise(edges))
    places = dict(zip(edges, accumulate(lengths, initial=0), strict=True))
    return [Span(places[start], places[end], data_class) for start, end, data_class in spans]
