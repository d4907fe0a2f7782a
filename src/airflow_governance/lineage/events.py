"""Reading an OpenLineage RunEvent."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from airflow_governance.lineage.sql import without_literals
from airflow_governance.model.databases import sql_dialect
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_COLUMNS, MAX_EVENT_PAIRS, MAX_SQL_LENGTH
from airflow_governance.model.lineage import Edge, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ALL_COLUMNS, NOT_TEXT, ColumnRef, DatasetName, all_but, refuse_unfit
from airflow_governance.model.partitions import as_any_partition, is_file_namespace

TABLE_LEVEL = "only table-level lineage is known"
_MODES = {
    "CREATE": WriteMode.REPLACE,
    "OVERWRITE": WriteMode.REPLACE,
    "TRUNCATE": WriteMode.REPLACE,
    "DROP": WriteMode.DROP,
}
_MOST_ASSUMED_EDGES = 10_000
OUR_MASK = "governance:"
"""Starts the description of a transformation that is one of our masks. Another tool's masking may be undone."""


class _Part(msgspec.Struct, rename="camel", frozen=True):
    """Only what lineage needs is read. The catalog keeps it until the run's next event, so it holds no values."""


class _Named(_Part, frozen=True):
    namespace: str
    name: str

    def __post_init__(self) -> None:
        if "=" in self.name and is_file_namespace(self.namespace):
            msgspec.structs.force_setattr(self, "name", as_any_partition(self.name))

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)


class _Transformation(_Part, frozen=True):
    type: str = "DIRECT"
    subtype: str | None = None
    description: str | None = None
    """Only one of ours is kept. Other producers put the SQL here, with its literals."""

    def __post_init__(self) -> None:
        if self.description and (not self.description.startswith(OUR_MASK) or NOT_TEXT.search(self.description)):
            msgspec.structs.force_setattr(self, "description", None)


class _InputField(_Named, frozen=True):
    field: str
    transformations: list[_Transformation] | None = None


class _FieldLineage(_Part, frozen=True):
    input_fields: list[_InputField] = []


class _ColumnLineage(_Part, frozen=True):
    fields: dict[str, _FieldLineage] = {}


class _Field(_Part, frozen=True):
    name: str


class _Schema(_Part, frozen=True):
    fields: list[_Field] | None = None


class _Symlinks(_Part, frozen=True):
    identifiers: list[_Named] | None = None


class _Lifecycle(_Part, frozen=True):
    lifecycle_state_change: str = ""
    previous_identifier: _Named | None = None


class _DatasetFacets(_Part, frozen=True):
    schema: _Schema | None = None
    column_lineage: _ColumnLineage | None = None
    symlinks: _Symlinks | None = None
    lifecycle_state_change: _Lifecycle | None = None


class EventDataset(_Named, frozen=True):
    facets: _DatasetFacets | None = None

    @property
    def said(self) -> _DatasetFacets:
        return self.facets or _DatasetFacets()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(field.name for field in (self.said.schema and self.said.schema.fields) or ())

    @property
    def aliases(self) -> list[DatasetName]:
        return [each.dataset for each in (self.said.symlinks and self.said.symlinks.identifiers) or ()]

    @property
    def mentions(self) -> Iterator[str]:
        """The names of all the datasets and columns that it speaks of."""
        lineage, change = self.said.column_lineage, self.said.lifecycle_state_change
        yield from (*map(str, (self.dataset, *self.aliases)), *self.columns)
        if change and change.previous_identifier:
            yield str(change.previous_identifier.dataset)
        for column, stated in lineage.fields.items() if lineage else ():
            yield from (column, *(name for each in stated.input_fields for name in (str(each.dataset), each.field)))

    @property
    def mode(self) -> WriteMode:
        change = self.said.lifecycle_state_change
        # Spark says OVERWRITE of a folder when it has replaced only some partitions in it.
        if is_file_namespace(self.namespace) and "." not in self.name.rstrip("/").rpartition("/")[2]:
            return WriteMode.ADD
        return _MODES.get(change.lifecycle_state_change, WriteMode.ADD) if change else WriteMode.ADD


class Sql(_Part, frozen=True):
    query: str
    dialect: str | None = None


class _JobFacets(_Part, frozen=True):
    sql: Sql | None = None


class _Job(_Named, frozen=True):
    facets: _JobFacets | None = None


class _Run(_Part, frozen=True):
    run_id: str


class _RunEvent(_Part, frozen=True):
    event_time: str
    run: _Run
    job: _Job
    event_type: Literal["START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER"] = "OTHER"
    inputs: list[EventDataset] | None = None
    outputs: list[EventDataset] | None = None


@dataclass(frozen=True)
class Event:
    job: str
    run_id: str
    type: str
    time: datetime
    inputs: tuple[EventDataset, ...]
    outputs: tuple[EventDataset, ...]
    sql: Sql | None = None

    @property
    def is_last(self) -> bool:
        return self.type in ("COMPLETE", "ABORT", "FAIL")

    @property
    def digest(self) -> str:
        """The same for an event that is sent again. It leaves out literals, which could be guessed from it."""
        sql = self.sql
        outline = sql and without_literals(sql.query[:MAX_SQL_LENGTH], sql_dialect(sql.dialect or "postgres"))
        return hashlib.sha256(msgspec.json.encode([self.type, self.inputs, self.outputs, outline])).hexdigest()[:16]

    def after(self, inputs: Any, outputs: Any) -> "Event":
        """The event with what earlier events of its run said of datasets, as `to_builtins` gave that."""
        return replace(self, inputs=_merged(inputs, self.inputs), outputs=_merged(outputs, self.outputs))


