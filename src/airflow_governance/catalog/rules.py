"""Published definitions of data rules, and the datasets that rules are attached to."""

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.history import History
from airflow_governance.model.names import fold
from airflow_governance.model.registry import Attachment, PublishedRule

_rules, _attached = tables.rules, tables.attached_rules


class Rules:
    """Names ignore case. The audit trail gets no expression or binding, whose literals could never be erased there."""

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

    def attach(self, dataset_id: int, attachment: Attachment) -> None:
        """It replaces the dataset's attachment of the same name."""
        own = {"dataset_id": dataset_id, "key": fold(attachment.name)}
        self._connection.execute(_attached.delete().filter_by(**own))
        self._connection.execute(_attached.insert(), vars(attachment) | own)
        self._history.audit("attached rule", dataset_id, name=attachment.name, rule=attachment.rule)

    def detach(self, dataset_id: int, name: str) -> bool:
        """Says whether there was one."""
        deletion = _attached.delete().filter_by(dataset_id=dataset_id, key=fold(name))
        if found := self._connection.execute(deletion).rowcount > 0:
            self._history.audit("detached rule", dataset_id, name=name)
        return found

    def attached_to(self, dataset_id: int) -> list[Attachment]:
        query = sa.select(_attached.c.name, _attached.c.rule, _attached.c.bindings).filter_by(dataset_id=dataset_id)
        return [Attachment(*row) for row in self._connection.execute(query.order_by(_attached.c.key))]

    def datasets_using(self, rule: str) -> list[int]:
        return sorted(self.datasets_by_rule().get(fold(rule), ()))

    def datasets_by_rule(self) -> dict[str, set[int]]:
        """By each rule's folded name."""
        using: dict[str, set[int]] = {}
        for row in self._connection.execute(sa.select(_attached.c.dataset_id, _attached.c.rule)):
            using.setdefault(fold(row.rule), set()).add(row.dataset_id)
        return using

    def _published(self, condition: sa.ColumnElement[bool]) -> list[PublishedRule]:
        query = sa.select(_rules.c.name, _rules.c.expression, _rules.c.description).where(condition)
        return [PublishedRule(*row) for row in self._connection.execute(query.order_by(_rules.c.key))]
