"""Generalization. A value that can't be read becomes null, and never passes as it is."""

from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal, Self

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, model_validator

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import as_text, is_number, joined
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

_YEAR = r"(?:18|19|20)\d\d"
_YEAR_FIRST = rf"^\s*(?P<year>{_YEAR})[-/.]?(?P<month>0[1-9]|1[0-2])[-/.]?(?P<day>[0-2]\d|3[01])(?:\D|$)"
_YEAR_ANYWHERE = rf"(?:^|\D)(?P<year>{_YEAR})(?:\D|$)"
_NUMBER = r"^\s*\+?(?P<number>-?\d{1,30}(?:[.,]\d+)?)\s*$"
_PARAMETERS_BY_NATURE: dict[Nature, dict[str, str | int]] = {
    Nature.DATE: {"to": "year"},
    Nature.POSTAL_CODE: {"prefix": 3},
    Nature.COORDINATE: {"decimals": 1},
}
_AS_COARSE_AS_THE_DEFAULTS = r"^(?:\d{4}-01-01(?: 00:00:00Z?)?|.{0,3}|-?\d{1,3}\.\d0*)$"
_LEAST_HIDDEN = 2


class Generalize(Mask):
    """Makes a value coarser. By default a date to its year, a postal code to 3 characters, a position to 0.1°."""

    name = "generalize"
    keeps = ("order",)

    to: Literal["year", "month", "day"] | None = Field(
        default=None, description="Moves a date to the start of this period."
    )
    prefix: int | None = Field(
        default=None, ge=1, le=1000, description="How many characters stay. The last two never do."
    )
    decimals: int | None = Field(
        default=None, ge=-15, le=15, description="Rounds a number: 1 to tenths, -3 to thousands."
    )

    @model_validator(mode="after")
    def _has_one_parameter_at_most(self) -> Self:
        if len(self.model_dump(exclude_none=True)) > 1:
            raise ValueError("generalize takes only one of to, prefix and decimals")
        return self

    def fitted(self, type_: pa.DataType, nature: Nature) -> Self:
        is_date = pa.types.is_date(type_) or pa.types.is_timestamp(type_)
        if not (is_date or is_number(type_) or pa.types.is_string(type_)):
            raise ValueError(f"generalize takes dates, numbers and text, not {type_}")
        if is_date and self.decimals is not None:
            raise ValueError("a date has no decimals: use `to`")
        if self.model_dump(exclude_none=True):
            return self
        parameters = _PARAMETERS_BY_NATURE.get(Nature.DATE if is_date else nature)
        if parameters is None:
            raise ValueError(
                "say how, as in {generalize: {to: year}}, {generalize: {prefix: 3}} or {generalize: {decimals: 0}}"
            )
        return self.model_copy(update=parameters)

    @property
    def gives_text(self) -> bool:
        return self.prefix is not None

    @property
    def disclosure(self) -> float:
        return ("year", "month", "day").index(self.to) if self.to else self.prefix or self.decimals or 0

    def bind(self, subkeys: Subkeys) -> Transform:
        return self._start_of_period if self.to else self._prefix if self.prefix else self._rounded

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), _AS_COARSE_AS_THE_DEFAULTS)).as_py())

    def _start_of_period(self, values: pa.Array) -> pa.Array:
        if pa.types.is_temporal(values.type):
            local = pc.local_timestamp(values) if getattr(values.type, "tz", None) else values
            start = pc.floor_temporal(local, unit=self.to)
            if local is values:
                return start
            return pc.assume_timezone(start, values.type.tz, ambiguous="earliest", nonexistent="latest")
        texts = as_text(values)
        parts = pc.extract_regex(texts, _YEAR_FIRST)
        year, month, day = (pc.struct_field(parts, part) for part in ("year", "month", "day"))
        if self.to == "year" and year.null_count > texts.null_count:
            # Only the year of 03/04/1983 is certain.
            year = pc.coalesce(year, pc.struct_field(pc.extract_regex(texts, _YEAR_ANYWHERE), "year"))
        start = joined(year, "01" if self.to == "year" else month, day if self.to == "day" else "01", separator="-")
        if not is_number(values.type):
            return start
        is_bare_year = pc.equal(pc.binary_length(texts), 4)
        return pc.if_else(is_bare_year, year, pc.replace_substring(start, "-", "")).cast(values.type)

    def _prefix(self, values: pa.Array) -> pa.Array:
        # A postal code that lost its leading zero would otherwise show one digit more than the others.
        shortened = pc.utf8_slice_codeunits(pc.utf8_trim_whitespace(as_text(values)), 0, -_LEAST_HIDDEN)
        return pc.utf8_slice_codeunits(shortened, 0, self.prefix)

    def _rounded(self, values: pa.Array) -> pa.Array:
        if pa.types.is_floating(values.type):
            # Adding zero turns -0.0 into 0.0, which would tell the side of the equator.
            rounded = pc.round(values.cast(pa.float64()), self.decimals, "half_towards_infinity")
            return pc.add(rounded, 0.0).cast(values.type)
        numbers = pc.struct_field(pc.extract_regex(as_text(values), _NUMBER), "number").dictionary_encode()
        step, context = Decimal(1).scaleb(-(self.decimals or 0)), Context(prec=60, rounding=ROUND_HALF_UP)
        texts = [
            format(context.plus(context.quantize(Decimal(number.replace(",", ".")), step)), "f")
            for number in numbers.dictionary.to_pylist()
        ]
        if pa.types.is_integer(values.type):
            texts = [text.partition(".")[0] for text in texts]
        return pa.array(texts, pa.string()).take(numbers.indices).cast(values.type)
