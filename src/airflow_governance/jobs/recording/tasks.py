"""The lineage of another task, from what it was seen to do."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from airflow_governance.catalog import Session
from airflow_governance.datasets.databases.database import Database
from airflow_governance.jobs.recording.events import flows_of, record_flows
from airflow_governance.jobs.recording.scripts import Followed, follow, with_literals_as_data
from airflow_governance.jobs.workspace import Access
from airflow_governance.lineage.client_rows import THROUGH_CODE, selected_columns, sparing, with_client_rows
from airflow_governance.lineage.event_writes import TABLE_LEVEL
from airflow_governance.lineage.events import parse_event
from airflow_governance.lineage.naming import XCOM, dataset_of, location
from airflow_governance.model.activity import Activity, Script
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.lineage import Flow, Write, WriteMode, assumed_edges
from airflow_governance.model.names import ALL_COLUMNS, ANYWHERE, ColumnRef, DatasetName
from airflow_governance.model.results import ColumnReport, DatasetReport

Reports = tuple[list[DatasetReport], list[DatasetReport]]
"""A task's inputs and outputs."""


@quotes_no_data
def record_task(
    access: Access,
    activity: Activity,
    scripts: Sequence[tuple[Database, Script]],
    known_databases: Sequence[Database] = (),
) -> Flow:
    """:param known_databases: Others in which the SQL of the operator's own event may have run."""
    from_earlier = [] if activity.passes_rows_on else _from_earlier_tasks(access, activity)
    followed = [follow(access, database, script, activity.succeeded) for database, script in scripts]
    selections = [selection for each in followed for selection in each.selected]
    in_hand = [] if activity.passes_rows_on else selected_columns(selections)
    in_hand += _unexplained_inputs(activity, followed, in_hand)
    if (in_hand or from_earlier) and not activity.runs_only_sql:
        followed = [
            with_literals_as_data(access, *script, each) for script, each in zip(scripts, followed, strict=True)
        ]
    passed_on = selections if activity.passes_rows_on else []
    writes = [
        write for each in followed for write in with_client_rows(each.resolution, [*in_hand, *from_earlier], passed_on)
    ]
    writes = sparing(writes, _must_keep_their_tags(followed))

    flows = [flow for each in followed for flow in each.definitions]
    unfollowed = tuple((ANYWHERE, f"SQL on the connection {conn_id!r}") for conn_id in activity.unfollowed_conn_ids)
    flow = Flow(
        access.actor, activity.run_id, activity.started_at, succeeded=activity.succeeded, blind_spots=unfollowed
    )
    for each in followed:
        flow = flow.with_knowledge_of(each.flow)
    if activity.event:
        event, by_sql = parse_event(activity.event), {write.dataset for write in writes if write.edges}
        event = replace(event, outputs=tuple(each for each in event.outputs if each.dataset not in by_sql))
        databases = [*(database for database, _ in scripts), *known_databases]
        *views, told = flows_of(access, event, databases, activity.started_at)
        flows, writes, flow = [*flows, *views], [*writes, *told.writes], flow.with_knowledge_of(told)

    writes += _into_outputs(access, activity, writes, [*in_hand, *from_earlier])
    if activity.pushed_an_xcom and in_hand:
        mode = WriteMode.ADD if activity.is_one_of_many else WriteMode.REPLACE
        writes.append(Write(DatasetName(XCOM, access.actor), mode, assumed_edges(in_hand, [ALL_COLUMNS], THROUGH_CODE)))

    flow = replace(flow, writes=tuple(writes), reads=(*flow.reads, *activity.inputs))
    with access.writing() as session:
        record_flows(session, [*flows, flow])
        session.runs.settle(activity.run_id)
    return flow


@quotes_no_data
def reports_of(access: Access, flow: Flow) -> Reports:
    """The flow's datasets with their tags as they are now, for the user's transport."""
    writes = [write for write in flow.writes if write.dataset.namespace != XCOM]
    written = {write.dataset: None for write in writes}
    with access.catalog.reading() as session:
        inputs = [_report(session, name) for name in replace(flow, writes=(*writes,)).inputs if name.namespace != XCOM]
        outputs = [
            _output(_report(session, name), [write for write in writes if write.dataset == name]) for name in written
        ]
    return inputs, outputs


def _report(session: Session, name: DatasetName) -> DatasetReport:
    dataset_id = session.datasets.find(dataset_of(name))
    tags = session.tags.by_column(dataset_id) if dataset_id else {}
    columns = session.datasets.columns(dataset_id) if dataset_id else ()
    reports = (
        ColumnReport(
            each.name, each.type, tuple(tag for tag in tags[each.name] if tag.status.protects), comment=each.comment
        )
        for each in columns
    )
    return DatasetReport(dataset_of(name), location(name), tuple(reports))


def _output(report: DatasetReport, writes: Sequence[Write]) -> DatasetReport:
    cleared = [index for index, write in enumerate(writes) if write.mode is not WriteMode.ADD]
    edges = (
        edge
        for write in writes[max(cleared, default=0) :]
        for edge in write.edges
        if edge.source.dataset.namespace != XCOM
    )
    return replace(report, edges=tuple(dict.fromkeys(edges)), is_replaced=bool(cleared))


def _unexplained_inputs(
    activity: Activity, followed: Sequence[Followed], selected: Sequence[ColumnRef]
) -> list[ColumnRef]:
    """All of each input, unless the SQL shows which of its values were taken."""
    carried = [
        *selected,
        *(edge.source for each in followed for write in each.resolution.writes for edge in write.edges),
    ]
    explained = {source.dataset.name for source in carried}
    if activity.runs_only_sql:
        explained |= {read.name for each in followed for read in each.flow.reads}
    return [ColumnRef(name, ALL_COLUMNS) for name in activity.inputs if name.name not in explained]


def _into_outputs(
    access: Access, activity: Activity, writes: Sequence[Write], in_hand: Sequence[ColumnRef]
) -> list[Write]:
    """An output that no edge leads into was filled by means that can't be seen, and may hold anything."""
    anything = [*in_hand, *(ColumnRef(name, ALL_COLUMNS) for name in activity.inputs)]
    with access.catalog.reading() as session:
        explained = {session.servers.canonical(dataset_of(write.dataset)) for write in writes if write.edges}
        unexplained = [
            name for name in activity.outputs if session.servers.canonical(dataset_of(name)) not in explained
        ]
    return [Write(name, WriteMode.ADD, assumed_edges(anything, [ALL_COLUMNS], TABLE_LEVEL)) for name in unexplained]


def _from_earlier_tasks(access: Access, activity: Activity) -> list[ColumnRef]:
    with access.catalog.reading() as session:
        names = (DatasetName(XCOM, task) for task in activity.earlier_tasks)
        return [ColumnRef(name, ALL_COLUMNS) for name in names if session.datasets.find(name)]


def _must_keep_their_tags(followed: Sequence[Followed]) -> set[DatasetName]:
    """The order of statements is known only within a connection, and not at all for rows that the task holds."""
    held = {source.dataset for each in followed for source in selected_columns(each.selected)}
    touched = [{*each.flow.datasets} for each in followed]
    connections = Counter(name.name for names in touched for name in names)
    return held | {name for names in touched for name in names if connections[name.name] > 1}
