"""How two values are compared: as numbers or dates if either holds those, and otherwise as texts."""

import re
from collections.abc import Sequence

from airflow_governance.quality.notations import Family
from airflow_governance.quality.rules.arithmetic import slack, whole
from airflow_governance.quality.rules.pieces import Piece, joined, negated
from airflow_governance.quality.rules.syntax import Mistake
from airflow_governance.quality.rules.terms import EXACT_BELOW, FALSE_WORDS, TRUE_WORDS, Term

_UNPADDED_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?")


def compare(x: Term, sign: str, y: Term) -> Piece:
    if sign in ("=", "=="):
        return equal(x, y)
    if sign in ("<>", "!="):
        return negated(equal(x, y))
    return _in_family(x, sign, y, common_family(x, y))


def common_family(*terms: Term) -> Family:
    """A type counts for more than what a text looks like."""
    types, looks = {each.held_as for each in terms}, {each.family for each in terms}
    if Family.MOMENT in looks and Family.NUMBER in types:
        raise Mistake(
            "a date can't be compared with a number. Put a date in quotes, as in '2024-12-31'. "
            "A spreadsheet's serial number is the date adddays('1899-12-30', x)"
        )
    for families in (types, looks):
        if found := next((each for each in (Family.MOMENT, Family.FLAG, Family.NUMBER) if each in families), None):
            return Family.NUMBER if families >= {Family.FLAG, Family.NUMBER} else found
    return Family.TEXT


def equal(x: Term, y: Term) -> Piece:
    if x.literal is not None:
        x, y = y, x
    if y.literal == "":
        return negated(exists(x))
    family = _family_of_equality(x, y)
    same, texts = _in_family(x, "=", y, family), (x.exact_text, y.exact_text)
    if family is Family.TEXT:
        return same
    if family is Family.NUMBER and all(texts):
        # Long ids differ in digits that a double has lost.
        same = Piece(
            "(:same AND (ABS(:y) < :exact OR :a = :b))",
            same=same,
            y=y.number(),
            exact=EXACT_BELOW,
            a=texts[0],
            b=texts[1],
        )
    if not (x.is_column and (y.is_column or y.literal is not None)):
        return same
    # A cell that is no number or date can still be the same text as the other, or differ from it.
    otherwise = "(:x = :y)" if x.held_as is y.held_as is Family.TEXT else "NULLIF(:x IS NULL OR :y IS NULL, TRUE)"
    return Piece(f"COALESCE(:same, {otherwise})", same=same, x=x.sql, y=y.sql)


def among(x: Term, items: Sequence[Term]) -> Piece:
    texts, numbers, others = [], [], []
    for item in items:
        if item.literal and _family_of_equality(x, item) is Family.TEXT:
            texts.append(item.literal)
        elif item.constant is not None and abs(item.constant) < EXACT_BELOW and not x.scale:
            numbers.append(item.sql)
        else:
            others.append(equal(x, item))
    lists = [(Family.TEXT, texts), (Family.NUMBER, numbers)]
    return joined("OR", [Piece("(:x IN (:y))", x=x.read_as(family), y=each) for family, each in lists if each] + others)


def exists(x: Term) -> Piece:
    return Piece("(:x IS NOT NULL)", x=x.present)


def occurrences(terms: Sequence[Term]) -> Term:
    """In how many rows the values are the same as in this one. Null where all of them are."""
    keys = [Piece("as_key(:x)", x=each.text()) if each.exact_text else each.sql for each in terms]
    template = "CASE WHEN :present THEN COUNT(*) OVER (PARTITION BY :keys) END"
    return whole(template, present=joined("OR", [*map(exists, terms)]), keys=keys)


def _family_of_equality(x: Term, y: Term) -> Family:
    """What is in quotes is a text, unless the other side has no text of its own to compare it with."""
    if y.literal is None:
        return common_family(x, y)
    # SQLite and MariaDB hold a boolean as a number.
    if x.family is Family.NUMBER and y.literal.lower() in ("true", "false"):
        return Family.FLAG
    is_alike = {
        Family.MOMENT: y.family is Family.MOMENT,
        Family.FLAG: y.literal.lower() in TRUE_WORDS + FALSE_WORDS,
        Family.NUMBER: x.held_as is Family.NUMBER and _UNPADDED_NUMBER.fullmatch(y.literal),
    }
    return x.family if is_alike.get(x.family) else Family.TEXT


def _in_family(x: Term, sign: str, y: Term, family: Family) -> Piece:
    if family is not Family.NUMBER or not (x.scale or y.scale):
        return Piece(f"(:x {sign} :y)", x=x.read_as(family), y=y.read_as(family))
    template = {
        "=": "(ABS(:x - :y) <= :slack)",
        "<": "(:y - :x > :slack)",
        ">": "(:x - :y > :slack)",
        "<=": "(:x - :y <= :slack)",
        ">=": "(:y - :x <= :slack)",
    }
    return Piece(template[sign], x=x.number(), y=y.number(), slack=slack(x, y))
