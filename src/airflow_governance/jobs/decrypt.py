"""Write a copy with its encrypted columns restored."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

from airflow_governance.catalog import Session
from airflow_governance.datasets.target import Rows, Target
from airflow_governance.jobs.inspecting.examining import Examination, examine
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.masking.restoration import plan_restoration
from airflow_governance.jobs.masking.targets import open_target
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import quotes_no_data
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.results import DatasetReport, ProfileResult
from airflow_governance.model.sources import File, Source
from airflow_governance.model.tags import Status, Tag


@dataclass(frozen=True)
class DecryptResult:
    source: ProfileResult
    output: DatasetReport
    target_uri: str
    columns: tuple[str, ...]
    key_versions: tuple[int, ...]

    def __str__(self) -> str:
        return f"Wrote {self.target_uri}, with {', '.join(self.columns) or 'no column'} restored."

    def to_json(self) -> dict[str, Any]:
        ends = {"source": str(self.source.dataset.name), "target": self.target_uri, "rows": self.output.rows}
        return ends | {"decrypted": list(self.columns), "key_versions": list(self.key_versions)}


@quotes_no_data
def decrypt(
    workspace: Workspace,
    source: Source,
    target: Source,
    *,
    columns: Sequence[str] | None = None,
    audience: str | None = None,
    reason: str | None = None,
) -> DecryptResult:
    """:param columns: Those to restore, if not all."""
    workspace.policy.audience(audience)
    started_at = now()
    if isinstance(source, File):
        # A mask wrote it, so a row that looks like units or totals is data.
        source = replace(source, all_rows=True)
    with opened(workspace, source) as dataset:
        copy, examined = open_target(workspace, target, dataset), examine(workspace, dataset)
        restoration = plan_restoration(workspace, dataset, examined, copy, columns, audience)
        restored, schema = restoration.columns, restoration.schema
        edges = tuple(
            Edge(ColumnRef(dataset.name, name), copy.spelling(name), name in restored) for name in schema.names
        )
        mode = WriteMode.REPLACE if copy.replaces_all else WriteMode.ADD
        write = Write(copy.name, mode, edges, tuple(edge.column for edge in edges))
        flow = Flow(workspace.actor, workspace.run_id, started_at, (write,), aliases=copy.aliases)
        with workspace.writing() as session:
            # The trail and the tags are there before anyone can read the values, whatever becomes of this process.
            session.lineage.record(replace(flow, succeeded=False))
            _tag_as_raw(session, copy, examined, restored)
            restoration.audit(session, examined.scan, copy.uri, reason)
        with closing(restoration.rows(workspace, dataset)) as batches:
            copy.publish(Rows(schema, batches, set(schema.names) - set(restored)))

    description = storable(copy.describe(schema))
    with workspace.writing() as session:
        session.lineage.record(replace(flow, ended_at=now()))
        copy_id = session.datasets.describe(description)
        output = report_of(session, workspace.policy.vocabulary, copy_id)
    output = replace(output, location=copy.location, rows=restoration.masker.counts.rows, edges=edges, is_replaced=True)
    return DecryptResult(examined.result, output, copy.uri, restored, restoration.key_versions)


def _tag_as_raw(session: Session, copy: Target, examined: Examination, restored: Sequence[str]) -> None:
    """What the copy inherits says that it is masked, and it no longer is."""
    why = f"decrypted from {examined.result.dataset.name}"
    held = ((name, tag) for name in restored for tag in examined.tags[name] if tag.status.protects and tag.masked_by)
    tags = {
        (name, tag.label): Tag(copy.spelling(name), tag.label, Status.SUGGESTED, why, tag.confidence)
        for name, tag in held
    }
    session.tags.record_scan(session.datasets.register(copy.name), list(tags.values()), [])
