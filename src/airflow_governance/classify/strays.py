"""Self-evident identifiers that strayed into a column that is otherwise not sensitive."""

import json
import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from urllib.parse import unquote

from airflow_governance.classify import patterns
from airflow_governance.classify.checksums import is_card, is_international_phone, is_not_file_name, valid_as
from airflow_governance.classify.data_class import DataClass
from airflow_governance.classify.patterns import EXTENSION
from airflow_governance.classify.stray_fields import classes_under, label_for

Span = tuple[int, int, str]


@dataclass(frozen=True)
class _Stray:
    """`pattern` is what gets replaced, and `before` and `after` are what must stand around it."""

    label: str
    pattern: str
    check: Callable[[str], bool] | None = None
    before: str = ""
    after: str = ""
    stands_alone: bool = True
    """Whether it is something else when it is part of a longer code."""

    def spans(self, text: bytes) -> Iterator[Span]:
        for match in patterns.compiled(f"{self.before}({self.pattern}){self.after}").finditer(text):
            start, end = match.span(1)
            if self.stands_alone and not self.before and _CODE_BEFORE.search(text[max(start - 2, 0) : start]):
                continue
            while end > start and not self._accepts(text, start, end):
                # The match may have run on into the next word or number.
                end = text.rfind(b" ", start, end) if self.check else start
            if end > start:
                yield start, end, self.label

    def _accepts(self, text: bytes, start: int, end: int) -> bool:
        if self.stands_alone and _CODE_AFTER.match(text, end):
            return False
        return self.check is None or self.check(text[start:end].decode())


def _cue(words: str) -> str:
    filler = r"(?:[ _](?:number|num|no|nr|is|was|given|as|me|us|him|her|them|back|on|at)\.?)*"
    return rf"""(?i:(?:\b|_)(?:{words}){filler})[ :=#"'.-]{{0,5}}"""


_CODE_BEFORE = re.compile(rb"(?:\w|\w-|\d\.)\Z")
_CODE_AFTER = re.compile(rb"\w|-\w|[.:]\d")
_GROUPED_CARD = r"(?:[3-6]\d|2[2-7])\d\d[ -](?:\d{4}[ -]\d{4}[ -]\d{4}(?:[ -]\d{3})?|\d{6}[ -]\d{4,5})"
_ENCODED_AT = r"%(?:25)?40"
_ENCODED_EMAIL = rf"\w(?:[\w.+-]|%(?:25)?2[BbEe])*{_ENCODED_AT}(?:[A-Za-z\d-]+(?:\.|%2[Ee]))+[A-Za-z]{{2,}}"

_DATA_CLASSES = {"JWT": "api_token", "PASSWORD": "connection_string"}
"""The class of a stray, where that is not its label in lower case."""
_STRAYS = (
    _Stray("PRIVATE_KEY", patterns.PRIVATE_KEY, stands_alone=False),
    _Stray("PASSWORD", r"[^\s/]+", before=r":\\?/\\?/[^\s/:@]*:", after="@", stands_alone=False),
    _Stray("PASSWORD", r"""[^\s&;"']+""", before=r"(?i:[?&;](?:password|passwd|pwd)=)", stands_alone=False),
    _Stray("JWT", patterns.JWT, stands_alone=False),
    _Stray("API_TOKEN", patterns.API_TOKEN),
    _Stray("EMAIL", patterns.EMAIL, is_not_file_name, stands_alone=False),
    _Stray("EMAIL", _ENCODED_EMAIL, lambda text: is_not_file_name(unquote(text)), r"(?:%\w\w)?", stands_alone=False),
    _Stray("IBAN", patterns.IBAN, valid_as("iban")),
    _Stray("CREDIT_CARD", _GROUPED_CARD, is_card),
    _Stray("CREDIT_CARD", r"\d{13,19}", is_card, before=_cue("(?:credit_?)?card|cc|visa|mastercard|amex")),
    _Stray("SSN", patterns.SSN),
    _Stray("SSN", r"\d{3}[ .-]?\d{2}[ .-]?\d{4}", before=_cue("ssn|social[ _]security|itin")),
    _Stray("PASSPORT", r"[A-Z]{0,2}\d{6,9}[A-Z]?", before=_cue("passport")),
    _Stray("PHONE", patterns.INTERNATIONAL_PHONE + EXTENSION, is_international_phone),
    _Stray("PHONE", f"(?:1[ -]?)?{patterns.BRACKETED_PHONE}{EXTENSION}"),
    _Stray("PHONE", r"\(?\d(?:[ ()]{0,2}\d){8,12}", before=_cue("phone|telephone|tel|mobile|fax")),
    _Stray("PHONE", f"(?:1-)?{patterns.DASHED_PHONE}{EXTENSION}", before=_cue("phone|tel|mobile|cell|fax|call|text")),
)

