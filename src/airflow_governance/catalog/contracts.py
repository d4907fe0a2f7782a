"""Registered contracts, each with all the texts that it has had."""

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.history import History
from airflow_governance.model.checks import ContractRef
from airflow_governance.model.lineage import now
from airflow_governance.model.registry import RegisteredContract

_contracts = tables.contracts
_FIELDS = [_contracts.c["contract_id" if name == "id" else name] for name in RegisteredContract.__dataclass_fields__]


class Contracts:
    def __init__(self, connection: sa.Connection, history: History) -> None:
        self._connection, self._history = connection, history

    def add(self, contract: ContractRef, name: str, version: str, path: str, text: str) -> RegisteredContract:
        """Store the text as the contract's next revision."""
        revision = earlier.revision + 1 if (earlier := self.latest(contract.id)) else 1
        added = RegisteredContract(
            contract.id, revision, name, version, path, text, contract.digest, now(), self._history.actor
        )
        self._connection.execute(_contracts.insert().values(dict(zip(_FIELDS, vars(added).values(), strict=True))))
        action = "updated contract" if earlier else "registered contract"
        self._history.audit(action, contract=contract.id, revision=revision, version=version)
        return added

    def latest(self, contract_id: str) -> RegisteredContract | None:
        return next(iter(self.revisions(contract_id, 1)), None)

    def revisions(self, contract_id: str, limit: int | None = None) -> list[RegisteredContract]:
        """The newest first."""
        query = sa.select(*_FIELDS).filter_by(contract_id=contract_id).order_by(_contracts.c.revision.desc())
        return [RegisteredContract(*row) for row in self._connection.execute(query.limit(limit))]

    def all(self) -> list[RegisteredContract]:
        newest = sa.select(sa.func.max(_contracts.c.id)).group_by(_contracts.c.contract_id)
        query = sa.select(*_FIELDS).where(_contracts.c.id.in_(newest)).order_by(_contracts.c.contract_id)
        return [RegisteredContract(*row) for row in self._connection.execute(query)]

    def delete(self, contract_id: str) -> None:
        self._connection.execute(_contracts.delete().filter_by(contract_id=contract_id))
        self._history.audit("deleted contract", contract=contract_id)
