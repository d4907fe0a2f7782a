"""Reading an OpenLineage event: of a run, of a job or of a dataset."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec

from airflow_governance.lineage.event_datasets import EventDataset, LineageEntry, Named, Part, StatedTag, merged
from airflow_governance.lineage.sql import without_literals
from airflow_governance.model.databases import sql_dialect
from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_COLUMNS, MAX_EVENT_PAIRS, MAX_SQL_LENGTH
from airflow_governance.model.lineage import now
from airflow_governance.model.names import DatasetName, refuse_unfit

_NOT_AN_EVENT = "This is not an OpenLineage event"


class Sql(Part, frozen=True):
    query: str
    dialect: str | None = None


class _JobLineage(Part, frozen=True):
    entries: tuple[LineageEntry, ...] = ()


class _JobFacets(Part, frozen=True):
    sql: Sql | None = None
    lineage: _JobLineage | None = None


class _Job(Named, frozen=True):
    facets: _JobFacets | None = None


class _Run(Part, frozen=True):
    run_id: str


class _AnyEvent(Part, frozen=True):
    event_time: str
    run: _Run | None = None
    job: _Job | None = None
    dataset: EventDataset | None = None
    event_type: Literal["START", "RUNNING", "COMPLETE", "ABORT", "FAIL", "OTHER"] = "OTHER"
    inputs: list[EventDataset] | None = None
    outputs: list[EventDataset] | None = None


@dataclass(frozen=True)
class Event:
    job: str
    run_id: str
    """Empty for a JobEvent or a DatasetEvent. They tell how things are, and not that anything ran."""
    type: str
    time: datetime
    inputs: tuple[EventDataset, ...]
    outputs: tuple[EventDataset, ...]
    sql: Sql | None
    tags: tuple[tuple[DatasetName, StatedTag], ...]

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
        inputs, outputs = (msgspec.convert(each, list[EventDataset]) for each in (inputs, outputs))
        return replace(self, inputs=merged(inputs, self.inputs), outputs=merged(outputs, self.outputs))


def parse_event(content: Any) -> Event:
    try:
        event = msgspec.convert(content, _AnyEvent)
        # What came from Python and not from JSON can hold half of a surrogate pair.
        msgspec.json.encode(event)
        time = datetime.fromisoformat(event.event_time)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except msgspec.ValidationError as error:
        # The message names a type and a place, and quotes only a value that is not one of a few fixed words.
        raise UsageError(f"{_NOT_AN_EVENT}: {_without_value(str(error))}.") from None
    except UnicodeError:
        raise UsageError("The event holds a character that is not text.") from None
    except (ValueError, OverflowError):
        raise UsageError(f"{_NOT_AN_EVENT}: its eventTime is not an ISO 8601 time.") from None
    if not (event.job or (event.dataset and not event.run)):
        raise UsageError(f"{_NOT_AN_EVENT}: it has no `job`{'' if event.run else ' and no `dataset`'}.")
    if event.run and not event.run.run_id:
        raise UsageError(f"{_NOT_AN_EVENT}: its runId is empty.")
    job, run_id = event.job.name if event.job else "a dataset's event", event.run.run_id if event.run else ""
    facets = (event.job and event.job.facets) or _JobFacets()
    inputs, outputs = _datasets_of(event, facets.lineage.entries if facets.lineage else ())
    refuse_unfit(run_id, "The event's runId")
    refuse_unfit(job, "The name of the event's job")
    _refuse_unstorable(inputs, outputs)
    return Event(
        job,
        run_id,
        event.event_type if event.run else "OTHER",
        # A clock that runs ahead would make every later run look as if it overlapped this one.
        min(time, now()),
        tuple(each.without_tags() for each in inputs),
        tuple(each.without_tags() for each in outputs),
        facets.sql,
        tuple((each.dataset, tag) for each in (*inputs, *outputs) for tag in each.tags),
    )


def _datasets_of(event: _AnyEvent, entries: Sequence[LineageEntry]) -> tuple[list[EventDataset], list[EventDataset]]:
    """The inputs and the outputs, with those that only facets name."""
    inputs, outputs = event.inputs or [], [*(event.outputs or ()), *filter(None, [event.dataset])]
    if entries:
        outputs = [*merged((), [*outputs, *(each.target for each in entries if each.type == "DATASET" and each.name)])]
    declaring = [*(each for each in outputs if each.said.lineage or not event.run), *(each.target for each in entries)]
    unlisted = {name for each in declaring for name in each.origins} - {each.dataset for each in inputs}
    return [*inputs, *(EventDataset(name.namespace, name.name) for name in sorted(unlisted))], outputs


def _refuse_unstorable(inputs: list[EventDataset], outputs: list[EventDataset]) -> None:
    """Before any event of a batch is recorded."""
    if len(inputs) * len(outputs) > MAX_EVENT_PAIRS:
        raise UsageError(f"The event has more than {MAX_EVENT_PAIRS:,} pairs of an input and an output, the limit.")
    for dataset in (*inputs, *outputs):
        if len(dataset.columns) > MAX_COLUMNS:
            raise UsageError(f"A dataset of the event has more than {MAX_COLUMNS:,} columns, which is the limit.")
        for name in dataset.mentions:
            refuse_unfit(name, "The name of a dataset or a column in the event")


def _without_value(message: str) -> str:
    return "its eventType is not known" if message.startswith("Invalid enum value") else message
