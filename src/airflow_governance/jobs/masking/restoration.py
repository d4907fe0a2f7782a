"""What a decryption will restore, and as which types. All of it is known before anything is written."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace

import pyarrow as pa

from airflow_governance.catalog import Session
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.files.target import FileTarget
from airflow_governance.datasets.survey import SurveyedColumn, survey
from airflow_governance.datasets.target import Target
from airflow_governance.datasets.text import map_leaves
from airflow_governance.jobs.inspecting.examining import Examination
from airflow_governance.jobs.inspecting.scanning import Scan
from airflow_governance.jobs.masking.format_columns import format_masks
from airflow_governance.jobs.masking.protection import subkeys_for
from airflow_governance.jobs.storable import without_identifiers
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks import MASKS
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import spellings_of
from airflow_governance.protect.plan import plain_plan
from airflow_governance.protect.restoring import Restorer
from airflow_governance.protect.stream import Masker

_TYPED_FORMATS = ("parquet", "jsonl")


@dataclass(frozen=True)
class Restoration:
    columns: tuple[str, ...]
    key_versions: tuple[int, ...]
    restorer: Restorer
    """Opens the ciphertexts."""
    masker: Masker
    """Then settles the types, and undoes `encrypt_format`."""
    schema: pa.Schema

    def rows(self, workspace: Workspace, dataset: Dataset) -> Batches:
        with closing(_opened_rows(workspace, dataset, self.restorer, "Decrypting")) as batches:
            yield from self.masker.stream(batches)

    def audit(self, session: Session, scanned: Scan, target: str, reason: str | None) -> None:
        detail = {"target": target, "columns": self.columns, "key_versions": self.key_versions}
        why = without_identifiers(reason)
        session.history.audit("decrypted", scanned.dataset_id, None, rows=scanned.survey.rows, reason=why, **detail)


def plan_restoration(
    workspace: Workspace,
    dataset: Dataset,
    examined: Examination,
    copy: Target | None,
    wanted: Sequence[str] | None,
    audience: str | None,
) -> Restoration:
    """:param wanted: The columns to restore, if not all."""
    if wanted is not None and not wanted:
        raise UsageError("The list of columns to restore is empty. Leave it out to restore all.")
    subkeys, versions = subkeys_for(workspace, audience)
    chosen = _chosen(wanted or (), list(examined.tags))
    is_untyped = isinstance(copy, FileTarget) and copy.format.name not in _TYPED_FORMATS
    # The types are inside the ciphertexts, so each is opened once to settle the schema.
    trial = Restorer(subkeys, chosen, is_untyped)
    surveyed = survey(_opened_rows(workspace, dataset, trial, "Opening"), sample_size=1)
    opened = {each.name: _with_text_for_nulls(each) for each in surveyed.columns if each.name in trial.restored}
    inverses = format_masks(workspace, dataset, examined, chosen, opened, audience, are_named=bool(wanted))
    restored = tuple(name for name in chosen if name in opened or name in inverses)
    _refuse_idle(examined, restored, chosen if wanted else ())
    columns = [opened.get(each.name, each) for each in examined.scan.survey.columns]
    plan = plain_plan(columns, inverses, copy.types_text if copy else lambda column: True)
    if copy:
        copy.check(plan.schema)
    masker = Masker(plan, subkeys)
    return Restoration(restored, tuple(sorted(versions)), Restorer(subkeys, opened, is_untyped), masker, plan.schema)


def _opened_rows(workspace: Workspace, dataset: Dataset, restorer: Restorer, doing: str) -> Batches:
    with closing(dataset.batches()) as batches:
        yield from map(restorer, workspace.progress(batches, f"{doing} {dataset.table}", None))


def _chosen(wanted: Sequence[str], names: Sequence[str]) -> list[str]:
    for name in wanted:
        if not spellings_of(name, names):
            raise UsageError(f"The source has no column {name!r}.{did_you_mean(name, names)}")
    return [name for name in names if not wanted or any(name in spellings_of(each, names) for each in wanted)]


def _with_text_for_nulls(column: SurveyedColumn) -> SurveyedColumn:
    """A field that has no value in any row stays text."""
    type_ = map_leaves(column.read_type, lambda leaf: pa.string() if pa.types.is_null(leaf) else leaf)
    return replace(column, read_type=type_, type=type_, is_untyped=False)


def _refuse_idle(examined: Examination, restored: Sequence[str], named: Sequence[str]) -> None:
    """A plain copy must not pass for a decryption. A column with no values may have been encrypted, though."""
    surveyed = examined.scan.survey
    empty = {column.name for column in surveyed.columns if not column.filled}
    if plain := [name for name in named if name not in restored and name not in empty]:
        raise UsageError(f"There is no ciphertext in {', '.join(map(repr, plain))}.")
    masks = (MASKS.get(tag.masked_by or "") for name in empty for tag in examined.tags[name])
    if surveyed.rows and not (restored or named or any(mask and "reversibility" in mask.keeps for mask in masks)):
        raise UsageError("The source holds no ciphertext. Only what an `encrypt` mask wrote can be restored.")
