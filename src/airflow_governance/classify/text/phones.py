"""Whether some digits in prose are a telephone number, which only the words around them can tell."""

import re

from airflow_governance.classify.digits.checksums import digits_of
from airflow_governance.classify.vocabulary import word_set

_OF_PHONES = word_set("""
    phone phones telephone tel mobile mob cell fax call calls called calling callback ring rang dial dialed dialled text
    texts texted sms message messages voicemail whatsapp reach reached reachable contact answer answering line hotline
    desk ph telefon telefonnummer handy anrufen erreichbar erreichen rufen appeler appelez joindre joignable portable
    telefono llamar llame movil bellen bel bereikbaar telefoon telefoonnummer mobiel
""")
_OF_THINGS = word_set("""
    order invoice ticket tracking track shipment parcel ref reference serial sn isbn issn ean upc sku part model item
    batch lot case id po code transaction confirmation booking version v ver build release firmware patch kernel section
    article total amount balance population error job run timestamp epoch # $ € £ eur usd gbp bestellung rechnung
    auftrag sendung commande facture colis pedido factura bestelling factuur
""")
_NUMBERING = word_set("# number no nr is was")
_UNIT = re.compile(r"(?i) ?(?:[%€$£]|(?:eur|euros?|usd|dollars|kr|km|kg|m|mb|gb|ms|bytes|rows|people|units)\b)")
_YEAR = r"(?:1[5-9]|20)\d\d"
_DATES = re.compile(
    rf"{_YEAR}([-/.])\d\d?\1\d\d?(?: \d+)?|\d\d?([-/.])\d\d?\2{_YEAR}(?: \d+)?"
    rf"|\(?{_YEAR}\)?(?:(?:[-/]| - | )\(?{_YEAR})+|.* - {_YEAR}"
)
_OTHER_NUMBERS = re.compile(
    r"\d+\.\d+|\d{1,3}(?:[ .]\d{3})*[ .]000|\d+00000|\d(?:[ .-]\d\d?)+|\d{3}(?: \d{3}){3,}"  # sums and series
    r"|97[89]-[\d-]{11,}|\d{5}-\d{4}"  # ISBNs and ZIP codes
)
_LIKE_A_PHONE = re.compile(r"[+(0].*\D.*|0\d{9,10}|\d+(?:\D+\d{2,}){2,}")
_BEFORE_A_PHONE = frozenset({"at", "on", "to", "number", "try", "use", "me", "us", "t", "m", "p"})
_MAY_BE_A_PHONE = re.compile(r"\d{2,4}[ -]\d{4,7}|[2-9]\d{8,10}|0\d{8,11}")


def is_of_a_thing(cue: list[str]) -> bool:
    """Whether the last words before a number say what it numbers, as `order no.` does."""
    return (
        next((each for each in reversed(cue) if each not in _NUMBERING), "#" if "#" in cue[-1:] else "") in _OF_THINGS
    )


def is_phone(code: str, cue: list[str], after: str) -> bool:
    """:param cue: The folded words before it, in its clause."""
    if not 7 <= len(digits_of(re.split("[xe]", code)[0])) <= 15 or _UNIT.match(after) or _DATES.fullmatch(code):
        return False
    is_announced = not _OF_PHONES.isdisjoint(cue[-3:])
    if _OTHER_NUMBERS.fullmatch(code) and not is_announced:
        return False
    nearest = next((each for each in reversed(cue) if each in _OF_PHONES or each in _OF_THINGS), None)
    if nearest in _OF_PHONES or (nearest == "#" and is_announced):
        return True
    if is_of_a_thing(cue) and code[0] != "+":
        return False
    if (
        _MAY_BE_A_PHONE.fullmatch(code)
        and not re.match(" [A-Z][a-z]", after)
        and not _BEFORE_A_PHONE.isdisjoint(cue[-2:])
    ):
        return True
    return bool(_LIKE_A_PHONE.fullmatch(code)) or not _OF_PHONES.isdisjoint(re.findall(r"\w+", after.lower())[:2])
