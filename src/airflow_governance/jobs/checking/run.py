"""Gathers the results of checks into a run, and reports and records it."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from airflow_governance.datasets.databases.dataset import QueryDataset
from airflow_governance.datasets.files.dataset import FileDataset
from airflow_governance.jobs.checking.exceptions import write_exceptions
from airflow_governance.jobs.checking.failed_rows import FailedRows
from airflow_governance.jobs.checking.marks import mark_of
from airflow_governance.jobs.checking.tested import Judged, Tested
from airflow_governance.jobs.inspecting.origins import definitions_of
from airflow_governance.jobs.inspecting.reporting import report_of
from airflow_governance.jobs.masking.targets import open_target
from airflow_governance.jobs.report_files import JUnitFile
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import CheckedDataset, CheckRun, ContractRef, ListedRule, Reporting
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.quality import CheckResult, Outcome
from airflow_governance.model.registry import DataMark
from airflow_governance.model.results import DatasetReport
from airflow_governance.model.sources import Source


class Checking:
    """Make it before the work, so that a wrong name doesn't waste a long read. No output can change an outcome."""

    def __init__(
        self,
        workspace: Workspace,
        title: str,
        reporting: Reporting,
        contract: ContractRef | None = None,
        is_of_several: bool = False,
    ) -> None:
        reporting.check(is_of_several)
        workspace.policy.audience(reporting.audience)
        self._workspace, self._title, self._reporting, self._contract = workspace, title, reporting, contract
        self._junit = reporting.junit and JUnitFile(workspace, reporting.junit)
        with workspace.catalog.reading() as session:
            # A table's mark costs a read of all its rows.
            self._takes_marks = bool(reporting.is_stored and contract and session.contracts.latest(contract.id))
        self._datasets: list[CheckedDataset] = []
        self._marks: list[DataMark] = []
        self._unwritten: list[str] = []

    def add(self, name: str, tested: Tested, checks: Sequence[Judged]) -> None:
        workspace, reporting, dataset = self._workspace, self._reporting, tested.dataset
        self._marks.append(mark_of(workspace, name, dataset) if self._takes_marks else DataMark(name))
        if self._junit and isinstance(dataset, FileDataset):
            junit, self._junit = self._junit, None
            with self._writing("The JUnit report"):
                junit.refuse_inside([dataset.file])
                self._junit = junit
        edges = definitions_of(dataset).edges if isinstance(dataset, QueryDataset) else ()
        conditions = {
            position: failing
            for position, (result, failing) in enumerate(checks)
            if result.status is Outcome.FAILED and failing is not None
        }
        failed = FailedRows(workspace, tested, conditions, reporting.audience)
        checked = failed.shown_in(CheckedDataset(name, tuple(each.result for each in checks)), reporting.failed_rows)
        if reporting.exceptions:
            with self._writing(f"The exceptions of {name}"):
                checked = replace(checked, exceptions=self._exceptions(failed, checked, reporting.exceptions))
        report, *read = self._reports([dataset.name, *sorted({edge.source.dataset for edge in edges})])
        report = replace(report, location=dataset.location, rows=tested.engine.rows, notes=dataset.notes)
        self._datasets.append(replace(checked, report=report, tables=tuple(read)))

    def add_unopened(self, name: str, results: Iterable[CheckResult]) -> None:
        self._datasets.append(CheckedDataset(name, tuple(results)))
        self._marks.append(DataMark(name))

    def finish(self, listed: Iterable[ListedRule] = (), opened: Iterable[DatasetName] = ()) -> CheckRun:
        """:param opened: All that the checks have read, such as the other end of a relationship."""
        run = CheckRun(self._title, tuple(self._datasets), tuple(listed))
        if self._junit:
            with self._writing("The JUnit report"):
                self._junit.write(run)
        run = replace(run, unwritten=tuple(self._unwritten))
        if not self._reporting.is_stored:
            return run
        with self._workspace.writing() as session:
            session.check_runs.add(run, self._contract, self._marks, opened)
            named = {"contract": self._contract.id} if self._contract else {}
            for dataset in run.datasets:
                if dataset.report:
                    own, dataset_id = CheckRun(run.title, (dataset,)), session.datasets.register(dataset.report.name)
                    session.history.audit("checked", dataset_id, status=own.status, verdict=own.verdict, **named)
        return run

    def _exceptions(self, failed: FailedRows, checked: CheckedDataset, where: Source) -> DatasetReport:
        target = open_target(self._workspace, where, failed.tested.dataset)
        if any(each.exceptions and each.exceptions.location == target.location for each in self._datasets):
            raise UsageError(f"{target.name} has those of another dataset. Put {{schema}} in its name too.")
        return write_exceptions(failed, [check.name for check in checked.checks], target)

    def _reports(self, names: Sequence[DatasetName]) -> list[DatasetReport]:
        vocabulary = self._workspace.policy.vocabulary
        with self._workspace.writing() as session:
            return [
                replace(report_of(session, vocabulary, session.datasets.register(name)), name=name, location=name)
                for name in names
            ]

    @contextmanager
    def _writing(self, what: str) -> Iterator[None]:
        try:
            yield
        except GovernanceError as error:
            self._unwritten.append(f"{what} could not be written. {error}")
