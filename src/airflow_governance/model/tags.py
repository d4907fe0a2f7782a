"""Classifications on columns, and why each is there."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from enum import StrEnum
from typing import Any

from airflow_governance.model.names import ColumnRef

EXPIRES_ON = "expires_on"
"""The attribute that any tag can have. It goes on protecting after that day, and rules can ask for more."""
RETAIN_DAYS = "retain_days"
"""Any tag can have this one too. Like EXPIRES_ON, it sets the retention of the datasets that have the tag."""
SAME_ROWS = "the same rows"
"""The job of a hop between datasets that share their rows, such as a folder and a file in it."""


class Status(StrEnum):
    SUGGESTED = "suggested"
    """Found by a scan. It protects from this moment."""
    CONFIRMED = "confirmed"
    """Set by a person or by the policy file."""
    REJECTED = "rejected"
    """A person said no. That covers this one label on this one column."""
    RETIRED = "retired"
    """A scan of all rows no longer found it."""

    @property
    def protects(self) -> bool:
        return self in (Status.SUGGESTED, Status.CONFIRMED)


@dataclass(frozen=True, order=True)
class Label:
    """What a tag says. Each part is empty where it doesn't apply."""

    classification: str = ""
    data_class: str = ""
    term: str = ""

    @property
    def identity(self) -> "Label":
        """What a decision covers. A data class is the same one under whichever classification a policy puts it."""
        return Label(data_class=self.data_class) if self.data_class else Label(term=self.term) if self.term else self

    def is_same_as(self, other: "Label") -> bool:
        return self.identity == other.identity

    @property
    def short(self) -> str:
        return self.data_class or self.term or self.classification

    def __str__(self) -> str:
        detail = self.data_class or self.term
        return f"{detail} ({self.classification})" if detail and self.classification else detail or self.classification


@dataclass(frozen=True)
class Hop:
    """One step of an inherited tag's path: the column that it left, and the job that carried it."""

    source: ColumnRef
    job: str
    transformed: bool = False
    mask: str | None = None
    unresolved: str | None = None
    """Why the step is only assumed."""
    via: str | None = None
    """The column, since rebuilt, that the values went through on this step."""

    def to_json(self) -> dict[str, Any]:
        place = {"dataset": str(self.source.dataset), "column": self.source.column or "*"}
        return place | {"job": self.job, "mask": self.mask, "assumed": self.unresolved, "via": self.via}


@dataclass(frozen=True)
class Tag:
    column: str
    label: Label
    status: Status
    reason: str
    confidence: float | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    propagates: bool = True
    path: tuple[Hop, ...] = ()
    """How it came here. Empty for a tag that was put on this column."""
    masked_by: str | None = None
    assumed: bool = False
    """Whether its path has a step that could not be resolved."""
    match_rate: float | None = field(default=None, compare=False)
    fields: tuple[str, ...] = field(default=(), compare=False)
    """Like `match_rate`, as in the finding that it came from. Only the tags that a scan gives back have them."""

    @property
    def has_expired(self) -> bool:
        last_day = self.attributes.get(EXPIRES_ON)
        return last_day is not None and date.fromisoformat(last_day) < datetime.now(UTC).date()

    @property
    def why(self) -> str:
        if not self.path:
            return self.reason
        doubt = next((hop.unresolved for hop in self.path if hop.unresolved), None)
        return f"inherited from {self.path[0].source}" + (f", assumed because {doubt}" if doubt else "")

    def to_json(self) -> dict[str, Any]:
        state = {"status": self.status, "reason": self.why, "confidence": self.confidence, "masked_by": self.masked_by}
        return (
            {key: value or None for key, value in vars(self.label).items()}
            | state
            | {"attributes": dict(self.attributes)}
        )


def masked_by(tags: Iterable[Tag]) -> str | None:
    """The masks that a column's values went through. A column that mixes masked and raw values is raw."""
    masks = {tag.masked_by for tag in tags if tag.status.protects}
    return None if None in masks else ", ".join(sorted(filter(None, masks))) or None
