"""Write a protected copy."""

from collections.abc import Callable
from dataclasses import dataclass

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.datasets.target import Target
from airflow_governance.jobs.masking.delivery import prepare
from airflow_governance.jobs.masking.spreading import SpreadCopy
from airflow_governance.jobs.masking.targets import open_target
from airflow_governance.jobs.opening import opened, refuse_for_spark
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.partitions import without_partition_values
from airflow_governance.model.results import MaskResult
from airflow_governance.model.sources import Source


@dataclass(frozen=True)
class MappedTask:
    """One of several tasks that run side by side, each with a source of its own."""

    run: str
    index: int


@quotes_no_data
def mask(
    workspace: Workspace,
    source: Source,
    target: Source,
    *,
    audience: str | None = None,
    append: str | None = None,
    dry_run: bool = False,
    fail_on_strays: bool = False,
    mapped: MappedTask | None = None,
    show_plan: Callable[[MaskResult], None] = lambda planned: None,
) -> MaskResult:
    """:param append: Adds the rows in place of replacing the target's. A second run of this name adds none."""
    workspace.policy.audience(audience)
    refuse_for_spark(workspace, source)
    with opened(workspace, source) as dataset:
        copy = open_target(workspace, target, dataset, append)
        spread = SpreadCopy(dataset, copy) if isinstance(dataset, SpreadDataset) else None
        delivery = prepare(workspace, dataset, copy, audience, fail_on_strays=fail_on_strays)
        show_plan(delivery.planned)
        delivery.check()
        if spread:
            spread.check(delivery.plan)
        if dry_run:
            return delivery.preview()
        if mapped:
            _claim(workspace, mapped, dataset, copy)
        delivery.announce()
        if spread:
            is_new = spread.publish(delivery.protection)
        else:
            with delivery.rows() as rows:
                is_new = copy.publish(rows)
    return delivery.record(is_new)


def _claim(workspace: Workspace, mapped: MappedTask, dataset: Dataset, copy: Target) -> None:
    if copy.batch:
        return
    claimant = str(dataset.name) if dataset.is_whole else f"{dataset.name}, item {mapped.index}"
    with workspace.writing() as session:
        holder = session.history.claim(copy.uri, mapped.run, claimant)
    if holder != claimant:
        raise UsageError(
            f"Another item of this mapped task writes {without_partition_values(copy.uri)} too. "
            "Give each its own target, with {table} and {schema} or with {{ ti.map_index }}, or append."
        )
