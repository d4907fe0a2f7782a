"""Lineage from OpenLineage events, whoever sent them, and from dbt's manifest."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import msgspec

from airflow_governance.catalog import Session
from airflow_governance.datasets.databases.database import Database
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Access, Workspace
from airflow_governance.lineage.dbt import is_manifest, manifest_events
from airflow_governance.lineage.event_tags import suggestions
from airflow_governance.lineage.event_writes import context_of, writes_of
from airflow_governance.lineage.events import Event, parse_event
from airflow_governance.lineage.naming import dataset_of, in_catalog_names
from airflow_governance.lineage.sql import resolve_query, resolve_script
from airflow_governance.model.errors import GovernanceError, UsageError, quotes_no_data
from airflow_governance.model.lineage import Flow
from airflow_governance.model.names import DatasetName, fold
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.tags import Label, Tag


@dataclass(frozen=True)
class Ingested:
    events: int
    repeated: int
    datasets: tuple[DatasetName, ...]
    """Those that were written."""

    def to_json(self) -> dict[str, Any]:
        return {"events": self.events, "repeated": self.repeated, "datasets": list(map(str, self.datasets))}


@quotes_no_data
def ingest(workspace: Workspace, contents: Iterable[Any], conn_id: str | None = None) -> Ingested:
    """Record OpenLineage events and dbt manifests, as parsed JSON. If one is malformed, none is recorded.

    :param conn_id: The database that their SQL ran on. A manifest needs it. Events can use one that the catalog knows.
    """
    hints = [workspace.databases(conn_id)] if conn_id else []
    events: list[Event] = []
    for number, content in enumerate(contents, 1):
        if is_manifest(content) and not hints:
            raise UsageError(
                "A dbt manifest doesn't say which server it is for. Name the connection, with --conn-id or conn_id."
            )
        try:
            items = (
                manifest_events(content, hints[0].namespace, bool(hints[0].name)) if is_manifest(content) else [content]
            )
            events += map(parse_event, items)
        except UsageError as error:
            raise UsageError(f"Item {number}: {error}") from None
    _suggest_tags(workspace, events)
    flows = [
        (_record_run if event.run_id else _record_static)(workspace, event, hints)
        for event in sorted(events, key=lambda event: event.time)
    ]
    written = {write.dataset for flow in flows if flow for write in flow.writes}
    return Ingested(len(events), flows.count(None), tuple(sorted(written)))


def _suggest_tags(workspace: Workspace, events: Sequence[Event]) -> None:
    found = defaultdict[DatasetName, dict[tuple[str, Label], Tag]](dict)
    for name, stated in dict.fromkeys(each for event in events for each in event.tags):
        for tag in suggestions(stated, workspace.policy.vocabulary):
            found[dataset_of(name)][fold(tag.column), tag.label.identity] = tag
    if found:
        with workspace.writing() as session:
            for name, tags in found.items():
                dataset_id = session.datasets.register(name)
                known = session.tags.by_column(dataset_id, [tag.column for tag in tags.values()])
                new = [tag for tag in tags.values() if not _is_among(tag, known[tag.column])]
                session.tags.record_scan(dataset_id, new, ())


def _is_among(tag: Tag, known: Iterable[Tag]) -> bool:
    """A scan's finding keeps its evidence."""
    return any(each.label.is_same_as(tag.label) and each.confidence and not each.path for each in known)


def _record_static(access: Access, event: Event, hints: Sequence[Database]) -> Flow:
    """Nothing ran, so it only adds, and no later event takes back what it assumes."""
    *views, flow = flows_of(access, event, hints, event.time)
    # No run accounts for a change of its outputs' columns.
    shapes = {each.dataset: each.columns for each in event.outputs if each.columns} | {**flow.shapes}
    with access.writing() as session:
        _record_told(session, [*views, replace(flow, shapes=shapes, is_provisional=False, is_definition=True)])
    return flow


