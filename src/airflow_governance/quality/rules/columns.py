"""A column as a value in a rule. It means the same whether it is stored with its type or as text."""

import pyarrow as pa

from airflow_governance.classify.patterns import DATE
from airflow_governance.datasets.text import as_text
from airflow_governance.quality.notations import UNCLEAR_NUMBER, Family, Notation
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.terms import Term

_NEARLY_ALL, _HALF = 0.95, 0.5
_HINTS = {
    Family.MOMENT: "The dates in {!r} have no format that is certain. Give it, as in datevalue(x, 'DD/MM/YYYY'), "
    "or for a spreadsheet's serial numbers write adddays('1899-12-30', x).",
    Family.NUMBER: "The numbers in {!r} have no form that is certain. Give the decimal mark, as in val(x, ',').",
}
_GROUPED_NUMBER = r" *[-+]?[$€£]? ?\d[\d,.]*(?: ?[%€])? *"


def column_term(reading: Reading) -> Term:
    value, type_, family = Piece("(:x)", x=reading.value), reading.type, reading.stored_as
    if family is Family.TEXT and not reading.surveyed.filled:
        return Term(family, value, is_column=True, is_empty=True)
    if family is Family.TEXT:
        notation = _notation(reading)
        certain = notation.family if notation else None
        hints = {each: hint.format(reading.name) for each, hint in _HINTS.items() if each is not certain}
        return Term(family, value, notation or _lookalike(reading), is_column=True, hints=hints)
    if family is Family.NUMBER:
        written = None if pa.types.is_floating(type_) else Piece("as_text(:x)", x=value)
        return Term(family, Piece("(:x)", x=reading.number(value)), written=written, is_column=True)
    if family is Family.MOMENT:
        return Term(family, Piece("round_down(seconds(:x))", x=value), is_column=True)
    if family is Family.FLAG:
        return Term(family, Piece("CASE WHEN :x THEN 1 WHEN NOT :x THEN 0 END", x=value), is_column=True)
    if type_ == pa.uuid() or pa.types.is_time(type_) or pa.types.is_duration(type_):
        return Term(Family.TEXT, Piece("as_text(:x)", x=value), is_column=True)
    return Term(family, value, is_column=True)


def _notation(reading: Reading) -> Notation | None:
    found, sample = reading.notation, as_text(reading.surveyed.sample)
    if found is None:
        return None
    plain = Notation(found.family)
    # Among values that are faulty in several ways, one more way is no notation.
    return found if found.fit(sample) >= min(_NEARLY_ALL, 2 * plain.fit(sample)) else plain


def _lookalike(reading: Reading) -> Notation | None:
    """Dates and amounts that can't be read must not be put in the order of their characters."""
    if reading.share(DATE) > _HALF:
        return Notation(Family.MOMENT)
    return UNCLEAR_NUMBER if reading.share(_GROUPED_NUMBER) > _HALF and not reading.is_padded else None
