"""What a dataset declares about itself, and how that changes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from airflow_governance.model.names import DatasetName
from airflow_governance.model.sources import Source


class Kind(StrEnum):
    FILE = "file"
    TABLE = "table"
    VIEW = "view"
    MATERIALIZED_VIEW = "materialized view"
    QUERY = "query"
    FRAME = "data frame"


@dataclass(frozen=True)
class Column:
    name: str
    type: str = ""
    nullable: bool = True
    primary_key: bool = False
    references: str | None = None
    """`schema.table.column`, for a foreign key."""
    comment: str | None = None

    @property
    def is_key(self) -> bool:
        return self.primary_key or self.references is not None


@dataclass(frozen=True)
class Description:
    name: DatasetName
    kind: Kind
    source: Source | None
    """What reopens all of the dataset. A Query has none, since its SQL can hold sensitive literals."""
    columns: tuple[Column, ...]
    comment: str | None = None
    layouts: tuple[tuple[str, ...], ...] = field(default=(), compare=False)
    """The different lists of columns that its files have."""


@dataclass(frozen=True)
class Change:
    """A table or a column that was added, changed or removed since the last discovery."""

    change: str
    dataset: DatasetName
    column: str | None = None
    detail: str = ""


def column_changes(dataset: DatasetName, before: Sequence[Column], after: Sequence[Column]) -> list[Change]:
    old, new = {column.name: column for column in before}, {column.name: column for column in after}
    changes = [Change("removed", dataset, name) for name in old if name not in new]
    for name, column in new.items():
        if name not in old:
            changes.append(Change("added", dataset, name, column.type))
        elif column != old[name]:
            was = vars(old[name])
            differences = [f"{key}: {was[key]} -> {value}" for key, value in vars(column).items() if value != was[key]]
            changes.append(Change("changed", dataset, name, "; ".join(differences)))
    return changes
