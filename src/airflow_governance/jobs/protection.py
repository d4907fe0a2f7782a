"""A dataset as an audience may see it. Every row that is copied or shown comes through here."""

from contextlib import closing
from dataclasses import dataclass
from functools import cache, cached_property

from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.dataset import FileDataset, is_document
from airflow_governance.datasets.files.text import TEXT_COLUMN
from airflow_governance.datasets.target import Tally, Target
from airflow_governance.jobs.documents import without_laid_out_values
from airflow_governance.jobs.examining import Examination, examine
from airflow_governance.jobs.scanning import names_of
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import Scrub
from airflow_governance.masks.keys import Subkey, Subkeys
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.names import ColumnRef
from airflow_governance.protect.plan import MaskPlan, Subject, make_plan
from airflow_governance.protect.stream import Masker


@dataclass(frozen=True)
class Protection:
    workspace: Workspace
    dataset: Dataset
    examined: Examination
    plan: MaskPlan
    subkeys: Subkeys

    @cached_property
    def masker(self) -> Masker:
        """Its `stream` takes any of the dataset's rows."""
        return Masker(self.plan, self.subkeys)

    def rows(self) -> Batches:
        """All rows, masked. It raises in place of ending unless they were as many as were classified."""
        dataset, expected = self.dataset, self.examined.scan.survey.rows
        with closing(self._unmasked()) as batches:
            read = Tally(self.workspace.progress(batches, f"Masking {dataset.table}", expected))
            yield from self.masker.stream(read)
        # A document is cut into rows anew where values were replaced. Its reader notices a file that has changed.
        if read.rows != expected and not is_document(dataset):
            raise GovernanceError(
                f"The source had {expected:,} rows when it was classified and {read.rows:,} when it was masked, "
                "so nothing was published. It changed while it was being read."
            )

    def _unmasked(self) -> Batches:
        text = next((step for step in self.plan.steps if step.column == TEXT_COLUMN), None)
        with closing(self.dataset.batches()) as batches:
            if text and isinstance(text.mask, Scrub) and is_document(self.dataset):
                yield from without_laid_out_values(self.workspace, batches, text.spared_classes)
            else:
                yield from batches


def protect(
    workspace: Workspace, dataset: Dataset, audience: str | None = None, target: Target | None = None
) -> Protection:
    """Classify the dataset, and plan its masks. Raises if a rule denies it.

    :param target: Where the rows go, if anywhere. The built-in policy picks masks that fit it.
    """
    workspace.policy.audience(audience)
    keys = cache(workspace.keys)

    def subkeys(purpose: str, version: int | None, domain: str) -> Subkey:
        return keys().subkey(audience, purpose, version, domain)

    examined = examine(workspace, dataset)
    types_text = target.types_text if target else lambda column: True
    plan = make_plan(_subject(dataset, examined), workspace.policy, audience, types_text)
    return Protection(workspace, dataset, examined, plan, subkeys)


def _subject(dataset: Dataset, examined: Examination) -> Subject:
    defined, columns = examined.scan.defined, examined.scan.survey.columns
    origins = defined.origins(ColumnRef(dataset.name, column.name) for column in columns)
    made_from = {column: [source.column for source in sources] for column, sources in origins.items()}
    parts = dataset.member_names() if isinstance(dataset, FileDataset) else defined.relatives
    parts += (source.dataset for sources in origins.values() for source in sources)
    keys = {column.name for column in examined.scan.description.columns if column.is_key}
    document = TEXT_COLUMN if is_document(dataset) else None
    return Subject(names_of(dataset), sorted(set(parts)), columns, examined.tags, keys, made_from, document)
