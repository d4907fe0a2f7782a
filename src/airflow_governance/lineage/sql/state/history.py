"""The shapes that tables had while a script ran, worked back from the shapes that they have now."""

from bisect import bisect_left
from dataclasses import dataclass
from enum import Enum, auto
from typing import NamedTuple

from airflow_governance.model.databases import SqlContext, TableShape


class Place(NamedTuple):
    schema: str
    name: str
    database: str | None = None
    """None for the connection's own."""


class Break(Enum):
    """A change that hides the earlier shape."""

    CREATED = auto()
    DROPPED = auto()
    RESHAPED = auto()


@dataclass(frozen=True)
class ColumnChange:
    old: str | None
    """None if the column was added."""
    new: str

    def undo(self, columns: tuple[str, ...]) -> tuple[str, ...] | None:
        alike = [name for name in columns if name.lower() == self.new.lower()]
        if self.new not in alike and len(alike) != 1:
            return None
        new = self.new if self.new in alike else alike[0]
        return tuple(filter(None, (self.old if name == new else name for name in columns)))


Change = Break | ColumnChange | Place
"""A place is where the table moved to."""


class Event(NamedTuple):
    statement: int
    order: int
    change: Change


Events = dict[Place, list[Event]]


class History:
    """Records a script's changes on one reading of it, and answers from them on the next."""

    def __init__(self, context: SqlContext, *, certain: bool) -> None:
        self._context = context
        self._certain = certain
        self._found: dict[Place, TableShape | None] = {}
        self._known: Events = {}
        self._recorded: Events = {}
        self._count = 0
        self.statement = 0
        self.lookup_failed = False

    def record(self, place: Place, change: Change) -> None:
        self._count += 1
        self._recorded.setdefault(place, []).append(Event(self.statement, self._count, change))

    def rewind(self) -> bool:
        """Starts the second reading, if there is anything to learn from it."""
        self._known, self._recorded = self._recorded, {}
        return bool(self._known)

    def present(self, place: Place) -> TableShape | None:
        if place not in self._found:
            try:
                self._found[place] = None if place.database else self._context.find_table(place.schema, place.name)
            except Exception:
                self._found[place] = None
                self.lookup_failed = True
        return self._found[place]

    def exists(self, place: Place) -> bool:
        """Whether the table is there as the current statement starts."""
        event = self._next(place, (self.statement, 0))
        if event and event.change is Break.CREATED and self._certain:
            return False
        return self.present(place) is not None or (event is not None and event.change is not Break.CREATED)

    def is_missing(self, place: Place) -> bool:
        """Whether a table that the current statement makes is not there, though no later one removes it."""
        return bool(self._known) and not self._next(place, (self.statement + 1, 0)) and not self.present(place)

    def columns_before(self, place: Place) -> tuple[str, ...] | None:
        return self._columns(place, (self.statement, 0), remembered=True)

    def columns_after(self, place: Place) -> tuple[str, ...] | None:
        return self._columns(place, (self.statement + 1, 0), remembered=False)

    def _next(self, place: Place, moment: tuple[int, int]) -> Event | None:
        events = self._known.get(place, [])
        position = bisect_left(events, moment, key=lambda event: event[:2])
        return events[position] if position < len(events) else None

    def _columns(self, place: Place, moment: tuple[int, int], *, remembered: bool) -> tuple[str, ...] | None:
        """A table that is gone for good may be `remembered` by the catalog, as it was before the script."""
        changes: list[ColumnChange] = []
        first = place
        while event := self._next(place, moment):
            moment = (event.statement, event.order + 1)
            if event.change is Break.DROPPED and remembered and self._known[first][-1] == self._known[first][0]:
                place, changes = first, []
                break
            if isinstance(event.change, Break) or not self._certain:
                return None
            if isinstance(event.change, Place):
                place = event.change
            else:
                changes.append(event.change)
        shape = self.present(place)
        columns = shape.columns if shape else None
        for change in reversed(changes):
            columns = columns and change.undo(columns)
        return columns or None
