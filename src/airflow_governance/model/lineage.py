"""What a piece of work did to datasets, column by column."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from enum import StrEnum
from itertools import product

from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName
from airflow_governance.model.sources import Source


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


def now() -> datetime:
    return datetime.now(UTC)


@dataclass(frozen=True)
class Flow:
    """The lineage of one run of a job. It is what an OpenLineage RunEvent says, and what the catalog records."""

    job: str
    run_id: str
    started_at: datetime
    writes: tuple[Write, ...] = ()
    """In the order in which they happened."""
    reads: tuple[DatasetName, ...] = ()
    succeeded: bool = True
    """A run that failed or has not ended may have done any part of its writes, so it replaces nothing."""
    ended_at: datetime = field(default_factory=now)
    sources: Mapping[DatasetName, Source] = field(default_factory=dict)
    """What reopens each dataset, where that is known."""
    shapes: Mapping[DatasetName, tuple[str, ...]] = field(default_factory=dict)
    """The columns of datasets that were read. They may be gone by the time that anyone asks."""
    aliases: tuple[tuple[DatasetName, DatasetName], ...] = ()
    """Pairs of datasets that hold the same rows, such as a table and its files, or a table and its partition."""
    blind_spots: tuple[tuple[DatasetName, str], ...] = ()
    """What ran that can't be seen into, with the database that it ran in."""
    reshaped: tuple[DatasetName, ...] = ()
    """The tables whose columns it may have changed, whether or not it wrote to them."""
    is_provisional: bool = False
    """Whether a later flow of the same run will know better, and take back the edges that this one only assumes."""
    is_definition: bool = False
    """Whether it is what a view or a query always does, and no run that could overlap with another."""

    @property
    def inputs(self) -> list[DatasetName]:
        return [*dict.fromkeys([*self.reads, *(edge.source.dataset for write in self.writes for edge in write.edges)])]

    @property
    def datasets(self) -> list[DatasetName]:
        return [*dict.fromkeys([*self.inputs, *(write.dataset for write in self.writes)])]

    def with_knowledge_of(self, other: "Flow") -> "Flow":
        """This flow with all that another says, but for its writes."""
        return replace(
            self,
            reads=self.reads + other.reads,
            sources={**self.sources, **other.sources},
            shapes={**self.shapes, **other.shapes},
            aliases=self.aliases + other.aliases,
            blind_spots=self.blind_spots + other.blind_spots,
            reshaped=self.reshaped + other.reshaped,
        )


def assumed_edges(sources: Iterable[ColumnRef], columns: Iterable[str], why: str) -> tuple[Edge, ...]:
    """Unknown is never clean: each source may be in each column."""
    return tuple(
        Edge(source, column, True, unresolved=why) for column, source in product(columns, dict.fromkeys(sources))
    )


def through(first: Iterable[Edge], second: Iterable[Edge]) -> tuple[Edge, ...]:
    """The edges that lead past a dataset, given those into it and those out of it."""
    into: dict[str, list[Edge]] = defaultdict(list)
    for edge in first:
        into[edge.column].append(edge)
    joined = (
        Edge(
            one.source,
            two.column,
            one.transformed or two.transformed,
            two.mask or one.mask,
            two.unresolved or one.unresolved,
        )
        for two in second
        for column in (into if two.source.column == ALL_COLUMNS else (two.source.column, ALL_COLUMNS))
        for one in into.get(column, ())
    )
    return tuple(dict.fromkeys(joined))
