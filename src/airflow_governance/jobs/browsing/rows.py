"""The only rows that pages show: a preview, and the rows that fail a check. They are read on request, and not kept."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from airflow_governance.catalog.browsing import trail
from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.jobs.contracts.registry import stored as stored_contract
from airflow_governance.jobs.contracts.testing import test_contract
from airflow_governance.jobs.inspecting.examining import examine
from airflow_governance.jobs.inspecting.origins import definitions_of
from airflow_governance.jobs.inspecting.scanning import ROWS_OF_A_FIRST_LOOK, names_of, parts_of
from airflow_governance.jobs.masking.protection import protect
from airflow_governance.jobs.opening import dataset_ids_of, opened, require_same
from airflow_governance.jobs.rules.testing import run_rule
from airflow_governance.jobs.tag import decision_reason
from airflow_governance.masks import Keep
from airflow_governance.model.checks import CheckRun, Reporting
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import ForbiddenError, GovernanceError, NotFoundError, UsageError, quotes_no_data
from airflow_governance.model.names import fold
from airflow_governance.model.paging import Window
from airflow_governance.model.sources import Source
from airflow_governance.quality.rules.bindings import Bindings
from airflow_governance.quality.workbench import Workbench

SHOWN_ROWS = 20
_LONGEST_CELL = 500
# What is shown has to have been classified, but a preview of a huge table should not wait for all of it.
_ROWS_CLASSIFIED = 10_000


@dataclass(frozen=True)
class Rows:
    title: str
    columns: list[str]
    rows: list[list[str | None]]
    masks: dict[str, str]
    """By column, for those that are masked."""
    note: str | None = None


@quotes_no_data
def preview(viewer: Viewer, dataset_id: int) -> Rows:
    """The first rows, as a copy for the viewer's audience would have them."""
    workspace, stored = viewer.workspace, viewer.dataset(dataset_id)
    with _discreetly(viewer), _opened(viewer, stored) as dataset:
        examined = examine(
            workspace, dataset, most_rows=_ROWS_CLASSIFIED if stored.profiled_at else ROWS_OF_A_FIRST_LOOK
        )
        protection = protect(workspace, dataset, viewer.audience, examined=examined)
        table, plan = protection.first_rows(SHOWN_ROWS), protection.plan
    with workspace.writing() as session:
        session.history.audit(trail.PREVIEWED, dataset_id, audience=viewer.audience, rows=table.num_rows)
    masks = {step.column: step.mask.name for step in plan.written if not isinstance(step.mask, Keep)}
    title = f"Masked for {viewer.audience}" if viewer.audience else "Masked"
    note = "The policy keeps some rows back." if plan.row_filters else None
    return Rows(title, table.column_names, _cells(table), masks, note)


@quotes_no_data
def clear_preview(viewer: Viewer, dataset_id: int, reason: str) -> Rows:
    """The first rows as they are, for an owner. The audit entry is written before any is read."""
    workspace, stored = viewer.workspace, viewer.dataset(dataset_id)
    if not viewer.owns(stored.name):
        raise ForbiddenError("Only an owner of the dataset may see clear values.")
    if not reason.strip():
        raise UsageError("Say why you need the clear values. That goes into the audit trail.")
    with workspace.writing() as session:
        session.history.audit(
            trail.SAW_CLEAR_VALUES, dataset_id, reason=decision_reason("asked for", workspace, reason)
        )
    rows: list[dict[str, str | None]] = []
    with _discreetly(viewer), _opened(viewer, stored) as dataset, closing(dataset.batches()) as batches:
        names = dict[str, None]()
        for batch in batches:
            first = pa.table(batch[: SHOWN_ROWS - len(rows)])
            names |= dict.fromkeys(first.column_names)
            rows += (dict(zip(first.column_names, row, strict=True)) for row in _cells(first))
            if len(rows) == SHOWN_ROWS:
                break
    note = "This view is in the audit trail."
    return Rows("Clear values", list(names), [[row.get(name) for name in names] for row in rows], {}, note)


