"""Digests that tell whether a dataset has changed since it was tested."""

import hashlib
from contextlib import closing, suppress

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.text import as_text
from airflow_governance.jobs.opening import open_file, opened
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.masks.hashing import digests_as_numbers
from airflow_governance.model.errors import GovernanceError, quotes_no_data
from airflow_governance.model.registry import DataMark
from airflow_governance.model.sources import Source


def mark_of(workspace: Workspace, name: str, dataset: Dataset) -> DataMark:
    """A `where` and a query are not stored, for their literals, so nothing could reopen their rows."""
    if isinstance(dataset, FileDataset):
        source: Source | None = dataset.reopening_source
    else:
        source = dataset.describe().source if dataset.is_whole else None
    with suppress(GovernanceError):
        if source:
            return DataMark(name, source.to_json(), quotes_no_data(_digest)(workspace, dataset))
    return DataMark(name)


@quotes_no_data
def digest_now(workspace: Workspace, source: Source) -> str:
    with opened(workspace, source) as dataset:
        return _digest(workspace, dataset)


def _digest(workspace: Workspace, dataset: Dataset) -> str:
    if isinstance(dataset, FileDataset):
        members = open_file(workspace, dataset.reopening_source).members
        return hashlib.sha256(repr([(each.path, each.version()) for each in members]).encode()).hexdigest()
    # No database notes every change. Without a key, the rows of a small table could be guessed from their digest.
    keyed, total = hashlib.blake2s(key=workspace.keys().subkey(None, "staleness", 1, ""), digest_size=16), 0
    with closing(dataset.batches()) as batches:
        for batch in batches:
            total += sum(digests_as_numbers(keyed, _lines(batch)))
    keyed.update(repr((total, dataset.describe().columns)).encode())
    return keyed.hexdigest()


def _lines(batch: pa.RecordBatch) -> pa.Array:
    texts = (as_text(values).fill_null("\x00") for values in batch.columns)
    return pc.binary_join_element_wise(*texts, "\x1f")
