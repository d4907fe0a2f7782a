"""Whether a whole value is a name, a place or a business."""

import re
from functools import lru_cache

from airflow_governance.classify.language import word_lists
from airflow_governance.classify.language.word_lists import fold
from airflow_governance.classify.language.words import Word, word
from airflow_governance.classify.text.cues import PARTICLES, TITLES

_WORD = re.compile(r"[^\s\d,.;:!?()/\"]+")
_FIRST_IDEOGRAPH = "\u3040"
_BUSINESS = re.compile(
    r"(?i)&|\b(?:inc|llc|llp|ltd|plc|corp|co|gmbh|ag|kg|bv|nv|sarl|srl|spa|ltda|s\.[alpr]|and|group|company|holdings?"
    r"|sons|partners|associates|industries|systems|solutions|services|technologies|university|hospital|school|bank)\b"
)
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "md", "phd", "dds", "dvm", "esq"})


def words_of(text: str) -> list[str]:
    return _WORD.findall(fold(text))


def is_given_name(text: str) -> bool:
    words = _name_words(text)
    is_listed = all(each.is_given_name and not each.is_calendar for each in words)
    return is_listed and any(each.naming >= 1.75 for each in words) and not is_country_or_region(text)


def is_surname(text: str) -> bool:
    words = _name_words(text)
    return bool(words) and words[-1].is_surname and all(each.naming >= 1.5 for each in words) and not is_brand(text)


def is_like_a_name(text: str) -> bool:
    """Whether it is a name, or an unknown word that is spelt like one."""
    words = _name_words(text)
    return bool(words) and all(each.naming >= 1 for each in words) and not is_country_or_region(text)


def is_like_a_full_name(text: str) -> bool:
    words = _name_words(text)
    return 2 <= len(words) <= 3 and all(each.naming >= 1.75 for each in words) and not is_city(text)


def is_full_name(text: str) -> bool:
    """`Ada Lovelace`, `Lovelace, Ada`, `A. Lovelace`, `Ms Lovelace` or `LOVELACE Ada`."""
    written = words_of(text)
    if len(written) == 1 and written[0] >= _FIRST_IDEOGRAPH:
        return len(text) <= 5 and any(fold(text[:size]) in word_lists.surnames() for size in (1, 2))
    words = _name_words(text)
    if len(written) < 2 or not words or is_business(text) or is_country_or_region(text) or is_city(text):
        return False
    if written[0] in TITLES and len(words) <= 3:
        return True
    first, last = words[0], words[-1]
    if len(words) == 1:
        return any(len(each) == 1 for each in written) and first.naming >= 1.5
    if any(each.naming < 0 and not each.is_listed for each in words) or is_brand(text):
        return False
    if is_brand(first.folded) and first.naming < 3:
        return False
    is_turned = words[1].is_given_name and words[1].naming >= 2.5 and (first.is_surname or "," in text)
    is_given = first.is_given_name and (first.naming >= 2.25 or (first.naming >= 1 and last.is_surname))
    is_rare = not first.is_ordinary and first.naming >= 1.75 and last.is_surname and last.naming >= 2.5
    return is_turned or is_rare or (is_given and (last.is_surname or not last.tag))


def could_be_a_name(text: str) -> bool:
    """Whether somebody is called so, even if it is an ordinary word too."""
    return all(word(each).is_listed for each in words_of(text))


def is_business(text: str) -> bool:
    return _BUSINESS.search(text) is not None


def is_brand(text: str) -> bool:
    return fold(text) in word_lists.brands() and fold(text) not in word_lists.common_surnames()


def is_ordinary_word(text: str) -> bool:
    known = word(text.lower())
    return known.is_ordinary and known.naming < (1.5 if known.tag else 0)


def is_country_or_region(text: str) -> bool:
    return fold(text) in word_lists.countries() or fold(text) in word_lists.regions()


def is_nationality(text: str) -> bool:
    return any(each in word_lists.nationalities() for each in words_of(text.replace("_", " ")))


def is_city(text: str) -> bool:
    """Some town is called by almost any word, so of those only large cities count."""
    folded = fold(text)
    if folded not in word_lists.towns() or is_country_or_region(text):
        return False
    return " " in folded or not word(folded).tag or (folded in word_lists.large_cities() and word(folded).naming > -2)


@lru_cache(maxsize=1024)
def _name_words(text: str) -> list[Word]:
    """Without titles, initials and particles."""
    written = [each for each in _WORD.findall(text) if len(each) > 1 or each >= _FIRST_IDEOGRAPH]
    known = [word(each) for each in written]
    named = [each for each in known if not any(each.folded in skipped for skipped in (TITLES, PARTICLES, _SUFFIXES))]
    return named if len(known) > 1 else known
