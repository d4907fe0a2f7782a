"""What a piece of work did to datasets, column by column."""

from dataclasses import dataclass
from enum import StrEnum

from airflow_governance.model.names import ColumnRef, DatasetName


@dataclass(frozen=True)
class Edge:
    """Values of `source` are carried into `column` of the dataset that is written. Either may be ALL_COLUMNS."""

    source: ColumnRef
    column: str
    transformed: bool = False
    mask: str | None = None
    unresolved: str | None = None
    """Why the edge is assumed rather than known. It never quotes SQL."""


class WriteMode(StrEnum):
    ADD = "add"
    """What the dataset held before may still be there."""
    REPLACE = "replace"
    """Nothing that the dataset held before is left."""
    VIEW = "view"
    """The dataset is replaced by a view, which always shows what its sources hold now."""
    DROP = "drop"


@dataclass(frozen=True)
class Write:
    dataset: DatasetName
    mode: WriteMode
    edges: tuple[Edge, ...] = ()
    columns: tuple[str, ...] = ()
    """All of the dataset's columns after the write, in order, where they are known."""
