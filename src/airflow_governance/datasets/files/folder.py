"""A folder of files as the target of a copy, with or without partitions."""

import posixpath
import secrets
from collections.abc import Callable, Sequence
from contextlib import suppress

import pyarrow as pa
from msgspec.structs import replace

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.drafts import Draft, Drafting
from airflow_governance.datasets.files.formats import PARQUET
from airflow_governance.datasets.files.manifests import (
    Manifest,
    is_part,
    live_files,
    part_name,
    read_manifests,
    standing,
)
from airflow_governance.datasets.files.partitioning import refuse_too_many
from airflow_governance.datasets.files.target import FileTarget
from airflow_governance.datasets.target import Rows
from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean
from airflow_governance.model.names import spellings_of


class FolderTarget(FileTarget):
    def __init__(self, copy: FileDataset, source: Dataset, batch: str | None) -> None:
        super().__init__(copy, source)
        self.folder, self.batch, self.partition_by = copy.place, batch, tuple(copy.file.partition_by or ())
        self.replaces_all = copy.is_whole and not batch and not self.partition_by
        files = self.folder.files()
        # Whoever queries the folder would get their rows along with ours.
        if others := [file for file in files if file == self.folder or not is_part(file.path)]:
            raise UsageError(f"The folder {self.folder} can't be the target: {others[0]} is not part of a copy.")
        self.adds_to_rows = bool(batch and files)

    def check(self, schema: pa.Schema) -> None:
        keys = []
        for key in self.partition_by:
            if len(found := spellings_of(key, schema.names)) != 1:
                raise UsageError(f"The copy has no column {key!r} to partition by.{did_you_mean(key, schema.names)}")
            keys += found
        self.partition_by = tuple(dict.fromkeys(keys))
        if len(self.partition_by) == len(schema):
            raise UsageError("A copy can't be partitioned by all of its columns: its files would have none.")
        self._refuse_another_layout(read_manifests(self.folder))

    def _refuse_another_layout(self, manifests: Sequence[Manifest]) -> None:
        for manifest, files in standing(manifests):
            is_alike = manifest.partition_by == self.partition_by and (
                self.replaces_all or all(_extension(path) == self.format.name for path in files)
            )
            if manifest.is_published and files and not is_alike:
                layout = f"partitioned by {', '.join(manifest.partition_by) or 'nothing'}"
                raise UsageError(
                    f"{self.folder} holds {_extension(min(files))} files, {layout}. Write the same, or to a new folder."
                )

    def publish(self, rows: Rows) -> bool:
        return self.publish_drafts(lambda drafting: drafting.write(rows))

    def publish_drafts(self, write: Callable[[Drafting], Sequence[Draft]]) -> bool:
        """Like `publish`, for rows that several writers can draft, wherever they run."""
        manifests = read_manifests(self.folder)
        if self.batch and any(each.batch == self.batch and live_files([each]) for each in manifests):
            self._clear_away()
            return False
        run = secrets.token_hex(8)
        compression = None if self.format is PARQUET else self.copy.file.compression
        extension = f"{self.format.name}.{compression}" if compression else self.format.name
        drafting = Drafting(self.folder, run, extension, self.format.writer(self.copy.file), self.partition_by)
        try:
            drafts = write(drafting)
            refuse_too_many({each.partition for each in drafts}, self.partition_by)
            paths = [posixpath.join(each.partition, part_name(at, run, extension)) for at, each in enumerate(drafts)]
            self._commit(run, dict(zip(paths, drafts, strict=True)))
        finally:
            drafting.discard()
        self._clear_away()
        return True

    def _commit(self, run: str, drafts: dict[str, Draft]) -> None:
        manifests = read_manifests(self.folder)
        # Another run may have published while this one wrote.
        self._refuse_another_layout(manifests)
        number = 1 + max((each.number for each in manifests), default=0)
        pending = Manifest(
            number, run, {path: each.rows for path, each in drafts.items()}, self.partition_by, self.batch
        )
        pending.write(self.folder)
        try:
            for path, draft in drafts.items():
                (self.folder / draft.path).move_to(self.folder / path)
        except BaseException:
            with suppress(GovernanceError):
                for path in drafts:
                    (self.folder / path).delete()
            raise
        replace(pending, is_published=True).write(self.folder)
        pending.place(self.folder).delete()

    def _clear_away(self) -> None:
        """Delete the files that were replaced. The earliest go first, so that a kill brings none of them back."""
        manifests = list(standing(read_manifests(self.folder)))
        present = {file.path for file in self.folder.files()}
        for manifest, files in reversed(manifests):
            for place in (self.folder / path for path in manifest.files.keys() - files):
                if place.path in present:
                    place.delete()
            if not files:
                replace(manifest, is_published=False).place(self.folder).delete()
                manifest.place(self.folder).delete()


def _extension(path: str) -> str:
    return posixpath.basename(path).split(".")[1]
