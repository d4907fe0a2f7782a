"""CatalogHook's methods for contracts. Airflow imports this file to list hooks, so engines are imported late."""

from __future__ import annotations

from abc import abstractmethod
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_governance.hooks.running_task import starting_folder
from airflow_governance.model.checks import CheckRun, Reporting
from airflow_governance.model.limits import SHOWN_ROWS
from airflow_governance.model.sources import SourceLike, as_source

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.registry import ContractChange, ContractResult, RegisteredContract
    from airflow_governance.quality.contracts.contract import Contract, Problem


class ContractMethods:
    """In a task, the relative path of a contract starts at the DAG's bundle."""

    @abstractmethod
    def workspace(self) -> Workspace: ...

    def validate_contract(self, file: str | Path) -> list[Problem]:
        """All that the standard forbids in it, each with its line."""
        from airflow_governance.quality.contracts.contract import problems_in

        return problems_in(_path(file))

    def register_contract(self, file: str | Path) -> RegisteredContract:
        from airflow_governance.jobs.contracts.registry import register

        return register(self.workspace(), _read(file))

    def update_contract(self, file: str | Path) -> RegisteredContract:
        """Keep the file as the next revision of the contract that has its id."""
        from airflow_governance.jobs.contracts.registry import register

        return register(self.workspace(), _read(file), update=True)

    def contracts(self, contract_id: str | None = None) -> list[RegisteredContract]:
        """The newest revision of each contract, or all revisions of one, the newest first."""
        from airflow_governance.jobs.contracts.registry import registered

        return registered(self.workspace(), contract_id)

    def get_contract(self, contract_id: str, revision: int | None = None) -> RegisteredContract:
        from airflow_governance.jobs.contracts.registry import revision_of

        return revision_of(self.workspace(), contract_id, revision)

    def delete_contracts(self, *contract_ids: str) -> None:
        """Delete all of them or none, with their revisions and results."""
        from airflow_governance.jobs.contracts.registry import delete

        delete(self.workspace(), contract_ids)

    def test_contract(
        self,
        contract: str | Path,
        *,
        source: SourceLike | None = None,
        junit: SourceLike | None = None,
        exceptions: SourceLike | None = None,
        failed_rows: int = SHOWN_ROWS,
        audience: str | None = None,
        spark: str | SparkSession | None = None,
        **selection: Any,
    ) -> CheckRun:
        """Test a file or a registered id, with ContractTestOperator's arguments. The run's `status` is the verdict."""
        from airflow_governance.hooks.settings import scratch_folder
        from airflow_governance.hooks.spark import on_spark
        from airflow_governance.jobs.contracts.registry import contract_named
        from airflow_governance.jobs.contracts.testing import test_contract
        from airflow_governance.model.contract_tests import Selection

        with on_spark(self.workspace(), spark) as workspace:
            return test_contract(
                workspace,
                contract_named(workspace, contract, starting_folder()),
                Selection(source=None if source is None else as_source(source), **selection),
                Reporting.of(junit, exceptions, failed_rows, audience),
                scratch_folder(),
            )

    def contract_results(self, contract_id: str, limit: int = 10) -> list[ContractResult]:
        """The newest first, each with whether it `is_stale`."""
        from airflow_governance.jobs.contracts.registry import results

        return results(self.workspace(), contract_id, limit)

    def delete_contract_results(self, contract_id: str) -> int:
        from airflow_governance.jobs.contracts.registry import delete_results

        return delete_results(self.workspace(), contract_id)

    def draft_contract(self, source: SourceLike, contract_id: str | None = None) -> str:
        """Profile the source, and give a contract that it meets, as YAML."""
        from airflow_governance.hooks.settings import scratch_folder
        from airflow_governance.jobs.contracts.drafting import draft

        return draft(self.workspace(), as_source(source), contract_id, scratch=scratch_folder()).text

    def diff_contracts(self, old: str | Path, new: str | Path) -> list[ContractChange]:
        """Each is a file or a registered id."""
        from airflow_governance.jobs.contracts.registry import contract_named
        from airflow_governance.quality.contracts.diff import changes_between

        workspace = self.workspace()
        return changes_between(
            contract_named(workspace, old, starting_folder()), contract_named(workspace, new, starting_folder())
        )


def _read(file: str | Path) -> Contract:
    from airflow_governance.quality.contracts.contract import Contract

    return Contract.read(_path(file))


def _path(file: str | Path) -> Path:
    return starting_folder() / Path(file).expanduser()
