"""All that is measured of each column, sensitive or not. It stays in memory: `disclosure` decides what is shown."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import pyarrow as pa

from airflow_governance.datasets.text import is_binary
from airflow_governance.model.statistics import Lengths, ValueType
from airflow_governance.quality.notations import Family
from airflow_governance.quality.readings import SURELY_MISSING, Reading

_ENOUGH_FOR_A_TYPE = 0.75


class Group(NamedTuple):
    """The cells that have one format or one spelling."""

    text: str
    cells: int
    distinct: int


class Cell(NamedTuple):
    text: str | None
    number: float | None


@dataclass(repr=False)
class Numbers:
    """Of the cells that are numbers or moments."""

    cells: int
    sum: float
    are_whole: bool
    are_days: bool
    bin_width: float
    bins: dict[int, int] = field(default_factory=dict)
    ranked: list[tuple[int, Cell]] = field(default_factory=list)
    """The least, the greatest and the quantiles, each after how many cells are no greater."""

    def percentile(self, percent: int) -> Cell:
        return min((upto, cell) for upto, cell in self.ranked if 100 * upto >= percent * self.cells)[1]


@dataclass(repr=False)
class Measures:
    reading: Reading
    rows: int
    filled: int = 0
    distinct: int = 0
    unique: int = 0
    parsed: int = 0
    """The cells that are of the reading's family."""
    lengths: Lengths | None = None
    formats: list[Group] = field(default_factory=list)
    frequent: list[tuple[Cell, int]] = field(default_factory=list)
    spellings: list[Group] = field(default_factory=list)
    """The cells that may mean "missing", by their text without the spaces around it."""
    numbers: Numbers | None = None

    @cached_property
    def is_typed(self) -> bool:
        """Whether its values are numbers, moments or flags, but for a few."""
        is_stored_so = self.reading.stored_as not in (Family.TEXT, Family.OPAQUE)
        written = self.filled - sum(each.cells for each in self.spellings)
        return is_stored_so or self.parsed >= max(_ENOUGH_FOR_A_TYPE * written, 1)

    @cached_property
    def placeholders(self) -> dict[str, int]:
        """The spellings that do mean "missing" here."""
        return {each.text: each.cells for each in self.spellings if self.is_typed or each.text in SURELY_MISSING}

    @property
    def present(self) -> int:
        return self.filled - sum(self.placeholders.values())

    @property
    def distinct_present(self) -> int:
        return self.distinct - sum(each.distinct for each in self.spellings if each.text in self.placeholders)

    @cached_property
    def inferred_type(self) -> ValueType:
        family, type_, numbers = self.reading.family, self.reading.type, self.numbers
        if not self.filled:
            return ValueType.EMPTY
        if family is Family.OPAQUE:
            if pa.types.is_temporal(type_):
                return ValueType.TIME
            is_uuid = type_ == pa.uuid()
            return ValueType.TEXT if is_uuid else ValueType.BINARY if is_binary(type_) else ValueType.NESTED
        if not self.is_typed:
            return ValueType.TEXT
        if family is Family.NUMBER:
            return ValueType.INTEGER if numbers and numbers.are_whole else ValueType.DECIMAL
        if family is Family.MOMENT:
            return ValueType.DATE if numbers and numbers.are_days else ValueType.TIMESTAMP
        return ValueType.BOOLEAN
