"""A dataset as an audience may see it. Every row that is copied or shown comes through here."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache, cached_property

import pyarrow as pa

from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.target import TableTarget
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.dataset import is_document
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.target import Tally, Target
from airflow_governance.jobs.inspecting.documents import without_laid_out_values
from airflow_governance.jobs.inspecting.examining import Examination, examine
from airflow_governance.jobs.inspecting.scanning import names_of, parts_of
from airflow_governance.jobs.masking.fellow_slots import fellow_slots
from airflow_governance.jobs.masking.filtered_tables import filters_of
from airflow_governance.jobs.masking.key_spellings import refuse_other_spellings
from airflow_governance.jobs.masking.relatives import families_of
from airflow_governance.jobs.masking.row_gate import RowGate
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Hash, Scrub
from airflow_governance.masks.keys import Subkey, Subkeys
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.names import ColumnRef, fold
from airflow_governance.policy.policy import PlacedRule
from airflow_governance.protect.fit import Fitting
from airflow_governance.protect.plan import MaskPlan, Subject, make_plan
from airflow_governance.protect.stream import Masker


@dataclass(frozen=True)
class Protection:
    workspace: Workspace
    dataset: Dataset
    examined: Examination
    plan: MaskPlan
    subkeys: Subkeys
    key_versions: set[int]
    """Those that have been used."""

    @cached_property
    def masker(self) -> Masker:
        """Its `stream` takes any of the dataset's rows."""
        return Masker(self.plan, self.subkeys)

    @property
    def gate(self) -> RowGate:
        return RowGate(self.plan.row_filters, self.examined.scan.survey.columns)

    def rows(self, verdicts: list[pa.Array] | None = None) -> Batches:
        """All rows that may go out, masked. It raises in place of ending unless all that were classified were read.

        :param verdicts: Gains whether each row may go out, if there is a row filter.
        """
        dataset, expected = self.dataset, self.examined.scan.survey.rows
        with closing(self._unmasked()) as batches:
            read = Tally(self.workspace.progress(batches, f"Masking {dataset.table}", expected))
            yield from self.masker.stream(self.gate.permitted(read, verdicts))
        # A document is cut into rows anew where values were replaced. Its reader notices a file that has changed.
        if not is_document(dataset):
            self.refuse_other_count(read.rows)

    def refuse_other_count(self, read: int) -> None:
        if read != (expected := self.examined.scan.survey.rows):
            raise GovernanceError(
                f"The source had {expected:,} rows when it was classified and {read:,} when it was masked, "
                "so nothing was published. It changed while it was being read."
            )

    def first_rows(self, count: int) -> pa.Table:
        """Of the rows that were classified."""
        first, most = [], math.inf if is_document(self.dataset) else self.examined.scan.survey.rows
        with closing(self._unmasked()) as batches, closing(self.gate.permitted(_leading(batches, most))) as permitted:
            for batch in permitted:
                first.append(batch[:count])
                if not (count := count - first[-1].num_rows):
                    break
        return pa.Table.from_batches(self.masker.stream(first), self.plan.schema)

    def _unmasked(self) -> Batches:
        plan = self.plan
        text = next((step for step in plan.steps if step.column == TEXT_COLUMN), None)
        needs_all = plan.row_filters or len(plan.read) == len(plan.steps)
        with closing(self.dataset.batches() if needs_all else self.dataset.batches_of(plan.read)) as batches:
            if text and isinstance(text.mask, Scrub) and is_document(self.dataset):
                yield from without_laid_out_values(self.workspace, batches, text.spared_classes)
            else:
                yield from batches


def protect(
    workspace: Workspace,
    dataset: Dataset,
    audience: str | None = None,
    target: Target | None = None,
    *,
    examined: Examination | None = None,
    fail_on_strays: bool = False,
    row_filters: Sequence[PlacedRule] = (),
) -> Protection:
    """Classify the dataset, unless it has just been `examined`, and plan its masks. Raises if a rule denies it.

    :param target: Where the rows go, if anywhere. The built-in policy picks masks that fit it.
    :param row_filters: Those of the dataset that a frame was read from.
    """
    workspace.policy.audience(audience)
    subkeys, versions = subkeys_for(workspace, audience)
    examined = examined or examine(workspace, dataset)
    types_text = target.types_text if target else lambda column: True
    own = filters_of(workspace.policy, audience, dataset, examined.tags, examined.scan.defined)
    subject = _subject(workspace, dataset, examined)
    subject = replace(subject, row_filters=[*own, *(each for each in row_filters if each not in own)])
    plan = make_plan(subject, workspace.policy, audience, types_text)
    if isinstance(target, TableTarget):
        tokens = (step.column for step in plan.steps if step.fallbacks and isinstance(step.mask, Hash))
        fellows, scan = fellow_slots(workspace, dataset, target, tokens, subject.families), examined.scan
        plan = Fitting(plan, scan.description, scan.survey, target.rules, subkeys, fellows).fitted_plan()
    if target and isinstance(dataset, TableDataset):
        refuse_other_spellings(dataset, plan, subject.families)
    # A key that is missing should be known before anything is written.
    Masker(plan, subkeys)
    return Protection(workspace, dataset, examined, replace(plan, fails_on_strays=fail_on_strays), subkeys, versions)


def subkeys_for(workspace: Workspace, audience: str | None) -> tuple[Subkeys, set[int]]:
    """The keys, which are read only if one is asked for, and the versions that have been."""
    keys, versions = cache(workspace.keys), set[int]()

    @cache
    def subkeys(purpose: str, version: int | None, domain: str) -> Subkey:
        subkey = keys().subkey(audience, purpose, version, domain)
        versions.add(subkey.version)
        return subkey

    return subkeys, versions


def _subject(workspace: Workspace, dataset: Dataset, examined: Examination) -> Subject:
    defined, columns = examined.scan.defined, examined.scan.survey.columns
    origins = defined.origins(ColumnRef(dataset.name, column.name) for column in columns)
    made_from = {column: [source.column for source in sources] for column, sources in origins.items()}
    writes = (write for flow in defined.flows for write in flow.writes)
    derived = {ColumnRef(write.dataset, edge.column) for write in writes for edge in write.edges}
    mixed = {name for name, sources in origins.items() if len({fold(each.column) for each in {*sources} - derived}) > 1}
    parts = parts_of(dataset, defined)
    parts += (source.dataset for sources in origins.values() for source in sources)
    keys = {column.name for column in examined.scan.description.columns if column.is_key}
    families = families_of(workspace, dataset, examined.scan)
    document = TEXT_COLUMN if is_document(dataset) else None
    return Subject(
        names_of(dataset), sorted(set(parts)), columns, examined.tags, keys, made_from, mixed, families, document
    )


def _leading(batches: Iterable[pa.RecordBatch], rows: float) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        yield batch[: min(rows, batch.num_rows)]
        if (rows := rows - batch.num_rows) <= 0:
            return
