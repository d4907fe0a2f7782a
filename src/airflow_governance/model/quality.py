"""How good a dataset is. All of it is counts and fixed words, so it can go anywhere."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from airflow_governance.model.errors import UsageError, did_you_mean


class Flaw(StrEnum):
    """The kinds of finding that a profile looks for."""

    WRONG_CLASS = "wrong_class"
    WRONG_TYPE = "wrong_type"
    WRONG_FORMAT = "wrong_format"
    OUTLIERS = "outliers"
    DUPLICATES = "duplicates"
    MISSING_VALUES = "missing_values"
    MIXED_MISSING = "mixed_missing"
    MIXED_CASE = "mixed_case"


def flaws_named(names: Iterable[str]) -> frozenset[Flaw]:
    """`*` stands for all of them."""
    given = list(map(str, names))
    for name in given:
        if name not in (*Flaw, "*"):
            hint = did_you_mean(name, [each.value for each in Flaw]) or f" The kinds are {', '.join(Flaw)}."
            raise UsageError(f"There is no kind of finding {name!r}.{hint}")
    return frozenset(Flaw if "*" in given else map(Flaw, given))


class Outcome(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    ERROR = "error"


_MILD_SEVERITIES = ("warning", "info")


@dataclass(frozen=True)
class CheckResult:
    name: str
    column: str | None
    description: str
    """What was expected. For a finding, what is wrong with the cells."""
    status: Outcome
    value: float | None
    """What was measured: for a finding, the number of cells. None where the check could not run."""
    problem: str | None = None
    """Why it could not run."""
    ignored: bool = False
    severity: str | None = None
    sql: str | None = None
    """Without its literals."""

    @property
    def is_mild(self) -> bool:
        """Whether its run can pass even if it fails."""
        return (self.severity or "").casefold() in _MILD_SEVERITIES

    def to_json(self) -> dict[str, Any]:
        return {
            "name": str(self.name),
            "column": self.column,
            "status": self.status.value,
            "expected": self.description,
            "value": self.value,
            "severity": self.severity,
            "problem": self.problem,
            "sql": self.sql,
        }


@dataclass(frozen=True)
class ColumnQuality:
    cells: int
    flawed: int
    """The cells with at least one finding that is not ignored."""
    checks: tuple[CheckResult, ...]

    @property
    def score(self) -> float | None:
        return 1 - self.flawed / self.cells if self.cells else None

    @property
    def findings(self) -> list[CheckResult]:
        return [check for check in self.checks if check.status is Outcome.FAILED]

    def to_json(self) -> dict[str, Any]:
        findings = [
            {"kind": each.name, "cells": each.value, "description": each.description, "ignored": each.ignored}
            for each in self.findings
        ]
        return {"score": self.score, "findings": findings}


def as_percent(score: float) -> str:
    """Only a flawless score reads as 100%."""
    return "100%" if score == 1 else f"{min(score, 0.9999):.2%}"
