"""Look-ups in Faker's word lists. Each list is loaded on first use, since clearly named columns need none."""

import importlib
import re
import unicodedata
from collections.abc import Iterator
from functools import cache
from typing import Any

_LATIN_LOCALES = """
    en en_US en_GB en_IE en_IN en_KE en_NG en_PK de_DE fr_FR es_ES es_MX it_IT pt_BR pt_PT nl_NL pl_PL cs_CZ sv_SE da_DK
    no_NO fi_FI hu_HU ro_RO hr_HR tr_TR id_ID vi_VN ja_JP zh_CN
"""
_OTHER_LOCALES = "ru_RU uk_UA el_GR ar_AA fa_IR he_IL hi_IN th_TH ja_JP ko_KR zh_CN zh_TW"
_WORD = re.compile(r"[^\s\d,.;:!?()/\"]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_FIRST_NON_LATIN = "\u0370"
_FIRST_IDEOGRAPH = "\u3040"
_TITLES = frozenset({"mr", "mrs", "ms", "miss", "mx", "dr", "prof", "herr", "frau", "mme", "sr", "sra", "sig", "dott"})
_BUSINESS = re.compile(
    r"(?i)&|\b(?:inc|llc|llp|ltd|plc|corp|co|gmbh|ag|kg|bv|nv|sarl|srl|spa|ltda|s\.[alpr]|and|group|company|holdings?"
    r"|sons|partners|associates|industries|systems|solutions|services|technologies|university|hospital|school|bank)\b"
)
_PO_BOX = re.compile(r"(?i)\b(?:p\.? ?o\.? box|postfach|postbus|apartado|[adf]po a[aep])\b")
_DWELLINGS = frozenset({"flat", "unit", "apt", "suite", "studio"})


def fold(text: str) -> str:
    return text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def is_given_name(text: str) -> bool:
    words = words_of(text.replace("-", " "))
    return bool(words) and all(_is_listed(word, "first") for word in words) and _is_only_a_name(words)


def is_surname(text: str) -> bool:
    words = words_of(text)
    return (
        bool(words)
        and all(len(word) < 4 or _is_listed(word, "last") for word in words[:-1])
        and (_is_listed(words[-1], "last") and _is_only_a_name(words))
    )


def is_full_name(text: str) -> bool:
    """`Ada Lovelace`, `Lovelace, Ada`, `A. Lovelace`, `Ms Lovelace` or `LOVELACE Ada`."""
    words = words_of(text)
    if len(words) == 1 and words[0] >= _FIRST_IDEOGRAPH:
        return len(text) <= 5 and any(_is_listed(text[:size], "last") for size in (1, 2))
    if len(words) < 2 or is_business(text) or is_country_or_region(text) or is_city(text):
        return False
    if words[0] in _TITLES:
        return True
    if "," in text and _is_listed(words[1], "first") and len(words[1]) > 2:
        return True
    given, family = _is_listed(words[0], "first"), _is_listed(words[-1], "last")
    if family and (given or len(words[0]) == 1):
        return not all(map(is_ordinary_word, words))
    turned = _is_listed(words[0], "last") and _is_listed(words[1], "first")
    return (given or turned) and not any(map(is_ordinary_word, words))


def could_be_a_name(text: str) -> bool:
    """Whether somebody is called so, even if it is an ordinary word too."""
    return all(_is_listed(word, "first") or _is_listed(word, "last") for word in words_of(text))


def is_business(text: str) -> bool:
    return _BUSINESS.search(text) is not None


def is_ordinary_word(word: str) -> bool:
    return word in _ordinary_words() or word.removesuffix("s") in _ordinary_words()


def is_country_or_region(text: str) -> bool:
    return is_country(text) or is_region(text)


def is_country(text: str) -> bool:
    return fold(text) in _countries()


def is_region(text: str) -> bool:
    return fold(text) in _listed("address", "en_US en_CA en_AU de_DE", "states|provinces")


def is_city(text: str) -> bool:
    return fold(text) in _cities()


def is_street(text: str) -> bool:
    """Whether a text that has a number in it also has a word for a street, in the place where its language puts it."""
    words = words_of(text)
    is_number_first = text[0].isdigit() or not _DWELLINGS.isdisjoint(words[:1])
    return (
        (is_number_first and not _english_street_words().isdisjoint(words[1:6]))
        or not _leading_street_words().isdisjoint(words[:1])
        or any(word.endswith(_street_endings()) for word in words[:4])
        or _PO_BOX.search(text) is not None
    )


def _is_only_a_name(words: list[str]) -> bool:
    whole = " ".join(words)
    return len(whole) > 2 and not is_ordinary_word(whole) and not is_country_or_region(whole)


def _is_listed(word: str, part: str) -> bool:
    locales = _LATIN_LOCALES if word < _FIRST_NON_LATIN else _OTHER_LOCALES
    return word in _listed("person", locales, rf"(?:\w*male_|unisex_)?{part}_(?:romanized_)?names(?:_\w*male)?")


@cache
def _ordinary_words() -> frozenset[str]:
    import calendar

    months = {name.lower() for name in (*calendar.month_name, *calendar.month_abbr, *calendar.day_name)}
    colours = _listed("color", "en_US", "all_colors")
    return _listed("lorem", "en_US", "word_list|parts_of_speech") | colours | months


@cache
def _countries() -> frozenset[str]:
    names = _listed("address", "en de_DE fr_FR es_ES it_IT nl_NL", "countries")
    return names | {"usa", "us", "uk", "united states", "russia", "south korea", "czechia"}


@cache
def _cities() -> frozenset[str]:
    world = {fold(place[2]) for place in _provider("geo", "en_US").land_coords}
    zones = importlib.import_module("faker.providers.date_time").Provider.countries
    capitals = {fold(country.capital) for country in zones}
    seats = {fold(zone.rpartition("/")[2].replace("_", " ")) for country in zones for zone in country.timezones}
    towns = _listed("address", "de_DE pl_PL pt_PT sv_SE da_DK cs_CZ", "cities")
    return (towns | world | capitals | seats) - _countries()


@cache
def _english_street_words() -> frozenset[str]:
    short = {"st", "ave", "av", "rd", "dr", "blvd", "ln", "ct", "hwy", "pkwy", "pl", "sq", "str"}
    return _listed("address", "en_US", "street_suffixes") | short


@cache
def _leading_street_words() -> frozenset[str]:
    italian = _listed("address", "it_IT", "street_suffixes")
    return _listed("address", "fr_FR es_ES pt_BR pl_PL", "street_prefixes") | italian | {"av", "avda", "ul", "rte"}


@cache
def _street_endings() -> tuple[str, ...]:
    endings = _listed("address", "de_DE nl_NL sv_SE no_NO da_DK fi_FI", "street_suffixes(?:_long)?")
    return (*(ending for ending in endings if len(ending) > 4), "weg", "vej", "gade", "laan", "katu", "str")


@cache
def _listed(provider: str, locales: str, attributes: str) -> frozenset[str]:
    """The words of the lists whose names match `attributes`, in all the locales."""
    found: set[str] = set()
    for locale in locales.split():
        source = _provider(provider, locale)
        for attribute in filter(re.compile(attributes).fullmatch, dir(source)):
            found.update(_texts(getattr(source, attribute)))
    return frozenset(fold("\n".join(found)).split("\n"))


def _provider(provider: str, locale: str) -> Any:
    return importlib.import_module(f"faker.providers.{provider}.{locale}").Provider


def _texts(words: Any) -> Iterator[str]:
    """Faker keeps words in sequences, as the keys of weights, and in groups by part of speech."""
    if isinstance(words, dict) and isinstance(next(iter(words.values()), None), tuple):
        for group in words.values():
            yield from group
    elif not isinstance(words, property):
        yield from words
