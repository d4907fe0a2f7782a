"""Write a protected copy."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.dataset import FileDataset, is_document
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.target import Target
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.delivery import Delivery
from airflow_governance.jobs.documents import without_laid_out_values
from airflow_governance.jobs.examining import Examination, examine
from airflow_governance.jobs.opening import opened
from airflow_governance.jobs.scanning import names_of
from airflow_governance.jobs.targets import open_target
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Scrub
from airflow_governance.masks.keys import Subkey
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import now
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.partitions import without_partition_values
from airflow_governance.model.results import MaskResult, PlannedColumn
from airflow_governance.model.sources import Source
from airflow_governance.protect.plan import MaskPlan, Subject, make_plan
from airflow_governance.protect.stream import Masker

_PREVIEW_ROWS = 5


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
    mapped: MappedTask | None = None,
    show_plan: Callable[[MaskResult], None] = lambda planned: None,
) -> MaskResult:
    """:param append: Adds the rows in place of replacing the target's. A second run of this name adds none."""
    workspace.policy.audience(audience)
    started_at, keys = now(), cache(workspace.keys)

    def subkeys(purpose: str, version: int | None, domain: str) -> Subkey:
        return keys().subkey(audience, purpose, version, domain)

    with opened(workspace, source) as dataset:
        copy = open_target(workspace, target, dataset, append)
        examined = examine(workspace, dataset)
        plan = make_plan(_subject(dataset, examined), workspace.policy, audience, copy.types_text)
        masker = Masker(plan, subkeys)
        result = MaskResult(
            examined.result,
            copy.uri,
            tuple(PlannedColumn(step.column, str(step.mask), step.reason) for step in plan.steps),
            audience,
            plan.policy_version,
            plan.absent_columns,
        )
        show_plan(result)
        delivery = Delivery(workspace, dataset, examined.scan, plan, copy, subkeys, started_at)
        delivery.check()
        result = replace(result, create_table=delivery.create_table)
        if dry_run:
            return replace(result, preview=_first_rows(_rows(workspace, dataset, plan), masker))
        if mapped:
            _claim(workspace, mapped, dataset, copy)
        delivery.announce()
        with closing(_rows(workspace, dataset, plan)) as batches:
            shown = workspace.progress(batches, f"Masking {dataset.table}", examined.scan.survey.rows)
            is_new = copy.publish(delivery.rows(masker.stream(shown)))
    result = replace(result, strays=masker.counts.strays, unreadable=masker.counts.unreadable)
    return delivery.record(result, masker.counts.rows, is_new)


def _subject(dataset: Dataset, examined: Examination) -> Subject:
    defined, columns = examined.scan.defined, examined.scan.survey.columns
    origins = defined.origins(ColumnRef(dataset.name, column.name) for column in columns)
    made_from = {column: [source.column for source in sources] for column, sources in origins.items()}
    parts = dataset.member_names() if isinstance(dataset, FileDataset) else defined.relatives
    parts += (source.dataset for sources in origins.values() for source in sources)
    keys = {column.name for column in examined.scan.description.columns if column.is_key}
    document = TEXT_COLUMN if is_document(dataset) else None
    return Subject(names_of(dataset), sorted(set(parts)), columns, examined.tags, keys, made_from, document)


def _rows(workspace: Workspace, dataset: Dataset, plan: MaskPlan) -> Batches:
    scrubbing = next((step for step in plan.steps if step.column == TEXT_COLUMN and isinstance(step.mask, Scrub)), None)
    with closing(dataset.batches()) as batches:
        if scrubbing and is_document(dataset):
            yield from without_laid_out_values(workspace, batches, scrubbing.spared_classes)
        else:
            yield from batches


def _first_rows(rows: Batches, masker: Masker) -> tuple[Mapping[str, str | None], ...]:
    with closing(rows) as batches:
        first = (batch[:_PREVIEW_ROWS] for batch in islice((each for each in batches if each.num_rows), 1))
        return tuple(
            dict(zip(batch.schema.names, row, strict=True))
            for batch in masker.stream(first)
            for row in zip(*(as_text(values).to_pylist() for values in batch.columns), strict=True)
        )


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
