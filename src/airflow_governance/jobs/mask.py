"""Write a protected copy."""

import re
from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice

from airflow_governance.catalog import Session
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.dataset import FileDataset, is_document
from airflow_governance.datasets.files.formats import format_of
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.documents import without_laid_out_values
from airflow_governance.jobs.examining import Examination, examine
from airflow_governance.jobs.opening import open_file, opened
from airflow_governance.jobs.reporting import report_of
from airflow_governance.jobs.scanning import names_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Keep, Scrub
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, now, through
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.results import MaskResult, PlannedColumn
from airflow_governance.model.schemas import Column, Description, Kind
from airflow_governance.model.sources import File, Source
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
    dry_run: bool = False,
    mapped: MappedTask | None = None,
    show_plan: Callable[[MaskResult], None] = lambda planned: None,
) -> MaskResult:
    if not isinstance(target, File):
        raise UsageError(
            "The target has to be a file: a path or URI that ends in .parquet, .csv, .tsv, .jsonl or .txt."
        )
    workspace.policy.audience(audience)
    started_at = now()
    with opened(workspace, source) as dataset:
        copy = open_file(workspace, _named_after(dataset, target))
        copy.refuse_as_target_of(dataset)
        examined = examine(workspace, dataset)
        plan = make_plan(
            _subject(dataset, examined), workspace.policy, audience, format_of(copy.file, copy.place).types_text
        )
        keys = cache(workspace.keys)
        masker = Masker(plan, lambda *purpose: keys().subkey(audience, *purpose))
        result = MaskResult(
            examined.result,
            copy.place.uri,
            tuple(PlannedColumn(step.column, str(step.mask), step.reason) for step in plan.steps),
            audience,
            plan.policy_version,
            plan.absent_columns,
        )
        show_plan(result)
        if dry_run:
            return replace(result, preview=_first_rows(_rows(workspace, dataset, plan), masker))
        write = _write(plan, dataset, copy)
        flow = Flow(workspace.actor, workspace.run_id, started_at, (write,))
        with workspace.writing() as session:
            if mapped:
                _claim(session, mapped, dataset, copy)
            # The copy has its tags before anyone can read it. It sheds the earlier copy's once that is gone.
            session.lineage.record(replace(flow, succeeded=False))
        with closing(_rows(workspace, dataset, plan)) as batches:
            shown = workspace.progress(batches, f"Masking {dataset.table}", examined.scan.survey.rows)
            copy.replace_with(plan.schema, masker.stream(shown), dataset)
    result = replace(result, strays=masker.counts.strays, unreadable=masker.counts.unreadable)
    return _record_copy(workspace, result, plan, copy, replace(flow, ended_at=now()), masker.counts.rows)


def _named_after(dataset: Dataset, target: File) -> File:
    def fill(template: str) -> str:
        return template.replace("{table}", _one_part(dataset.table)).replace("{schema}", _one_part(dataset.schema))

    return replace(target, path=fill(target.path), dataset=target.dataset and fill(target.dataset))


def _one_part(name: str) -> str:
    """A name that stays one part of a path, whatever it holds."""
    return re.sub(r"^\.|[/\\*?\[{%\x00]", lambda found: f"%{ord(found[0]):02X}", name)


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


def _write(plan: MaskPlan, dataset: Dataset, copy: FileDataset) -> Write:
    edges = tuple(
        Edge(
            ColumnRef(dataset.name, step.column),
            step.column,
            mask=None if isinstance(step.mask, Keep) else step.mask.name,
        )
        for step in plan.written
    )
    return Write(copy.name, WriteMode.REPLACE if copy.is_whole else WriteMode.ADD, edges, tuple(plan.schema.names))


def _claim(session: Session, mapped: MappedTask, dataset: Dataset, copy: FileDataset) -> None:
    claimant = str(dataset.name) if dataset.is_whole else f"{dataset.name}, item {mapped.index}"
    if session.history.claim(copy.place.uri, mapped.run, claimant) != claimant:
        raise UsageError(
            f"Another item of this mapped task writes {copy.place} too. "
            "Give each its own target, with {table} and {schema} or with {{ ti.map_index }}."
        )


def _record_copy(
    workspace: Workspace, result: MaskResult, plan: MaskPlan, copy: FileDataset, flow: Flow, rows: int
) -> MaskResult:
    columns = tuple(Column(field.name, str(field.type)) for field in plan.schema)
    with workspace.writing() as session:
        session.lineage.record(flow)
        copy_id = session.datasets.describe(Description(copy.name, Kind.FILE, copy.reopening_source, columns))
        session.lineage.link(copy_id, session.datasets.register(copy.name_by_path))
        output = report_of(session, workspace.policy.vocabulary, copy_id)
        source, edges = result.source.dataset, flow.writes[0].edges
        # To others, the columns of a query come from its tables.
        edges = edges if source in result.source.inputs else through(source.edges, edges)
        result = replace(
            result, output=replace(output, location=copy.location, rows=rows, edges=edges, is_replaced=True)
        )
        record = {key: value for key, value in result.to_json().items() if key not in ("preview", "masked", "written")}
        session.history.audit("masked", copy_id, **record)
    return result
