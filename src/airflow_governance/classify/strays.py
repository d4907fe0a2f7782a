"""Self-evident identifiers that strayed into a column that is otherwise not sensitive."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import patterns
from airflow_governance.classify.arrays import text_array
from airflow_governance.classify.checksums import is_card, is_international_phone, is_not_file_name, valid_as
from airflow_governance.classify.patterns import EXTENSION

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

_DATA_CLASSES = {"JWT": "api_token", "PASSWORD": "connection_string"}
"""The class of a stray, where that is not its label in lower case."""
_STRAYS = (
    _Stray("PRIVATE_KEY", patterns.PRIVATE_KEY, stands_alone=False),
    _Stray("PASSWORD", r"[^\s/]+", before=r":\\?/\\?/[^\s/:@]*:", after="@", stands_alone=False),
    _Stray("PASSWORD", r"""[^\s&;"']+""", before=r"(?i:[?&;](?:password|passwd|pwd)=)", stands_alone=False),
    _Stray("JWT", patterns.JWT, stands_alone=False),
    _Stray("API_TOKEN", patterns.API_TOKEN),
    _Stray("EMAIL", patterns.EMAIL, is_not_file_name, stands_alone=False),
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
_CANDIDATE = "|".join(
    [rf"{stray.before}(?:{stray.pattern}){stray.after}" for stray in _STRAYS if stray.label not in {"EMAIL", "IBAN"}]
    + [rf"\b{patterns.IBAN}", r"[^\s@]@[^\s@]+\.[^\s\d]", r"\\u00(?:40|2[bB])"]
).replace(r"\b", r"(?:^|\W|\\[nrt])")

_JSON_STRING = r'"(?:[^"\\]|\\.)*+"'
_JSON_SCALAR = re.compile(rf"(?P<token>{_JSON_STRING}|-?\d[\d.eE+-]*+)(?P<colon>\s*+:)?")


def scrub_strays(values: pa.Array, spared: Collection[str] = ()) -> tuple[pa.Array, int]:
    """The strings with each self-evident identifier replaced by its kind, and how many of them changed.

    The same array comes back when none did. A value that is JSON stays valid JSON.

    :param spared: Data classes whose values are left alone.
    """
    texts = values if values.type in (pa.string(), pa.large_string()) else values.cast(pa.large_string())
    suspect = pc.match_substring_regex(texts, _CANDIDATE)
    if not suspect.true_count:
        return values, 0
    before = texts.filter(suspect).to_pylist()
    after = [scrub(text, spared) for text in before]
    changed = sum(old != new for old, new in zip(before, after, strict=True))
    if not changed:
        return values, 0
    return pc.replace_with_mask(texts, suspect, text_array(after).cast(texts.type)).cast(values.type), changed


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
    key = ""

    def replace(match: re.Match[str]) -> str:
        nonlocal key
        token, colon = match["token"], match["colon"] or ""
        text = json.loads(token, strict=False) if token.startswith('"') else token
        cue, key = ("", f"{text[-40:]}: ") if colon else (key, "")
        scrubbed = scrub(text, spared) if _is_json(text) else _scrub_text(text, cue, spared)
        return match[0] if scrubbed == text else json.dumps(scrubbed, ensure_ascii=token.isascii()) + colon

    return _JSON_SCALAR.sub(replace, document)


def _scrub_text(text: str, cue: str, spared: Collection[str]) -> str:
    whole = (cue + text).encode(errors="replace")
    if not patterns.compiled(_CANDIDATE).search(whole):
        return text
    pieces, done = [], len(cue.encode(errors="replace"))
    sought = (stray for stray in _STRAYS if _DATA_CLASSES.get(stray.label, stray.label.lower()) not in spared)
    for start, end, label in sorted((span for stray in sought for span in stray.spans(whole)), key=lambda s: s[0]):
        if start >= done:
            pieces += [whole[done:start], f"<{label}>".encode()]
            done = end
    return b"".join([*pieces, whole[done:]]).decode() if pieces else text
