"""Contracts and data rules as the catalog keeps them."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any


@dataclass(frozen=True)
class RegisteredContract:
    id: str
    revision: int
    """Counts its texts, from 1."""
    name: str
    version: str
    """What the contract itself says."""
    path: str
    """The file that it was read from."""
    text: str = field(repr=False)
    digest: str
    at: datetime
    actor: str

    def to_json(self) -> dict[str, Any]:
        identity = {"id": self.id, "revision": self.revision, "name": self.name, "version": self.version}
        return identity | {"path": self.path, "at": self.at.isoformat(), "actor": self.actor}


@dataclass(frozen=True)
class PublishedRule:
    name: str
    expression: str = field(repr=False)
    description: str = ""


@dataclass(frozen=True)
class Attachment:
    """A definition that runs with each profile of a dataset."""

    name: str
    rule: str
    """The name of a published definition, or of one that is built in."""
    bindings: Mapping[str, Any] = field(repr=False)


@dataclass(frozen=True)
class DataMark:
    """Tells whether a dataset's rows are still the ones that were tested."""

    name: str
    source: Mapping[str, Any] | None = None
    digest: str | None = None
    """None where it can't be told."""


@dataclass(frozen=True)
class StoredResult:
    at: datetime
    actor: str
    outcome: Mapping[str, Any]
    """The run as JSON, with no rows."""
    contract_digest: str | None
    data_marks: tuple[DataMark, ...]


@dataclass(frozen=True)
class ContractResult:
    at: datetime
    actor: str
    outcome: Mapping[str, Any]
    stale_because: tuple[str, ...]

    @property
    def status(self) -> str:
        return str(self.outcome["status"])

    @property
    def is_stale(self) -> bool:
        return bool(self.stale_because)

    def to_json(self) -> dict[str, Any]:
        staleness = {"stale": self.is_stale, "stale_because": list(self.stale_because)}
        return {"at": self.at.isoformat(), "actor": self.actor, **staleness, **self.outcome}


@dataclass(frozen=True)
class ContractChange:
    place: str
    change: str
    breaking: bool
    """Whether a reader loses a promise, or data of the old schema may no longer fit the new one."""
