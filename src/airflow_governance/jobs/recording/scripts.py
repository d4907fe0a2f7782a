"""Following the SQL that a task ran, also where the task died before it could say so."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime

from airflow_governance.datasets.databases.database import Database
from airflow_governance.jobs.recording.definitions import Definitions
from airflow_governance.jobs.recording.events import known_columns, record_flows
from airflow_governance.jobs.recording.servers import reflecting
from airflow_governance.jobs.workspace import Access
from airflow_governance.lineage.client_rows import THROUGH_CODE
from airflow_governance.lineage.naming import is_system_table, location
from airflow_governance.lineage.placeholders import with_placeholders
from airflow_governance.lineage.sql import Resolution, Selection, resolve_script, without_literals
from airflow_governance.model.activity import Script
from airflow_governance.model.databases import SqlContext, TableShape
from airflow_governance.model.errors import GovernanceError, quotes_no_data
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, DatasetName
from airflow_governance.model.sources import File

_STORES_VALUES = re.compile(r"\b(?:insert|update|merge|replace|as\s+select|as\s+values)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Followed:
    resolution: Resolution
    selected: Sequence[Selection]
    """The rows that the task's own code got."""
    flow: Flow
    """What was learnt besides the writes: reads, sources, shapes and blind spots."""
    definitions: Sequence[Flow] = ()


def with_literals_as_data(access: Access, database: Database, script: Script, followed: Followed) -> Followed:
    """A task may put values that it read into the text of its SQL. As placeholders they show where they went."""
    outlines = [with_placeholders(each) if _STORES_VALUES.search(each) else each for each in script.statements]
    if outlines == script.statements:
        return followed
    uploads = follow(access, database, Script(outlines), succeeded=False).resolution.uploads
    return replace(followed, resolution=replace(followed.resolution, uploads=(*followed.resolution.uploads, *uploads)))


def follow(access: Access, database: Database, script: Script, succeeded: bool) -> Followed:
    try:
        return quotes_no_data(_follow_in_database)(access, database, script, succeeded and script.is_certain)
    except GovernanceError:
        # A fault of ours or of the database. The catalog's columns have to do, and what they can't resolve is assumed.
        with access.catalog.reading() as session:

            def find_table(schema: str, table: str) -> TableShape | None:
                columns = known_columns(session, database.dataset_name(schema, table))
                return TableShape(schema, table, columns) if columns else None

            context = SqlContext(
                database.namespace, database.dialect, database.name, (database.usual_schema,), find_table
            )
            resolution = resolve_script(script.statements, context, committed=False)
        flow = _flow(database, script, resolution, "SQL whose tables could not be looked up")
        return Followed(resolution, resolution.selected, flow)


def _follow_in_database(access: Access, database: Database, script: Script, committed: bool) -> Followed:
    with reflecting(access, database, waits_for_locks=False) as reflection:
        definitions = Definitions(reflection)
        resolution = definitions.resolve(script.statements, committed)
        selected = list(resolution.selected)
        for sql, path in script.copies:
            copy = definitions.resolve([sql], committed)
            resolution = _with_file(access, resolution, copy, location(DatasetName("file", path)), committed)
            selected = [selection for selection in selected if selection not in copy.selected]
        flow = definitions.located(_flow(database, script, resolution))
        # A view that the task itself changed is as its SQL says. The database knows only its last state.
        redefined = {write.dataset for write in resolution.writes if write.mode is not WriteMode.ADD}
        return Followed(
            resolution, selected, flow, definitions.flows_into(name for name in flow.datasets if name not in redefined)
        )


def _flow(database: Database, script: Script, resolution: Resolution, *blind_spots: str) -> Flow:
    spots = (*resolution.blind_spots, *sorted(script.blind_spots), *blind_spots)
    reads = tuple(name for name in resolution.reads if not is_system_table(name))
    in_database = tuple((database.scope, spot) for spot in spots)
    return Flow("", "", now(), resolution.writes, reads, blind_spots=in_database, reshaped=resolution.reshaped)


