"""What looks wrong in a column that no one has written rules for. Each function proposes one check, if it applies.

A fault is rare by definition, so each applies only where nearly all of the column agrees.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

import pyarrow as pa

from airflow_governance.classify import Nature
from airflow_governance.model.quality import Flaw
from airflow_governance.model.statistics import ValueType
from airflow_governance.quality.checks import Check
from airflow_governance.quality.disclosure import AMOUNT_FORMAT
from airflow_governance.quality.notations import Family
from airflow_governance.quality.outliers import beyond_a_gap
from airflow_governance.quality.sql import Sql
from airflow_governance.quality.subjects import Subject

_LEAST_CELLS, _LEAST_DISTINCT, _LEAST_LEVELS = 20, 10, 5
_ALL_BUT_A_FEW, _NEARLY_ALL, _MOSTLY, _HALF = 0.99, 0.95, 0.8, 0.5
_YEAR_9999 = 253_370_764_800
"""In seconds. It stands for "no end"."""
_MOST_CATEGORIES, _LONGEST_CATEGORY = 1000, 100

_DIMENSIONS = re.compile("9+(?: ?a ?9+)+")
_RARER_SPELLINGS = """:value IN (SELECT v FROM (
    SELECT v, ROW_NUMBER() OVER (PARTITION BY without_case(without_spaces(v)) ORDER BY n DESC, v) AS place
    FROM (SELECT :value AS v, COUNT(*) AS n FROM source GROUP BY 1) AS grouped
) AS spellings WHERE place > 1)"""


class Proposal(NamedTuple):
    description: str
    condition: Sql
    known: int | None = None


def checks_for(subject: Subject) -> list[Check]:
    proposals = {flaw: propose(subject) for flaw, propose in _PROPOSERS.items()} if subject.measures.filled else {}
    name = subject.measures.reading.name
    return [
        Check(flaw, name, each.description, each.condition, known=each.known)
        for flaw, each in proposals.items()
        if each
    ]


def _wrong_class(subject: Subject) -> Proposal | None:
    found, reading = subject.role.data_class, subject.measures.reading
    # Names and places have too many forms for a shape to rule one out.
    if not (found and found.shape and (found.is_custom or found.nature is Nature.IDENTIFIER)):
        return None
    if reading.family not in (Family.TEXT, Family.NUMBER) or reading.share(found.shape) < _HALF:
        return None
    is_text = reading.stored_as is Family.TEXT
    if not is_text and not pa.types.is_integer(reading.type):
        return None
    text = subject.sql(":text" if is_text else "as_text(:value)")
    condition = subject.sql(":present AND NOT matches(:written, :shape)", written=text, shape=found.shape)
    return Proposal(f"not of the class {found.name}", condition)


def _wrong_type(subject: Subject) -> Proposal | None:
    measures = subject.measures
    if not measures.is_typed or (subject.role.is_code and measures.parsed < _ALL_BUT_A_FEW * measures.present):
        return None
    wanted = {Family.NUMBER: "a finite number", Family.MOMENT: "a valid date"}.get(measures.reading.family)
    condition = subject.sql(":present AND :number IS NULL")
    return Proposal(f"not {wanted or 'true or false'}", condition, measures.present - measures.parsed)


def _wrong_format(subject: Subject) -> Proposal | None:
    measures = subject.measures
    if measures.inferred_type is not ValueType.TEXT or not measures.formats or measures.present < _LEAST_CELLS:
        return None
    usual = measures.formats[0]
    if usual.cells < _NEARLY_ALL * measures.present or usual.distinct < _LEAST_DISTINCT:
        return None
    # Words have any length, and a number that is not padded with zeros grows.
    form = re.escape(usual.text)
    if re.fullmatch("A?a{3,}", usual.text) or subject.role.varies_by_country:
        return None
    if (
        (AMOUNT_FORMAT.fullmatch(usual.text) or _DIMENSIONS.fullmatch(usual.text))
        and not measures.reading.is_padded
        and not subject.role.is_postal_code
    ):
        form = "-?" + "-?9[9,.]*".join(map(re.escape, re.split("9[9,.]*", usual.text)))
    form += "(?:-9999)?" * subject.role.is_postal_code
    is_flawless = usual.cells == measures.filled
    condition = subject.sql(":present AND NOT matches(format_of(:text), :form)", form=form)
    return Proposal("not in the format of the others", condition, 0 if is_flawless else None)


def _outliers(subject: Subject) -> Proposal | None:
    measures, numbers = subject.measures, subject.measures.numbers
    if not (numbers and measures.is_typed) or subject.role.is_code:
        return None
    if numbers.cells < _LEAST_CELLS or measures.distinct < _LEAST_LEVELS:
        return None
    condition, known = beyond_a_gap(subject.sql(":number"), numbers)
    if measures.reading.family is Family.MOMENT:
        condition = subject.sql("(:far) AND :number < :no_end", far=condition, no_end=_YEAR_9999)
    return Proposal("far from all the others", condition, known)


def _duplicates(subject: Subject) -> Proposal | None:
    measures = subject.measures
    # Amounts, times, names and prose repeat by chance. So do postal codes, and foreign keys are meant to.
    is_unexplained = subject.role.data_class is None and measures.inferred_type is ValueType.TEXT
    is_key = subject.role.is_code or (is_unexplained and measures.reading.share(r"\S*\d\S*") >= _NEARLY_ALL)
    if not is_key or subject.role.is_reference or subject.role.is_postal_code or measures.present < _LEAST_CELLS:
        return None
    # A code may be that of something else, such as the product of an order.
    kind = subject.role.data_class.name if subject.role.data_class else "code"
    is_the_id = kind == "key" and measures.reading.name.lower() == "id"
    needed = _MOSTLY if is_the_id else _ALL_BUT_A_FEW if kind == "code" else _NEARLY_ALL
    if measures.distinct_present < needed * measures.present:
        return None
    condition = subject.sql(":present AND ROW_NUMBER() OVER (PARTITION BY :value) > 1")
    return Proposal("a repeat in a nearly unique column", condition, measures.present - measures.distinct_present)


def _missing_values(subject: Subject) -> Proposal | None:
    measures = subject.measures
    if measures.present < _NEARLY_ALL * measures.rows:
        return None
    return Proposal("missing in a nearly full column", subject.sql("NOT :present"), measures.rows - measures.present)


def _mixed_missing(subject: Subject) -> Proposal | None:
    measures = subject.measures
    by_frequency = sorted(measures.placeholders, key=lambda text: (-measures.placeholders[text], text))
    # The right way is null, or else the most common one.
    others = by_frequency[0 if measures.filled < measures.rows else 1 :]
    if not others:
        return None
    condition = subject.sql("without_spaces(:text) IN (:others)", others=others)
    return Proposal('another spelling of "missing"', condition, sum(measures.placeholders[text] for text in others))


def _mixed_case(subject: Subject) -> Proposal | None:
    measures, description = subject.measures, "capitalised or spaced unlike the others"
    if measures.inferred_type is not ValueType.TEXT or not measures.lengths:
        return None
    if measures.distinct <= min(_MOST_CATEGORIES, measures.filled / 2) and measures.lengths.max <= _LONGEST_CATEGORY:
        # Two spellings of one word have formats that differ in the same way, unless the letters are not ASCII.
        plain = {each.text.strip().lower(): each.cells for each in measures.formats if "x" not in each.text}
        is_flawless = sum(plain.values()) == measures.filled
        return Proposal(description, subject.sql(f":present AND {_RARER_SPELLINGS}"), 0 if is_flawless else None)
    for usual, other, letters in (("A", "a", "a-z"), ("a", "A", "A-Z")):
        cased = [each for each in measures.formats if usual in each.text and other not in each.text]
        if sum(each.cells for each in cased) >= max(_NEARLY_ALL * measures.present, _LEAST_CELLS):
            is_flawless = sum(each.cells for each in cased) == measures.filled
            # Among abbreviations such as NY, a name that is written out is not in the wrong case.
            written_out = "|.{4,}" if usual == "A" and len(cased[0].text) < 4 else ""
            condition = subject.sql(":present AND NOT matches(:text, :form)", form=f"[^{letters}]*{written_out}")
            return Proposal(description, condition, 0 if is_flawless else None)
    return None


_PROPOSERS: Mapping[Flaw, Callable[[Subject], Proposal | None]] = {
    Flaw.WRONG_CLASS: _wrong_class,
    Flaw.WRONG_TYPE: _wrong_type,
    Flaw.WRONG_FORMAT: _wrong_format,
    Flaw.OUTLIERS: _outliers,
    Flaw.DUPLICATES: _duplicates,
    Flaw.MISSING_VALUES: _missing_values,
    Flaw.MIXED_MISSING: _mixed_missing,
    Flaw.MIXED_CASE: _mixed_case,
}
