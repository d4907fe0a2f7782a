from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_source
from airflow_governance.operators.checking import CheckingOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.checks import CheckRun, Reporting


class ContractTestOperator(CheckingOperator):
    """Tests data against an ODCS contract, where the data lives. A failed check fails the task with no retry.

    :param contract: A YAML or JSON file, or a registered contract's id. A relative path starts at the DAG's bundle.
    :param source: A File, Table, Query or path, in place of the contract's server.
    :param conn_id: The connection to the server's database or object storage.
    :param server: Which of the contract's servers to use.
    :param objects: Which of the contract's objects to test. The default is all.
    :param where: A SQL condition that selects the rows to test.
    :param allow_empty: Whether `where` may select no rows.
    :param exclude: The names, ids or types of rules that are not run.
    :param only: The names, ids or types of the rules that are run. The default is all.
    :param spark: A connection to Spark, or its address. The files are then read there, and not on this machine.
    """

    template_fields = ("contract", "source", "conn_id", "server", "objects", "spark", *CheckingOperator.template_fields)
    private_fields = ("where",)

    def __init__(
        self,
        *,
        contract: str | Path,
        source: SourceLike | None = None,
        conn_id: str | None = None,
        server: str | None = None,
        objects: Sequence[str] = (),
        where: str | None = None,
        allow_empty: bool = False,
        exclude: Sequence[str] = (),
        only: Sequence[str] = (),
        spark: str | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.contract = contract
        self.source = source
        self.conn_id = conn_id
        self.server = server
        self.objects = objects
        self.where = where
        self.allow_empty = allow_empty
        self.exclude = exclude
        self.only = only
        self.spark = spark

    def run_checks(self, workspace: Workspace, context: Context, reporting: Reporting) -> CheckRun:
        from airflow_governance.hooks.running_task import starting_folder
        from airflow_governance.hooks.settings import scratch_folder
        from airflow_governance.jobs.contracts.registry import contract_named
        from airflow_governance.jobs.contracts.testing import test_contract
        from airflow_governance.model.contract_tests import Selection

        contract = contract_named(workspace, self.contract, starting_folder())
        source = None if self.source is None else as_source(self.source)
        (where,) = self.render_private_fields(context)
        selection = Selection(
            source, self.conn_id, self.server, self.objects, where, self.allow_empty, self.exclude, self.only
        )
        return test_contract(workspace, contract, selection, reporting, scratch_folder())
