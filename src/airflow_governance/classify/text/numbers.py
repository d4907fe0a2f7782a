"""Identifiers that are likely but not self-evident. They are replaced only in text that is being scrubbed."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

from airflow_governance.classify import patterns
from airflow_governance.classify.data_class import DataClass, Kind, Nature
from airflow_governance.classify.digits import checksums
from airflow_governance.classify.language.word_lists import fold
from airflow_governance.classify.text.fields import classes_under
from airflow_governance.classify.text.phones import is_of_a_thing, is_phone
from airflow_governance.classify.text.spans import Span
from airflow_governance.classify.text.strays import is_iban
from airflow_governance.classify.vocabulary import word_set

_CODE = re.compile(
    r"(?<![\w+])(?:(?P<iban>(?i:[a-z]{2}\d\d(?: ?[a-z\d]{4}){2,7}(?: ?[a-z\d]{1,3})?))(?!\w)"
    r"|(?P<colons>(?=[\da-fA-F]*+:[\da-fA-F]*+:)[\da-fA-F:]{3,39}+(?:(?:\.\d{1,3}){3})?)(?!\w)"
    r"|(?P<position>-?\d{1,2}\.\d{4,}+°? ?[NS]?, ?-?\d{1,3}\.\d{4,}+)"
    r"|(?P<digits>[+(]{0,2}\d++(?:(?:[ ./-]| ?[()][ .-]?| [-/] )\d++){0,8}+"
    r"(?: ?(?:x|ext\.? ?)\d{1,6})?)(?!\w|-\w|[,:]\d)"
    r"|(?P<mixed>\w++(?:[./-]\w++){0,6}+))"
)
_LONG_PART = re.compile(r"\S{7,}")
_HAS_DIGIT = re.compile(r"\d|:.*:")
_WORDS = re.compile(r"[^\W\d_]+|[#$€£]")
_CLAUSE_END = re.compile(r"(?s).*(?:[a-z]{4}[.!]\s|\x00|\d{3})")
_FILLERS = word_set("""
    is was are it s my his her their your the a as of on at to new ist est es lautet
""")
_OF_VERSIONS = word_set("""
    version v rv ver build release firmware upgrade upgraded section
