"""What a profile measures of a column, in two parts: what any column may show, and what tells of its values."""

from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

Value = str | int | float


class ValueType(StrEnum):
    """What a column's values are, whatever type they are stored in."""

    EMPTY = "empty"
    BOOLEAN = "boolean"
    INTEGER = "integer"
    DECIMAL = "decimal"
    DATE = "date"
    TIMESTAMP = "timestamp"
    TEXT = "text"
    TIME = "time"
    BINARY = "binary"
    NESTED = "nested"

    @property
    def family(self) -> str:
        """Whole numbers today and fractions tomorrow are the same kind of data."""
        return {"integer": "number", "decimal": "number", "timestamp": "date"}.get(self, self.value)


@dataclass(frozen=True)
class Lengths:
    min: int
    max: int
    mean: float


@dataclass(frozen=True)
class Counted:
    value: Value
    count: int


@dataclass(frozen=True)
class Bin:
    start: Value
    end: Value
    count: int


@dataclass(frozen=True)
class Distribution:
    """Of numbers, or of dates and times in ISO 8601."""

    min: Value
    max: Value
    mean: Value
    quantiles: dict[str, Value]
    histogram: tuple[Bin, ...]


@dataclass(frozen=True)
class ValueStatistics:
    """What only a column that is not sensitive shows. It never goes into a log, XCom or an event."""

    lengths: Lengths | None
    formats: tuple[Counted, ...]
    frequent_values: tuple[Counted, ...]
    distribution: Distribution | None


@dataclass(frozen=True)
class Statistics:
    inferred_type: ValueType
    count: int
    """The cells that have a value."""
    distinct: int
    unique: int
    """The values that occur once."""
    lengths: Lengths | None
    formats: tuple[Counted, ...]
    """Like `lengths`, only what no value can be read from."""
    values: ValueStatistics | None = field(repr=False)

    @property
    def uniqueness(self) -> float | None:
        return self.distinct / self.count if self.count else None

    def to_json(self) -> dict[str, Any]:
        counts = {"count": self.count, "distinct": self.distinct, "unique": self.unique, "uniqueness": self.uniqueness}
        shown = self.values or ValueStatistics(self.lengths, self.formats, (), None)
        return {"inferred_type": self.inferred_type} | counts | asdict(shown)
