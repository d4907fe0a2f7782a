"""A copy that Spark's executors mask and write, each its share of the rows. This machine publishes it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.files.drafts import Draft, Drafting
from airflow_governance.datasets.files.folder import FolderTarget
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.datasets.target import Rows, Tally, Target
from airflow_governance.jobs.masking.protection import Protection
from airflow_governance.jobs.masking.row_gate import RowGate
from airflow_governance.masks.grants import Grant
from airflow_governance.model.errors import UsageError
from airflow_governance.protect.plan import MaskPlan
from airflow_governance.protect.stream import Counts, Masker


@dataclass(frozen=True)
class _Share:
    read: int
    counts: Counts
    drafts: Sequence[Draft]


class SpreadCopy:
    def __init__(self, source: SpreadDataset, target: Target) -> None:
        if not isinstance(target, FolderTarget):
            raise UsageError(
                "Each of Spark's tasks writes files of its own. Name a folder as the target, with / at its end."
            )
        self._source, self._target = source, target

    @staticmethod
    def check(plan: MaskPlan) -> None:
        if step := next((each for each in plan.written if each.mask.rows_at_once > 1), None):
            raise UsageError(
                f"{step.mask} for {step.column!r} needs {step.mask.rows_at_once:,} rows together, and Spark deals "
                "rows out to its executors. Choose another mask, or leave Spark out."
            )

    def publish(self, protection: Protection) -> bool:
        """False if this batch was there already."""
        return self._target.publish_drafts(partial(self._write, protection))

    def _write(self, protection: Protection, drafting: Drafting) -> list[Draft]:
        plan = protection.plan
        grant = Grant.for_(partial(Masker, plan), protection.subkeys)
        shares = self._source.map(partial(_write_share, plan, protection.gate, grant, drafting))
        protection.refuse_other_count(sum(each.read for each in shares))
        for share in shares:
            protection.masker.counts.add(share.counts)
        return [draft for share in shares for draft in share.drafts]


def _write_share(plan: MaskPlan, gate: RowGate, grant: Grant, drafting: Drafting, task: int, rows: Batches) -> _Share:
    """On an executor."""
    masker, read = Masker(plan, grant.subkeys()), Tally(rows)
    drafts = drafting.write(Rows(plan.schema, masker.stream(gate.permitted(read))), task)
    return _Share(read.rows, masker.counts, drafts)
