"""Generalization. A value that can't be read becomes null, and never passes as it is."""

import math
import re
from bisect import bisect_right
from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal
from functools import partial
from itertools import pairwise
from typing import Literal, Self, get_args

import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, FiniteFloat, model_validator

from airflow_governance.classify import Nature
from airflow_governance.datasets.numerals import bare_amounts
from airflow_governance.datasets.text import JSON, as_text, is_number, joined
from airflow_governance.masks.arrays import change_where, each_distinct
from airflow_governance.masks.dates import date_parts, is_date
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

Period = Literal["decade", "year", "quarter", "month", "day"]

_NUMBER = r"^\s*\+?(?P<number>-?\d{1,30}(?:[.,]\d+)?|-?\d(?:[.,]\d+)?[eE][+-]?0*[12]?\d)\s*$"
_GROUPED = (
    (",", r"(?:(?:,\d{3})+\.\d+|(?:,\d{3}){2,})"),
    (r"\.", r"(?:(?:\.\d{3})+,\d+|(?:\.\d{3}){2,})"),
    ("[ '\u00a0\u202f]", "(?:[ '\u00a0\u202f]\\d{3})+(?:[.,]\\d+)?"),
)
"""A mark between thousands, and what follows the first digits where it can be nothing else."""
_THOUSANDS_OR_DECIMALS = re.compile(r"-?[1-9]\d{0,2},\d{3}")
_EXACT = Context(prec=60, rounding=ROUND_HALF_UP)
_PARAMETERS_BY_NATURE: dict[Nature, dict[str, str | int]] = {
    Nature.DATE: {"to": "year"},
    Nature.POSTAL_CODE: {"prefix": 3},
    Nature.COORDINATE: {"decimals": 1},
}
_AS_COARSE_AS_THE_DEFAULTS = r"^(?:\d{4}-01-01(?: 00:00:00Z?)?|.{0,3}|-?\d{1,3}\.\d0*)$"
_LEAST_HIDDEN = 2
_MONTHS = pa.array(f"{month:02}" for month in range(1, 13))
_QUARTERS = _MONTHS.take([month // 3 * 3 for month in range(12)])


class Generalize(Mask):
    """Makes a value coarser. By default a date to its year, a postal code to 3 characters, a position to 0.1°."""

    name = "generalize"
    takes = ("dates", "numbers", "text")
    keeps = ("joins", "order")

    to: Period | None = Field(
        default=None, description="Moves a date to the start of its `decade`, `year`, `quarter`, `month` or `day`."
    )
    prefix: int | None = Field(
        default=None, ge=1, le=1000, description="How many characters stay. The last two never do."
    )
    decimals: int | None = Field(
        default=None, ge=-15, le=15, description="Rounds a number: 1 to tenths, -3 to thousands."
    )
    band: int | FiniteFloat | None = Field(
        default=None, ge=1e-15, le=1e15, description="Moves a number down to a multiple of this."
    )
    bands: tuple[int | FiniteFloat, ...] | None = Field(
        default=None,
        strict=False,
        min_length=1,
        description="Where bands start: `[18, 65]` writes `<18`, `18 to <65` or `>=65`.",
    )

    @model_validator(mode="after")
    def _has_one_parameter_at_most(self) -> Self:
        if len(self.model_dump(exclude_none=True)) > 1:
            raise ValueError("generalize takes only one of to, prefix, decimals, band and bands")
        if any(low >= high for low, high in pairwise(self.bands or ())):
            raise ValueError("`bands` have to rise")
        return self

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        if is_date(type_) and (self.decimals is not None or self.band or self.bands):
            raise ValueError("a date has no decimals or bands: use `to`")
        if self.model_dump(exclude_none=True):
            return self
        parameters = _PARAMETERS_BY_NATURE.get(Nature.DATE if is_date(type_) else nature)
        if parameters is None:
            raise ValueError(
                "say how, as in {generalize: {to: year}}, {generalize: {prefix: 3}} or {generalize: {decimals: 0}}"
            )
        return self.model_copy(update=parameters)

    @property
    def gives_text(self) -> bool:
        return bool(self.prefix or self.bands)

    @property
    def disclosure(self) -> float:
        if self.band or self.bands:
            narrowest = min((high - low for low, high in pairwise(self.bands or ())), default=self.band or math.inf)
            return -math.log10(narrowest)
        return get_args(Period).index(self.to) if self.to else self.prefix or self.decimals or 0

    def bind(self, subkeys: Subkeys) -> Transform:
        if self.band or self.bands:
            return self._labelled if self.bands else self._banded
        return self._start_of_period if self.to else self._prefix if self.prefix else self._rounded

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring_regex(as_text(values), _AS_COARSE_AS_THE_DEFAULTS)).as_py())

    def _start_of_period(self, values: pa.Array) -> pa.Array:
        if is_date(values.type):
            local = pc.local_timestamp(values) if getattr(values.type, "tz", None) else values
            start = pc.floor_temporal(local, *((10, "year") if self.to == "decade" else (1, self.to)))
            if local is values:
                return start
            return pc.assume_timezone(start, values.type.tz, ambiguous="earliest", nonexistent="latest")
        texts = as_text(values)
        year, month, day = date_parts(texts).values()
        if self.to == "decade":
            year = pc.utf8_replace_slice(year, 3, 4, "0")
        if self.to == "quarter":
            month = _QUARTERS.take(pc.index_in(month, _MONTHS))
        month = "01" if self.to in ("decade", "year") else month
        start = joined(year, month, day if self.to == "day" else "01", separator="-")
        if not is_number(values.type) and values.type != JSON:
            return start
        is_bare_year = pc.and_(pc.equal(pc.binary_length(texts), 4), start.is_valid())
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
        step = Decimal(1).scaleb(-(self.decimals or 0))
        return self._recomputed(values, lambda number: _EXACT.quantize(number, step))

    def _banded(self, values: pa.Array) -> pa.Array:
        width = Decimal(str(self.band))
        return self._recomputed(values, lambda number: _EXACT.multiply(math.floor(_EXACT.divide(number, width)), width))

    def _labelled(self, values: pa.Array) -> pa.Array:
        starts = [Decimal(str(each)) for each in self.bands or ()]
        labels = [f"<{starts[0]}", *(f"{low} to <{high}" for low, high in pairwise(starts)), f">={starts[-1]}"]
        return self._each_number(values, lambda number: labels[bisect_right(starts, number)])

    def _recomputed(self, values: pa.Array, compute: Callable[[Decimal], Decimal]) -> pa.Array:
        texts = self._each_number(values, lambda number: format(_EXACT.plus(compute(number)), "f"))
        if pa.types.is_integer(values.type):
            texts = pc.replace_substring_regex(texts, r"\..*", "")
        return texts.cast(values.type)

    def _each_number(self, values: pa.Array, write: Callable[[Decimal], str]) -> pa.Array:
        # 52,499 is a position where tenths are asked for, and may be a salary anywhere else.
        has_fractions = self.disclosure > 0

        def written(number: str) -> str | None:
            is_unclear = not has_fractions and _THOUSANDS_OR_DECIMALS.fullmatch(number)
            return None if is_unclear else write(Decimal(number.replace(",", ".")))

        texts = as_text(values) if is_number(values.type) else _ungrouped(bare_amounts(as_text(values)))
        return each_distinct(pc.struct_field(pc.extract_regex(texts, _NUMBER), "number"), written)


def _ungrouped(texts: pa.Array) -> pa.Array:
    for mark, rest in _GROUPED:
        is_grouped = pc.match_substring_regex(texts, rf"^\s*[+-]?[1-9]\d{{0,2}}{rest}\s*$")
        texts = change_where(texts, is_grouped, partial(pc.replace_substring_regex, pattern=mark, replacement=""))
    return texts