# In raw JSON an escape can hide the start of a word, or stand for the @ or the +.
CANDIDATE = "|".join(
    [rf"{stray.before}(?:{stray.pattern}){stray.after}" for stray in _STRAYS if stray.label not in {"EMAIL", "IBAN"}]
    + [rf"\b{patterns.IBAN}", r"[^\s@]@[^\s@]+\.[^\s\d]", rf"\w{_ENCODED_AT}\w", r"\\u00(?:40|2[bB])"]
).replace(r"\b", r"(?:^|\W|\\[nrt])")

_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_TOKEN = re.compile(rf"(?P<scalar>{_JSON_STRING}|-?\d[\d.eE+-]*+)(?P<colon>\s*+:)?|[][{{}}]")


def scrub(text: str, spared: Collection[str] = ()) -> str:
    return _scrub_json(text, spared) if _is_json(text) else _scrub_text(text, "", spared)


def _is_json(text: str) -> bool:
    if not text.lstrip().startswith(("{", "[", '"')):
        return False
    try:
        json.loads(text, parse_int=str)
    except ValueError:
        return False
    except RecursionError:
        pass
    return True


def _scrub_json(document: str, spared: Collection[str]) -> str:
    """Strings and numbers are scrubbed one by one, each with its key as a possible cue. The rest stays as typed."""
    key: str | None = None
    enclosing: list[Sequence[DataClass]] = [()]

    def replace(match: re.Match[str]) -> str:
        nonlocal key
        token, colon = match["scalar"], match["colon"] or ""
        own_key, key = None if colon else key, None
        classes = enclosing[-1] if own_key is None else classes_under(own_key, enclosing[-1])
        if token is None:
            if match[0] in "[{":
                enclosing.append(classes)
            elif len(enclosing) > 1:
                enclosing.pop()
            return match[0]
        text = _unquoted(token)
        if colon:
            key, classes = text, ()
        scrubbed = label_for(text, classes, spared)
        if scrubbed is None:
            cue = "" if own_key is None else f"{own_key[-40:]}: "
            scrubbed = scrub(text, spared) if _is_json(text) else _scrub_text(text, cue, spared)
        return match[0] if scrubbed == text else json.dumps(scrubbed, ensure_ascii=token.isascii()) + colon

    return _JSON_TOKEN.sub(replace, document)


def _unquoted(token: str) -> str:
    try:
        return str(json.loads(token, strict=False)) if token.startswith('"') else token
    except ValueError:
        # A document too deep to be checked may not be JSON after all.
        return token[1:-1]


def _scrub_text(text: str, cue: str, spared: Collection[str]) -> str:
    whole = (cue + text).encode(errors="replace")
    if not patterns.compiled(CANDIDATE).search(whole):
        return text
    pieces, done = [], len(cue.encode(errors="replace"))
    sought = (stray for stray in _STRAYS if _DATA_CLASSES.get(stray.label, stray.label.lower()) not in spared)
    for start, end, label in sorted((span for stray in sought for span in stray.spans(whole)), key=lambda s: s[0]):
        if start >= done:
            pieces += [whole[done:start], f"<{label}>".encode()]
            done = end
    return b"".join([*pieces, whole[done:]]).decode() if pieces else text
