"""Ordered columns and what flows into each, also where their names or their number are not known."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from airflow_governance.lineage.sql.flows import (
    NOTHING,
    UNKNOWN_POSITION,
    UNKNOWN_SHAPE,
    Flow,
    Origin,
    assumed,
    derived,
    merged,
)
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName


class Field(NamedTuple):
    name: str | None
    """None where the database makes a name up."""
    flow: Flow = NOTHING
    is_run: bool = False
    """Stands for any number of columns, such as the `*` of a table whose shape is not known."""

    def plus(self, flow: Flow) -> "Field":
        return Field(self.name, self.flow | flow, self.is_run)

    def flow_named(self, name: str) -> Flow:
        """A run that is a plain copy of a table gives each column the table's column of the same name."""
        return frozenset(
            origin._replace(source=ColumnRef(origin.source.dataset, name))
            if self.is_run and origin.source and not origin.transformed
            else origin
            for origin in self.flow
        )


def run_of(flow: Flow) -> Field:
    return Field(None, derived(flow), is_run=True)


GAP = run_of(NOTHING)
"""Fields between two gaps are known by name but not by position."""


def blurred(fields: Iterable[Field]) -> Flow:
    return assumed(merged(field.flow for field in fields), UNKNOWN_POSITION)


@dataclass(frozen=True)
class Relation:
    fields: tuple[Field, ...] = ()

    @staticmethod
    def of(fields: Iterable[Field]) -> "Relation":
        return Relation(tuple(fields))

    @staticmethod
    def stored_in(dataset: DatasetName, columns: Iterable[str | None] | None) -> "Relation":
        unknown = frozenset({Origin(ColumnRef(dataset, ALL_COLUMNS), unresolved=UNKNOWN_SHAPE)})
        if columns is None:
            return Relation((Field(None, unknown, is_run=True),))
        return Relation.of(
            Field(name, frozenset({Origin(ColumnRef(dataset, name))}) if name else derived(unknown)) for name in columns
        )

    @cached_property
    def whole(self) -> Flow:
        """The flow of a value that is made from a whole row."""
        return derived(merged(field.flow for field in self.fields))

    @cached_property
    def head(self) -> int:
        """How many fields come before the first run."""
        return _count_until_run(self.fields)

    @property
    def is_open(self) -> bool:
        return self.head < len(self.fields)

    @cached_property
    def names(self) -> tuple[str | None, ...]:
        return tuple(field.name for field in self.fields)

    @cached_property
    def _positions(self) -> dict[str | None, list[int]]:
        positions: dict[str | None, list[int]] = {}
        for position, name in enumerate(self.names):
            positions.setdefault(name and name.lower(), []).append(position)
        return positions

    def positions(self, name: str, exact: bool) -> list[int]:
        alike = self._positions.get(name.lower(), [])
        return [position for position in alike if self.names[position] == name] if exact else alike

    def named(self, name: str, exact: bool) -> list[Field]:
        return [self.fields[position] for position in self.positions(name, exact)]

    def possibly_named(self, name: str) -> list[Field]:
        """What a name may stand for if no field has it."""
        nameless = (self.fields[position] for position in self._positions.get(None, ()))
        return [Field(name, field.flow_named(name)) for field in nameless if field != GAP]

    def flow_of(self, name: str, exact: bool) -> Flow:
        return merged(field.flow for field in self.named(name, exact) or self.possibly_named(name))

    def emptied(self) -> "Relation":
        return Relation.of(field._replace(flow=NOTHING) for field in self.fields)

    def spread(self, count: int, *, fills_all: bool = True) -> list[Flow]:
        """What each of `count` columns receives by position. Unless it `fills_all`, the last ones may get nothing."""
        flows = [field.flow for field in self.fields]
        if not self.is_open and (len(flows) == count or (len(flows) < count and not fills_all)):
            return flows + [NOTHING] * (count - len(flows))
        tail = _count_until_run(reversed(self.fields)) if fills_all else 0
        if not self.is_open or self.head + tail > count:
            return [blurred(self.fields)] * count
        end = len(flows) - tail
        return flows[: self.head] + [blurred(self.fields[self.head : end])] * (count - self.head - tail) + flows[end:]

    def placed_in(self, names: Sequence[str | None], *, fills_all: bool = True) -> "Relation":
        return Relation.of(map(Field, names, self.spread(len(names), fills_all=fills_all)))

    def renamed(self, names: Sequence[str]) -> "Relation":
        """With its first columns renamed, as by `t(a, b)`."""
        if not names:
            return self
        if len(names) > self.head:
            return Relation(self.placed_in(names, fills_all=not self.is_open).fields + self.fields[self.head :])
        first = (Field(name, field.flow) for name, field in zip(names, self.fields, strict=False))
        return Relation((*first, *self.fields[len(names) :]))

    def fitted_to(self, columns: Sequence[str], exact: bool) -> "Relation":
        """Under the names that the database gave these columns: by name where one matches, else by position."""
        real = Relation.of(map(Field, columns))
        repeats = Counter(name if exact else name.lower() for name in filter(None, self.names))
        matched = {
            position: field.flow
            for field in self.fields
            if field.name and repeats[field.name if exact else field.name.lower()] == 1
            for position in real.positions(field.name, exact)
        }
        flows = self.spread(len(columns))
        rest = Relation.of(
            field
            for field in self.fields[self.head :]
            if not field.name or not matched.keys() & real.positions(field.name, exact)
        )
        strays = blurred(field for field in rest.fields if field.name)
        end = len(columns) - _count_until_run(reversed(self.fields))
        # Where some names are made up, one of those may be the name that another column wanted.
        doubtful = not self.is_open and len(matched) < len(self.fields)
        for position, name in enumerate(columns):
            if position in matched:
                flows[position] = matched[position] | (flows[position] if doubtful else NOTHING)
            elif self.is_open and self.head <= position < end:
                flows[position] = merged(field.flow for field in rest.possibly_named(name)) | strays
        return Relation.of(map(Field, columns, flows))

    def stacked_on(self, other: "Relation") -> "Relation":
        """The rows of both by position, under this one's names."""
        if not self.is_open:
            return Relation.of(map(Field.plus, self.fields, other.spread(len(self.fields))))
        known = min(self.head, other.head)
        flows = [field.flow for field in other.fields[:known]]
        flows += [blurred(other.fields[known:])] * (len(self.fields) - known)
        return Relation.of(map(Field.plus, self.fields, flows))

    def receiving(self, values: "Relation", exact: bool) -> "Relation":
        """With values added by name. Those that have no name may be in any column."""
        fields = list(self.fields)
        for value in values.fields:
            if value.name:
                positions = self.positions(value.name, exact)
                for position in positions:
                    fields[position] = fields[position].plus(value.flow)
                if not positions:
                    fields += [value.plus(self.flow_of(value.name, exact)), GAP]
        anywhere = blurred(value for value in values.fields if not value.name)
        return Relation.of(field.plus(anywhere) for field in fields or [GAP])

    def or_else(self, other: "Relation") -> "Relation":
        """One of the two, where it can't be told which."""
        if self.names == other.names:
            return self.stacked_on(other)
        return Relation((run_of(blurred(self.fields + other.fields)),))


def _count_until_run(fields: Iterable[Field]) -> int:
    return sum(1 for _ in takewhile(lambda field: not field.is_run, fields))
