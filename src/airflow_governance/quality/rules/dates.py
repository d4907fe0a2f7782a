"""Dates and times, as whole seconds since 1970."""

import datetime as dt
import re
from itertools import pairwise

from airflow_governance.quality.notations import MONTHS, Family, Notation
from airflow_governance.quality.rules.arithmetic import count, whole
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.syntax import Mistake
from airflow_governance.quality.rules.terms import Term, double, moment_literal, parsed
from airflow_governance.quality.rules.texts import escaped

_FIRST, _LAST = (moment_literal(each).sql for each in (dt.datetime(1, 1, 1), dt.datetime(9999, 12, 31, 23, 59, 59)))
_PLACES = {"year": (1, 4), "month": (6, 2), "day": (9, 2), "hours": (12, 2), "minutes": (15, 2), "seconds": (18, 2)}

_SPELLINGS = {"Y": "yyyy", "M": "mmm mon mm", "D": "dd", "h": "hh24 hh", "m": "mi nn", "s": "ss"}
_PART_OF_FIELD = {name: part for part, names in _SPELLINGS.items() for name in names.split()}
_FIELD = re.compile(f"%?({'|'.join(_PART_OF_FIELD)})|(.)", re.IGNORECASE | re.DOTALL)
_UNPADDED = r"^([0-9]{4})-0?([0-9]{2})-0?([0-9]{2}) 0?([0-9]{2}):0?([0-9]{2}):0?([0-9]{2})$"
_MONTH_NAME = "|".join([*MONTHS, "sept", *(each[:3] for each in MONTHS)])


def now() -> Term:
    return moment_literal(dt.datetime.now(dt.UTC))


def timestamp(x: Term | None = None, spelling: Term | None = None) -> Term:
    if x is None:
        return now()
    return Term(Family.MOMENT, x.moment() if spelling is None or x.held_as is Family.MOMENT else _read(x, spelling))


def date(x: Term | None = None, spelling: Term | None = None) -> Term:
    return Term(Family.MOMENT, Piece("(:x * 86400)", x=_days(timestamp(x, spelling))))


def part(name: str, x: Term) -> Term:
    start, length = _PLACES[name]
    return whole("SUBSTRING(moment_text(:x), :start, :length)", x=x.moment(), start=start, length=length)


def weekday(x: Term) -> Term:
    """Sunday is 1."""
    return whole("(:x + 5 - 7 * round_down((:x + 4) / 7))", x=_days(x))


def days_between(later: Term, earlier: Term) -> Term:
    return whole("(:x - :y)", x=_days(later), y=_days(earlier))


def difference(later: Term, earlier: Term) -> Term:
    days = Piece("((:x - :y) / 86400)", x=later.moment(), y=earlier.moment())
    return Term(Family.NUMBER, days, scale=Piece("ABS(:x)", x=days))


def add_days(x: Term, days: Term) -> Term:
    later = Piece("(:x + round_down(:days * 86400 + 0.5))", x=x.moment(), days=days.number())
    return Term(
        Family.MOMENT, Piece("CASE WHEN :x BETWEEN :first AND :last THEN :x END", x=later, first=_FIRST, last=_LAST)
    )


def add_months(x: Term, months: Term) -> Term:
    """The 31st becomes the last day of a shorter month."""
    template = "CASE WHEN 12 * :year + :month + :n BETWEEN 13 AND 120000 THEN months_later(:x, :n) END"
    parts = {"year": part("year", x).sql, "month": part("month", x).sql, "n": count(months, -120_000, 120_000)}
    return Term(Family.MOMENT, Piece(template, (), x=x.moment(), **parts))


def _days(x: Term) -> Piece:
    return Piece("round_down(:x / :day)", x=x.moment(), day=double(86400))


def _read(x: Term, spelling: Term) -> Piece:
    """The text is rewritten as ISO 8601, with a zero before each part, and then the zeros that are too many go."""
    if spelling.literal is None:
        raise Mistake("the format of a date has to be a text in quotes")
    fields = [(name.lower(), sign.lower()) for name, sign in _FIELD.findall(spelling.literal)]
    # After the hours, MM can only be the minutes.
    order = list("".join(_PART_OF_FIELD[name] for name, _ in fields if name).replace("hM", "hm"))
    if len(set(order)) < len(order) or not {"Y", "M", "D"} <= set(order):
        raise Mistake("the format of a date has YYYY, MM or MON, and DD, once each, and may have HH, MI and SS")
    text = Piece("as_text(without_case(TRIM(:x, ' ')))", x=x.text())
    numbered = _with_month_as_number(text) if any(name in ("mon", "mmm") for name, _ in fields) else text
    group = {each: f"\\{order.index(each) + 1}" if each in order else "0" for each in "YMDhms"}
    rewrites = (
        (f"^{_pattern(fields, '[0-9]{2}')}$", "{Y}-0{M}-0{D} 0{h}:0{m}:0{s}".format(**group)),
        (_UNPADDED, r"\1-\2-\3 \4:\5:\6"),
    )
    moment = parsed(numbered, Notation(Family.MOMENT, rewrites))
    return Piece("CASE WHEN matches(:x, :form) THEN :y END", x=text, form=_pattern(fields, _MONTH_NAME), y=moment)


def _with_month_as_number(text: Piece) -> Piece:
    name = Piece("rewritten(:x, '^[^a-z]*([a-z]{3}).*$', :first)", x=text, first=r"\1")
    numbers = "".join(f"{month[:3]}{number:02}" for number, month in enumerate(MONTHS, 1))
    number = Piece("SUBSTRING(:numbers, STRPOS(as_text(:numbers), :name) + 3, 2)", numbers=numbers, name=name)
    return Piece("rewritten(:x, '[a-z]{3,}', :number)", x=text, number=number)


def _pattern(fields: list[tuple[str, str]], month_name: str) -> str:
    """A part may lack its leading zero, unless parts follow each other with nothing between them."""
    is_packed = any(one[0] and other[0] for one, other in pairwise(fields))
    forms = {"yyyy": "[0-9]{4}", "mon": month_name, "mmm": month_name}
    digits = "[0-9]{2}" if is_packed else "[0-9]{1,2}"
    return "".join(f"({forms.get(name, digits)})" if name else escaped(sign) for name, sign in fields)
