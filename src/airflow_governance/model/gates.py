"""When a profile fails its task, and the accepted state that it is compared with."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from airflow_governance.model.errors import UsageError, listed
from airflow_governance.model.quality import as_percent

_FULL = 0.95


class ColumnState(NamedTuple):
    type: str | None
    """None where neither the source nor any value tells it."""
    classifications: Sequence[str]
    """Empty for a column that is not sensitive."""
    fullness: float
    """The share of its cells that have a value."""


@dataclass(frozen=True)
class Drift:
    """How a dataset differs from its accepted state."""

    schema_changes: tuple[str, ...] = ()
    newly_sensitive: tuple[str, ...] = ()
    is_first: bool = field(default=False, compare=False)
    """Whether there was nothing to compare it with."""

    @classmethod
    def between(cls, accepted: Mapping[str, ColumnState], now: Mapping[str, ColumnState]) -> "Drift":
        changes = [f"{name!r} was removed" for name in accepted if name not in now]
        for name, state in now.items():
            if name not in accepted:
                changes.append(f"{name!r} was added")
            elif state.type and accepted[name].type not in (None, state.type):
                changes.append(f"{name!r} changed from {accepted[name].type} to {state.type}")
            elif accepted[name].fullness >= _FULL and state.fullness == 0:
                changes.append(f"{name!r} was full and is empty")
        known = {name: set(state.classifications) for name, state in accepted.items()}
        new = (name for name, state in now.items() if not known.get(name, set()).issuperset(state.classifications))
        return cls(tuple(changes), tuple(new))

    def to_json(self) -> dict[str, list[str]]:
        return {"schema_changes": list(self.schema_changes), "newly_sensitive": list(self.newly_sensitive)}


@dataclass(frozen=True)
class Gates:
    min_score: float | None = None
    schema_drift: bool = False
    new_sensitive: bool = False

    def __post_init__(self) -> None:
        least = self.min_score
        if least is not None and not (isinstance(least, int | float) and 0 <= least <= 1):
            raise UsageError(f"The least score has to be a number from 0 to 1, such as 0.95, and not {least!r}.")

    def failures(self, score: float | None, drift: Drift) -> Iterator[str]:
        if self.min_score and score is None:
            yield "There are no rows to score."
        if self.min_score and score is not None and score < self.min_score:
            yield f"The quality score is {as_percent(score)}, and has to be at least {self.min_score * 100:g}%."
        remedy = "If that is right, accept it with `governance accept` or CatalogHook.accept."
        if self.schema_drift and drift.schema_changes:
            yield f"The schema has changed: {listed(drift.schema_changes)}. {remedy}"
        if self.new_sensitive and drift.newly_sensitive:
            yield f"Newly sensitive: {listed(tuple(map(repr, drift.newly_sensitive)))}. {remedy}"
