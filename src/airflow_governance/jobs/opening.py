"""From a source to an open dataset, and to the lineage that its own SQL gives it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import cast

import pyarrow as pa

from airflow_governance.classify import judge_first_row, scrub_strays
from airflow_governance.datasets.databases.dataset import DatabaseDataset, QueryDataset, TableDataset
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.csv_layout import FirstRowJudge
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.frame import FrameDataset, Origin
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Access, Workspace
from airflow_governance.lineage.sql import without_literals
from airflow_governance.model.errors import MissingError, UnknownDatasetError, UsageError, quotes_no_data
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName, refuse_unfit, spellings_of
from airflow_governance.model.schemas import Description, Kind
from airflow_governance.model.sources import File, Query, Source, Table

_NO_HEADER = "If the file has no header, say so with File(header=False) or --no-header."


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


def storable(description: Description) -> Description:
    """The description without values of the data, which turn up as examples in comments and as keys of JSON."""
    for position, column in enumerate(description.columns, 1):
        refuse_unfit(column.name, f"The name of column {position} of {description.name}")
    for position, column in enumerate(description.columns, 1) if _holds_identifiers(description) else ():
        if without_identifiers(column.name) != column.name:
            raise UsageError(
                f"The name of column {position} of {description.name} is itself a personal identifier or a secret. "
                + (
                    "Rename it, or mask the frame before it is pivoted."
                    if description.kind is Kind.FRAME
                    else _NO_HEADER
                )
            )
    columns = tuple(replace(each, comment=without_identifiers(each.comment)) for each in description.columns)
    return replace(description, columns=columns, comment=without_identifiers(description.comment))


def _holds_identifiers(description: Description) -> bool:
    return scrub_strays(pa.array([column.name for column in description.columns], pa.string()))[1] > 0


def without_identifiers(text: str | None) -> str | None:
    return text and str(scrub_strays(pa.array([text]))[0][0].as_py())


@dataclass(frozen=True)
class Defined:
    """What a dataset's own SQL and its database say of where its values come from."""

    flows: Sequence[Flow] = ()
    edges: tuple[Edge, ...] = ()
    """Those into a query or a view."""
    blind_spots: tuple[str, ...] = ()

    @property
    def relatives(self) -> list[DatasetName]:
        """The partitions and parents of the tables."""
        return [other for flow in self.flows for _, other in flow.aliases]

    def origins(self, columns: Iterable[ColumnRef], unchanged: bool = False) -> dict[str, list[ColumnRef]]:
        """For each column, those that it is made from, through any number of views.

        :param unchanged: Gives only those whose values it is known to have as they are.
        """
        sources = defaultdict(list)
        for write in (write for flow in self.flows for write in flow.writes):
            for edge in (each for each in write.edges if not (unchanged and (each.transformed or each.unresolved))):
                sources[ColumnRef(write.dataset, edge.column)].append(edge.source)
        shapes = {name: shape for flow in self.flows for name, shape in flow.shapes.items()}
        origins = {}
        for column in columns:
            reached = [column]
            for each in reached:
                further = [*sources.get(each, ()), *sources.get(ColumnRef(each.dataset, ALL_COLUMNS), ())]
                if each.column == ALL_COLUMNS:
                    further += (ColumnRef(each.dataset, name) for name in shapes.get(each.dataset, ()))
                reached += set(further) - set(reached)
            origins[column.column] = reached[1:]
        return origins


def definitions_of(dataset: Dataset) -> Defined:
    if isinstance(dataset, FrameDataset) and dataset.origin:
        return _from_origin(dataset, dataset.origin)
    if not isinstance(dataset, DatabaseDataset):
        return Defined()
    definitions = Definitions(dataset.reflection)
    if isinstance(dataset, QueryDataset):
        columns = tuple(column.name for column in dataset.describe().columns)
        write = Write(dataset.name, WriteMode.VIEW, definitions.query_edges(dataset.query.sql, columns), columns)
        own = definitions.located(Flow("the query's SQL", "definition", now(), (write,), is_definition=True))
        flows = [*definitions.flows_into(own.inputs), own]
    else:
        dataset.reflection.sql_context.find_table(dataset.schema, dataset.table)
        flows = definitions.flows_into([dataset.name])
    views = (write for flow in flows for write in flow.writes if write.mode is WriteMode.VIEW)
    edges = next((view.edges for view in views if view.dataset == dataset.name), ())
    triggers = (f"trigger {each.name} on {'.'.join(each.table)}" for each in definitions.triggers)
    return Defined(flows, edges, tuple(dict.fromkeys(triggers)))


def _from_origin(frame: FrameDataset, origin: Origin) -> Defined:
    """What pandas did can't be seen, so a column with a new name may be made from any."""
    columns, edges = tuple(column.name for column in frame.describe().columns), list[Edge]()
    for column in columns:
        namesakes = [Edge(ColumnRef(origin.name, name), column) for name in spellings_of(column, origin.columns)]
        sources = (ColumnRef(origin.name, name) for name in origin.columns)
        edges += namesakes or assumed_edges(sources, [column], "the frame's source has no column of this name")
    write = Write(frame.name, WriteMode.VIEW, tuple(edges), columns)
    return Defined([Flow("pandas", "definition", now(), (write,), is_definition=True)], write.edges)
