"""What the copy of a whole schema reports."""

from dataclasses import dataclass
from typing import Any

from airflow_governance.model.results import MaskResult


@dataclass(frozen=True)
class Schema:
    conn_id: str
    name: str | None = None


@dataclass(frozen=True)
class Remark:
    """Something that the copy lacks, or has in another form than the source."""

    kind: str
    name: str
    reason: str


@dataclass(frozen=True)
class SchemaMaskResult:
    source: str
    target: str
    tables: tuple[MaskResult, ...]
    created: tuple[str, ...]
    """The tables that the target lacked."""
    changed: tuple[Remark, ...]
    not_copied: tuple[Remark, ...]

    @property
    def is_written(self) -> bool:
        return all(table.output for table in self.tables)

    def to_xcom(self) -> dict[str, Any]:
        tables = [table.to_xcom() for table in self.tables]
        return {
            "source": self.source,
            "target": self.target,
            "rows": sum(table["rows"] for table in tables),
            "tables": tables,
            "created": list(self.created),
            "changed": [vars(each) for each in self.changed],
            "not_copied": [vars(each) for each in self.not_copied],
        }

    def to_json(self) -> dict[str, Any]:
        return self.to_xcom() | {"written": self.is_written, "tables": [table.to_json() for table in self.tables]}
