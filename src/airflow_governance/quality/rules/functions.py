"""The operators and the functions of the language, by each name that they go by."""

import inspect
from collections.abc import Callable, Mapping
from functools import partial, reduce

from airflow_governance.model.errors import did_you_mean
from airflow_governance.quality.notations import Family, Notation
from airflow_governance.quality.rules import arithmetic, dates, texts
from airflow_governance.quality.rules.comparisons import common_family
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.syntax import Mistake
from airflow_governance.quality.rules.terms import Term, number_literal, parsed


def _plus(x: Term, y: Term) -> Term:
    if x.is_empty or y.is_empty:
        return x if x.is_empty else y
    if Family.MOMENT in (x.family, y.family) and Family.TEXT not in (x.family, y.family):
        return dates.add_days(x, y) if x.family is Family.MOMENT else dates.add_days(y, x)
    # Two columns of text may be codes that are meant to be added.
    is_text = x.held_as is y.held_as is Family.TEXT and any(
        each.family is Family.TEXT and not each.is_column for each in (x, y)
    )
    return texts.concatenated(x, y) if is_text else arithmetic.add(x, y)


def _minus(x: Term, y: Term) -> Term:
    if x.is_empty or y.is_empty:
        return x if x.is_empty else y
    if y.family is Family.MOMENT:
        return dates.difference(x, y)
    return dates.add_days(x, arithmetic.opposite(y)) if x.family is Family.MOMENT else arithmetic.subtract(x, y)


def _to_number(x: Term, decimal_mark: Term | None = None) -> Term:
    if decimal_mark is None or x.held_as is not Family.TEXT:
        return Term(Family.NUMBER, x.number(), scale=x.scale)
    if decimal_mark.literal not in (".", ","):
        raise Mistake("the decimal mark is '.' or ','")
    mark, group = decimal_mark.literal, "," if decimal_mark.literal == "." else "."
    form = rf"[-+]?(?:[0-9]+|[0-9]{{1,3}}(?:[{group}][0-9]{{3}})+)(?:[{mark}][0-9]+)?"
    template = "CASE WHEN matches(:x, :form) THEN REPLACE(REPLACE(:x, :group, ''), :mark, '.') END"
    bare = Piece("TRIM(REPLACE(REPLACE(REPLACE(:x, '$', ''), '€', ''), '£', ''), ' ')", x=x.text())
    plain = Piece(template, x=bare, form=form, group=group, mark=mark)
    return Term(Family.NUMBER, parsed(plain, Notation(Family.NUMBER)))


def _first_present(x: Term, y: Term, *others: Term) -> Term:
    """A cell that is there and can't be read is not replaced."""
    *terms, last = list[Term]((x, y, *others))
    family = common_family(*terms, last) if last.literal is None else Family.TEXT
    result = last.read_as(family)
    for term in reversed(terms):
        result = Piece("CASE WHEN :x IS NULL THEN :z ELSE :y END", x=term.present, y=term.read_as(family), z=result)
    scale = Piece("ABS(:x)", x=result) if any(each.scale for each in (*terms, last)) else None
    return Term(family, result, x.notation if family is Family.TEXT else None, scale=scale)


def _extreme(sign: str, x: Term, y: Term, *others: Term) -> Term:
    family = common_family(x, y, *others)
    template = f"CASE WHEN :x {sign} :y THEN :x WHEN NOT :x {sign} :y THEN :y END"
    result = reduce(
        lambda one, other: Piece(template, x=one, y=other), (each.read_as(family) for each in (x, y, *others))
    )
    return Term(
        family, result, scale=Piece("ABS(:x)", x=result) if any(each.scale for each in (x, y, *others)) else None
    )


OPERATORS: Mapping[str, Callable[[Term, Term], Term]] = {
    "+": _plus,
    "-": _minus,
    "*": arithmetic.multiply,
    "/": arithmetic.divide,
    "%": arithmetic.remainder,
    "^": arithmetic.power,
    "||": texts.concatenated,
}
_BY_NAMES: Mapping[str, Callable[..., Term]] = {
    "len length": texts.length,
    "ucase upper": texts.upper,
    "lcase lower": texts.lower,
    "trim": partial(texts.trimmed, "TRIM"),
    "ltrim": partial(texts.trimmed, "LTRIM"),
    "rtrim": partial(texts.trimmed, "RTRIM"),
    "left": texts.left,
    "right": texts.right,
    "substring substr": texts.substring,
    "substring_before": texts.before,
    "substring_after": texts.after,
    "index": texts.index,
    "replace convert": texts.replaced,
    "concat": texts.concatenated,
    "tostring": lambda x: Term(Family.TEXT, x.text()),
    "val tonumber": _to_number,
    "abs": arithmetic.absolute,
    "sign": arithmetic.sign,
    "round": arithmetic.rounded,
    "floor": arithmetic.floor,
    "ceil ceiling": arithmetic.ceiling,
    "trunc": arithmetic.truncated,
    "mod": arithmetic.remainder,
    "power": arithmetic.power,
    "sqrt": lambda x: arithmetic.power(x, arithmetic.HALF),
    "exp": lambda x: arithmetic.power(arithmetic.E, x),
    "ln": arithmetic.logarithm,
    "date datevalue today": dates.date,
    "timestamp timestampvalue now": dates.timestamp,
    "year": partial(dates.part, "year"),
    "month": partial(dates.part, "month"),
    "day": partial(dates.part, "day"),
    "hours hour": partial(dates.part, "hours"),
    "minutes minute": partial(dates.part, "minutes"),
    "seconds second": partial(dates.part, "seconds"),
    "weekday": dates.weekday,
    "datediff": dates.days_between,
    "adddays": dates.add_days,
    "addmonths": dates.add_months,
    "addyears": lambda x, years: dates.add_months(x, arithmetic.multiply(years, number_literal("12"))),
    "coalesce": _first_present,
    "least": partial(_extreme, "<"),
    "greatest": partial(_extreme, ">"),
}
FUNCTIONS = {name: function for names, function in _BY_NAMES.items() for name in names.split()}


def function_named(name: str, arguments: int) -> Callable[..., Term]:
    if (function := FUNCTIONS.get(name.lower())) is None:
        hint = did_you_mean(name, FUNCTIONS)
        raise Mistake("there is no such function" + (f".{hint}" if hint else ""))
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError as error:
        raise Mistake(f"{name.lower()} has too {'many' if 'too many' in str(error) else 'few'} arguments") from None
    return function
