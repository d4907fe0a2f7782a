"""The values in a rule, and how each is read as a text, a number, a date or a flag."""

import datetime as dt
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field

from airflow_governance.quality.notations import Family, Notation
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.syntax import Mistake

EXACT_BELOW = 9e15
"""A double holds every whole number below this."""
TRUE_WORDS, FALSE_WORDS = ["true", "t", "yes", "y", "1"], ["false", "f", "no", "n", "0"]

_LARGEST = 1e100
_NUMBER = re.compile(r" *[-+]?(?:[0-9]++\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)? *")
_LIKE_A_DATE = re.compile(r"\d{4}[-/.]\d\d?[-/.]\d\d?(?:[ T].*)?|\d\d?[-/.]\d\d?[-/.]\d{4}(?: .*)?")
_FLAG = "CASE WHEN :word IN (:yes) THEN 1 WHEN :word IN (:no) THEN 0 END"
_ZONED = r"[^\n]*:\d\d(?:\.\d+)?[-+]\d\d(?::?\d\d)? *"
_OFFSET = r"^.*([-+])([0-9][0-9]):?([0-9][0-9]|) *$"
_REPEATS_IN_A_NOTATION = 8


@dataclass(frozen=True, repr=False)
class Term:
    """
    :param held_as: What `sql` gives. A number is a double, a moment whole seconds since 1970, and a flag 1 or 0.
    :param notation: What else a text stands for, if anything.
    :param written: Its exact text, where it is no text and has one.
    :param scale: Of a computed number: the size of what it was computed from, which its rounding error grows with.
    :param literal: What stood in the quotes.
    :param constant: The number that was written.
    :param is_empty: Whether it is a text column with no values, which could be one of numbers or of dates.
    :param hints: What to say if it is read as a number or a date, though it has no notation for those.
    """

    held_as: Family
    sql: Piece
    notation: Notation | None = None
    written: Piece | None = None
    scale: Piece | None = None
    literal: str | None = None
    constant: float | None = None
    is_column: bool = False
    is_empty: bool = False
    hints: Mapping[Family, str] = field(default_factory=dict)

    @property
    def family(self) -> Family:
        return self.notation.family if self.notation else self.held_as

    @property
    def exact_text(self) -> Piece | None:
        return self.sql if self.held_as is Family.TEXT else self.written

    @property
    def present(self) -> Piece:
        """The value, with null for an empty text."""
        return Piece("NULLIF(:x, '')", x=self.sql) if self.held_as is Family.TEXT and not self.is_column else self.sql

    def read_as(self, family: Family) -> Piece:
        return {Family.NUMBER: self.number, Family.MOMENT: self.moment, Family.FLAG: self.flag}.get(family, self.text)()

    def text(self) -> Piece:
        if self.exact_text:
            return self.exact_text
        if self.held_as is Family.OPAQUE:
            raise Mistake("a binary or nested column takes only exists, unique and occurs")
        template = {
            Family.NUMBER: "number_text(:x)",
            Family.MOMENT: "as_text(REPLACE(moment_text(:x), ' 00:00:00', ''))",
            Family.FLAG: "as_text(CASE :x WHEN 1 THEN 'true' WHEN 0 THEN 'false' END)",
        }
        return Piece(template[self.held_as], x=self.sql)

    def number(self) -> Piece:
        if self.held_as is Family.MOMENT:
            raise Mistake("a date is not a number")
        if self.family is Family.FLAG:
            return Piece("CAST(:x AS DOUBLE)", x=self.flag())
        if self.literal is not None:
            return number_literal(self.literal).sql
        return self.sql if self.held_as is Family.NUMBER else self._parsed(Family.NUMBER)

    def moment(self) -> Piece:
        if self.literal is not None:
            with suppress(ValueError):
                return moment_literal(dt.datetime.fromisoformat(self.literal.strip())).sql
            raise Mistake("a date is written as '2024-12-31' or '2024-12-31 23:59:59'")
        if self.held_as in (Family.NUMBER, Family.FLAG):
            raise Mistake("a number is not a date. For one such as 20241231, write datevalue(x, 'YYYYMMDD')")
        return self.sql if self.held_as is Family.MOMENT else self._parsed(Family.MOMENT)

    def flag(self) -> Piece:
        if self.held_as is Family.MOMENT:
            raise Mistake("a date is neither true nor false")
        if self.held_as in (Family.FLAG, Family.NUMBER):
            return self.sql
        return Piece(
            _FLAG, word=Piece("as_text(without_case(TRIM(:x, ' ')))", x=self.text()), yes=TRUE_WORDS, no=FALSE_WORDS
        )

    def _parsed(self, family: Family) -> Piece:
        notation = self.notation if self.notation and self.family is family else Notation(family)
        read = parsed(self.text(), notation)
        read.hints.update(filter(None, [self.hints.get(family)]))
        return read


def parsed(text: Piece, notation: Notation) -> Piece:
    read = Piece("(:x)", [text] * _REPEATS_IN_A_NOTATION, x=notation.number(text))
    return Piece("(:x - :y)", x=read, y=_offset(text)) if notation.family is Family.MOMENT else read


def _offset(text: Piece) -> Piece:
    """In seconds, so that a time with its zone is in UTC, as that of a typed column is."""
    hours, minutes = (Piece("rewritten(:x, :y, :z)", x=text, y=_OFFSET, z=each) for each in (r"\1\2", r"\1\3.0"))
    # Looking for the sign first spares most cells the pattern.
    template = """CASE WHEN STRPOS(:end, '+') + STRPOS(:end, '-') > 0 AND matches(:x, :zoned)
        THEN 3600 * CAST(:h AS DOUBLE) + 60 * CAST(:m AS DOUBLE) ELSE 0 END"""
    return Piece(template, x=text, end=Piece("SUBSTRING(:x, 17)", x=text), zoned=_ZONED, h=hours, m=minutes)


def computed_text(template: str, **parts: object) -> Term:
    return Term(Family.TEXT, Piece(f"as_text({template})", (), **parts))


def text_literal(text: str) -> Term:
    family = Family.NUMBER if _NUMBER.fullmatch(text) else Family.MOMENT if _LIKE_A_DATE.fullmatch(text) else None
    return Term(Family.TEXT, Piece("as_text(:x)", x=text), family and Notation(family), literal=text)


def number_literal(text: str) -> Term:
    if not _NUMBER.fullmatch(text):
        raise Mistake("a number is needed here, and the text is not one")
    if (number := float(text)) and not 1 / _LARGEST < abs(number) < _LARGEST:
        raise Mistake("a number has to lie between 1e-100 and 1e100")
    written = Piece("as_text(:x)", x=text.lstrip("+0") if abs(number) >= EXACT_BELOW else text)
    return Term(Family.NUMBER, double(number), written=written, constant=number)


def moment_literal(moment: dt.datetime) -> Term:
    utc = moment if moment.tzinfo else moment.replace(tzinfo=dt.UTC)
    return Term(Family.MOMENT, double(utc.timestamp() // 1))


def flag_literal(truth: bool) -> Term:
    return Term(Family.FLAG, Piece("(:x)", x=int(truth)))


def double(number: float) -> Piece:
    return Piece("CAST(:x AS DOUBLE)", x=repr(float(number)))
