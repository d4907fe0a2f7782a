"""The writes of an event. Where it carries SQL, that counts for more than the producer's own column lineage."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from airflow_governance.lineage.event_datasets import OUR_MASK, EventDataset, InputField, Transformation
from airflow_governance.lineage.events import Event
from airflow_governance.lineage.sql import Resolution
from airflow_governance.model.databases import SqlContext, TableShape, sql_dialect
from airflow_governance.model.lineage import Edge, Write, WriteMode, assumed_edges
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName, all_but, fold
from airflow_governance.model.partitions import is_file_namespace

TABLE_LEVEL = "only table-level lineage is known"
_MOST_ASSUMED_EDGES = 10_000


def context_of(
    event: Event, known_columns: Callable[[DatasetName], tuple[str, ...] | None], live: SqlContext | None = None
) -> SqlContext:
    """Where the event's SQL ran. With no `live` database, its tables are those of the event and the catalog."""
    datasets = (*event.outputs, *event.inputs)
    named = {
        name: each.columns
        for each in datasets
        for name in (each.dataset, *each.aliases)
        if not is_file_namespace(name.namespace)
    }
    first = next(iter(named), DatasetName("", ""))
    parts = {name: ["", "", *name.name.split(".")][-3:] for name in named if name.namespace == first.namespace}
    schemas = tuple(dict.fromkeys(schema for _, schema, _ in reversed(parts.values())))
    if live:
        return replace(live, search_path=tuple(dict.fromkeys((*schemas, *live.search_path))))
    places = {(fold(schema), fold(table)): name for name, (_, schema, table) in parts.items()}

    def find_table(schema: str, table: str) -> TableShape | None:
        name = places.get((fold(schema), fold(table)))
        if name:
            _, schema, table = parts[name]
        columns = (name and named[name]) or known_columns(context.dataset_name(schema, table))
        return TableShape(schema, table, columns) if columns else None

    dialect = sql_dialect((event.sql and event.sql.dialect) or first.namespace.partition("://")[0])
    context = SqlContext(
        first.namespace, dialect, parts[first][0] or None if parts else None, schemas or ("",), find_table
    )
    return context


def writes_of(
    event: Event,
    context: SqlContext,
    resolve_script: Callable[[str], Resolution],
    resolve_query: Callable[[str, Sequence[str]], tuple[Edge, ...]],
) -> tuple[tuple[Write, ...], tuple[tuple[DatasetName, str], ...]]:
    """The event's writes, and the blind spots of its SQL."""
    inputs = [each.dataset for each in event.inputs]
    if event.sql is None or not context.namespace:
        return tuple(_stated_write(output, inputs) for output in event.outputs), ()
    resolution = resolve_script(event.sql.query)
    writes = list(resolution.writes)
    if not writes and len(event.outputs) == 1 and len(resolution.selected) == 1:
        writes = [_stored_select(event, context, resolution, resolve_query)]
    # What the event names and the SQL doesn't, such as a file behind a temporary view, is taken as the event says.
    read, written = {*map(_key, resolution.reads)}, {_key(write.dataset) for write in writes}
    unread = dict.fromkeys(
        each.dataset for each in event.inputs if read.isdisjoint(map(_key, (each.dataset, *each.aliases)))
    )
    for output in event.outputs:
        if written.isdisjoint(map(_key, (output.dataset, *output.aliases))):
            writes.append(_stated_write(output, inputs))
        elif unread:
            stated = _stated_write(output, unread)
            edges = tuple(edge for edge in stated.edges if edge.source.dataset in unread)
            writes.append(Write(output.dataset, WriteMode.ADD, edges))
    database = DatasetName(context.namespace, context.database or "")
    return tuple(writes), tuple((database, spot) for spot in resolution.blind_spots)


def _stored_select(
    event: Event,
    context: SqlContext,
    resolution: Resolution,
    resolve_query: Callable[[str, Sequence[str]], tuple[Edge, ...]],
) -> Write:
    """dbt and others report only the SELECT that they stored. Its columns go to those of the same names."""
    (output,), (selection,) = event.outputs, resolution.selected
    *_, schema, table = ["", *output.name.split(".")]
    shape = context.find_table(schema, table)
    stored = shape.columns if shape else output.columns
    names = selection.columns
    assert event.sql is not None
    if names and all(names):
        edges = selection.edges_into([name for name in names if name])
    else:
        edges = resolve_query(event.sql.query, stored) if stored else selection.edges_into([ALL_COLUMNS])
    return Write(output.dataset, output.mode, edges, stored)


def _key(name: DatasetName) -> tuple[str, str]:
    return name.namespace, fold(name.name)


def _stated_write(output: EventDataset, inputs: Iterable[DatasetName]) -> Write:
    """The write as the event's facets tell it. A column that they leave out may hold anything from these inputs."""
    anything = [ColumnRef(name, ALL_COLUMNS) for name in (output.origins if output.names_all_origins else inputs)]
    change = output.said.lifecycle_state_change
    if change and change.previous_identifier:
        old_name = change.previous_identifier.dataset
        same = tuple(Edge(ColumnRef(old_name, column), column) for column in output.columns)
        edges = same or assumed_edges([ColumnRef(old_name, ALL_COLUMNS)], [ALL_COLUMNS], TABLE_LEVEL)
        return Write(output.dataset, WriteMode.ADD, edges, output.columns)
    fields = {column: lineage for column, lineage in output.column_lineage.items() if lineage.input_fields}
    edges = tuple(
        edge for column, lineage in fields.items() for each in lineage.input_fields for edge in _edges(each, column)
    )
    if not fields:
        edges = assumed_edges(anything, [ALL_COLUMNS], TABLE_LEVEL)
    else:
        listed = {name.casefold() for name in fields}
        left_out = [name for name in output.columns if name.casefold() not in listed]
        if not output.columns or len(left_out) * len(anything) > _MOST_ASSUMED_EDGES:
            left_out = [all_but(fields)]
        edges += assumed_edges(anything, left_out, "the event's column lineage leaves it out")
    # Rows from nowhere are of unknown origin, and must not clear the tags of those that were there.
    is_unexplained = (
        not edges and output.mode is WriteMode.REPLACE and not (change and change.lifecycle_state_change == "TRUNCATE")
    )
    return Write(output.dataset, WriteMode.ADD if is_unexplained else output.mode, edges, output.columns)


def _edges(field: InputField, column: str) -> list[Edge]:
    # A column is tagged as a whole, so a field inside one stands for it.
    sources = dict.fromkeys([field.field, field.field.partition(".")[0]])
    return [
        Edge(
            ColumnRef(field.dataset, ALL_COLUMNS if source == "*" else source),
            target,
            how.subtype != "IDENTITY",
            _mask(how),
        )
        for how in field.transformations or [Transformation()]
        if how.type != "INDIRECT"
        for source in sources
        for target in dict.fromkeys([column, column.partition(".")[0]])
    ]


def _mask(how: Transformation) -> str | None:
    return how.description.removeprefix(OUR_MASK) if how.description else None
