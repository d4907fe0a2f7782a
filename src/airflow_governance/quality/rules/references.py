"""Whether a value is in a column of another dataset, or of the same one."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_REFERENCE_BYTES, MAX_REFERENCE_VALUES
from airflow_governance.quality.engine import Engine, Rows
from airflow_governance.quality.notations import Family
from airflow_governance.quality.patterns import Unportable
from airflow_governance.quality.rules.comparisons import common_family
from airflow_governance.quality.rules.pieces import Piece
from airflow_governance.quality.rules.terms import EXACT_BELOW, Term, double
from airflow_governance.quality.sql import Sql

MOST_SENT = 2_000
"""So many values go to the database that holds the rows. With more, the rows come to DuckDB."""

_IS_EXACT = "ABS(:number) < :exact"
_KEYS = f"""SELECT DISTINCT CASE WHEN {_IS_EXACT} THEN :number END AS number,
    CASE WHEN {_IS_EXACT} THEN NULL ELSE :text END AS text FROM source LIMIT :most"""
_NO_NUMBER, _NO_TEXT = Piece("CAST(NULL AS DOUBLE)"), Piece("as_text(NULL)")


@dataclass(frozen=True)
class Reference:
    column: Term
    engine: Engine
    fallback: Callable[[], Engine]

    def run(self, select: Sql) -> Rows:
        try:
            return self.engine.run(select)
        except Unportable:
            return self.fallback().run(select)


def in_reference(x: Term, reference: Reference) -> Piece:
    """A subquery would be simpler, but PostgreSQL runs a large one again for each row."""
    family = common_family(x, reference.column)
    keys = reference.run(Sql(_KEYS, most=MAX_REFERENCE_VALUES + 1, **_parts(reference.column, family)))
    numbers = [float(number) for number, _ in keys if number is not None]
    texts = [text for _, text in keys if text is not None]
    if len(keys) > MAX_REFERENCE_VALUES or sum(map(len, texts)) > MAX_REFERENCE_BYTES:
        raise UsageError(
            f"The reference column has more than {MAX_REFERENCE_VALUES:,} different values or "
            f"{MAX_REFERENCE_BYTES >> 20} MiB of them, which is the limit. Join the tables in a Query instead."
        )
    parts = _parts(x, family)
    as_number, as_text = _among(parts["number"], numbers, "among_numbers"), _among(parts["text"], texts, "among_texts")
    return Piece(f"CASE WHEN {_IS_EXACT} THEN :a ELSE :b END", (), a=as_number, b=as_text, **parts)


def _parts(term: Term, family: Family) -> dict[str, Piece]:
    """A value is known by its number where a double holds it, and otherwise by its text."""
    if family is Family.TEXT:
        return {"number": _NO_NUMBER, "text": term.text(), "exact": double(EXACT_BELOW)}
    return {"number": term.read_as(family), "text": term.exact_text or _NO_TEXT, "exact": double(EXACT_BELOW)}


def _among(x: Piece, values: Sequence[float] | Sequence[str], function: str) -> Piece:
    if not values:
        return Piece("NULLIF(:x IS NULL, TRUE)", x=x)
    if len(values) > MOST_SENT or sum(len(str(each)) for each in values) > 100 * MOST_SENT:
        return Piece(f"{function}(:x, :items)", x=x, items=json.dumps(values, ensure_ascii=False))
    return Piece("(:x IN (:items))", x=x, items=[each if isinstance(each, str) else double(each) for each in values])
