"""Dates moved by a secret number of days for each person. One that can't be moved becomes null."""

import hashlib
from datetime import date, datetime, timedelta
from typing import Annotated, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pydantic import AfterValidator, Field

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import as_text, joined
from airflow_governance.datasets.types import blanks_as_nulls
from airflow_governance.masks.arrays import each_distinct
from airflow_governance.masks.canonical import canonical
from airflow_governance.masks.dates import is_date
from airflow_governance.masks.hashing import digests
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Deterministic, Transform

_ISO = r"^(?P<day>\d{4}-\d\d-\d\d)(?P<time>(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d(?::?\d\d)?)?)?)$"
_REAL_YEARS = range(1200, 2900)
"""Everyone knows a placeholder such as 9999-12-31, so to move it would show the person's shift."""


def _writes_a_whole_date(format_: str) -> str:
    example = datetime(2001, 2, 3)
    try:
        is_whole = datetime.strptime(example.strftime(format_), format_) == example
    except ValueError:
        is_whole = False
    if not is_whole:
        raise ValueError("`format` needs a year, a month and a day, as in '%d/%m/%Y'")
    return format_


class ShiftDate(Deterministic):
    """Moves all of a person's dates by the same whole days, in every table and run."""

    name = "shift_date"
    takes = ("dates", "text", "integers")
    keeps = ("type", "intervals")

    per: str | None = Field(default=None, description="The column that tells people apart. It is required.")
    days: int = Field(default=365, ge=1, le=36_500, description="The most days to move, either way. It is never 0.")
    format: Annotated[str, AfterValidator(_writes_a_whole_date)] | None = Field(
        default=None, description="How text that is not ISO 8601 is written, as for `strptime`: `'%d/%m/%Y'`."
    )

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        if not self.per:
            raise ValueError("say whose dates move together, as in {shift_date: {per: patient_id}}")
        if pa.types.is_integer(type_) and not self.format:
            raise ValueError("say how its numbers are dates, as in {shift_date: {per: id, format: '%Y%m%d'}}")
        return self

    @property
    def reads(self) -> tuple[str, ...]:
        return (self.per,) if self.per else ()

    def reading(self, columns: tuple[str, ...]) -> Self:
        return self.model_copy(update={"per": columns[0]})

    @property
    def disclosure(self) -> float:
        return -self.days

    def bind(self, subkeys: Subkeys) -> Transform:
        keyed = hashlib.blake2s(key=self.subkey(subkeys), digest_size=8)

        def shift(values: pa.Array, people: pa.Array) -> pa.Array:
            encoded = blanks_as_nulls(canonical(people)).dictionary_encode()
            lots = np.frombuffer(digests(keyed, encoded.dictionary), ">u8") % (2 * self.days)
            days = lots.astype(np.int64) - self.days
            shifts = pa.array(days + (days >= 0)).take(encoded.indices)
            if is_date(values.type):
                return _moved(values, shifts)
            texts = pc.utf8_trim_whitespace(as_text(values))
            moved = _moved_in_format(texts, shifts, self.format) if self.format else _moved_iso(texts, shifts)
            return moved.cast(values.type)

        return shift


def _moved(dates: pa.Array, shifts: pa.Array) -> pa.Array:
    years = pc.year(dates)
    is_real = pc.and_(pc.greater_equal(years, _REAL_YEARS.start), pc.less(years, _REAL_YEARS.stop))
    seconds = pc.multiply(shifts, int(timedelta(days=1).total_seconds())).cast(pa.duration("s"))
    return pc.add_checked(pc.if_else(is_real, dates, None), seconds).cast(dates.type)


def _moved_iso(texts: pa.Array, shifts: pa.Array) -> pa.Array:
    days, times = pc.extract_regex(texts, _ISO).flatten()
    return joined(_moved(each_distinct(days, _if_it_exists).cast(pa.date32()), shifts).cast(pa.string()), times)


def _if_it_exists(day: str) -> str | None:
    try:
        return str(date.fromisoformat(day))
    except ValueError:
        return None


def _moved_in_format(texts: pa.Array, shifts: pa.Array, format_: str) -> pa.Array:
    encoded = texts.dictionary_encode()
    moments = [_parsed(text, format_) for text in encoded.dictionary.to_pylist()]
    moved = (
        None
        if place is None or days is None or (moment := moments[place]) is None
        else (moment + timedelta(days)).strftime(format_)
        for place, days in zip(encoded.indices.to_pylist(), shifts.to_pylist(), strict=True)
    )
    return pa.array(moved, pa.string())


def _parsed(text: str, format_: str) -> datetime | None:
    try:
        moment = datetime.strptime(text, format_)
    except ValueError:
        return None
    return moment if moment.year in _REAL_YEARS else None
