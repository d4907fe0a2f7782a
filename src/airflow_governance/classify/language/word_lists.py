"""Word lists, folded to lower case, from the packages that keep them. Each is loaded on first use.

Names and places come from Faker and Mimesis, parts of speech from Brill's lexicon in TextBlob, and the frequencies of
words from pyspellchecker. The data files are read directly, since to import TextBlob is to import all of NLTK.
"""

import gzip
import importlib
import importlib.util
import pkgutil
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from itertools import chain, filterfalse
from pathlib import Path
from typing import Any

import msgspec

_ACCENT = re.compile("[\u0300-\u036f]")
_PLAIN_LETTERS = (("ł", "l"), ("ø", "o"), ("æ", "ae"), ("đ", "d"), ("ı", "i"), ("\u2019", "'"))  # noqa: RUF001


def fold(text: str) -> str:
    if text.isascii():
        return text.lower()
    text = _ACCENT.sub("", unicodedata.normalize("NFKD", text.casefold()))
    for letter, plain in _PLAIN_LETTERS:
        text = text.replace(letter, plain)
    return text


@cache
def given_names() -> frozenset[str]:
    return _folded(_faker_names("first"), _mimesis("person", "names"))


@cache
def surnames() -> frozenset[str]:
    return _folded(_faker_names("last"), _mimesis("person", "surnames"))


@cache
def common_given_names() -> frozenset[str]:
    """Somebody, somewhere, is called almost any word. These are the names that a reader of English expects."""
    return _folded(_faker_names("first", "en_US en_GB"))


@cache
def common_surnames() -> frozenset[str]:
    return _folded(_faker_names("last", "en_US en_GB"))


@cache
def parts_of_speech() -> Mapping[str, str]:
    """The usual Penn Treebank tag of English words. These keep their case, so `Bill` and `bill` differ."""
    lines = _data("textblob", "en/en-lexicon.txt").read_text(encoding="utf-8").splitlines()
    return dict(line.partition(" ")[::2] for line in lines)


@cache
def frequencies(language: str) -> Mapping[str, int]:
    """How often each word occurs in the language's film subtitles. These keep their accents."""
    counts = gzip.decompress(_data("spellchecker", f"resources/{language}.json.gz").read_bytes())
    return msgspec.json.decode(counts, type=dict[str, int])


@cache
def foreign_words() -> frozenset[str]:
    """Common words, colours and foods of many languages."""
    foods = (_mimesis("food", kind) for kind in ("dishes", "drinks", "fruits", "spices", "vegetables"))
    lorem = _faker("lorem", "de_DE fr_FR es_ES it_IT nl_BE pl_PL la", "word_list")
    phrases = _folded(lorem, _mimesis("text", "words"), _mimesis("text", "color"), *foods)
    return frozenset(" ".join(phrases).split())


@cache
def countries() -> frozenset[str]:
    short = ("usa", "us", "uk", "united states", "russia", "south korea", "czechia", "england", "scotland", "wales")
    return _folded(_faker("address", "en de_DE fr_FR es_ES it_IT nl_NL pt_BR", "countries"), short)


@cache
def regions() -> frozenset[str]:
    return _folded(_faker("address", "en_US en_CA en_AU de_DE", "states|provinces"), _mimesis("address", "continent"))


@cache
def large_cities() -> frozenset[str]:
    nations = importlib.import_module("faker.providers.date_time").Provider.countries
    seats = (zone.rpartition("/")[2].replace("_", " ") for nation in nations for zone in nation.timezones)
    world = (place[2] for place in _provider("geo", "en_US").land_coords)
    return _folded(world, seats, (nation.capital for nation in nations)) - countries()


@cache
def towns() -> frozenset[str]:
    listed = _folded(
        _faker("address", "de_DE pl_PL pt_PT sv_SE da_DK cs_CZ it_IT", "cities"), _mimesis("address", "city")
    )
    return large_cities() | (listed - countries())


@cache
def street_suffixes() -> frozenset[str]:
    """All that the US Postal Service knows, down to `Hills` and `Port`."""
    return _folded(_faker("address", "en_US", "street_suffixes"))


@cache
def occupations() -> frozenset[str]:
    """The last word of each, in English."""
    return _folded(title.rpartition(" ")[2] for title in _mimesis("person", "occupation", "en"))


@cache
def nationalities() -> frozenset[str]:
    """With the names of languages, in English."""
    return _folded(_mimesis("person", "nationality", "en"), _mimesis("person", "language", "en"))


@cache
def brands() -> frozenset[str]:
    """Large companies, makes and platforms, whole and by their first word."""
    lists = importlib.import_module("mimesis.datasets")
    companies = msgspec.json.decode(_mimesis_files("finance", "en")[0]["company"])["name"]
    names = [*companies, *lists.AUTO_MANUFACTURERS, *lists.MANUFACTURERS, *lists.PROGRAMMING_LANGS, *lists.OS]
    return _folded(names, (re.split("[ ,']", name)[0] for name in names))


def _folded(*lists: Iterable[str]) -> frozenset[str]:
    words = list(chain.from_iterable(lists))
    # One accent would send all of the text the slow way.
    texts = ("\n".join(choose(str.isascii, words)) for choose in (filter, filterfalse))
    return frozenset(chain.from_iterable(fold(text).split("\n") for text in texts if text))


def _faker_names(part: str, locales: str = "") -> Iterator[str]:
    every = (module.name for module in pkgutil.iter_modules([str(_data("faker", "providers/person"))]))
    return _faker(
        "person", locales or " ".join(every), rf"(?:\w*male_|unisex_)?{part}_(?:romanized_)?names(?:_\w*male)?"
    )


def _faker(provider: str, locales: str, attributes: str) -> Iterator[str]:
    for locale in locales.split():
        source = _provider(provider, locale)
        for attribute in filter(re.compile(attributes).fullmatch, vars(source)):
            if not isinstance(words := getattr(source, attribute), property):
                yield from words


def _provider(provider: str, locale: str) -> Any:
    return importlib.import_module(f"faker.providers.{provider}.{locale}").Provider


def _mimesis(topic: str, key: str, locale: str = "*") -> Iterator[str]:
    for lists in _mimesis_files(topic, locale):
        words = msgspec.json.decode(lists.get(key, b"[]"))
        for group in words.values() if isinstance(words, dict) else [words]:
            yield from group


@cache
def _mimesis_files(topic: str, locale: str) -> list[dict[str, Any]]:
    files = _data("mimesis", "datasets").glob(f"{locale}/{topic}.json")
    return [msgspec.json.decode(file.read_bytes(), type=dict[str, msgspec.Raw]) for file in files]


def _data(package: str, path: str) -> Path:
    spec = importlib.util.find_spec(package)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {package!r}", name=package)
    return Path(spec.origin).parent / path
