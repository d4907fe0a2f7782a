"""A column as SQL that gives its values as text, numbers or moments, however an engine holds them."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto
from typing import Any

from sqlglot import exp

from airflow_governance.quality.contracts.data.spellings import ISO_MOMENT, PLAIN_NUMBER, Spelling, spelling_of
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS, TEXTS, StorageType, Stored
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.sql import Fragment, Sql, call, column, tree_of

_SHOWN = "shown"
_EXACT_IN_A_DOUBLE = 2**53
_NUMBER = r"^ *\+?(-?)0*(0|[1-9][0-9]*)(\.[0-9]*[1-9]|)\.?0* *$"


class Unmet(Exception):  # noqa: N818
    """A check fails with nothing to measure: its column is missing, or is of another type."""


class _Reading(Sql):
    """How a column is read, which takes more SQL than a person cares to see."""

    def __init__(self, exact: Fragment, shown: Fragment) -> None:
        super().__init__(":exact", exact=exact)
        self._shown = shown

    def tree(self) -> exp.Expr:
        tree = super().tree()
        tree.meta[_SHOWN] = self._shown
        return tree


def in_short(sql: Fragment) -> exp.Expr:
    """With a bare name for each column, or `as_number` or `as_moment` of it where text is parsed."""
    return tree_of(sql).transform(lambda node: tree_of(node.meta[_SHOWN]) if _SHOWN in node.meta else node, copy=False)


class Held(Enum):
    NATIVELY = auto()
    AS_TEXT = auto()
    AS_CELLS = auto()
    """As the text of a CSV file, where an empty one is null."""
    AS_JSON = auto()
    BY_VALUE = auto()
    """SQLite lets each value have a type of its own."""


@dataclass(frozen=True)
class Field:
    """The spellings are how text is read. They don't apply to a column that is stored as numbers or moments."""

    name: str
    type: StorageType
    held: Held
    numbers: Spelling = PLAIN_NUMBER
    moments: Spelling = ISO_MOMENT
    is_numeric: bool = False
    """Whether the contract says that it holds numbers."""

    def sql(self, template: str, **parts: Any) -> Sql:
        """It can use the column as `:value`, which is null where the column is, and as `:text`."""
        return Sql(template, value=self.value, text=self.text, **parts)

    @property
    def stored(self) -> Stored:
        return self.type.stored

    @property
    def is_text(self) -> bool:
        """Whether its values have to show what they are."""
        return self.stored in TEXTS or self.held is Held.BY_VALUE

    def expect(self, *kinds: Stored) -> None:
        if not self.is_text and self.stored not in kinds:
            raise Unmet(f"The column is stored as {self.stored}.")

    @property
    def value(self) -> Fragment:
        return column(self.name)

    @property
    def text(self) -> Fragment:
        if self.held is Held.AS_JSON:
            return call("JSON_EXTRACT_STRING", self.value, "$")
        # A cast would add /32 to each of PostgreSQL's addresses.
        is_address = self.held is Held.NATIVELY and self.type.name == "INET"
        return _Reading(Sql("as_text(:x)", x=call("ABBREV", self.value) if is_address else self.value), self.value)

    @property
    def key(self) -> Fragment:
        """Equal only for equal values, whatever the column's collation is."""
        is_exact = self.held is Held.NATIVELY and self.stored in (*NUMBERS, *MOMENTS, Stored.FLAG, Stored.BINARY)
        if is_exact or (self.held is Held.BY_VALUE and self.stored in NUMBERS):
            return self.value
        return _Reading(Sql("as_key(:x)", x=self.shortest_text), self.value)

    @property
    def shortest_text(self) -> Fragment:
        """The text, but with one spelling for a number: 7 for 7.0 and +07."""
        if not (self.is_numeric or self.stored in NUMBERS):
            return self.text
        bare = self.sql("rewritten(rewritten(:text, :parts, :kept), '^-0$', '0')", parts=_NUMBER, kept=r"\1\2\3")
        return self.sql("CASE WHEN has_match(:text, '^[-+ 0]|[. ]') THEN :bare ELSE :text END", bare=bare)

    def meets(self, condition: Callable[[Fragment], Fragment], operands: Iterable[float | Decimal]) -> Fragment:
        """A condition on its number. Text is read as a double, which is too coarse beside a very large operand."""
        is_native = self.held is Held.NATIVELY and not self.is_text
        if is_native or all(abs(float(each)) < _EXACT_IN_A_DOUBLE for each in operands):
            return condition(self.number)
        return Sql("COALESCE(:exact, :near)", exact=condition(self.whole), near=condition(self.number))

    @property
    def whole(self) -> Fragment:
        """Exact, and null unless the value is stored or written as an integer."""
        if self.held is Held.BY_VALUE:
            return self.sql("CASE WHEN :kind = 'integer' THEN :value END", kind=call("TYPEOF", self.value))
        return self.sql("CASE WHEN matches(:text, '-?[0-9]{1,38}') THEN CAST(:text AS DECIMAL(38, 0)) END")

    @property
    def number(self) -> Fragment:
        """Null where the value is not one."""
        self.expect(*NUMBERS)
        if self.held is Held.BY_VALUE:
            template = "CASE WHEN :kind IN ('integer', 'real') THEN :value ELSE :parsed END"
            either = self.sql(template, kind=call("TYPEOF", self.value), parsed=self.numbers.number(self.text))
            return _Reading(either, self.value if self.stored in NUMBERS else call("as_number", self.value))
        if not self._is_native(*NUMBERS):
            return _Reading(self.numbers.number(self.text), call("as_number", self.value))
        return self.sql("as_written(:value)") if self.stored is Stored.FLOAT and self.type.bits < 64 else self.value

    def seconds(self, offset: int = 0) -> Fragment:
        """Since 1970, or null where the value is no moment. `offset` is that of values which name no zone."""
        self.expect(*MOMENTS)
        if not self._is_native(*MOMENTS):
            return _Reading(self.moments.seconds(self.text, offset), call("as_moment", self.value))
        exact = self.sql("(seconds(:value) - :offset)", offset=0 if self.type.has_zone else offset)
        return _Reading(exact, self.value)

    @property
    def clock(self) -> Fragment:
        """Of text: the seconds that its clock shows, whatever its zone. Null where it is no moment."""
        return _Reading(self.moments.number(self.text), call("as_moment", self.value))

    @property
    def is_no_string(self) -> Fragment | None:
        """Where single values have types, the condition that one is not a string."""
        if self.held is Held.BY_VALUE:
            return Sql(":kind NOT IN ('text', 'null')", kind=call("TYPEOF", self.value))
        return Sql(":kind <> 'VARCHAR'", kind=call("JSON_TYPE", self.value)) if self.held is Held.AS_JSON else None

    @property
    def json(self) -> Fragment:
        """For DuckDB. Null where the value is not JSON."""
        if self.held is Held.AS_JSON:
            return self.value
        if self._is_native(Stored.LIST, Stored.STRUCT):
            return call("TO_JSON", self.value)
        return self.sql("CASE WHEN :is_valid THEN :text END", is_valid=call("JSON_VALID", self.text))

    def _is_native(self, *kinds: Stored) -> bool:
        return self.held is Held.NATIVELY and self.stored in kinds


def read_as_declared(field: Field, element: Element) -> Field:
    spelling = element.options.get("format") if element.get("logicalType") in ("date", "timestamp", "time") else None
    # SQLite's dates are text too, in the one spelling that its drivers write.
    is_spelt = spelling and field.is_text and field.stored not in (*MOMENTS, Stored.TIME)
    field = replace(field, is_numeric=element.get("logicalType") in ("integer", "number"))
    return replace(field, moments=spelling_of(str(spelling))) if is_spelt else field
