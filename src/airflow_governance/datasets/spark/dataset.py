"""Files that executors read with the readers of one machine, so that they are read no less strictly."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from copy import copy
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from airflow_governance.datasets.dataset import Batches, NumberedBatches, numbered
from airflow_governance.datasets.files.csv import CsvReader
from airflow_governance.datasets.files.csv_layout import FirstRowJudge
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.formats import PARQUET
from airflow_governance.datasets.files.notes import Notes
from airflow_governance.datasets.files.storage import FileSystems, Place
from airflow_governance.datasets.spark.parts import Part, csv_parts, dealt, parquet_parts
from airflow_governance.datasets.survey import SAMPLE_SIZE, Survey, Tallied, settled, tallied
from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import File

if TYPE_CHECKING:
    from airflow_governance.datasets.spark.cluster import Cluster

R = TypeVar("R")

_LEAST_TASK_BYTES = 32 * 2**20
_MOST_TASKS = 500
"""Each sends a sample of every column to this machine."""
_VALUES_OF_A_JOB = 5_000_000
"""Those samples pass through Spark's driver, which by default has 1 GB, and aborts a job that collects more."""
_POSITIONS_OF_A_TASK = 2**40


def first_position(task: int) -> int:
    """Rows have positions in their order, though no task knows how many come before its own."""
    return task * _POSITIONS_OF_A_TASK


class SpreadDataset(FileDataset):
    """Its `batches` are still read on this machine, for a preview or a first look."""

    def __init__(self, file: File, file_systems: FileSystems, judge: FirstRowJudge, cluster: Cluster) -> None:
        super().__init__(file, file_systems, judge)
        self.cluster = cluster
        self.rows_by_task: list[int] = []
        """Known once it has been surveyed."""
        self._left_out: Notes | None = None
        """Known once executors have read all rows."""

    @property
    def notes(self) -> tuple[str, ...]:
        return super().notes if self._left_out is None else tuple(self._left_out.sentences())

    def map(self, work: Callable[[int, Batches], R]) -> list[R]:
        """What it gives on the executors, for the number and the rows of each task."""
        return self._map(work, range(len(self._shares)))

    def load(self, read: Callable[[int, Batches], Iterable[pa.RecordBatch]], schema: pa.Schema) -> tuple[str, int]:
        """The name of a view with what it gives for each task's rows, and the number of rows in that."""
        if self._left_out is None and self.format is not PARQUET:
            # Only rows come of loading. Parsing them is the least of its work.
            self.map(lambda task, batches: sum(map(len, batches)))
        return self.cluster.load(self._on_rows(read), len(self._shares), schema)

    def survey(self, sample_size: int) -> Survey:
        return settled(self._tallies(sample_size), sample_size)

    def _tallies(self, sample_size: int) -> Iterator[Tallied]:
        def work(task: int, batches: Batches) -> Tallied:
            return tallied(batches, sample_size, first_position(task))

        tasks, self.rows_by_task = range(len(self._shares)), []
        at_once = max(_VALUES_OF_A_JOB // (len(self.types) * min(sample_size, SAMPLE_SIZE)), 1)
        for start in tasks[::at_once]:
            for tally in self._map(work, tasks[start : start + at_once]):
                self.rows_by_task.append(tally[0])
                yield tally

    def batches_at(self, positions: NDArray[np.int64]) -> NumberedBatches:
        tasks = positions // _POSITIONS_OF_A_TASK
        for task in np.unique(tasks).tolist():
            yield from numbered(self._rows_of(task), first_position(task), positions[tasks == task].max())

    @property
    def types(self) -> dict[str, pa.DataType]:
        self.describe()
        return self._columns or {}

    @property
    def partition_columns(self) -> set[str]:
        return self.types.keys() - {name for names in self._names.values() for name in names}

    @property
    def has_decimal_commas(self) -> bool:
        if not isinstance(reader := self._reader, CsvReader):
            return False
        layouts = (reader.layout_of(each) for each in self.members if each.path in self._names)
        return any(each and each.has_decimal_commas for each in layouts)

    @cached_property
    def _shares(self) -> list[list[Part]]:
        if self.format is not PARQUET and not isinstance(self._reader, CsvReader):
            raise UsageError(f"Spark reads Parquet, CSV and TSV, and {self.place} is {self.format.name}.")
        # This settles each file's version, layout and names, which the executors then hold to.
        self.describe()
        files = [member for member in self.members if member.path in self._names]
        with self.place.errors("read"):
            size = max(_LEAST_TASK_BYTES, sum(file.fs.size(file.path) for file in files) // _MOST_TASKS)
            parts = [part for file in files for part in self._parts(file, size)]
        sizes = [part.size for part in parts]
        return dealt(parts, sizes, max(size, sum(sizes) // _MOST_TASKS))

    def _parts(self, file: Place, size: int) -> list[Part]:
        if isinstance(self._reader, CsvReader):
            return csv_parts(file, size, self._reader, self.file.encoding, self._notes)
        return parquet_parts(file, size)

    def _rows_of(self, task: int) -> Batches:
        for part in self._shares[task]:
            with closing(self._read_member(part.file, part.read)) as batches:
                for batch in batches:
                    named = batch.rename_columns(self._names[part.file.path])
                    yield self._with_partition_columns(part.file, named.replace_schema_metadata(batch.schema.metadata))

    def _map(self, work: Callable[[int, Batches], R], tasks: range) -> list[R]:
        notes = self._notes

        def noting(task: int, batches: Batches) -> tuple[R, Notes]:
            # On an executor these are a copy, which the task's readers write to.
            notes.clear()
            return work(task, batches), notes

        outcomes, earlier = self.cluster.map(self._on_rows(noting), tasks), self._left_out or Notes()
        self._left_out = Notes(earlier | {part: each for _, noted in outcomes for part, each in noted.items()})
        return [result for result, _ in outcomes]

    def _on_rows(self, work: Callable[[int, Batches], R]) -> Callable[[int], R]:
        shares, travelling = self._shares, copy(self)
        vars(travelling).update(cluster=None, _shares=shares)
        return lambda task: work(task, travelling._rows_of(task))
