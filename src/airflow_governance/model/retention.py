"""How long a dataset's rows may be kept, and what is past that."""

from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any

from airflow_governance.model.names import DatasetName

BY_PARTITION = "partition"
HISTORY_DAYS = 400
"""How long the catalog keeps profiles and results by default: a year can be compared with the one before."""


@dataclass(frozen=True)
class Limit:
    """One cause of retention. It has a period, a last day, or both."""

    days: int | None
    expires_on: date | None
    reason: str
    origin: DatasetName
    """The dataset that it was set on, which may be upstream."""


@dataclass(frozen=True)
class Retention:
    limits: tuple[Limit, ...]
    by: str | None
    """The date column, the key of the partitions' folders, or BY_PARTITION for a date anywhere in a file's path."""

    @property
    def days(self) -> int | None:
        return min((each.days for each in self.limits if each.days), default=None)

    @property
    def expires_on(self) -> date | None:
        return min((each.expires_on for each in self.limits if each.expires_on), default=None)

    def cutoff(self, today: date) -> date | None:
        """What is dated before this day is due. None while nothing can be."""
        if self.expires_on and self.expires_on < today:
            return date.max
        return today - timedelta(min(self.days, today.toordinal() - 1)) if self.days else None

    def to_json(self) -> dict[str, Any]:
        return {"days": self.days, "expires_on": self.expires_on and self.expires_on.isoformat(), "by": self.by}


@dataclass(frozen=True)
class Ages:
    unit: str
    """Row or file."""
    due: int
    undated: int
    """These are never deleted."""
    total: int


@dataclass(frozen=True)
class Due:
    dataset: DatasetName
    retention: Retention
    has_expired: bool
    ages: Ages | None = None
    problem: str | None = None
    is_deleted: bool = False

    def to_json(self) -> dict[str, Any]:
        state = {"expired": self.has_expired, "deleted": self.is_deleted, "problem": self.problem}
        counts = vars(self.ages) if self.ages else dict.fromkeys(Ages.__dataclass_fields__)
        reasons = [each.reason for each in self.retention.limits]
        return {"dataset": str(self.dataset), **self.retention.to_json(), **counts, **state, "reasons": reasons}
