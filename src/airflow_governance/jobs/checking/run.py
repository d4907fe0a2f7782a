"""Gathers the results of checks into a run, and reports and records it."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.examining import Examination
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import CheckedDataset, CheckRun, ContractRef, ListedRule, Reporting
from airflow_governance.model.quality import CheckResult
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.sql import Fragment


@dataclass(frozen=True)
class Tested:
    """A dataset that is still open, with what ran its checks."""

    dataset: Dataset
    examined: Examination
    engine: Engine
    fallback: Callable[[], Engine]


class Judged(NamedTuple):
    result: CheckResult
    failing: Fragment | None = None
    """The condition that its failed rows meet, if it is about rows."""


class Checking:
    def __init__(
        self,
        workspace: Workspace,
        title: str,
        reporting: Reporting,
        contract: ContractRef | None = None,
        is_of_several: bool = False,
    ) -> None:
        self._workspace, self._title, self._reporting, self._contract = workspace, title, reporting, contract
        self._datasets: list[CheckedDataset] = []

    def add(self, name: str, tested: Tested, checks: Sequence[Judged]) -> None:
        profile = tested.examined.result
        tables = tuple(each for each in profile.inputs if each is not profile.dataset)
        self._datasets.append(CheckedDataset(name, tuple(each.result for each in checks), profile.dataset, tables))

    def add_unopened(self, name: str, results: Iterable[CheckResult]) -> None:
        self._datasets.append(CheckedDataset(name, tuple(results)))

    def finish(self, listed: Iterable[ListedRule] = ()) -> CheckRun:
        run = CheckRun(self._title, tuple(self._datasets), tuple(listed))
        with self._workspace.writing() as session:
            session.check_runs.add(run, self._contract, ())
        return run
