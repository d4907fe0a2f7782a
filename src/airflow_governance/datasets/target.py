"""Where a copy goes."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

import pyarrow as pa

from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Description


@dataclass(frozen=True)
class Rows:
    schema: pa.Schema
    batches: Iterable[pa.RecordBatch]
    unchanged: Collection[str] = ()
    """The columns that hold no values but the source's own, and so fit the types that they have there."""


class Tally:
    """Passes batches through, and counts their rows."""

    def __init__(self, batches: Iterable[pa.RecordBatch]) -> None:
        self._batches, self.rows = batches, 0

    def __iter__(self) -> Iterator[pa.RecordBatch]:
        for batch in self._batches:
            self.rows += batch.num_rows
            yield batch


class Target(ABC):
    name: DatasetName
    """What the catalog knows it by."""
    location: DatasetName
    """What is written. It differs from `name` for one partition of a dataset."""
    uri: str
    batch: str | None = None
    """Names the rows of an append, so that a retry is known as one. None where the earlier rows are replaced."""
    replaces_all: bool
    """Whether none of the dataset's earlier rows is left afterwards."""
    aliases: tuple[tuple[DatasetName, DatasetName], ...] = ()
    """Pairs of names under which the same rows are found."""
    adds_to_rows: bool = False
    """Whether this is an append, and there are rows already."""

    @abstractmethod
    def types_text(self, column: SurveyedColumn) -> bool:
        """Whether a column that was read as untyped text is written in its best type, rather than as it was typed."""

    def spelling(self, column: str) -> str:
        return column

    def check(self, schema: pa.Schema) -> None:  # noqa: B027
        """Raise if it can't be given these columns. Call it before `publish`."""

    @abstractmethod
    def publish(self, rows: Rows) -> bool:
        """Write the rows, which appear only if they end without an error. False if this batch was there already."""

    @abstractmethod
    def describe(self, schema: pa.Schema) -> Description:
        """What it is once it has been published."""