def parse_event(content: Any) -> Event:
    try:
        event = msgspec.convert(content, _RunEvent)
        # What came from Python and not from JSON can hold half of a surrogate pair.
        msgspec.json.encode(event)
        time = datetime.fromisoformat(event.event_time)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except msgspec.ValidationError as error:
        # The message names a type and a place, and quotes only a value that is not one of a few fixed words.
        raise UsageError(f"This is not an OpenLineage RunEvent: {_without_value(str(error))}.") from None
    except UnicodeError:
        raise UsageError("The event holds a character that is not text.") from None
    except (ValueError, OverflowError):
        raise UsageError("This is not an OpenLineage RunEvent: its eventTime is not an ISO 8601 time.") from None
    _refuse_unstorable(event)
    # A clock that runs ahead would make every later run look as if it overlapped this one.
    time = min(time, now())
    datasets = (tuple(event.inputs or ()), tuple(event.outputs or ()))
    return Event(
        event.job.name,
        event.run.run_id,
        event.event_type,
        time,
        *datasets,
        event.job.facets.sql if event.job.facets else None,
    )


def _refuse_unstorable(event: _RunEvent) -> None:
    """Before any event of a batch is recorded."""
    inputs, outputs = event.inputs or [], event.outputs or []
    if len(inputs) * len(outputs) > MAX_EVENT_PAIRS:
        raise UsageError(f"The event has more than {MAX_EVENT_PAIRS:,} pairs of an input and an output, the limit.")
    refuse_unfit(event.run.run_id, "The event's runId")
    refuse_unfit(event.job.name, "The name of the event's job")
    for dataset in (*inputs, *outputs):
        if len(dataset.columns) > MAX_COLUMNS:
            raise UsageError(f"A dataset of the event has more than {MAX_COLUMNS:,} columns, which is the limit.")
        for name in dataset.mentions:
            refuse_unfit(name, "The name of a dataset or a column in the event")


def _without_value(message: str) -> str:
    return "its eventType is not known" if message.startswith("Invalid enum value") else message


def _merged(earlier: Any, later: Iterable[EventDataset]) -> tuple[EventDataset, ...]:
    datasets = {each.dataset: each for each in msgspec.convert(earlier, list[EventDataset])}
    for each in later:
        before = datasets.get(each.dataset, each).said
        said = {name: value for name, value in msgspec.structs.asdict(each.said).items() if value is not None}
        if before.column_lineage and each.said.column_lineage:
            said["column_lineage"] = _both(before.column_lineage, each.said.column_lineage)
        datasets[each.dataset] = EventDataset(each.namespace, each.name, msgspec.structs.replace(before, **said))
    return tuple(datasets.values())


def _both(earlier: _ColumnLineage, later: _ColumnLineage) -> _ColumnLineage:
    fields = dict(earlier.fields)
    for column, lineage in later.fields.items():
        known = fields.get(column, lineage).input_fields
        distinct = {msgspec.json.encode(each): each for each in (*known, *lineage.input_fields)}
        fields[column] = _FieldLineage([*distinct.values()])
    return _ColumnLineage(fields)


def stated_write(output: EventDataset, inputs: Iterable[DatasetName]) -> Write:
    """The write as the event's facets tell it. A column that they leave out may hold anything from these inputs."""
    anything = [ColumnRef(name, ALL_COLUMNS) for name in inputs]
    change = output.said.lifecycle_state_change
    if change and change.previous_identifier:
        old_name = change.previous_identifier.dataset
        same = tuple(Edge(ColumnRef(old_name, column), column) for column in output.columns)
        edges = same or assumed_edges([ColumnRef(old_name, ALL_COLUMNS)], [ALL_COLUMNS], TABLE_LEVEL)
        return Write(output.dataset, WriteMode.ADD, edges, output.columns)
    stated: Mapping[str, _FieldLineage] = output.said.column_lineage.fields if output.said.column_lineage else {}
    fields = {column: lineage for column, lineage in stated.items() if lineage.input_fields}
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


def _edges(field: _InputField, column: str) -> list[Edge]:
    # A column is tagged as a whole, so a field inside one stands for it.
    sources = dict.fromkeys([field.field, field.field.partition(".")[0]])
    return [
        Edge(
            ColumnRef(field.dataset, ALL_COLUMNS if source == "*" else source),
            target,
            how.subtype != "IDENTITY",
            _mask(how),
        )
        for how in field.transformations or [_Transformation()]
        if how.type != "INDIRECT"
        for source in sources
        for target in dict.fromkeys([column, column.partition(".")[0]])
    ]


def _mask(how: _Transformation) -> str | None:
    return how.description.removeprefix(OUR_MASK) if how.description else None
