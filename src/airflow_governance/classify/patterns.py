"""RE2 patterns that more than one part of the classifier needs, and their compilation."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import re2

# Unicode's letter class takes RE2 a millisecond to compile at each use, so ranges stand in for it.
LETTERS = r"A-Za-z\x{C0}-\x{1FFF}\x{3040}-\x{D7FF}"
CAPITALS = r"A-Z\x{C0}-\x{DE}\x{100}-\x{42F}"
ODD_SPACES = "\u00a0\u2007\u2009\u202f"
ODD_DASHES = "\u2010\u2011\u2012\u2013\u2212"
"""What word processors and web pages put in place of a space or a hyphen."""

EMAIL = rf"[\w{LETTERS}][\w{LETTERS}.%+'-]*@(?:[\d{LETTERS}-]+\.)+[{LETTERS}]{{2,}}"
SSN = r"\d{3}-\d{2}-\d{4}"
IBAN = r"[A-Z]{2}\d{2}(?: ?[A-Z\d]){11,30}"
INTERNATIONAL_PHONE = r"\+ ?[1-9](?:[ .()/-]{0,2}\d){7,16}"
BRACKETED_PHONE = r"\(\d{3}\) ?\d{3}[ .-]\d{4}"
DASHED_PHONE = r"[2-9]\d\d[ .-]\d{3}[.-]\d{4}"
EXTENSION = r"(?: ?(?:x|ext\.? ?)\d{1,6})?"
_OCTET = r"(?:25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)"
IPV4 = rf"{_OCTET}(?:\.{_OCTET}){{3}}"
UUID = r"[\da-fA-F]{8}(?:-[\da-fA-F]{4}){3}-[\da-fA-F]{12}"
JWT = r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*"
PRIVATE_KEY = r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(?s:.*?)(?:-----END [A-Z ]*-----|$)"
API_TOKEN = (
    r"(?:A[KS]IA[A-Z\d]{16}|gh[pousr]_\w{20}\w*|github_pat_\w{20}\w*|glpat-[\w-]{20}[\w-]*|xox[abprs]-[\w-]{10,}"
    r"|[sr]k_(?:live|test)_\w{10,}|sk-(?:proj-|ant-)[\w-]{20,}|sk-[A-Za-z\d]{32,}|AIza[\w-]{35})"
)
HONORIFIC = r"(?:Mrs?|Ms|Miss|Mx|Dr|Prof|Herr|Frau|Mme|Mlle|Sra?|Sig|Dott|Dhr|Mevr)\.?"
_TIME = r"(?:(?:T|,? )\d\d?:\d\d[\d:.,]*(?: ?(?:[AaPp][Mm]|Z|UTC|[+-][\d:]+)| [\d:]*)?)?"
_MONTH = r"(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]{0,8}\.?"
PLAIN_DATE = (
    r"(?:[12]\d{3}[-/.][01]?\d[-/.][0-3]?\d|[0-3]?\d[-/.][0-3]?\d[-/.][12]\d{3}|[0-3]?\d/[0-3]?\d/\d\d"
    rf"|\d\d?[ -]?{_MONTH}[ ,-]*\d{{2,4}}|{_MONTH} \d\d?(?:st|nd|rd|th)?,? \d\d(?:\d\d)?){_TIME}"
)
_DAY_OF_A_MONTH, _MONTH_OF_A_YEAR = r"(?:0[1-9]|[12]\d|3[01])", r"(?:0[1-9]|1[0-2])"
DATE_OR_CODE = (
    rf"(?:{_DAY_OF_A_MONTH}(?:\.{_MONTH_OF_A_YEAR}\.|-{_MONTH_OF_A_YEAR}-)|{_MONTH_OF_A_YEAR}-{_DAY_OF_A_MONTH}-)\d\d"
)
"""Three pairs of digits, as sort codes and the starts of phone numbers are too."""
DATE = rf"(?:{PLAIN_DATE}|{DATE_OR_CODE}{_TIME})"
NUMBER = r"[-+]?[$€£¥]? ?-?(?:\d+|\d{1,3}(?:[,.]\d{3})+)?(?:[.,]\d+|\d)?(?:[eE][-+]?\d\d?)? ?[%€]?"
FLAG = r"(?i:[01ynft]|yes|no|true|false|on|off|ja|nein|nee|oui|non|s[ií]|sim|não)"
_SET_MEMORY = 64 << 20


@lru_cache(maxsize=1024)
def compiled(pattern: str, longest: bool = False) -> Any:
    """The pattern for matching UTF-8 bytes. A bad one raises re2.error, and is not logged."""
    options = _options()
    options.longest_match = longest
    return re2.compile(pattern.encode(), options)


def searched_together(patterns: Iterable[str], whole: bool = False) -> Any:
    """A set whose `Match` gives the places of the patterns that a text has, or that match it `whole`."""
    options = _options()
    options.max_mem = _SET_MEMORY
    together = (re2.Set.FullMatchSet if whole else re2.Set.SearchSet)(options)
    for pattern in patterns:
        together.Add(pattern)
    together.Compile()
    return together


def _options() -> Any:
    options = re2.Options()
    options.log_errors = False
    return options


def matches(pattern: str, text: str) -> bool:
    return compiled(pattern).fullmatch(text.encode(errors="replace")) is not None


def any_of(words: str) -> str:
    """A pattern for any of the words, in any case. An underscore stands for a space or a hyphen."""
    return f"(?i:{'|'.join(words.split()).replace('_', '[ _-]')})"
