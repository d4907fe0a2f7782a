"""Redaction. A value in which the part to hide isn't found is hidden whole."""

from typing import Annotated, Literal, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import re2
from pydantic import AfterValidator, Field, model_validator

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import as_text, joined
from airflow_governance.masks.dates import date_parts, is_date
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform

# A length alone tells `male` from `female`, so a value that is hidden whole always gets this many symbols.
_WIDTH = 4
_MOST_KEPT = 1000
_WAYS = ({"keep_first", "keep_last"}, {"start", "end"}, {"after", "before"}, {"pattern"}, {"date_parts"})
_CUT = "\x1f"


def _compiles(pattern: str) -> str:
    try:
        pc.match_substring_regex(pa.array([""]), pattern)
    except pa.ArrowInvalid as error:
        raise ValueError(f"the pattern is not RE2 ({error})") from None
    return pattern


class Redact(Mask):
    """Writes `####` for the value. If a part is kept, it writes a symbol for each of the other characters."""

    name = "redact"

    symbol: str = Field(default="#", min_length=1, max_length=1, description="The character to write.")
    keep_first: int = Field(default=0, ge=0, le=_MOST_KEPT, description="How many characters stay at the start.")
    keep_last: int = Field(default=0, ge=0, le=_MOST_KEPT, description="How many characters stay at the end.")
    start: int | None = Field(default=None, ge=1, le=10**6, description="The first character to hide, counted from 1.")
    end: int | None = Field(default=None, ge=1, le=10**6, description="The last character to hide.")
    after: str | None = Field(default=None, min_length=1, description="Hides what follows the first of these texts.")
    before: str | None = Field(default=None, min_length=1, description="Hides what precedes the last of these texts.")
    pattern: Annotated[str, AfterValidator(_compiles)] | None = Field(
        default=None, description="Hides each match of this RE2 pattern."
    )
    date_parts: tuple[Literal["year", "month", "day"], ...] | None = Field(
        default=None, strict=False, min_length=1, description="Hides these parts of a date, and leaves out its time."
    )

    @model_validator(mode="after")
    def _has_one_way(self) -> Self:
        if sum(any(getattr(self, name) for name in way) for way in _WAYS) > 1:
            raise ValueError(f"redact takes only one of {', '.join('/'.join(sorted(way)) for way in _WAYS)}")
        if self.start and self.end and self.start > self.end:
            raise ValueError("`start` comes after `end`")
        return self

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        if self.date_parts and not (is_date(type_) or pa.types.is_string(type_) or pa.types.is_integer(type_)):
            raise ValueError(f"{type_} has no `date_parts`")
        return self

    @property
    def gives_text(self) -> bool:
        return True

    @property
    def disclosure(self) -> float:
        if self.date_parts:
            return 8 - sum(4 if part == "year" else 2 for part in set(self.date_parts))
        # What these ways show has no bound.
        is_open = self.start or self.end or self.after or self.before or self.pattern
        return 3 * _MOST_KEPT if is_open else self.keep_first + self.keep_last

    def bind(self, subkeys: Subkeys) -> Transform:
        return self._redact

    def is_output(self, values: pa.Array) -> bool:
        return bool(pc.all(pc.match_substring(as_text(values), self.symbol)).as_py())

    def _redact(self, values: pa.Array) -> pa.Array:
        texts = as_text(values)
        hidden_whole = pc.if_else(pc.equal(pc.binary_length(texts), 0), "", self.symbol * _WIDTH)
        if not self.disclosure:
            return hidden_whole
        in_part = self._in_part(texts)
        return pc.if_else(pc.not_equal(in_part, texts).fill_null(False), in_part, hidden_whole)

    def _in_part(self, texts: pa.Array) -> pa.Array:
        if self.date_parts:
            parts = date_parts(texts).items()
            hidden: dict[str, str] = {part: self.symbol * (4 if part == "year" else 2) for part in self.date_parts}
            return joined(*(hidden.get(part, shown) for part, shown in parts), separator="-")
        if self.pattern:
            return self._without_matches(texts)
        head, tail = self._ends(texts)
        count = pc.subtract(pc.utf8_length(texts), pc.add(pc.utf8_length(head), pc.utf8_length(tail)))
        hidden = pc.binary_repeat(self.symbol, pc.max_element_wise(count, 0))
        return pc.if_else(pc.greater(count, 0), joined(head, hidden, tail), None)

    def _ends(self, texts: pa.Array) -> tuple[pa.Array, pa.Array]:
        """What stays before the hidden part, and after it."""
        if self.after or self.before:
            head = f".*?{re2.escape(self.after)}" if self.after else ""
            tail = f"{re2.escape(self.before)}.*" if self.before else ""
            head, tail = pc.extract_regex(texts, f"(?s)^(?P<head>{head}).*(?P<tail>{tail})$").flatten()
            return head, tail
        tail_start = self.end or -self.keep_last
        return (
            pc.utf8_slice_codeunits(texts, 0, self.start - 1 if self.start else self.keep_first),
            pc.utf8_slice_codeunits(texts, tail_start, None if tail_start else 0),
        )

    def _without_matches(self, texts: pa.Array) -> pa.Array:
        """Each value is cut around its matches, so that every second piece is one."""
        uncut = pc.if_else(pc.match_substring(texts, _CUT), "", texts).fill_null("")
        lists = pc.split_pattern(pc.replace_substring_regex(uncut, self.pattern, rf"{_CUT}\0{_CUT}"), _CUT)
        pieces, starts = lists.flatten(), lists.offsets.to_numpy()
        is_match = (np.arange(len(pieces)) - np.repeat(starts[:-1], np.diff(starts))) % 2 == 1
        pieces = pc.if_else(is_match, pc.binary_repeat(self.symbol, pc.utf8_length(pieces)), pieces)
        return pc.if_else(pc.equal(uncut, ""), None, pc.binary_join(pa.ListArray.from_arrays(starts, pieces), ""))
