"""How a data class is declared: the names that its columns go by, and the signs that its values show."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from airflow_governance.classify.column import Column

DIRECT_IDENTIFIER = "Direct Identifier"
NAME = "Personal Name"
CONTACT = "Contact"
LOCATION = "Location"
DEMOGRAPHICS = "Demographics"
GOVERNMENT_ID = "Government ID"
ONLINE_IDENTIFIER = "Online Identifier"
PAYMENT = "Payment"
PAY = "Pay"
MEDICAL = "Medical"
SECRET = "Secret"
FREE_FORM = "Free Form"

BUILT_IN_TERMS: Mapping[str, str] = {
    DIRECT_IDENTIFIER: "Identifies a person by itself",
    NAME: "What a person is called",
    CONTACT: "A way to reach a person",
    LOCATION: "Where a person lives or has been",
    DEMOGRAPHICS: "A trait that many people share, and that identifies one in combination",
    GOVERNMENT_ID: "A number that a state issues to a person",
    ONLINE_IDENTIFIER: "Identifies a person's account or device",
    PAYMENT: "A card or a bank account",
    PAY: "What a person earns",
    MEDICAL: "A person's health or care",
    SECRET: "Grants access to a system",
    FREE_FORM: "Text or documents with sensitive data somewhere inside",
}


class Nature(StrEnum):
    """What the built-in policy needs to know to choose a mask."""

    IDENTIFIER = "identifier"
    """Has many possible values, and people join on it."""
    DATE = "date"
    POSTAL_CODE = "postal_code"
    COORDINATE = "coordinate"
    """A plain number of decimal degrees."""
    OTHER = "other"


class Kind(Flag):
    """What a column's values are, whether their type says so or they are written as text."""

    FLAG = auto()
    DATE = auto()
    NUMBER = auto()
    TEXT = auto()
    BINARY = auto()


@dataclass(frozen=True)
class Sign:
    """Evidence that values give by themselves, whatever their column is called.

    :param pattern: What a whole value looks like, in RE2.
    :param check: A checksum or a look-up, run on a few of the values that have the pattern.
    :param share: How much of the column must pass both.
    :param when: A condition on the column as a whole, such as the spread of its values.
    :param near: A term that a column at most `within` places away must have.
    :param among_people: Whether the table must be known to describe people.
    :param unnamed: Whether it is a guess, made only where the column has no name to say better.
    :param certain: Whether it overrules a name that says the column is something else.
    :param inside: Whether it looks for something within longer values. It yields to any class of whole values.
    """

    pattern: str
    check: Callable[[str], bool] | None = None
    share: float = 0.8
    when: Callable[[Column], bool] | None = None
    near: str | None = None
    within: int = 2
    among_people: bool = False
    unnamed: bool = False
    certain: bool = False
    inside: bool = False


def telltale(pattern: str, check: Callable[[str], bool] | None = None) -> Sign:
    """A sign that nothing else shows, so that a small part of a column is enough."""
    return Sign(pattern, check, share=0.15, certain=True)


@dataclass(frozen=True)
class DataClass:
    """One kind of data.

    :param names: Column names that are enough by themselves, apart by spaces and each without separators.
    :param hints: Names that also mean other things, and so need values of the right `shape`.
    :param personal: Names that mean the class in a table of people, or beside a word for a person.
    :param doubt: Whether the values speak against a name in `hints` or `personal`.
    :param unless: Words that, in a column's name, rule the class out.
    :param shape: What a plausible value looks like, in RE2. Unlike a sign it proves nothing alone.
    :param kinds: Values of any other kind overrule the name.
    :param strict: Whether even `names` need the shape, because the class's mask works on nothing else.
    :param examples: Values that a column of this class holds.
    :param near_misses: Values that must not be taken for it.
    """

    name: str
    description: str
    classification: str | None = None
    terms: tuple[str, ...] = ()
    nature: Nature = Nature.OTHER
    names: str = ""
    hints: str = ""
    personal: str = ""
    doubt: Callable[[Column], bool] | None = None
    unless: str = ""
    shape: str | None = None
    signs: tuple[Sign, ...] = ()
    kinds: Kind = Kind.TEXT | Kind.NUMBER | Kind.BINARY
    strict: bool = False
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()
    is_custom: bool = False

    @property
    def is_trait(self) -> bool:
        """Whether many people share each value, so that it points to no one by itself."""
        points_to_someone = self.nature is Nature.IDENTIFIER or {CONTACT, DIRECT_IDENTIFIER, SECRET} & set(self.terms)
        return not (points_to_someone or self.is_custom)

    @property
    def only_explains(self) -> bool:
        return self.classification is None and not self.is_custom
