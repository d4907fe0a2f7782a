"""The partitions of a dataset that are dated before a day. A file is deleted whole, and never rewritten."""

import os
import re
from calendar import monthrange
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from urllib.parse import unquote

from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.datasets.files.manifests import is_part, published_files
from airflow_governance.datasets.files.storage import Place
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import fold
from airflow_governance.model.partitions import fixed_part
from airflow_governance.model.retention import BY_PARTITION, Ages

# Only spellings that start with the year: 01-02-2024 could be either of two days.
_DATE = re.compile(
    r"(?<![0-9a-z])(?:year=)?((?:19|20)\d\d)"
    r"(?:(\d\d)(\d\d)(?:T?\d{4,6})?|[-_./](?:month=(\d\d?)|(\d\d))(?:[-_./](?:day=(\d\d?)|(\d\d)))?)(?![0-9])",
    re.IGNORECASE,
)
_RUN_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|[0-9a-f]{32}", re.IGNORECASE)


class ExpiringFiles:
    """:param by: The key of the `key=value` folders that hold the date, or BY_PARTITION for a date anywhere."""

    def __init__(self, dataset: FileDataset, by: str, cutoff: date) -> None:
        self._place = dataset.place
        root, files = fixed_part(dataset.place.path), published_files(dataset.place)
        dated = [(file, max(_days(file.path.removeprefix(root), by), default=None)) for file in files]
        if files and not any(day for _, day in dated):
            what = (
                "date in its path"
                if by == BY_PARTITION
                else f"folder {by}=DATE. Files are deleted whole, not by a column"
            )
            raise UsageError(f"No file in {dataset.place} has a {what}.")
        self._due = [file for file, day in dated if day and day < cutoff]
        self._ages = Ages("file", len(self._due), sum(day is None for _, day in dated), len(files))

    def ages(self) -> Ages:
        return self._ages

    def check(self) -> None:
        if linked := next(filter(_is_behind_a_link, self._due), None):
            raise UsageError(f"{linked} lies behind a link, so deleting it would reach outside {self._place}.")

    def delete(self) -> int:
        for file in self._due:
            file.delete()
        return len(self._due)


def _is_behind_a_link(file: Place) -> bool:
    return file.scheme == "file" and os.path.realpath(file.path) != file.path


def _days(path: str, by: str) -> Iterator[date]:
    """Each date in the path. A month counts as its last day."""
    parts = unquote(_RUN_ID.sub("", path.rpartition("/")[0] if is_part(path) else path)).split("/")
    if by != BY_PARTITION:
        parts = [value for key, _, value in (part.partition("=") for part in parts) if fold(key) == fold(by)]
    for found in _DATE.finditer("/".join(parts)):
        year, month, *day = map(int, filter(None, found.groups()))
        with suppress(ValueError):
            yield date(year, month, day[0] if day else monthrange(year, month)[1])