def _with_file(
    access: Access, resolution: Resolution, copy: Resolution, file: DatasetName, committed: bool
) -> Resolution:
    """COPY matches a file's columns to a table's by position."""
    columns = _file_columns(access, file)
    writes = list(resolution.writes)
    for upload in copy.uploads:
        edges = assumed_edges([ColumnRef(file, ALL_COLUMNS)], upload.columns, THROUGH_CODE)
        if upload.in_order and len(columns) == len(upload.columns):
            edges = tuple(Edge(ColumnRef(file, one), two) for one, two in zip(columns, upload.columns, strict=True))
        writes = [
            replace(write, edges=(*write.edges, *edges))
            if write.dataset == upload.dataset and write.mode is WriteMode.ADD
            else write
            for write in writes
        ]
    for selection in copy.selected:
        # It is added first and last, since the table may have been filled before it or emptied after it.
        export = Write(file, WriteMode.ADD, selection.edges_into(columns or [ALL_COLUMNS]), columns)
        writes = [replace(export, mode=WriteMode.REPLACE if committed else WriteMode.ADD), *writes, export]
    return replace(resolution, writes=tuple(writes))


def _file_columns(access: Access, file: DatasetName) -> tuple[str, ...]:
    from airflow_governance.jobs.opening import open_file
    from airflow_governance.jobs.storable import storable

    try:
        return tuple(column.name for column in storable(open_file(access, File(file.name)).describe()).columns)
    except GovernanceError:
        return ()


@quotes_no_data
def record_definitions(access: Access, database: Database, statements: Sequence[str]) -> list[str]:
    """Before the statements run, record the views and partitions that they name. Gives the routines they call."""
    with reflecting(access, database, waits_for_locks=False) as reflection:
        definitions = Definitions(reflection)
        definitions.resolve(statements, committed=False)
        for word in set(re.findall(r"\w+", " ".join(statements).lower())):
            for schema in reflection.search_path:
                reflection.sql_context.find_table(schema, word)
        flows = definitions.flows_into([*reflection.looked_up])
        if re.search(r"\bdetach\b", " ".join(statements), re.IGNORECASE):
            flows += definitions.partitions_as_copies()
    with access.writing() as session:
        record_flows(session, flows)
    return definitions.routines


@quotes_no_data
def announce(access: Access, run_id: str, database: Database, statements: Sequence[str]) -> None:
    """Note SQL that is about to run. If the task is killed, the next mask takes it as possibly run."""
    outlines = [without_literals(statement, database.dialect) or "" for statement in statements]
    task = {
        "job": access.actor,
        "conn_id": database.conn_id,
        "database": database.name,
        "sql": outlines,
        "at": now().isoformat(),
    }
    with access.writing() as session:
        session.runs.announce(run_id, task)


def settle_announced(access: Access) -> list[str]:
    """Record the SQL of tasks that were killed or are still running. Gives those for which that can't be done."""
    with access.catalog.reading() as session:
        pending = session.runs.pending()
    blind_spots = []
    for run_id, task in pending:
        try:
            database = access.databases(task["conn_id"], task["database"])
        except GovernanceError as error:
            blind_spots.append(f"{task['job']} started and has not recorded its lineage. {error}")
            continue
        followed = follow(access, database, Script(task["sql"]), succeeded=False)
        started_at = datetime.fromisoformat(task["at"])
        flow = replace(
            followed.flow, job=task["job"], run_id=run_id, started_at=started_at, succeeded=False, is_provisional=True
        )
        with access.writing() as session:
            if session.runs.settle(run_id):
                record_flows(session, [*followed.definitions, flow])
    return blind_spots


def may_write(database: Database, script: Script) -> bool:
    context = SqlContext(database.namespace, database.dialect, database.name, (database.usual_schema,), lambda *_: None)
    resolution = resolve_script(script.statements, context, committed=False)
    return bool(resolution.writes or resolution.blind_spots or script.copies)
