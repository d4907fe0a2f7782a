"""From a source to an open dataset."""

import hashlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import cast

from airflow_governance.classify import judge_first_row
from airflow_governance.datasets.databases.dataset import QueryDataset, TableDataset
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.csv_layout import FirstRowJudge
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Access, Workspace
from airflow_governance.lineage.sql import without_literals
from airflow_governance.model.errors import MissingError, UnknownDatasetError, UsageError, quotes_no_data
from airflow_governance.model.names import DatasetName
from airflow_governance.model.sources import File, Query, Source, Table


def open_file(access: Access, file: File) -> FileDataset:
    return FileDataset(file, access.file_systems, judge_first_row)


def file_to_read(workspace: Workspace, file: File, judge: FirstRowJudge = judge_first_row) -> FileDataset:
    if workspace.cluster is None:
        return FileDataset(file, workspace.file_systems, judge)
    return SpreadDataset(file, workspace.file_systems, judge, workspace.cluster)


def refuse_for_spark(workspace: Workspace, source: Source | Dataset) -> None:
    if workspace.cluster is not None and not isinstance(source, File | SpreadDataset):
        raise UsageError("Spark reads only files. For a table or a query, leave Spark out.")


@contextmanager
def opened(workspace: Workspace, source: Source | Dataset) -> Iterator[Dataset]:
    if isinstance(source, Dataset):
        yield source
        return
    if isinstance(source, File):
        yield file_to_read(workspace, source)
        return
    with reflecting(workspace, workspace.databases(source.conn_id)) as reflection:
        if isinstance(source, Table):
            yield TableDataset(source, reflection)
        else:
            yield QueryDataset(source, reflection, _query_name(source, reflection))


@quotes_no_data
def dataset_id_of(workspace: Workspace, source: Source) -> int:
    """The catalog's id for a source. A table that has been dropped is still known, since its copies may live on."""
    try:
        with opened(workspace, source) as dataset:
            names, missing = [dataset.name], None
    except MissingError as error:
        names, missing = _possible_names(workspace, source), error
    with workspace.catalog.reading() as session:
        dataset_id = next(filter(None, map(session.datasets.find, names)), None)
    if dataset_id is None:
        raise missing or UnknownDatasetError(f"The catalog doesn't know {names[0]}. Discover or profile it first.")
    return dataset_id


@quotes_no_data
def dataset_ids_of(workspace: Workspace, sources: Sequence[Source]) -> list[int]:
    """A discovery gives thousands of tables, so each database is opened once."""
    names: dict[int, list[DatasetName]] = {}
    for conn_id in {source.conn_id for source in sources if isinstance(source, Table)}:
        with reflecting(workspace, workspace.databases(conn_id)) as reflection:
            tables = (each for each in enumerate(sources) if isinstance(each[1], Table) and each[1].conn_id == conn_id)
            names |= {at: reflection.possible_names(cast("Table", table).name) for at, table in tables}
    with workspace.catalog.reading() as session:
        found = {at: session.datasets.find(each[0]) for at, each in names.items() if len(each) == 1}
    return [found.get(at) or dataset_id_of(workspace, source) for at, source in enumerate(sources)]


def require_same(workspace: Workspace, dataset: Dataset, dataset_id: int) -> None:
    """For a dataset that was opened by the source that the catalog has for it."""
    with workspace.catalog.reading() as session:
        if session.datasets.find(dataset.name) != dataset_id:
            raise UsageError("Its connection now leads to another dataset.")


def _possible_names(workspace: Workspace, source: Source) -> list[DatasetName]:
    if not isinstance(source, Table):
        return []
    with reflecting(workspace, workspace.databases(source.conn_id)) as reflection:
        return reflection.possible_names(source.name)


def _query_name(query: Query, reflection: Reflection) -> str:
    # A digest of the SQL with its literals would let a short one be guessed.
    outline = without_literals(query.sql, reflection.sql_context.dialect)
    if outline is None:
        raise UsageError("The query is not valid SQL: a quote or a comment in it is not closed.")
    return "query_" + hashlib.sha256(f"{reflection.database.name}:{outline}".encode()).hexdigest()[:12]
