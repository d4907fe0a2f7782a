"""Numbers are doubles in every database. What has no answer, such as a division by zero, is null."""

import math

from airflow_governance.quality.notations import Family
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.terms import Term, double

ZERO, HALF, TEN, E = (Term(Family.NUMBER, double(each)) for each in (0, 0.5, 10, math.e))

# PostgreSQL and MariaDB refuse a power that overflows, or that is not a real number.
_POWER = """CASE WHEN :x = 0 THEN CASE WHEN :y > 0 THEN 0 WHEN :y = 0 THEN 1 END
    WHEN (:x > 0 OR :y = round_down(:y)) AND ABS(:y * logarithm(NULLIF(ABS(:x), 0))) < 230 THEN raised(:x, :y) END"""


def slack(*terms: Term) -> Piece:
    """How far the sum of these can be from what decimal arithmetic gives. It never hides a cent."""
    scale = scale_of(terms[0])
    for term in terms[1:]:
        scale = Piece("(:x + :y)", x=scale, y=scale_of(term))
    return Piece("lesser(:x * 2e-15, 0.001)", x=scale)


def scale_of(term: Term) -> Piece:
    return term.scale or Piece("ABS(:x)", x=term.number())


def computed(template: str, scale: str = "ABS(:result)", **terms: Term) -> Term:
    """:param scale: A template too, in which `:x_scale` is the scale of `:x`."""
    parts = {name: term.number() for name, term in terms.items()}
    result = Piece(template, (), **parts)
    scales = {f"{name}_scale": scale_of(term) for name, term in terms.items()}
    return Term(Family.NUMBER, result, scale=Piece(scale, (), result=result, **parts, **scales))


def whole(template: str, **parts: object) -> Term:
    number = Piece(f"CAST({template} AS DOUBLE)", (), **parts)
    return Term(Family.NUMBER, number, written=Piece("as_text(CAST(:x AS BIGINT))", x=number))


def add(x: Term, y: Term) -> Term:
    return computed("(:x + :y)", "(:x_scale + :y_scale)", x=x, y=y)


def subtract(x: Term, y: Term) -> Term:
    return computed("(:x - :y)", "(:x_scale + :y_scale)", x=x, y=y)


def multiply(x: Term, y: Term) -> Term:
    return computed("(:x * :y)", "(:x_scale * :y_scale)", x=x, y=y)


def divide(x: Term, y: Term) -> Term:
    return computed("(:x / NULLIF(:y, 0))", "(:x_scale / NULLIF(ABS(:y), 0))", x=x, y=y)


def remainder(x: Term, y: Term) -> Term:
    rest = subtract(x, multiply(y, truncated(divide(x, y))))
    return Term(Family.NUMBER, rest.sql, scale=Piece("(2 * :x)", x=scale_of(x)))


def power(x: Term, y: Term) -> Term:
    return computed(_POWER, x=x, y=y)


def logarithm(x: Term) -> Term:
    return computed("CASE WHEN :x > 0 THEN logarithm(NULLIF(ABS(:x), 0)) END", x=x)


def absolute(x: Term) -> Term:
    return Term(Family.NUMBER, Piece("ABS(:x)", x=x.number()), scale=x.scale)


def opposite(x: Term) -> Term:
    return Term(Family.NUMBER, Piece("(0 - :x)", x=x.number()), scale=x.scale)


def floor(x: Term) -> Term:
    number = Piece("(:x + :slack)", x=x.number(), slack=slack(x)) if x.scale else x.number()
    return Term(Family.NUMBER, Piece("round_down(:x)", x=number))


def ceiling(x: Term) -> Term:
    return opposite(floor(opposite(x)))


def truncated(x: Term) -> Term:
    return _signed_like(x, floor(absolute(x)))


def rounded(x: Term, digits: Term = ZERO) -> Term:
    """A half goes away from zero."""
    factor = Term(
        Family.NUMBER,
        Piece("CASE WHEN ABS(:n) <= 30 THEN raised(:ten, round_down(:n)) END", n=digits.number(), ten=TEN.sql),
    )
    return _signed_like(x, divide(floor(add(multiply(absolute(x), factor), HALF)), factor))


def sign(x: Term) -> Term:
    return whole(
        "CASE WHEN :x > :slack THEN 1 WHEN :x < 0 - :slack THEN -1 WHEN :x IS NOT NULL THEN 0 END",
        x=x.number(),
        slack=slack(x),
    )


def _signed_like(x: Term, size: Term) -> Term:
    return Term(Family.NUMBER, Piece("(CASE WHEN :x < 0 THEN -1 ELSE 1 END * :y)", x=x.number(), y=size.sql))


def count(term: Term, least: int, most: int = 10**9) -> Piece:
    """An argument that has to be an integer. Outside the range it is null."""
    template = "CASE WHEN :x >= :least AND :x <= :most THEN CAST(:x AS INT) END"
    return Piece(template, x=floor(term).sql, least=least, most=most)
