"""The files of a copy before it is published. They lie in its folder, where no reader looks."""

import posixpath
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import IO, NamedTuple

import pyarrow as pa

from airflow_governance.datasets.files.partitioning import pieces
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.files.streams import through_compression
from airflow_governance.datasets.target import Rows, Tally

_FOLDER = "_drafts"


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
        for draft in (self.folder / _FOLDER).files():
            if posixpath.basename(draft.path).startswith(self.run):
                draft.delete()
