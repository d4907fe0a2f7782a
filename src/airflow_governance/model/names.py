"""How datasets and columns are named."""

from collections.abc import Iterable
from dataclasses import dataclass

ALL_COLUMNS = ""
"""Stands for a column in a tag on a whole dataset, and in lineage that is known only from table to table."""


@dataclass(frozen=True, order=True)
class DatasetName:
    """An OpenLineage name, such as `postgres://db:5432` and `crm.public.people`, or `file` and `/data/a.csv`."""

    namespace: str
    name: str

    def __str__(self) -> str:
        return self.name if self.namespace == "file" else f"{self.namespace}/{self.name}"


@dataclass(frozen=True, order=True)
class ColumnRef:
    dataset: DatasetName
    column: str

    def __str__(self) -> str:
        return f"{self.dataset.name}.{self.column or '*'}"


def fold(name: str) -> str:
    """A name without the differences that people don't mean: letter case and spaces around it."""
    return name.strip().casefold()


def spellings_of(wanted: str, names: Iterable[str]) -> list[str]:
    """The name itself if it is there, and otherwise those that differ from it only in case or padding."""
    alike = [name for name in names if fold(name) == fold(wanted)]
    return [wanted] if wanted in alike else alike
