"""Past profiles, the accepted state of each dataset, and the statistics that tell of values."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.history import History
from airflow_governance.catalog.ids import among
from airflow_governance.catalog.propagation import Propagation
from airflow_governance.model.gates import ColumnState, Drift
from airflow_governance.model.lineage import now
from airflow_governance.model.results import DatasetReport

_profiles, _values, _states = tables.profiles, tables.value_statistics, tables.states


class Profiles:
    def __init__(
        self, connection: sa.Connection, datasets: Datasets, propagation: Propagation, history: History
    ) -> None:
        self._connection, self._datasets, self._propagation, self._history = connection, datasets, propagation, history
        self.has_erased = False

    def add(self, dataset_id: int, report: DatasetReport, policy_version: str) -> None:
        """Value statistics are kept apart, for the latest profile only, and only for columns with no tag at all.

        Which tags are sensitive depends on a policy file, and that can change with no write to the catalog.
        """
        columns = [column.without_values().to_json() for column in report.columns]
        profile = {"at": now(), "actor": self._history.actor, "rows": report.rows, "columns": columns}
        profile |= {"dataset_id": dataset_id, "score": report.score, "sampled_rows": report.sampled_rows}
        self._connection.execute(_profiles.insert(), profile | {"rules": [each.to_json() for each in report.rules]})
        self._datasets.changed.add(dataset_id)
        values = {
            column.name: asdict(column.statistics.values)
            for column in report.columns
            if column.statistics and column.statistics.values and not column.tags
        }
        self.erase(dataset_id, lambda column: column not in values)
        self._connection.execute(_values.delete().filter_by(dataset_id=dataset_id))
        if values:
            common = {"dataset_id": dataset_id, "policy": policy_version}
            rows = [common | {"column": column, "figures": figures} for column, figures in values.items()]
            self._connection.execute(_values.insert(), rows)

    def latest(self, dataset_id: int) -> dict[str, Any] | None:
        query = sa.select(_profiles).filter_by(dataset_id=dataset_id).order_by(_profiles.c.id.desc()).limit(1)
        row = self._connection.execute(query).first()
        if row is None:
            return None
        stored = self._connection.execute(sa.select(_values).filter_by(dataset_id=dataset_id))
        values = {each.column: each.figures for each in stored}
        columns = [column | values.get(column["name"], {}) for column in row.columns]
        figures = {"rows": row.rows, "sampled_rows": row.sampled_rows, "score": row.score, "columns": columns}
        return {"at": row.at.isoformat(), "actor": row.actor} | figures | {"rules": row.rules}

    def erase(self, dataset_id: int, is_meant: Callable[[str], bool]) -> None:
        rows = self._connection.execute(sa.select(_values.c.id, _values.c.column).filter_by(dataset_id=dataset_id))
        if meant := [row for row in rows.all() if is_meant(row.column)]:
            self._connection.execute(_values.delete().where(among(_values.c.id, [row.id for row in meant])))
            self._history.audit("erased statistics", dataset_id, columns=[row.column for row in meant])
            self.has_erased = True

    def erase_where_tagged(self) -> None:
        """The last step of every transaction, so that no route by which a tag arrives can miss it."""
        gained = self._propagation.gained
        for dataset_id in self._having_values(among(_values.c.dataset_id, gained)) if gained else ():
            holdings = self._propagation.holdings(dataset_id)
            self.erase(dataset_id, lambda column: bool(holdings.on(column)))  # noqa: B023

    def unseen_by(self, policy_version: str) -> list[int]:
        """The datasets whose value statistics have not been held against this policy."""
        return self._having_values((_values.c.policy < policy_version) | (_values.c.policy > policy_version))

    def mark_as_seen_by(self, policy_version: str, dataset_ids: Iterable[int]) -> None:
        for dataset_id in dataset_ids:
            self._connection.execute(_values.update().filter_by(dataset_id=dataset_id).values(policy=policy_version))

    def compare(self, dataset_id: int, state: Mapping[str, ColumnState]) -> Drift:
        """Note the state as the latest. Only a dataset's first is accepted unasked, so a rerun fails as its run did."""
        row = self._connection.execute(sa.select(_states).filter_by(dataset_id=dataset_id)).first()
        if row is None:
            self._connection.execute(_states.insert(), {"dataset_id": dataset_id, "accepted": state, "latest": state})
            return Drift(is_first=True)
        # A column that was empty has the first type that it shows.
        accepted = {
            name: before._replace(type=before.type or state.get(name, before).type)
            for name, before in _state(row.accepted).items()
        }
        self._connection.execute(_states.update().filter_by(id=row.id), {"accepted": accepted, "latest": state})
        return Drift.between(accepted, state)

    def accept(self, dataset_id: int, reason: str) -> Drift | None:
        """Accept what the latest profile saw, and give what that changes. None if there is no profile."""
        row = self._connection.execute(sa.select(_states).filter_by(dataset_id=dataset_id)).first()
        if row is None:
            return None
        drift = Drift.between(_state(row.accepted), _state(row.latest))
        self._connection.execute(_states.update().filter_by(id=row.id), {"accepted": row.latest})
        self._history.audit("accepted", dataset_id, None, reason=reason, **drift.to_json())
        return drift

    def _having_values(self, condition: sa.ColumnElement[bool]) -> list[int]:
        return list(self._connection.scalars(sa.select(_values.c.dataset_id).where(condition).distinct()))


def _state(stored: Mapping[str, Any]) -> dict[str, ColumnState]:
    return {name: ColumnState(*state) for name, state in stored.items()}
