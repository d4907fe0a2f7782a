"""The engine that runs SQL on a surveyed dataset: its own database, Spark, or else DuckDB."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import cache

import pyarrow as pa

from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.datasets.survey import Survey
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.in_database import in_database
from airflow_governance.quality.in_duckdb import DuckDbEngine, sampled
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.workbench import Workbench


@contextmanager
def engines(
    workspace: Workspace,
    dataset: Dataset,
    survey: Survey,
    sample_rows: int | None,
    workbench: Workbench | None,
    read: Callable[[], Batches] | None = None,
    widened: Callable[[pa.RecordBatch], pa.RecordBatch] = lambda batch: batch,
) -> Iterator[tuple[list[Reading], Engine, Callable[[], Engine]]]:
    """How the columns are read, the engine where the data lives, and a way to get DuckDB with the same rows.

    :param read: A faster way to the rows than the dataset's own.
    :param widened: Gives a batch those of the survey's columns that are not the dataset's.
    """
    with ExitStack() as stack:
        readings = [Reading.of(each, isinstance(dataset, DatabaseDataset)) for each in survey.columns]

        @cache
        def duckdb() -> Engine:
            bench = workbench or stack.enter_context(Workbench())
            widths = [each.sample.nbytes / max(len(each.sample), 1) for each in survey.columns]
            engine = DuckDbEngine(stack.enter_context(bench.session(widths)), readings)
            with closing((read or dataset.batches)()) as batches:
                shown = workspace.progress(map(widened, batches), f"Measuring {dataset.table}", survey.rows)
                engine.load(sampled(shown, survey.rows, sample_rows) if sample_rows else shown)
            return engine

        engine: Engine | None = None
        if isinstance(dataset, SpreadDataset):
            from airflow_governance.quality.spark.engine import in_spark

            stack.enter_context(dataset.cluster.unloading())
            engine = in_spark(dataset, readings, sample_rows, widened)
        if isinstance(dataset, DatabaseDataset) and not sample_rows:
            engine = in_database(dataset, [each.name for each in dataset.describe().columns], survey.rows)
        yield readings, engine or duckdb(), duckdb
