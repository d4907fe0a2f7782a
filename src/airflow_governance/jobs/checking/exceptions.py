"""The exceptions dataset: every failed row, masked, beside the name of the check that it failed."""

from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import replace

import pyarrow as pa

from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.dataset import distinct_names
from airflow_governance.datasets.files.folder import FolderTarget
from airflow_governance.datasets.files.target import FileTarget
from airflow_governance.datasets.target import Rows, Tally, Target
from airflow_governance.jobs.checking.failed_rows import FailedRows
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.storable import storable
from airflow_governance.masks import Keep
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now, through
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.results import DatasetReport
from airflow_governance.reports.spreadsheets import as_cell, as_cells

CHECK_COLUMN = "failed_check"


@quotes_no_data
def write_exceptions(failed: FailedRows, check_names: Sequence[str], target: Target) -> DatasetReport:
    """Replace the target's rows, if need be with none."""
    workspace, plan = failed.workspace, failed.protection.plan
    label = pa.field(distinct_names([*plan.schema.names, CHECK_COLUMN])[-1], pa.string())
    schema = plan.schema.insert(0, label)
    names = schema.names
    # Unlike a copy, this is for people, who open it in a spreadsheet.
    if is_for_spreadsheets := isinstance(target, FileTarget) and target.format.name in ("csv", "tsv"):
        schema = pa.schema((name, pa.string()) for name in distinct_names(map(as_cell, names)))
    _refuse_unfit(target, schema)
    flow = _flow(failed, target, dict(zip(names, schema.names, strict=True)))
    # It has its tags before anyone can read it.
    with workspace.writing() as session:
        session.lineage.record(replace(flow, succeeded=False))
    with closing(failed.masked()) as found:
        labelled = Tally(batch.add_column(0, label, pa.repeat(check_names[at], batch.num_rows)) for at, batch in found)
        batches = (
            pa.record_batch([*map(as_cells, batch.columns)], schema=schema) if is_for_spreadsheets else batch
            for batch in labelled
        )
        target.publish(Rows(schema, batches, {step.column for step in plan.written if isinstance(step.mask, Keep)}))
    description, source, edges = target.describe(schema), failed.protection.examined.result, flow.writes[0].edges
    with workspace.writing() as session:
        session.lineage.record(replace(flow, ended_at=now()))
        copy_id = session.datasets.describe(storable(description))
        masks = {edge.column: edge.mask for edge in edges if edge.mask}
        session.history.audit(
            "wrote exceptions", copy_id, source=str(source.dataset.name), rows=labelled.rows, masks=masks
        )
        report = report_of(session, workspace.policy.vocabulary, copy_id)
    # To others, the columns of a query come from its tables.
    edges = edges if source.dataset in source.inputs else through(source.dataset.edges, edges)
    return replace(report, location=target.location, rows=labelled.rows, edges=edges, is_replaced=True)


def _refuse_unfit(target: Target, schema: pa.Schema) -> None:
    if isinstance(target, FolderTarget):
        raise UsageError("Exceptions go into one file or a table, and not into a folder.")
    target.check(schema)
    # This also saves a table of other data that was named by mistake.
    if isinstance(target, TableTarget) and target.rules:
        lacking = [repr(name) for name in schema.names if not target.slot(name)]
        if lacking:
            raise UsageError(f"{target.name} has no column {', '.join(lacking)}. Add that, or name a new table.")


def _flow(failed: FailedRows, target: Target, names: Mapping[str, str]) -> Flow:
    """:param names: What each column is called in the target."""
    edges = tuple(
        Edge(
            ColumnRef(failed.tested.dataset.name, step.column),
            target.spelling(names[step.column]),
            mask=None if isinstance(step.mask, Keep) else step.mask.name,
        )
        for step in failed.protection.plan.written
    )
    mode = WriteMode.REPLACE if target.replaces_all else WriteMode.ADD
    write = Write(target.name, mode, edges, tuple(map(target.spelling, names.values())))
    return Flow(failed.workspace.actor, failed.workspace.run_id, now(), (write,), aliases=target.aliases)
