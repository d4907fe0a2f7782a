"""From a source to an open dataset, and to the lineage that its own SQL gives it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import pyarrow as pa

from airflow_governance.classify import judge_first_row, scrub_strays
from airflow_governance.datasets.databases.dataset import QueryDataset, TableDataset
from airflow_governance.datasets.databases.reflection import ReflectedTable, Reflection
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import Flow, Write, WriteMode, now
from airflow_governance.model.schemas import Description, Kind
from airflow_governance.model.sources import File, Query, Source, Table


def open_file(workspace: Workspace, file: File) -> FileDataset:
    return FileDataset(file, workspace.file_systems, judge_first_row)


@contextmanager
def reflecting(workspace: Workspace, conn_id: str) -> Iterator[Reflection]:
    database = workspace.databases(conn_id)
    with database.snapshot() as connection, database.errors("read the schema"):
        yield Reflection(database, connection)


@contextmanager
def opened(workspace: Workspace, source: Source) -> Iterator[Dataset]:
    if isinstance(source, File):
        yield open_file(workspace, source)
        return
    with reflecting(workspace, source.conn_id) as reflection:
        if isinstance(source, Table):
            yield TableDataset(source, reflection)
        else:
            yield QueryDataset(source, reflection, _query_name(source, reflection))


@quotes_no_data
def dataset_id_of(workspace: Workspace, source: Source) -> int:
    with opened(workspace, source) as dataset, workspace.catalog.reading() as session:
        dataset_id = session.datasets.find(dataset.name)
    if dataset_id is None:
        raise UsageError(f"The catalog doesn't know {dataset.name}. Discover or profile it first.")
    return dataset_id


def _query_name(query: Query, reflection: Reflection) -> str:
    from airflow_governance.lineage.sql import without_literals

    # A digest of the SQL with its literals would let a short one be guessed.
    outline = without_literals(query.sql, reflection.sql_context.dialect)
    if outline is None:
        raise UsageError("The query is not valid SQL: a quote or a comment in it is not closed.")
    return "query_" + hashlib.sha256(f"{reflection.database.name}:{outline}".encode()).hexdigest()[:12]


def storable(description: Description) -> Description:
    """The description without values of the data, which turn up as examples in comments and as keys of JSON."""
    for position, column in enumerate(description.columns, 1) if _holds_identifiers(description) else ():
        if without_identifiers(column.name) != column.name:
            raise UsageError(
                f"The name of column {position} of {description.name} is itself a personal identifier or a secret. "
                "If the file has no header, say so with File(header=False) or --no-header."
            )
    columns = tuple(replace(each, comment=without_identifiers(each.comment)) for each in description.columns)
    return replace(description, columns=columns, comment=without_identifiers(description.comment))


def _holds_identifiers(description: Description) -> bool:
    return scrub_strays(pa.array([column.name for column in description.columns], pa.string()))[1] > 0


def without_identifiers(text: str | None) -> str | None:
    return text and str(scrub_strays(pa.array([text]))[0][0].as_py())


def definition_of(dataset: Dataset) -> Flow | None:
    """Where the columns of a query or a view come from."""
    if isinstance(dataset, QueryDataset):
        return _defined_by(dataset.query.sql, dataset.describe(), dataset.reflection)
    return view_definition(dataset.reflected, dataset.reflection) if isinstance(dataset, TableDataset) else None


def view_definition(table: ReflectedTable, reflection: Reflection) -> Flow | None:
    if table.description.kind is Kind.TABLE:
        return None
    return _defined_by(reflection.view_definition(table), table.description, reflection)


def _defined_by(sql: str, description: Description, reflection: Reflection) -> Flow:
    from airflow_governance.lineage.sql import resolve_query

    started_at, columns = now(), tuple(column.name for column in description.columns)
    edges = resolve_query(sql, reflection.sql_context, columns)
    return Flow(
        job=f"the {description.kind}'s SQL",
        run_id="definition",
        started_at=started_at,
        writes=(Write(description.name, WriteMode.VIEW, edges, columns),),
        # A materialized view holds the rows of its last refresh, whatever its sources hold now.
        succeeded=description.kind is not Kind.MATERIALIZED_VIEW,
        sources=reflection.sources({edge.source.dataset for edge in edges}),
    )
