"""A sample of one column, and the measurements that the classifier takes of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import patterns
from airflow_governance.classify.arrays import as_text, is_binary, text_array
from airflow_governance.classify.data_class import Kind

PLACEHOLDER = r"(?i:|-+|\?+|\.|n/?a|n\.a\.|nan|null|none|nil|unknown|missing|tbd|\\N|#N/A|not (?:available|provided))"
_PROBE_SIZE = 64
_LENGTHS_OF_IDS = range(9, 14)
_KEPT_AS_TEXT = r"""="(.*)"|'([-+(]?\d[^']*)"""
"""How a spreadsheet is told not to read digits as a number."""
WRITTEN_KINDS = {Kind.FLAG: patterns.FLAG, Kind.DATE: patterns.DATE, Kind.NUMBER: patterns.NUMBER}


@dataclass(frozen=True)
class ColumnSample:
    """What the classifier is shown of a column.

    :param values: Its non-null, non-empty values, or a sample of them. From a text file they are strings as typed.
    :param type: The type of the whole column.
    :param is_key: Whether it is a declared primary or foreign key.
    :param paths: For a field of a nested column, the keys that lead to it.
    """

    name: str
    values: pa.Array
    type: pa.DataType
    comment: str | None = None
    is_key: bool = False
    paths: tuple[tuple[str, ...], ...] = ()

    def __repr__(self) -> str:
        return f"ColumnSample({self.name!r}, {len(self.values)} values of {self.type})"


class Column:
    """A sample's values as trimmed text, without those that stand for "missing"."""

    def __init__(self, sample: ColumnSample) -> None:
        self.sample = sample
        texts = as_text(sample.values)
        self._is_opaque = texts is None
        texts = pc.utf8_trim_whitespace(text_array([]) if texts is None else texts)
        for odd, usual in ((patterns.ODD_SPACES, " "), (patterns.ODD_DASHES, "-")):
            if pc.match_substring_regex(texts, f"[{odd}]").true_count:
                texts = pc.replace_substring_regex(texts, f"[{odd}]", usual)
        if _matching(texts, _KEPT_AS_TEXT).true_count:
            texts = pc.replace_substring_regex(texts, f"^(?:{_KEPT_AS_TEXT})$", r"\1\2")
        self.texts = texts.filter(pc.invert(_matching(texts, PLACEHOLDER)))
        self.before: Column | None = None
        self.after: Column | None = None
        self._matches: dict[str, pa.Array] = {}

    def __len__(self) -> int:
        return len(self.texts)

    @cached_property
    def probe(self) -> list[str]:
        """A few values from all over the sample, for what is too slow to do to all of them."""
        return spread(self.texts)

    @cached_property
    def distinct(self) -> int:
        return len(self.texts.unique())

    @cached_property
    def kind(self) -> Kind | None:
        """None where neither the values nor the type tell."""
        declared = self.sample.type
        if self._is_opaque or is_binary(declared):
            return Kind.BINARY
        if pa.types.is_boolean(declared):
            return Kind.FLAG
        if pa.types.is_temporal(declared):
            return Kind.DATE
        if not self:
            return Kind.NUMBER if _is_numeric(declared) else None
        return next((kind for kind, pattern in WRITTEN_KINDS.items() if self.mostly(pattern, 0.95)), Kind.TEXT)

    def with_lost_zeros(self) -> ColumnSample | None:
        """The sample as it would be if these were ids of one length, which lost their leading zeros as numbers."""
        if self.kind is not Kind.NUMBER or not self.mostly(r"[1-9]\d{5,12}", 0.98):
            return None
        lengths = pc.binary_length(self.texts)
        bounds = pc.min_max(lengths).as_py()
        if bounds["min"] == bounds["max"] or bounds["max"] not in _LENGTHS_OF_IDS:
            return None
        return replace(self.sample, values=pc.ascii_lpad(self.texts, bounds["max"], "0"))

    def around(self, reach: int) -> Iterator[Column]:
        """The columns up to so many places away."""
        for side in ("before", "after"):
            other = getattr(self, side)
            for _ in range(reach):
                if other is None:
                    break
                yield other
                other = getattr(other, side)

    def matching(self, pattern: str) -> pa.Array:
        if pattern not in self._matches:
            self._matches[pattern] = self.texts.filter(_matching(self.texts, pattern))
        return self._matches[pattern]

    def share(self, pattern: str, check: Callable[[str], bool] | None = None, tries: int = _PROBE_SIZE) -> float:
        """The share of the values that have the pattern and, judging by a few of those, pass the check."""
        found = self.matching(pattern)
        if not len(found):
            return 0.0
        if check is None:
            return len(found) / len(self)
        tried = Counter(spread(found, tries))
        return len(found) / len(self) * sum(count for text, count in tried.items() if check(text)) / tried.total()

    def mostly(self, pattern: str, share: float = 0.9) -> bool:
        """A quick form of `share`, for patterns that most columns don't have."""
        if not self or not any(patterns.matches(pattern, text) for text in self.probe[:: len(self.probe) // 5 + 1]):
            return False
        return self.share(pattern) >= share


def columns_of(samples: Sequence[ColumnSample]) -> list[Column]:
    """Columns that know their neighbours."""
    columns = [Column(sample) for sample in samples]
    for left, right in pairwise(columns):
        left.after, right.before = right, left
    return columns


def spread(texts: pa.Array, size: int = _PROBE_SIZE) -> list[str]:
    """Values from each stretch of the array, at uneven steps so that alternating rows don't hide one another."""
    count = len(texts)
    if count <= size:
        return list(texts.to_pylist())
    return [texts[int((place + place * 0.618 % 1) * count / size)].as_py() for place in range(size)]


def _matching(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.match_substring_regex(texts, f"^(?:{pattern})$")


def _is_numeric(type_: pa.DataType) -> bool:
    return bool(pa.types.is_integer(type_) or pa.types.is_floating(type_) or pa.types.is_decimal(type_))
