"""How datasets and columns are named."""

import json
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass

from airflow_governance.model.errors import UsageError
from airflow_governance.model.limits import MAX_NAME_BYTES
from airflow_governance.model.partitions import is_file_namespace

ALL_COLUMNS = ""
"""Stands for a column in a tag on a whole dataset, and in lineage that is known only from table to table."""
_ALL_BUT = "* but "
NOT_TEXT = re.compile("[\0\ud800-\udfff]")
"""What no database stores: NUL, and the stand-ins for bytes that are not UTF-8."""


@dataclass(frozen=True, order=True)
class DatasetName:
    """An OpenLineage name, such as `postgres://db:5432` and `crm.public.people`, or `file` and `/data/a.csv`."""

    namespace: str
    name: str

    def __str__(self) -> str:
        return self.name if self.namespace == "file" else f"{self.namespace}/{self.name}"

    @property
    def title(self) -> str:
        """The last part: a table's or a file's own name."""
        separator = "/" if is_file_namespace(self.namespace) or "/" in self.name else "."
        return self.name.rstrip(separator).rpartition(separator)[2] or str(self)


ANYWHERE = DatasetName("*", "")
"""The database of a blind spot that could be in any."""


@dataclass(frozen=True, order=True)
class ColumnRef:
    dataset: DatasetName
    column: str

    def __str__(self) -> str:
        return f"{self.dataset.name}.{'*' if is_wildcard(self.column) else self.column}"


def fold(name: str) -> str:
    """A name without the differences that people don't mean: letter case, spaces around it, and how it is encoded."""
    return unicodedata.normalize("NFC", name.strip().casefold()).replace("\N{NO-BREAK SPACE}", " ")


def flaw_of(name: str) -> str | None:
    """Why a catalog could not keep the name, as the end of a sentence. SQLite is held to what PostgreSQL takes."""
    if NOT_TEXT.search(name):
        return "holds a NUL or another character that is not text"
    return f"is longer than the limit of {MAX_NAME_BYTES:,} bytes" if len(name.encode()) > MAX_NAME_BYTES else None


def refuse_unfit(name: str, what: str) -> None:
    """:param what: Starts the message. The name isn't quoted, since so odd a name is likely data."""
    if flaw := flaw_of(name):
        raise UsageError(f"{what} {flaw}.")


def spellings_of(wanted: str, names: Iterable[str]) -> list[str]:
    """The name itself if it is there, and otherwise those that differ from it only in case or padding."""
    alike = [name for name in names if fold(name) == fold(wanted)]
    return [wanted] if wanted in alike else alike


def repeat_name(name: str, number: int) -> str:
    return f"{name}__{number}"


def unrepeated(name: str) -> str:
    """The name that a column had before it was numbered for being a repeat."""
    return re.sub(r"__\d+$", "", name) or name


def all_but(columns: Iterable[str]) -> str:
    """Stands for every other column, as the target of an edge."""
    return _ALL_BUT + json.dumps(sorted(map(fold, columns)))


def is_wildcard(column: str) -> bool:
    return column == ALL_COLUMNS or column.startswith(f'{_ALL_BUT}["')


def wildcard_covers(wildcard: str, column: str) -> bool:
    return wildcard == ALL_COLUMNS or fold(column) not in json.loads(wildcard.removeprefix(_ALL_BUT))


def column_key(column: str) -> str:
    """What columns are matched by where a wildcard may stand for any."""
    return ALL_COLUMNS if is_wildcard(column) else fold(column)