@quotes_no_data
def failed_rows_of_result(viewer: Viewer, dataset_id: int, result_id: int, scratch: Path | None) -> list[Rows]:
    """Runs the contract of that result again, as it is registered now, on the dataset as it is now."""
    stored = viewer.dataset(dataset_id)
    with viewer.looking() as sight:
        results = trail.results(sight, {"id": result_id}, Window(1), dataset_id).items
        is_registered = results and results[0].contract_id and sight.session.contracts.latest(results[0].contract_id)
    objects = [name for result in results for name, each in result.datasets.items() if each == dataset_id][:1]
    if not objects:
        raise NotFoundError(f"The dataset has no result {result_id}.")
    if not is_registered:
        raise UsageError("Failed rows are fetched for a registered contract or an attached rule, and this is neither.")
    contract = stored_contract(viewer.workspace, results[0].contract_id or "")
    # Which rows a query picks can tell what is in any other table.
    exclude = [] if viewer.is_steward else ["sql"]
    with _discreetly(viewer):
        selection = Selection(source=_checked_source(viewer, stored), objects=objects, exclude=exclude)
        return _failed(
            viewer, stored, test_contract(viewer.workspace, contract, selection, _reporting(viewer), scratch)
        )


@quotes_no_data
def failed_rows_of_rule(viewer: Viewer, dataset_id: int, name: str, scratch: Path | None) -> list[Rows]:
    stored = viewer.dataset(dataset_id)
    with viewer.looking() as sight:
        named = [each for each in sight.session.rules.attached_to(dataset_id) if fold(each.name) == fold(name)]
    if not named:
        raise NotFoundError("No rule of this name is attached to the dataset.")
    with _discreetly(viewer), Workbench(scratch) as workbench:
        bindings = Bindings.of(**named[0].bindings)
        _require_seen(viewer, [source for source, _ in bindings.references.values()])
        where = (_checked_source(viewer, stored), bindings)
        test = run_rule(viewer.workspace, named[0].rule, *where, reporting=_reporting(viewer), workbench=workbench)
        return _failed(viewer, stored, test.run)


def _require_seen(viewer: Viewer, references: list[Source]) -> None:
    """The rows that fail tell which values a reference lacks."""
    ids = set() if viewer.is_steward else set(dataset_ids_of(viewer.workspace, references))
    with viewer.looking() as sight:
        if ids != sight.seen_among(ids):
            raise ForbiddenError("The rule reads a dataset that you may not see.")


def _reporting(viewer: Viewer) -> Reporting:
    return Reporting(failed_rows=SHOWN_ROWS, audience=viewer.audience, is_stored=False)


def _failed(viewer: Viewer, stored: StoredDataset, run: CheckRun) -> list[Rows]:
    tables = []
    for dataset in run.datasets:
        if dataset.report is None or (dataset.withheld and not dataset.samples):
            raise GovernanceError(dataset.withheld or run.verdict)
        for position, rows in dataset.samples.items():
            cells = [list(row.values()) for row in rows]
            note = "The policy keeps some rows back." if dataset.withheld else None
            tables.append(Rows(str(dataset.checks[position].name), list(rows[0]), cells, {}, note))
    with viewer.workspace.writing() as session:
        session.history.audit(trail.FETCHED_FAILED_ROWS, stored.id, audience=viewer.audience)
    return tables


def _checked_source(viewer: Viewer, stored: StoredDataset) -> Source:
    with _opened(viewer, stored):
        assert stored.source
        return stored.source


@contextmanager
def _opened(viewer: Viewer, stored: StoredDataset) -> Iterator[Dataset]:
    if stored.source is None:
        raise ForbiddenError("No task has opened this dataset by its own name. Discover or profile it first.")
    with opened(viewer.workspace, stored.source) as dataset:
        require_same(viewer.workspace, dataset, stored.id)
        if not viewer.may_read_all([*names_of(dataset), *parts_of(dataset, definitions_of(dataset))]):
            raise ForbiddenError("It holds rows that you may not see.")
        yield dataset


@contextmanager
def _discreetly(viewer: Viewer) -> Iterator[None]:
    """The cause of a refusal or a failure can name other datasets, servers and rules, so only a steward gets it."""
    try:
        yield
    except ForbiddenError:
        raise
    except UsageError as error:
        raise ForbiddenError(
            str(error) if viewer.is_steward else "The policy or the set-up denies you these rows."
        ) from None
    except GovernanceError as error:
        raise GovernanceError(
            str(error) if viewer.is_steward else "The rows can't be shown. A steward can see why."
        ) from None


def _cells(table: pa.Table) -> list[list[str | None]]:
    texts = zip(*(as_text(values.combine_chunks()).to_pylist() for values in table.columns), strict=True)
    return [[text and text[:_LONGEST_CELL] + "…" * (len(text) > _LONGEST_CELL) for text in row] for row in texts]
