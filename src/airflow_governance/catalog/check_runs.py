"""The outcomes of contracts and data rules. No failed row is ever stored."""

from collections.abc import Sequence

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.history import History
from airflow_governance.model.checks import CheckRun, ContractRef
from airflow_governance.model.lineage import now
from airflow_governance.model.registry import DataMark, StoredResult

_runs = tables.check_runs


class CheckRuns:
    def __init__(self, connection: sa.Connection, history: History) -> None:
        self._connection, self._history = connection, history

    def add(self, run: CheckRun, contract: ContractRef | None, marks: Sequence[DataMark]) -> None:
        row = {"at": now(), "actor": self._history.actor, "outcome": run.to_json(), "data_marks": [*map(vars, marks)]}
        row |= {"contract_id": contract and contract.id, "contract_digest": contract and contract.digest}
        self._connection.execute(_runs.insert(), row)

    def of_contract(self, contract_id: str, limit: int) -> list[StoredResult]:
        """The newest first."""
        query = sa.select(_runs).filter_by(contract_id=contract_id).order_by(_runs.c.id.desc()).limit(limit)
        return [
            StoredResult(
                row.at, row.actor, row.outcome, row.contract_digest, tuple(DataMark(**each) for each in row.data_marks)
            )
            for row in self._connection.execute(query)
        ]

    def delete(self, contract_id: str) -> int:
        if count := self._connection.execute(_runs.delete().filter_by(contract_id=contract_id)).rowcount:
            self._history.audit("deleted results", contract=contract_id, results=count)
        return count
