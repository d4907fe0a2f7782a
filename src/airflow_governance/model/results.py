"""What the jobs report. The only values of the data here are a dry run's masked rows, and `Statistics.values`."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from airflow_governance.model.gates import Drift
from airflow_governance.model.lineage import Edge
from airflow_governance.model.names import ColumnRef, DatasetName
from airflow_governance.model.quality import CheckResult, ColumnQuality
from airflow_governance.model.schemas import Change
from airflow_governance.model.sources import Source
from airflow_governance.model.statistics import Statistics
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
    statistics: Statistics | None = None
    quality: ColumnQuality | None = None
    """Like `statistics`, only in a profile."""

    def without_values(self) -> "ColumnReport":
        return replace(self, statistics=self.statistics and replace(self.statistics, values=None))

    @property
    def main_tag(self) -> Tag | None:
        return self.tags[0] if self.tags else self.explained_as

    def to_json(self) -> dict[str, Any]:
        tag = self.main_tag
        fields = dict.fromkeys((path, each.label.data_class) for each in self.tags for path in each.fields)
        measured = (self.statistics.to_json() if self.statistics else {}) | (
            self.quality.to_json() if self.quality else {}
        )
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
            "match_rate": tag and tag.match_rate,
            "fields": [{"path": path, "data_class": data_class} for path, data_class in fields],
            "nulls": self.nulls,
            **measured,
        }


@dataclass(frozen=True)
class RuleOutcome:
    name: str
    outline: str = ""
    """The rule without its literals."""
    columns: tuple[str, ...] = ()
    rows: int | None = None
    not_met: int | None = None
    unknown: int | None = None
    """Those of `not_met` for which the rule is neither true nor false."""
    exempt: int | None = None
    """Those that meet it because its IF is false. None where it has no IF, or has an ELSE."""
    problem: str | None = None
    """Why it could not run. Then there are no counts."""
    hint: str | None = None
    """How to have a column read whose notation could not be told."""

    @property
    def met(self) -> int | None:
        return None if self.rows is None or self.not_met is None else self.rows - self.not_met

    @property
    def counts(self) -> dict[str, int | None]:
        return {name: getattr(self, name) for name in ("rows", "met", "not_met", "unknown", "exempt")}

    @property
    def summary(self) -> str:
        if not self.rows:
            return self.problem or "There are no rows to evaluate."
        unknown = f", {self.unknown:,} of them for a value that is missing or can't be read" if self.unknown else ""
        idle = " Its IF is true in no row." if self.exempt == self.rows else ""
        counts = f"{self.rows:,} row{'s' * (self.rows != 1)}: {self.met:,} met, {self.not_met:,} not met{unknown}."
        return f"{counts} {self.hint}" if self.hint else counts + idle

    def to_json(self) -> dict[str, Any]:
        identity = {"name": self.name, "rule": self.outline, "columns": list(self.columns)}
        return identity | self.counts | {"problem": self.problem, "hint": self.hint}


@dataclass(frozen=True)
class DatasetReport:
    name: DatasetName
    location: DatasetName
    columns: tuple[ColumnReport, ...]
    rows: int | None = None
    edges: tuple[Edge, ...] = ()
    """Where its columns come from."""
    is_replaced: bool = False
    sampled_rows: int | None = None
    """How many rows the statistics and the checks are of, if not all."""
    rules: tuple[RuleOutcome, ...] = ()
    """The attached rules, in a profile."""
    notes: tuple[str, ...] = ()
    """What reading it has left out or assumed."""

    @property
    def score(self) -> float | None:
        scores = [each.quality.score for each in self.columns if each.quality and each.quality.score is not None]
        return math.fsum(scores) / len(scores) if scores else None

    @property
    def findings(self) -> list[CheckResult]:
        return [finding for each in self.columns if each.quality for finding in each.quality.findings]

    def to_json(self) -> dict[str, Any]:
        figures = {"rows": self.rows, "sampled_rows": self.sampled_rows, "score": self.score}
        parts = {"columns": [each.to_json() for each in self.columns], "rules": [each.to_json() for each in self.rules]}
        return {"dataset": str(self.name), **figures, **parts, "notes": list(self.notes)}


@dataclass(frozen=True)
class ProfileResult:
    dataset: DatasetReport
    inputs: tuple[DatasetReport, ...]
    """The stored datasets that were read: the dataset itself, or the tables of a query."""
    blind_spots: tuple[str, ...]
    drift: Drift = field(default_factory=Drift)
    failures: tuple[str, ...] = ()
    """A sentence for each gate that it did not pass."""

    def to_json(self) -> dict[str, Any]:
        notes = {"blind_spots": list(self.blind_spots), "failures": list(self.failures)}
        return self.dataset.to_json() | self.drift.to_json() | notes

    def to_xcom(self) -> dict[str, Any]:
        sensitive = {each.name: each.tags[0].label.short for each in self.dataset.columns if each.sensitive}
        findings = Counter(str(each.name) for each in self.dataset.findings if not each.ignored)
        return {
            "dataset": str(self.dataset.name),
            "rows": self.dataset.rows,
            "sensitive": sensitive,
            "score": self.dataset.score,
            "findings": dict(findings),
            "rules": {each.name: each.counts for each in self.dataset.rules},
            **self.drift.to_json(),
        }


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
    row_filters: tuple[str, ...] = ()
    """Where each is written."""
    output: DatasetReport | None = None
    """None until the copy is published."""
    strays: Mapping[str, int] = field(default_factory=dict)
    unreadable: Mapping[str, int] = field(default_factory=dict)
    preview: tuple[Mapping[str, str | None], ...] = ()
    was_appended_before: bool = False
    """Whether an earlier try had added these rows, so that this one added none."""
    create_table: str | None = None
    """For files, the statement that makes them a table in Athena or Hive."""

    @property
    def filtered(self) -> int | None:
        """How many rows the row filters kept back. None until that is known."""
        if not self.row_filters:
            return 0
        if self.output is None or self.was_appended_before:
            return None
        return (self.source.dataset.rows or 0) - (self.output.rows or 0)

    def to_xcom(self) -> dict[str, Any]:
        return {
            "source": str(self.source.dataset.name),
            "target": self.target_uri,
            "rows": (self.output or self.source.dataset).rows,
            "filtered": self.filtered,
            "masked": {each.column: each.mask for each in self.plan if each.mask != "keep"},
            "strays": dict(self.strays),
            "unreadable": dict(self.unreadable),
            "blind_spots": list(self.source.blind_spots),
        }

    def to_json(self) -> dict[str, Any]:
        return self.to_xcom() | {
            "written": self.output is not None,
            "notes": list(self.source.dataset.notes),
            "audience": self.audience,
            "policy_version": self.policy_version,
            "plan": [vars(each) for each in self.plan],
            "absent_columns": list(self.absent_columns),
            "row_filters": list(self.row_filters),
            "preview": list(self.preview),
            "appended_before": self.was_appended_before,
            "create_table": self.create_table,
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
