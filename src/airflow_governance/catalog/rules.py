"""Published definitions of data rules, and the datasets that rules are attached to."""

from collections.abc import Mapping

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.history import History
from airflow_governance.model.names import fold
from airflow_governance.model.registry import Attachment, PublishedRule

_rules, _attached = tables.rules, tables.attached_rules


class Rules:
    """Names ignore case. The audit trail gets no expression, since its literals could never be erased there."""

    def __init__(self, connection: sa.Connection, history: History) -> None:
        self._connection, self._history = connection, history

    def publish(self, rule: PublishedRule) -> None:
        """It replaces a definition of the same name, also where that is attached."""
        replaces = self._connection.execute(_rules.delete().filter_by(key=fold(rule.name))).rowcount > 0
        self._connection.execute(_rules.insert(), vars(rule) | {"key": fold(rule.name)})
        self._history.audit("published rule", rule=rule.name, replaces=replaces)

    def find(self, name: str) -> PublishedRule | None:
        return next(iter(self._published(_rules.c.key == fold(name))), None)

    def all(self) -> list[PublishedRule]:
        return self._published(sa.true())

    def delete(self, name: str) -> bool:
        """Says whether there was one. Its attachments stay."""
        if found := self._connection.execute(_rules.delete().filter_by(key=fold(name))).rowcount > 0:
            self._history.audit("deleted rule", rule=name)
        return found

    def attach(self, dataset_id: int, name: str, bindings: Mapping[str, str]) -> None:
        """A definition can be attached to a dataset once for each set of bindings."""
        if not self._ids(dataset_id, name, bindings):
            row = {"dataset_id": dataset_id, "key": fold(name), "name": name, "bindings": dict(bindings)}
            self._connection.execute(_attached.insert(), row)
            self._history.audit("attached rule", dataset_id, rule=name, bindings=dict(bindings))

    def detach(self, dataset_id: int, name: str, bindings: Mapping[str, str] | None = None) -> int:
        """Remove the attachment with these bindings, or all of the definition's, and count them."""
        if ids := self._ids(dataset_id, name, bindings):
            self._connection.execute(_attached.delete().where(_attached.c.id.in_(ids)))
            self._history.audit("detached rule", dataset_id, rule=name, bindings=bindings and dict(bindings))
        return len(ids)

    def attached_to(self, dataset_id: int) -> list[Attachment]:
        query = sa.select(_attached.c.name, _attached.c.bindings).filter_by(dataset_id=dataset_id)
        return [Attachment(*row) for row in self._connection.execute(query.order_by(_attached.c.id))]

    def datasets_using(self, name: str) -> list[int]:
        return list(self._connection.scalars(sa.select(_attached.c.dataset_id).filter_by(key=fold(name)).distinct()))

    def _published(self, condition: sa.ColumnElement[bool]) -> list[PublishedRule]:
        query = sa.select(_rules.c.name, _rules.c.expression, _rules.c.description).where(condition)
        return [PublishedRule(*row) for row in self._connection.execute(query.order_by(_rules.c.key))]

    def _ids(self, dataset_id: int, name: str, bindings: Mapping[str, str] | None) -> list[int]:
        rows = self._connection.execute(sa.select(_attached).filter_by(dataset_id=dataset_id, key=fold(name)))
        return [row.id for row in rows if bindings is None or row.bindings == dict(bindings)]