def _record_run(access: Access, event: Event, hints: Sequence[Database]) -> Flow | None:
    with access.catalog.reading() as session:
        earlier = session.runs.summary(event.run_id) or {"digests": [], "inputs": [], "outputs": [], "has_ended": False}
    whole = event.after(earlier["inputs"], earlier["outputs"])
    tells_of_no_new_dataset = (len(whole.inputs), len(whole.outputs)) == (
        len(earlier["inputs"]),
        len(earlier["outputs"]),
    )
    if event.digest in earlier["digests"] or (earlier["has_ended"] and not event.is_last and tells_of_no_new_dataset):
        return None
    started_at = min(event.time, datetime.fromisoformat(earlier.get("started_at", event.time.isoformat())))
    # The SQL is not stored, so what an earlier event's SQL explained must not be assumed again.
    is_explained = earlier.get("had_sql") and not event.sql and tells_of_no_new_dataset
    flows = [] if is_explained else flows_of(access, whole, hints, started_at)
    summary = {
        "digests": [*earlier["digests"], event.digest],
        "inputs": msgspec.to_builtins(whole.inputs),
        "outputs": msgspec.to_builtins(whole.outputs),
        "started_at": started_at.isoformat(),
        "has_ended": earlier["has_ended"] or event.is_last,
        "had_sql": bool(event.sql or earlier.get("had_sql")),
    }
    with access.writing() as session:
        session.runs.set_summary(event.run_id, summary)
        _record_told(session, flows)
    return flows[-1] if flows else Flow(event.job, event.run_id, started_at)


def _record_told(session: Session, flows: Iterable[Flow]) -> None:
    for flow in flows:
        # A source lets pages show a dataset's rows, and whoever sends an event can name any file or table.
        session.lineage.record(replace(in_catalog_names(flow), sources={}))


def record_flows(session: Session, flows: Iterable[Flow]) -> None:
    for flow in flows:
        session.lineage.record(in_catalog_names(flow))


def flows_of(access: Access, event: Event, hints: Sequence[Database], started_at: datetime) -> list[Flow]:
    """The event's lineage, after that of the views which its SQL reads."""
    datasets = (*event.inputs, *event.outputs)
    with access.catalog.reading() as session:
        aliases = tuple(
            (each.dataset, alias)
            for each in datasets
            for alias in (*each.aliases, *session.servers.full_names(each.dataset))
        )
    flow = Flow(
        event.job,
        event.run_id,
        started_at,
        reads=tuple(each.dataset for each in event.inputs),
        succeeded=event.type == "COMPLETE",
        ended_at=event.time,
        shapes={each.dataset: each.columns for each in event.inputs if each.columns},
        aliases=aliases,
        is_provisional=not event.is_last,
    )
    tables = [each.dataset for each in (*event.outputs, *event.inputs) if not is_file_namespace(each.namespace)]
    tables += (database.scope for database in hints)
    if event.sql and tables:
        try:
            if database := _database_of(access, tables[0], hints):
                return _resolved_in_database(access, database, event, flow)
        except GovernanceError:
            # The columns that the event and the catalog know have to do.
            pass
    with access.catalog.reading() as session:
        context = context_of(event, lambda name: known_columns(session, name))
        writes, blind_spots = writes_of(
            event,
            context,
            lambda sql: resolve_script([sql], context, committed=flow.succeeded),
            lambda sql, columns: resolve_query(sql, context, columns),
        )
    return [replace(flow, writes=writes, blind_spots=blind_spots)]


def _resolved_in_database(access: Access, database: Database, event: Event, flow: Flow) -> list[Flow]:
    with reflecting(access, database, waits_for_locks=False) as reflection:
        definitions, live = Definitions(reflection), reflection.sql_context
        context = context_of(event, lambda name: None, live)
        reflection.sql_context = context
        writes, blind_spots = writes_of(
            event, context, lambda sql: definitions.resolve([sql], flow.succeeded), definitions.query_edges
        )
        flow = definitions.located(replace(flow, writes=writes, blind_spots=blind_spots))
        return [*definitions.flows_into(flow.reads), flow]


def _database_of(access: Access, table: DatasetName, hints: Sequence[Database]) -> Database | None:
    with access.catalog.reading() as session:
        namespace, conn_id = session.servers.canonical(table).namespace, session.servers.conn_id(table)
        for database in hints:
            if session.servers.canonical(database.scope).namespace == namespace and table.name.startswith(
                database.scope.name
            ):
                return replace(database, namespace=table.namespace)
    if conn_id is None:
        return None
    database = access.databases(conn_id)
    with access.catalog.reading() as session:
        leads_there = session.servers.canonical(database.scope).namespace == namespace
    return replace(database, namespace=table.namespace) if leads_there else None


def known_columns(session: Session, name: DatasetName) -> tuple[str, ...] | None:
    dataset_id = session.datasets.find(name)
    return None if dataset_id is None else tuple(column.name for column in session.datasets.columns(dataset_id)) or None
