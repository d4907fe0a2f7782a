"""The columns that a rule names, as they are written. A file's `7.0` and `True` stay what they are."""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property

import pyarrow as pa

from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.dataset import Batches, Dataset, keeping
from airflow_governance.datasets.survey import Survey, SurveyedColumn, survey
from airflow_governance.jobs.inspecting.engines import engines
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.workbench import Workbench

_MOST_BYTES_KEPT = 128 * 2**20


@dataclass(frozen=True)
class Columns:
    readings: Mapping[str, Reading]
    engine: Engine
    fallback: Callable[[], Engine]


@contextmanager
def only_columns(
    workspace: Workspace, dataset: Dataset, names: Collection[str], workbench: Workbench | None
) -> Iterator[Columns]:
    """They are read once for their types and notations. Those of a file are kept for DuckDB, if they are small."""
    kept: list[pa.RecordBatch] = []

    def read(batches_of: Callable[[Collection[str]], Batches] = dataset.batches_of) -> Batches:
        with closing(batches_of(names)) as batches:
            for batch in batches:
                # Without the mark of untyped text, the survey looks for no better type.
                given, marks = batch.schema.names, batch.schema.metadata
                yield pa.record_batch(batch.columns, names=given, metadata=marks) if batch.num_columns else batch

    with closing(read(dataset.unordered_batches_of)) as batches:
        passing = batches if isinstance(dataset, DatabaseDataset) else keeping(batches, kept, _MOST_BYTES_KEPT)
        surveyed = survey(workspace.progress(passing, f"Reading {dataset.table}", None))
    again = (lambda: (batch for batch in kept)) if kept else read
    with engines(workspace, dataset, surveyed, None, workbench, again) as (readings, engine, fallback):
        yield Columns({each.name: each for each in readings}, engine, fallback)


@dataclass(frozen=True)
class Copies:
    """A profile gives a file's columns their best types. Those that rules name get a copy beside them that has not."""

    surveyed: Survey
    wanted: Collection[str]
    is_in_database: bool

    @property
    def survey(self) -> Survey:
        copies = (replace(each, name=_of_copy(each.name), type=each.read_type) for each in self._retyped)
        return replace(self.surveyed, columns=(*self.surveyed.columns, *copies))

    def widened(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        for name in (each.name for each in self._retyped if each.name in batch.schema.names):
            batch = batch.append_column(_of_copy(name), batch[name])
        return batch

    def as_written(self, readings: Collection[Reading]) -> dict[str, Reading]:
        by_name = {each.name: each for each in readings}
        return {name: by_name.get(_of_copy(name), by_name[name]) for name in self.wanted}

    @cached_property
    def _retyped(self) -> list[SurveyedColumn]:
        columns = () if self.is_in_database else self.surveyed.columns
        return [each for each in columns if each.name in self.wanted and each.type != each.read_type]


def _of_copy(name: str) -> str:
    return f"\0{name}"
