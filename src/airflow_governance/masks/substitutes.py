"""Masks that write something with no relation to the value."""

import math
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import Field, FiniteFloat, model_validator

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import JSON, as_json, as_text, is_number
from airflow_governance.masks.arrays import with_nulls_of
from airflow_governance.masks.dates import is_date
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

_EPOCH = date(1970, 1, 1)
_MOST_STEPS = 2**63


class Replace(Mask):
    """Writes one value in place of all. The column keeps its type if that can hold the value, or else becomes text."""

    name = "replace"
    keeps = ("type",)

    value: str | bool | int | FiniteFloat | None = Field(
        default=None, description="Without one it is `0`, `false`, `1970-01-01` or `REDACTED`, as the type allows."
    )

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        return self._knowing(type_)

    @property
    def gives_text(self) -> bool:
        return self._type is not None and pa.types.is_string(self._constant(self._type).type)

    def bind(self, subkeys: Subkeys) -> Transform:
        def replace(values: pa.Array) -> pa.Array:
            constant = self._constant(self._type or values.type)
            if pa.types.is_string(values.type) or pa.types.is_string(constant.type):
                constant = as_text(constant)
            elif values.type == JSON:
                constant = as_json(constant)
            return with_nulls_of(values, constant.take(np.zeros(len(values), np.int32)))

        return replace

    def is_output(self, values: pa.Array) -> bool:
        return values[:1].equals(self._constant(values.type)) and len(pc.unique(as_text(values))) == 1

    def _constant(self, type_: pa.DataType) -> pa.Array:
        usual = 0 if is_number(type_) or pa.types.is_boolean(type_) else str(_EPOCH) if is_date(type_) else "REDACTED"
        value = usual if self.value is None else self.value
        if type_ == JSON:
            return as_json(pa.array([value]))
        text = pa.array([str(value).lower() if isinstance(value, bool) else str(value)])
        with suppress(pa.ArrowException):
            # A text with no zone is cast only to a timestamp with none.
            return (text.cast(pa.timestamp(type_.unit)) if pa.types.is_timestamp(type_) else text).cast(type_)
        return text


class Random(Mask):
    """Writes a number or a date that is drawn evenly from a range, anew for each row and run."""

    name = "random"
    takes = ("numbers", "dates", "text")
    keeps = ("type",)

    min: int | FiniteFloat | str | None = Field(default=None, description="The lowest number, or the first date.")
    max: int | FiniteFloat | str | None = Field(default=None, description="The highest number, or the last date.")
    decimals: int | None = Field(
        default=None, ge=0, le=15, description="How many places. Without it, as many as `min` or `max` has."
    )

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min is not None or self.max is not None:
            self._steps()
        return self

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        self._steps()
        is_for_dates = isinstance(self.min, str)
        if not pa.types.is_string(type_) and is_for_dates != is_date(type_):
            raise ValueError(f"the range of `random` is of {'dates' if is_for_dates else 'numbers'}, not of {type_}")
        most_places = 0 if pa.types.is_integer(type_) else type_.scale if pa.types.is_decimal(type_) else math.inf
        if self._places > most_places:
            raise ValueError(f"the range of `random` has more decimals than {type_}")
        return self

    def bind(self, subkeys: Subkeys) -> Transform:
        lowest, highest = self._steps()

        def draw(values: pa.Array) -> pa.Array:
            steps = pa.array(np.random.default_rng().integers(lowest, highest, len(values), endpoint=True))
            if isinstance(self.min, str):
                drawn = steps.cast(pa.int32()).cast(pa.date32())
            else:
                drawn = steps.cast(pa.decimal128(38)).view(pa.decimal128(38, self._places))
            # Arrow's cast of a decimal to a float is not the nearest float.
            drawn = drawn if is_date(values.type) else as_text(drawn)
            return with_nulls_of(values, drawn.cast(pa.string() if values.type == JSON else values.type)).cast(
                values.type
            )

        return draw

    @property
    def _places(self) -> int:
        floats = (Decimal(str(each)) for each in (self.min, self.max) if isinstance(each, float))
        written = max([0, *(-int(each.as_tuple().exponent) for each in floats)])
        return written if self.decimals is None else self.decimals

    def _steps(self) -> tuple[int, int]:
        """The ends of the range, in days or in units of the last decimal place."""
        if self.min is None or self.max is None or isinstance(self.min, str) != isinstance(self.max, str):
            raise ValueError("`random` needs two numbers or two dates, as in {random: {min: 18, max: 90}}")
        if isinstance(self.min, str):
            try:
                lowest, highest = ((date.fromisoformat(str(each)) - _EPOCH).days for each in (self.min, self.max))
            except ValueError:
                raise ValueError("a date for `random` is written as 1990-12-31") from None
        else:
            low, high = (Decimal(str(each)).scaleb(self._places) for each in (self.min, self.max))
            lowest, highest = math.ceil(low), math.floor(high)
        if not -_MOST_STEPS <= lowest < highest < _MOST_STEPS:
            raise ValueError("`min` has to be below `max`, and each can have 18 digits")
        return lowest, highest
