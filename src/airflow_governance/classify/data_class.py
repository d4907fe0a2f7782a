"""How a data class is declared: the names that its columns go by, and the signs that its values show."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, StrEnum, auto
from typing import TYPE_CHECKING

import re2

from airflow_governance.classify.patterns import compiled

if TYPE_CHECKING:
    from airflow_governance.classify.column import Column

DIRECT_IDENTIFIER = "Direct Identifier"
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
    :param near: A term that one of the two columns on either side must have.
    :param among_people: Whether the table must be known to describe people.
    :param certain: Whether it overrules a name that says the column is something else.
    """

    pattern: str
    check: Callable[[str], bool] | None = None
    share: float = 0.8
    when: Callable[[Column], bool] | None = None
    near: str | None = None
    among_people: bool = False
    certain: bool = False


def telltale(pattern: str, check: Callable[[str], bool] | None = None) -> Sign:
    """A sign that nothing else shows, so that a small part of a column is enough."""
    return Sign(pattern, check, share=0.15, certain=True)


@dataclass(frozen=True)
class DataClass:
    """One kind of data.

    :param names: Column names that are enough by themselves, apart by spaces and each without separators.
    :param hints: Names that also mean other things, and so need values of the right `shape`.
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
    unless: str = ""
    shape: str | None = None
    signs: tuple[Sign, ...] = ()
    kinds: Kind = Kind.TEXT | Kind.NUMBER | Kind.BINARY
    strict: bool = False
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()


def custom_class(
    name: str,
    *,
    classification: str | None = None,
    terms: Sequence[str] = (),
    description: str = "",
    pattern: str | None = None,
    names: Sequence[str] = (),
    values: Sequence[str] = (),
) -> DataClass:
    """A user's own class. A column has it when it goes by one of `names`, or most of its values match or are listed."""
    from airflow_governance.classify.naming import split_words

    shapes = []
    if pattern is not None:
        try:
            compiled(pattern)
        except re2.error as error:
            problem = error.args[0].decode(errors="replace")
            raise ValueError(f"The pattern of data class {name!r} is not valid RE2: {problem}") from None
        shapes.append(f"(?:{pattern})")
    if values:
        shapes.append(f"(?i:{'|'.join(re2.escape(value.strip()) for value in values)})")
    shape = "|".join(shapes) or None
    return DataClass(
        name,
        description,
        classification,
        tuple(terms),
        names=" ".join("".join(split_words(each)) for each in names),
        shape=shape,
        signs=(Sign(shape, share=0.5, certain=True),) if shape else (),
        kinds=~Kind(0),
    )