""")
_DAY = rf"{patterns.DATE}|\b\d\d?(?:st|nd|rd|th|er|\.)? (?:of |de )?[^\W\d]{{3,10}},? (?:de )?[12]\d{{3}}"
_BORN = re.compile(
    r"(?i:\b(?:born|b(?=\. \d)|dob|d\.o\.b|birth(?:da(?:te|y))?|geboren|geb|geburts\w+"
    r"|née?(?= le)|naissance|nacid[oa]|nacimiento"
    rf"|nat[oa](?= il| a )|nasci\w+|geboorte\w+)\b\.?[^\d.\x00]{{0,40}}?)(?P<date>{_DAY})|(?P<first>{_DAY})(?= geboren)"
)
_PRODUCT_AND_VERSION = re.compile(r"[A-Z]\w+/\d+\.[\w.]+")
_NOBODY = re.compile(r"(?:0|127|255)\.")
_HL7_PERSON = re.compile(r"(?<![^\r\n])(?:PID|NK1|GT1|IN[12])\|\d*\|([^\r\n]+)")
"""These segments of a clinical message hold nothing else."""


def numbers_in(text: str) -> Iterator[Span]:
    if not _HAS_DIGIT.search(text):
        return
    yield from (Span(*match.span(match.lastgroup or 0), "birth_date") for match in _BORN.finditer(text))
    yield from (Span(*match.span(1), "personal_data") for match in _HL7_PERSON.finditer(text))
    for match in _CODE.finditer(text):
        yield from _identified_in(text, match)


def _identified_in(text: str, match: re.Match[str]) -> Iterator[Span]:
    """A match can run on into the next number, as a card does into its expiry date, so its parts are tried too."""
    if len(match[0]) < 3 or match[0].isalpha():
        return
    if found := _identified(text, match):
        yield found
    elif " " in match[0]:
        for part in _LONG_PART.finditer(text, *match.span()):
            if inner := _CODE.match(text, *part.span()):
                yield from _identified_in(text, inner)


def _identified(text: str, match: re.Match[str]) -> Span | None:
    (start, end), code = match.span(), match[0]
    if match["iban"]:
        cuts = [end - start, *(place for place in range(len(code) - 1, 14, -1) if code[place] == " ")]
        if cut := next((cut for cut in cuts if is_iban(code[:cut])), None):
            return Span(start, start + cut, "iban")
    if match["colons"]:
        is_mac = len(code) == 17 and code[2::3] == ":::::"
        address = code if code.endswith("::") else code.rstrip(":")
        is_address = is_mac or (checksums.is_ipv6(address) and any(map(str.isdigit, code)))
        return Span(start, start + len(address), "mac_address" if is_mac else "ip_address") if is_address else None
    if match["position"]:
        return Span(start, end, "geo_position")
    if _PRODUCT_AND_VERSION.fullmatch(code):
        return None
    cue = _words_before(text, start)
    if address := patterns.compiled(rf"({patterns.IPV4})(?:/\d+)?").fullmatch(code.encode()):
        is_like_a_version = len(code) == len("1.2.3.4") and len(set(code)) > 2 and "ip" not in cue
        is_version = is_like_a_version or (not _OF_VERSIONS.isdisjoint(cue[-3:]) and "ip" not in cue[-3:])
        return None if is_version or _NOBODY.match(code) else Span(start, start + address.end(1), "ip_address")
    if not any(map(str.isdigit, code)):
        return None
    data_class = _by_cue(code, cue) or _by_form(code, cue)
    if not data_class and match["digits"] and is_phone(code, cue, text[end : end + 40]):
        data_class = "phone"
    is_in_brackets = code[0] == "(" and ")" not in code
    return Span(start + is_in_brackets, end, data_class) if data_class else None


def _words_before(text: str, start: int) -> list[str]:
    before = text[max(start - 70, 0) : start]
    if ended := _CLAUSE_END.match(before):
        before = before[ended.end() :]
    return _WORDS.findall(fold(before))


def _by_cue(code: str, cue: list[str]) -> str | None:
    """The words before a number name it as a header names a column: `driver's licence number is`."""
    if patterns.matches(patterns.PLAIN_DATE, code):
        return None
    words = [each.replace("#", "number") for each in cue[-7:] if each not in _FILLERS]
    for size in (3, 2, 1):
        for each in classes_under(" ".join(words[-size:])) if len(words) >= size else ():
            is_coded = each.nature in (Nature.IDENTIFIER, Nature.POSTAL_CODE) or each.classification != "PII"
            fits = patterns.matches(each.shape, code) if each.shape else len(code) >= 6
            if is_coded and fits and each.kinds & (Kind.NUMBER | Kind.TEXT):
                return each.name
    return None


def _by_form(code: str, cue: list[str]) -> str | None:
    digits = checksums.digits_of(code)
    is_explained = is_of_a_thing(cue) and cue[-1] != "#"
    if 12 <= len(digits) <= 19 and code.replace(" ", "").replace("-", "").isdigit():
        is_announced = not {"card", "cc", "visa", "mastercard", "amex", "karte", "carte", "tarjeta"}.isdisjoint(cue)
        if (checksums.is_card(code) and not is_explained) or (is_announced and checksums.passes_luhn(code)):
            return "credit_card"
    if is_explained or len(code) < 8 or code.isdigit():
        return None
    for each in _self_evident():
        for sign in each.signs:
            needs_no_context = sign.certain or not (sign.when or sign.near or sign.among_people)
            if needs_no_context and patterns.matches(sign.pattern, code) and (not sign.check or sign.check(code)):
                return each.name
    return None


@cache
def _self_evident() -> Sequence[DataClass]:
    # The class of prose is itself declared in terms of this search.
    from airflow_governance.classify.classes import BUILT_IN_CLASSES

    return [each for each in BUILT_IN_CLASSES if each.nature is Nature.IDENTIFIER and each.name != "phone"]
