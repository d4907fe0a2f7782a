"""Between a plan and its target: what is refused before any write, and what the catalog is told."""

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property
from typing import Any

from airflow_governance.catalog.history import MASKED
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.folder import FolderTarget
from airflow_governance.datasets.files.formats import TEXT
from airflow_governance.datasets.files.target import FileTarget
from airflow_governance.datasets.target import Rows, Target
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.inspecting.examining import Examination
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.masking.protection import Protection, protect
from airflow_governance.jobs.storable import storable
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Keep, Nullify
from airflow_governance.model.errors import UsageError
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now, through
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.results import MaskResult
from airflow_governance.protect.fit import Fitting, Unfit, refuse_misfits
from airflow_governance.protect.key_marks import key_marks, refuse_other_keys
from airflow_governance.protect.plan import MaskPlan
from airflow_governance.reports.external_table import create_external_table

_PREVIEW_ROWS = 5


@dataclass(frozen=True)
class Delivery:
    """One source's copy. Call `check`, then `announce`, then publish its `rows`, and last `record`."""

    protection: Protection
    target: Target
    started_at: datetime

    @property
    def workspace(self) -> Workspace:
        return self.protection.workspace

    @property
    def source(self) -> Dataset:
        return self.protection.dataset

    @property
    def plan(self) -> MaskPlan:
        return self.protection.plan

    @cached_property
    def planned(self) -> MaskResult:
        plan = self.plan
        about = (
            plan.audience,
            plan.policy_version,
            plan.absent_columns,
            tuple(each.origin for each in plan.row_filters),
        )
        return MaskResult(self.protection.examined.result, self.target.uri, plan.columns, *about)

    def preview(self) -> MaskResult:
        first = self.protection.first_rows(_PREVIEW_ROWS)
        texts = zip(*(as_text(values.combine_chunks()).to_pylist() for values in first.columns), strict=True)
        rows = tuple(dict(zip(first.schema.names, row, strict=True)) for row in texts)
        return replace(self.planned, preview=rows, create_table=self._create_table)

    @property
    def fitting(self) -> Fitting | None:
        """None unless the target is a table with rules."""
        scan, rules = self.protection.examined.scan, self.target.rules if isinstance(self.target, TableTarget) else None
        return Fitting(self.plan, scan.description, scan.survey, rules, self.protection.subkeys) if rules else None

    @property
    def unfit(self) -> Unfit:
        return Unfit(self.source.name, self.target.name, self.fitting.misfits() if self.fitting else ())

    def check(self) -> None:
        target = self.target
        target.check(self.plan.schema)
        with self.protection.gate.judging():
            pass
        refuse_misfits([self.unfit], self.plan.audience)
        if isinstance(target, TableTarget):
            self._refuse_recomputed_columns(target)
        if isinstance(target, FolderTarget):
            self._refuse_unsafe_partitions(target)
        if target.adds_to_rows:
            refuse_other_keys(self.plan, self._keys, self._earlier_keys(), target.name)

    def announce(self) -> None:
        """The copy has its tags before anyone can read it. It sheds the earlier copy's once that is gone."""
        with self.workspace.writing() as session:
            session.lineage.record(replace(self._flow, succeeded=False))

    @contextmanager
    def rows(self) -> Iterator[Rows]:
        """The source is not read until the first batch is asked for."""
        unchanged = {step.column for step in self.plan.written if isinstance(step.mask, Keep | Nullify)}
        with closing(self.protection.rows()) as batches:
            yield Rows(self.plan.schema, batches, unchanged)

    def record(self, is_new: bool = True) -> MaskResult:
        """:param is_new: False for an append whose rows were there already."""
        counts = self.protection.masker.counts
        result = replace(
            self.planned, strays=counts.strays, unreadable=counts.unreadable, create_table=self._create_table
        )
        target, flow = self.target, replace(self._flow, ended_at=now())
        description = target.describe(self.plan.schema)
        keys = self._keys if target.replaces_all else self._earlier_keys() | self._keys
        versions = sorted(self.protection.key_versions)
        with self.workspace.writing() as session:
            session.lineage.record(flow)
            if isinstance(target, FolderTarget):
                # The files that stay may have other columns.
                known = session.datasets.columns(session.datasets.register(target.name))
                by_name = {column.name: column for column in (*known, *description.columns)}
                description = replace(description, columns=tuple(by_name.values()))
            copy_id = session.datasets.describe(storable(description))
            source, edges = result.source.dataset, flow.writes[0].edges
            output = replace(
                report_of(session, self.workspace.policy.vocabulary, copy_id),
                location=target.location,
                rows=counts.rows,
                # To others, the columns of a query come from its tables.
                edges=edges if source in result.source.inputs else through(source.edges, edges),
                is_replaced=target.batch is None and not (isinstance(target, FileTarget) and target.partition_by),
            )
            result = replace(result, output=output, was_appended_before=not is_new)
            left_out = ("preview", "masked", "written", "create_table")
            record = {key: value for key, value in result.to_json().items() if key not in left_out}
            session.history.audit(
                MASKED, copy_id, **record, keys=keys, key_versions=versions, appended=target.batch is not None
            )
        return result

    @property
    def _create_table(self) -> str | None:
        target = self.target
        if not isinstance(target, FileTarget) or target.format is TEXT:
            return None
        file, folder = target.copy.file, target.folder
        location = f"{folder.scheme}://{folder.path}"
        return create_external_table(
            target.copy.table, self.plan.schema, location, target.format.name, file.delimiter, target.partition_by
        )

    @cached_property
    def _flow(self) -> Flow:
        target = self.target
        edges = tuple(
            Edge(
                ColumnRef(self.source.name, step.column),
                target.spelling(step.column),
                mask=None if isinstance(step.mask, Keep) else step.mask.name,
            )
            for step in self.plan.written
        )
        mode = WriteMode.REPLACE if target.replaces_all else WriteMode.ADD
        write = Write(target.name, mode, edges, tuple(edge.column for edge in edges))
        return Flow(self.workspace.actor, self.workspace.run_id, self.started_at, (write,), aliases=target.aliases)

    @cached_property
    def _keys(self) -> dict[str, str]:
        return key_marks(self.plan, self.protection.subkeys)

    def _earlier_keys(self) -> dict[str, str]:
        return dict(self._earlier_run().get("keys", {}))

    def _earlier_run(self) -> Mapping[str, Any]:
        with self.workspace.catalog.reading() as session:
            copy_id = session.datasets.find(self.target.name)
            return session.history.latest(MASKED, copy_id) if copy_id else {}

    def _refuse_recomputed_columns(self, target: TableTarget) -> None:
        """A generated column takes no values, so its mask would be for nothing."""
        masks = {slot: step.mask for step in self.plan.steps if (slot := target.slot(step.column))}
        for slot in (slot for slot, mask in masks.items() if slot.is_generated and not isinstance(mask, Keep)):
            inputs = [masks[each] for each in map(target.slot, slot.computed_from) if each and each in masks]
            if inputs and all(isinstance(each, Keep) for each in inputs):
                raise UsageError(
                    f"{target.name} computes {slot.name!r} from columns that are not masked, so it would have its real "
                    "values. Give one of those columns a mask, or make it an ordinary column."
                )

    def _refuse_unsafe_partitions(self, target: FolderTarget) -> None:
        """A run replaces the folders that it writes to, so a value has to lead to the same one, and to its own."""
        earlier = {step["column"]: step["mask"] for step in self._earlier_run().get("plan", ())}
        for step in (step for step in self.plan.written if step.column in target.partition_by):
            if not {"joins", "uniqueness"} <= set(step.mask.keeps):
                raise UsageError(
                    f"The copy can't be partitioned by {step.column!r}: under {step.mask}, one load would replace "
                    "another's rows. Give it `hash` or `keep`, or partition by another column."
                )
            if earlier.get(step.column, str(step.mask)) != str(step.mask) and target.folder.files():
                raise UsageError(
                    f"The folders in {target.folder} are named after {step.column!r} under {earlier[step.column]}, "
                    f"and it now gets {step.mask}. Empty that folder, or write to a new one."
                )


def prepare(
    workspace: Workspace,
    dataset: Dataset,
    target: Target,
    audience: str | None,
    *,
    examined: Examination | None = None,
    fail_on_strays: bool = False,
) -> Delivery:
    started_at = now()
    protection = protect(workspace, dataset, audience, target, examined=examined, fail_on_strays=fail_on_strays)
    return Delivery(protection, target, started_at)
