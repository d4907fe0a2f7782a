"""The outcomes of contracts and data rules. No failed row is ever stored."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.history import History
from airflow_governance.model.checks import CheckRun, ContractRef
from airflow_governance.model.names import DatasetName
from airflow_governance.model.registry import DataMark, StoredResult

_runs = tables.check_runs


class CheckRuns:
    def __init__(self, connection: sa.Connection, datasets: Datasets, history: History) -> None:
        self._connection, self._datasets, self._history = connection, datasets, history

    def add(
        self, run: CheckRun, contract: ContractRef | None, marks: Sequence[DataMark], opened: Iterable[DatasetName] = ()
    ) -> None:
        row = self._history.signature | {"title": run.title, "status": run.status, "outcome": run.to_json()}
        row |= {"data_marks": [*map(vars, marks)]}
        row |= {"contract_id": contract and contract.id, "contract_digest": contract and contract.digest}
        run_id = self._connection.scalar(_runs.insert().returning(_runs.c.id), row)
        read: list[tuple[str | None, DatasetName | None]] = [
            (each.name, each.report.name if each.report else None) for each in run.datasets
        ]
        others = {*opened, *(table.name for each in run.datasets for table in each.tables)}
        read += ((None, each) for each in sorted(others.difference(dataset for _, dataset in read)))
        for name, dataset in read:
            dataset_id = dataset and self._datasets.register(dataset)
            self._connection.execute(
                tables.checked.insert(), {"run_id": run_id, "dataset_id": dataset_id, "name": name}
            )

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
