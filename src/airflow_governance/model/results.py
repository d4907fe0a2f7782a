"""What the jobs report. Nothing here holds a value of the data, but for the masked rows of a dry run."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.model.schemas import Change
from airflow_governance.model.sources import Source
from airflow_governance.model.tags import Tag, masked_by


@dataclass(frozen=True)
class ColumnReport:
    name: str
    type: str
    tags: tuple[Tag, ...] = ()
    """The tags that protect it, the most telling first."""
    sensitive: bool = False
    explained_as: Tag | None = None
    """A finding that is not sensitive, such as key or amount."""
    nulls: int | None = None
    comment: str | None = None

    @property
    def main_tag(self) -> Tag | None:
        return self.tags[0] if self.tags else self.explained_as

    def to_json(self) -> dict[str, Any]:
        tag = self.main_tag
        return {
            "name": self.name,
            "type": self.type,
            "data_class": (tag and tag.label.data_class) or None,
            "sensitive": self.sensitive,
            "classifications": sorted({each.label.classification for each in self.tags} - {""}),
            "masked_by": masked_by(self.tags),
            "status": tag and tag.status,
            "confidence": tag and tag.confidence,
            "reason": tag and tag.why,
            "nulls": self.nulls,
        }


@dataclass(frozen=True)
class DatasetReport:
    name: DatasetName
    location: DatasetName
    columns: tuple[ColumnReport, ...]
    rows: int | None = None
    edges: tuple[Edge, ...] = ()
    """Where its columns come from."""
    is_replaced: bool = False

    def to_json(self) -> dict[str, Any]:
        return {"dataset": str(self.name), "rows": self.rows, "columns": [each.to_json() for each in self.columns]}


@dataclass(frozen=True)
class ProfileResult:
    dataset: DatasetReport
    inputs: tuple[DatasetReport, ...]
    """The stored datasets that were read: the dataset itself, or the tables of a query."""
    blind_spots: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return self.dataset.to_json() | {"blind_spots": list(self.blind_spots)}

    def to_xcom(self) -> dict[str, Any]:
        sensitive = {each.name: each.tags[0].label.short for each in self.dataset.columns if each.sensitive}
        return {"dataset": str(self.dataset.name), "rows": self.dataset.rows, "sensitive": sensitive}


@dataclass(frozen=True)
class DiscoverResult:
    sources: tuple[Source, ...]
    inputs: tuple[DatasetReport, ...]
    changes: tuple[Change, ...]
    problems: tuple[str, ...] = ()
    """Files that can't be read, and patterns that match nothing."""

    def to_json(self) -> dict[str, Any]:
        return {
            "datasets": [
                {
                    "dataset": str(report.name),
                    "source": source.to_json(),
                    "columns": [{"name": each.name, "type": each.type} for each in report.columns],
                }
                for source, report in zip(self.sources, self.inputs, strict=True)
            ],
            "changes": [vars(change) | {"dataset": str(change.dataset)} for change in self.changes],
            "problems": list(self.problems),
        }


@dataclass(frozen=True)
class PlannedColumn:
    column: str
    mask: str
    reason: str


@dataclass(frozen=True)
class MaskResult:
    source: ProfileResult
    target_uri: str
    plan: tuple[PlannedColumn, ...]
    audience: str | None
    policy_version: str
    absent_columns: tuple[str, ...]
    output: DatasetReport | None = None
    """None until the copy is published."""
    strays: Mapping[str, int] = field(default_factory=dict)
    unreadable: Mapping[str, int] = field(default_factory=dict)
    preview: tuple[Mapping[str, str | None], ...] = ()

    def to_xcom(self) -> dict[str, Any]:
        return {
            "source": str(self.source.dataset.name),
            "target": self.target_uri,
            "rows": (self.output or self.source.dataset).rows,
            "masked": {each.column: each.mask for each in self.plan if each.mask != "keep"},
            "strays": dict(self.strays),
            "unreadable": dict(self.unreadable),
            "blind_spots": list(self.source.blind_spots),
        }

    def to_json(self) -> dict[str, Any]:
        return self.to_xcom() | {
            "written": self.output is not None,
            "audience": self.audience,
            "policy_version": self.policy_version,
            "plan": [vars(each) for each in self.plan],
            "absent_columns": list(self.absent_columns),
            "preview": list(self.preview),
        }


@dataclass(frozen=True)
class Link:
    """The edges that one job made from one dataset to another."""

    source: DatasetName
    target: DatasetName
    job: str
    distance: int
    edges: tuple[Edge, ...]
    is_indirect: bool
    """Whether the rows went through a table that has been rebuilt since."""

    def to_json(self) -> dict[str, Any]:
        columns = [
            {"from": edge.source.column or "*", "to": edge.column or "*", "mask": edge.mask, "assumed": edge.unresolved}
            for edge in self.edges
        ]
        ends = {"source": str(self.source), "target": str(self.target)}
        return ends | {"job": self.job, "distance": self.distance, "indirect": self.is_indirect, "columns": columns}


@dataclass(frozen=True)
class LineageResult:
    dataset: DatasetName
    upstream: tuple[Link, ...]
    downstream: tuple[Link, ...]

    def to_json(self) -> dict[str, Any]:
        sides = {"upstream": self.upstream, "downstream": self.downstream}
        return {"dataset": str(self.dataset)} | {
            side: [link.to_json() for link in links] for side, links in sides.items()
        }


@dataclass(frozen=True)
class Explanation:
    column: ColumnRef
    tags: tuple[Tag, ...]
    blind_spots: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        tags = [
            tag.to_json() | {"origin": tag.reason, "assumed": tag.assumed, "path": [hop.to_json() for hop in tag.path]}
            for tag in self.tags
        ]
        place = {"dataset": str(self.column.dataset), "column": self.column.column or "*"}
        return place | {"masked_by": masked_by(self.tags), "tags": tags, "blind_spots": list(self.blind_spots)}
