"""A run of a contract or of data rules. The only values of the data here are the masked rows in `samples`."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from airflow_governance.model.errors import FailedCheckError, GovernanceError, UsageError, listed
from airflow_governance.model.limits import MAX_SHOWN_ROWS, SHOWN_ROWS
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.model.results import DatasetReport
from airflow_governance.model.sources import File, Query, Source, SourceLike, as_source

Row = Mapping[str, str | None]


@dataclass(frozen=True)
class Reporting:
    """What a run gives besides its verdict.

    :param junit: A file for the outcomes as JUnit XML.
    :param exceptions: A file or a table for all failed rows, masked.
    :param failed_rows: How many failed rows of each check are shown, masked.
    :param audience: Whom the rows are masked for.
    :param is_stored: Whether the catalog keeps the outcomes.
    """

    junit: Source | None = None
    exceptions: Source | None = None
    failed_rows: int = SHOWN_ROWS
    audience: str | None = None
    is_stored: bool = True

    @classmethod
    def of(
        cls, junit: SourceLike | None, exceptions: SourceLike | None, failed_rows: int, audience: str | None
    ) -> "Reporting":
        report, rows = (None if each is None else as_source(each) for each in (junit, exceptions))
        return cls(report, rows, failed_rows, audience)

    def check(self, is_of_several: bool) -> None:
        """:param is_of_several: Whether the run has more than one dataset."""
        target, rows = self.exceptions, self.failed_rows
        if not isinstance(rows, int) or not 0 <= rows <= MAX_SHOWN_ROWS:
            raise UsageError(f"From 0 to {MAX_SHOWN_ROWS} failed rows can be shown, and not {rows!r}.")
        if isinstance(target, Query):
            raise UsageError("Exceptions go into a file or a table, and not into a query.")
        if target and is_of_several and "{table}" not in str(target.path if isinstance(target, File) else target.name):
            raise UsageError("Each dataset has exceptions of its own, so their name needs {table} in it.")


@dataclass(frozen=True)
class ContractRef:
    id: str
    digest: str
    """Differs once the contract says something else."""


@dataclass(frozen=True)
class ListedRule:
    """A rule that is not a check: it is only text, or the user has excluded it."""

    name: str
    dataset: str | None
    column: str | None
    reason: str


@dataclass(frozen=True)
class CheckedDataset:
    name: str
    checks: tuple[CheckResult, ...]
    report: DatasetReport | None = None
    """None if it could not be opened."""
    tables: tuple[DatasetReport, ...] = ()
    """Those that it reads, if it is a query."""
    samples: Mapping[int, Sequence[Row]] = field(default_factory=dict, repr=False)
    """Some failed rows, masked, by the position of their check. They are shown, and never stored."""
    withheld: str | None = None
    """Why some or all failed rows are not shown."""
    exceptions: DatasetReport | None = None

    def to_json(self) -> dict[str, Any]:
        report, exceptions = self.report, self.exceptions
        return {
            "name": self.name,
            "dataset": report and str(report.name),
            "rows": report and report.rows,
            "notes": list(report.notes if report else ()),
            "withheld": self.withheld,
            "exceptions": exceptions and {"dataset": str(exceptions.name), "rows": exceptions.rows},
        }


@dataclass(frozen=True)
class CheckRun:
    title: str
    datasets: tuple[CheckedDataset, ...]
    listed: tuple[ListedRule, ...] = ()
    unwritten: tuple[str, ...] = ()
    """A sentence for each output that was asked for and could not be written."""

    @property
    def checks(self) -> list[CheckResult]:
        return [check for dataset in self.datasets for check in dataset.checks]

    @property
    def status(self) -> Outcome:
        if not self.checks or any(check.status is Outcome.ERROR for check in self.checks):
            return Outcome.ERROR
        has_failed = any(check.status is Outcome.FAILED and not check.is_mild for check in self.checks)
        return Outcome.FAILED if has_failed else Outcome.PASSED

    @property
    def counts(self) -> dict[str, int]:
        counts = Counter(check.status for check in self.checks)
        return {status.value: counts[status] for status in Outcome}

    @property
    def verdict(self) -> str:
        """A few sentences that name the checks which did not pass."""
        return " ".join([f"{self.title}: {self.status}.", *self._reasons(), *self.unwritten])

    def raise_unless_passed(self) -> None:
        if self.status is Outcome.FAILED:
            raise FailedCheckError(self.verdict)
        if self.status is Outcome.ERROR or self.unwritten:
            raise GovernanceError(self.verdict)

    def _reasons(self) -> Iterator[str]:
        checks = self.checks
        yield f"{self.counts[Outcome.PASSED]:,} of {len(checks):,} checks passed." if checks else "No check ran."
        failed, errors = ([each for each in checks if each.status is kind] for kind in (Outcome.FAILED, Outcome.ERROR))
        for heading, named in (
            ("Failed", [check for check in failed if not check.is_mild]),
            ("Warnings", [check for check in failed if check.is_mild]),
            ("Could not run", errors),
        ):
            if named:
                yield f"{heading}: {listed(tuple(check.name for check in named))}."
        if len(problems := {check.problem for check in errors}) == 1:
            yield from filter(None, problems)

    def to_json(self, with_rows: bool = False) -> dict[str, Any]:
        """:param with_rows: Adds the masked rows, for a person to see. Without them it can be stored."""
        checks = [
            {"dataset": dataset.name, **check.to_json()}
            | ({"failed_rows": list(dataset.samples.get(position, ()))} if with_rows else {})
            for dataset in self.datasets
            for position, check in enumerate(dataset.checks)
        ]
        return {
            "title": self.title,
            "status": self.status.value,
            "checks": checks,
            "listed": [vars(rule) for rule in self.listed],
            "datasets": [dataset.to_json() for dataset in self.datasets],
            "unwritten": list(self.unwritten),
        }

    def to_xcom(self) -> dict[str, Any]:
        whole = self.to_json()
        checks = [{key: check[key] for key in ("dataset", "name", "status", "value")} for check in whole["checks"]]
        return {"status": whole["status"], **self.counts, "checks": checks, "datasets": whole["datasets"]}
