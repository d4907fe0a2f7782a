"""How each column is read: as a text, a number, or both. That makes a figure the same wherever the data lies."""

from dataclasses import dataclass
from functools import cached_property

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.numerals import share
from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.datasets.text import JSON, as_text, is_binary, is_number
from airflow_governance.datasets.types import blanks_as_nulls, convert
from airflow_governance.quality.notations import Family, Notation, notation_of
from airflow_governance.quality.sql import Fragment, Sql, column

SURELY_MISSING = ("", "N/A", "n/a", "N/a", "#N/A", "NULL", "null", "(null)", "NaN", "nan", "NaT", "\\N", "undefined")
"""Ways to write "missing", once the spaces around them are taken off."""
MAYBE_MISSING = ("NA", "na", "n.a.", "None", "none", "NONE", "Null", "nil", "-", "--", "?", "missing", "Missing")
"""These are also Namibia, a level of severity, or a sign."""


# PostgreSQL refuses arithmetic that overflows or underflows. This leaves out NaN and the infinities too.
_FINITE = "CASE WHEN ABS(as_written(:x)) < 1e-100 THEN 0 WHEN ABS(as_written(:x)) < 1e100 THEN as_written(:x) END"
_NOT_FINITE = """CASE WHEN ABS(as_written(:x)) < 1e100 THEN NULL WHEN as_text(:x) IN ('NaN', 'nan', '-nan') THEN 'NaN'
    WHEN :x > 0 THEN 'inf' WHEN :x < 0 THEN '-inf' END"""
_BEYOND_A_DOUBLE = "CASE WHEN ABS(CAST(:x AS DOUBLE)) > 9e15 THEN as_text(:x) END"
_ENOUGH_PADDED = 0.01


@dataclass(frozen=True)
class Reading:
    surveyed: SurveyedColumn
    type: pa.DataType
    """What the engine holds it as."""

    @classmethod
    def of(cls, surveyed: SurveyedColumn, is_in_database: bool) -> "Reading":
        type_ = surveyed.read_type if is_in_database else surveyed.type
        has_only_scalars = type_ == JSON and not is_in_database and not share(surveyed.sample.storage, r"(?s)[\[{].*")
        return cls(surveyed, pa.string() if has_only_scalars or pa.types.is_decimal256(type_) else type_)

    @property
    def name(self) -> str:
        return self.surveyed.name

    @cached_property
    def stored_as(self) -> Family:
        tests = {
            Family.TEXT: pa.types.is_string(self.type),
            Family.NUMBER: is_number(self.type),
            Family.MOMENT: pa.types.is_date(self.type) or pa.types.is_timestamp(self.type),
            Family.FLAG: pa.types.is_boolean(self.type),
        }
        return next((family for family, holds in tests.items() if holds), Family.OPAQUE)

    @cached_property
    def notation(self) -> Notation | None:
        """For text, what else it may stand for. The sample only proposes that, and all rows decide it."""
        is_readable = self.stored_as is Family.TEXT and not self.surveyed.has_unclear_points
        found = notation_of(self._sample) if is_readable else None
        return None if found and found.family is Family.NUMBER and self.is_padded else found

    @property
    def family(self) -> Family:
        return self.notation.family if self.notation else self.stored_as

    @cached_property
    def is_padded(self) -> bool:
        """Whether its numbers start with zeros, as those of codes do."""
        return self.share(r"[^\d.,]*0\d.*") >= _ENOUGH_PADDED

    def share(self, pattern: str) -> float:
        """How much of the sample matches, but for the spellings of "missing"."""
        return share(self._sample, pattern)

    @cached_property
    def _sample(self) -> pa.Array:
        texts = as_text(self.surveyed.sample)
        return texts.filter(pc.invert(pc.is_in(pc.utf8_trim(texts, " "), pa.array(SURELY_MISSING + MAYBE_MISSING))))

    def stored(self, values: pa.Array) -> pa.Array:
        """A batch's values as DuckDB gets them."""
        values = convert(values, self.surveyed.read_type)
        if values.type != self.type:
            values = convert(blanks_as_nulls(values), self.type)
        if self.stored_as is Family.OPAQUE:
            return values.cast(pa.binary()) if is_binary(self.type) else as_text(values)
        if pa.types.is_timestamp(self.type):
            return values.cast(pa.timestamp(self.type.unit))
        return values.cast(pa.float32()) if pa.types.is_float16(self.type) else values

    @property
    def value(self) -> Fragment:
        """What is equal for equal cells, and null for an empty one."""
        template = {Family.TEXT: "NULLIF(as_text(:x), '')", Family.OPAQUE: "as_comparable(:x)"}
        return Sql(template.get(self.stored_as, ":x"), x=column(self.name))

    def text(self, value: Fragment) -> Sql:
        """The value as text. A number has one only where a double doesn't hold it."""
        of_number = _NOT_FINITE if pa.types.is_floating(self.type) else _BEYOND_A_DOUBLE
        template = {
            Family.TEXT: ":x",
            Family.NUMBER: of_number,
            Family.FLAG: "as_text(CASE WHEN :x THEN 'true' WHEN NOT :x THEN 'false' END)",
        }
        return Sql(template.get(self.stored_as, "as_text(NULL)"), x=value)

    def number(self, value: Fragment) -> Sql:
        """The value as a double, which is null unless it is of the `family`. A moment is in seconds since 1970."""
        if self.notation:
            return self.notation.number(value)
        exact = "CAST(:x AS DOUBLE)" if pa.types.is_integer(self.type) else "as_written(:x)"
        template = {
            Family.NUMBER: _FINITE if pa.types.is_floating(self.type) else exact,
            Family.MOMENT: "seconds(:x)",
            Family.FLAG: "CASE WHEN :x IS NOT NULL THEN 1 END",
        }
        return Sql(template.get(self.stored_as, "CAST(NULL AS DOUBLE)"), x=value)
