"""The files of a copy before it is published. They lie in its folder, where no reader looks."""

import posixpath
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta
from typing import IO, NamedTuple

import pyarrow as pa

from airflow_governance.datasets.files.partitioning import pieces
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import through_compression
from airflow_governance.datasets.target import Rows, Tally
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.lineage import now

_FOLDER = "_drafts"
_NAME = re.compile(r"(?:[0-9a-f]{16}-\d+-\d+|\.governance-[0-9a-f]+)\.tmp")
_LONGEST_RUN = timedelta(days=7)


class Draft(NamedTuple):
    path: str
    """Below the copy's folder."""
    partition: str
    rows: int


@dataclass(frozen=True)
class Drafting:
    folder: Place
    run: str
    extension: str
    write_file: Callable[[IO[bytes], pa.Schema, Iterable[pa.RecordBatch]], None]
    partition_by: tuple[str, ...]

    def write(self, rows: Rows, writer: int = 0) -> list[Draft]:
        """:param writer: Tells apart those that write at the same time. One that starts again replaces its drafts."""
        schema = pa.schema(field for field in rows.schema if field.name not in self.partition_by)
        parts = pieces(rows.batches, self.partition_by) if self.partition_by else [("", rows.batches)]
        drafts = []
        for number, (partition, batches) in enumerate(parts):
            path, tally = f"{_FOLDER}/{self.run}-{writer}-{number}.tmp", Tally(batches)
            with (self.folder / path).publishing() as file, through_compression(file, self.extension, "wb") as sink:
                self.write_file(sink, schema, tally)
            drafts.append(Draft(path, partition, tally.rows))
        return drafts

    def discard(self) -> None:
        """Delete this run's drafts, and those of runs that were killed. What can't be is left to a later run."""
        with suppress(GovernanceError):
            for draft in (self.folder / _FOLDER).all_files():
                name = posixpath.basename(draft.path)
                if name.startswith(self.run) or (_NAME.fullmatch(name) and draft.modified_at() < now() - _LONGEST_RUN):
                    draft.delete()
