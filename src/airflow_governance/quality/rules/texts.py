"""Texts compare by their characters, whatever a column's collation is. Positions count characters."""

import re
import string

import re2

from airflow_governance.classify.patterns import compiled
from airflow_governance.quality.notations import Family
from airflow_governance.quality.rules.arithmetic import count, whole
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.syntax import Mistake
from airflow_governance.quality.rules.terms import Term, computed_text

# `x` also takes what it stands for in a profile's formats, so that one of those can be pasted into a rule.
_FORMAT_SYMBOLS = {"9": "[0-9]", "A": "[A-Z]", "a": "[a-z]", "x": r"[^\t\n\r -/:-@\[-`{-~]"}
_ANCHOR = re.compile(r"(?:\(\?\w+\))?\^.*|.*(?<!\\)(?:\\\\)*\$", re.DOTALL)


def escaped(text: str) -> str:
    return "".join(f"\\{each}" if each in string.punctuation else each for each in text)


def matches_format(x: Term, form: Term) -> Piece:
    symbols = re.findall(r"\\?.", _quoted(form, "a format"), re.DOTALL)
    pattern = "".join(_FORMAT_SYMBOLS.get(each) or escaped(each[-1]) for each in symbols)
    return Piece("matches(:x, :y)", x=x.text(), y=valid_pattern(pattern))


def matches_regex(x: Term, regex: Term) -> Piece:
    pattern = valid_pattern(_quoted(regex, "a pattern"))
    return Piece("has_match(:x, :y)" if _ANCHOR.fullmatch(pattern) else "matches(:x, :y)", x=x.text(), y=pattern)


def contains(x: Term, part: Term) -> Piece:
    return Piece("(STRPOS(:x, :y) > 0)", x=x.text(), y=part.text())


def starts_with(x: Term, part: Term) -> Piece:
    return Piece("(STRPOS(:x, :y) = 1)", x=x.text(), y=part.text())


def ends_with(x: Term, part: Term) -> Piece:
    return Piece("(as_text(ending(:x, characters(:y))) = :y)", x=x.text(), y=part.text())


def length(x: Term) -> Term:
    return whole("characters(:x)", x=x.text())


def index(x: Term, part: Term) -> Term:
    return whole("(STRPOS(:x, :y) - 1)", x=x.text(), y=part.text())


def upper(x: Term) -> Term:
    # Databases disagree on the letters that change their length or depend on their place.
    return computed_text("as_capitals(REPLACE(:x, 'ß', 'SS'))", x=x.text())


def lower(x: Term) -> Term:
    return computed_text("without_case(REPLACE(REPLACE(:x, '\u0130', 'i'), '\u03a3', '\u03c3'))", x=x.text())


def trimmed(function: str, x: Term) -> Term:
    return Term(Family.TEXT, computed_text(f"{function}(:x, ' ')", x=x.text()).sql, x.notation, hints=x.hints)


def substring(x: Term, start: Term, size: Term | None = None) -> Term:
    return computed_text("SUBSTRING(:x, :y, :z)", x=x.text(), y=count(start, 1), z=count(size, 0) if size else 10**9)


def left(x: Term, size: Term) -> Term:
    return computed_text("SUBSTRING(:x, 1, :y)", x=x.text(), y=count(size, 0))


def right(x: Term, size: Term) -> Term:
    return computed_text("ending(:x, :y)", x=x.text(), y=count(size, 0))


def before(x: Term, part: Term) -> Term:
    template = "CASE STRPOS(:x, :y) WHEN 0 THEN '' ELSE SUBSTRING(:x, 1, STRPOS(:x, :y) - 1) END"
    return computed_text(template, x=x.text(), y=part.text())


def after(x: Term, part: Term) -> Term:
    template = "CASE STRPOS(:x, :y) WHEN 0 THEN '' ELSE SUBSTRING(:x, STRPOS(:x, :y) + characters(:y)) END"
    return computed_text(template, x=x.text(), y=part.text())


def replaced(x: Term, old: Term, new: Term) -> Term:
    if not old.literal:
        raise Mistake("what is replaced has to be a text in quotes, and not an empty one")
    return computed_text("REPLACE(:x, :y, :z)", x=x.text(), y=old.text(), z=new.text())


def concatenated(x: Term, *others: Term) -> Term:
    parts = {f"x{number}": term.text() for number, term in enumerate((x, *others))}
    return computed_text(f"({' || '.join(f':{name}' for name in parts)})", **parts)


def _quoted(term: Term, what: str) -> str:
    if term.literal is None:
        raise Mistake(f"{what} has to be a text in single quotes")
    return term.literal


def valid_pattern(pattern: str) -> str:
    try:
        compiled(pattern)
    except re2.error:
        raise Mistake("RE2 can't read the pattern. It has no lookaround and no backreferences") from None
    return pattern
