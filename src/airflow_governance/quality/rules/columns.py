"""A column as a value in a rule. It means the same whether it is stored with its type or as text."""

import pyarrow as pa

from airflow_governance.classify.patterns import DATE
from airflow_governance.datasets.text import as_text
from airflow_governance.quality.notations import Family, Notation
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.terms import Term

_NEARLY_ALL, _HALF = 0.95, 0.5
_GROUPED_NUMBER = r" *[-+]?[$€£]? ?\d[\d,.]*(?: ?[%€])? *"


def column_term(reading: Reading) -> Term:
    value, type_, family = Piece("(:x)", x=reading.value), reading.type, reading.stored_as
    if family is Family.TEXT:
        return Term(family, value, _notation(reading), is_column=True)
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
    found = reading.notation
    if found is None:
        # Dates and amounts that can't be read must not be put in the order of their characters.
        if reading.share(DATE) > _HALF:
            return Notation(Family.MOMENT)
        return Notation(Family.NUMBER) if reading.share(_GROUPED_NUMBER) > _HALF and not reading.is_padded else None
    plain, sample = Notation(found.family), as_text(reading.surveyed.sample)
    # Among values that are faulty in several ways, one more way is no notation.
    return found if found.fit(sample) >= min(_NEARLY_ALL, 2 * plain.fit(sample)) else plain
