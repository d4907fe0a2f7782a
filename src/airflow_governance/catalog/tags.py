"""Tags: what scans suggest and retire, and what people and the policy decide."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.history import History
from airflow_governance.catalog.holdings import Holdings, label_of, tag_of
from airflow_governance.catalog.propagation import Propagation
from airflow_governance.model.lineage import now
from airflow_governance.model.names import ALL_COLUMNS
from airflow_governance.model.tags import Label, Status, Tag

_tags, _audit = tables.tags, tables.audit

CERTAIN = 1.0
"""The confidence of a tag that a person confirmed. One from the policy file has none, and a finding has less."""
ValueForm = Mapping[str, Any]
"""What a column's values looked like when a person decided on it. It is kept in the decision's audit entry."""


@dataclass(frozen=True)
class Verdict:
    """A tag that a person confirmed or rejected."""

    dataset_id: int
    tag: Tag


class Tags:
    def __init__(
        self, connection: sa.Connection, datasets: Datasets, propagation: Propagation, history: History
    ) -> None:
        self._connection, self._datasets, self._propagation, self._history = connection, datasets, propagation, history

    def by_column(self, dataset_id: int, names: Sequence[str] | None = None) -> dict[str, list[Tag]]:
        """For each column, the tags that protect it, and then its own that were rejected or retired."""
        holdings = self._propagation.holdings(dataset_id)
        names = holdings.columns if names is None else names
        tags = {column: [held.tag for held in holdings.on(column)] for column in names}
        if ALL_COLUMNS in tags:
            tags[ALL_COLUMNS] = [tag for tag in tags[ALL_COLUMNS] if tag.column == ALL_COLUMNS]
        columns = {holdings.key(column): column for column in names}
        for row in holdings.own:
            if not Status(row.status).protects and holdings.key(row.column) in columns:
                tags[columns[holdings.key(row.column)]].append(tag_of(row))
        return tags

    def verdicts(self) -> list[Verdict]:
        """All that people decided and that may travel, the latest first."""
        is_confirmed = (_tags.c.status == Status.CONFIRMED) & (_tags.c.confidence == CERTAIN)
        query = sa.select(_tags).where(is_confirmed | (_tags.c.status == Status.REJECTED), _tags.c.propagates)
        rows = self._connection.execute(query.order_by(_tags.c.changed_at.desc()))
        return [Verdict(row.dataset_id, tag_of(row)) for row in rows]

    def is_suggested(self, tag_id: int) -> bool:
        return bool(self._connection.scalar(sa.select(_tags.c.status).filter_by(id=tag_id)) == Status.SUGGESTED)

    def holders_of_attributes(self, names: Collection[str]) -> set[int]:
        """The datasets that have or inherit a tag with one of these."""
        has_one = sa.or_(*(_tags.c.attributes[name].as_string().is_not(None) for name in names))
        rows = self._connection.execute(sa.select(_tags.c.id, _tags.c.dataset_id).where(has_one)).all()
        return {each for row in rows for each in (row.dataset_id, *self._propagation.heirs_of(row.id))}

    def form_at(self, verdict: Verdict) -> ValueForm | None:
        tag = verdict.tag
        query = sa.select(_audit.c.detail).filter_by(
            dataset_id=verdict.dataset_id, column=tag.column, action=tag.status
        )
        detail = self._connection.scalar(query.order_by(_audit.c.id.desc()).limit(1))
        return detail.get("form") if detail else None

    def record_scan(self, dataset_id: int, findings: Sequence[Tag], absent: Collection[Tag]) -> None:
        """Suggest the findings, and retire the earlier suggestions that a scan of all rows has shown to be absent."""
        holdings = self._propagation.holdings(dataset_id)
        stored = _by_identity(holdings)
        has_gained = False
        for finding in findings:
            row = stored.pop((holdings.key(finding.column), finding.label.identity), None)
            if row is None or row.status in (Status.SUGGESTED, Status.RETIRED):
                has_gained |= self._put(dataset_id, row, finding)
        for tag in absent:
            row = stored.get((holdings.key(tag.column), tag.label.identity))
            if row and row.status == Status.SUGGESTED:
                reason = "a scan of all rows no longer found it"
                self._put(dataset_id, row, Tag(row.column, label_of(row), Status.RETIRED, reason))
        if has_gained:
            self._propagation.spread(dataset_id)

    def confirm(self, dataset_id: int, tags: Sequence[Tag], form: ValueForm | None = None) -> None:
        if not tags:
            return
        holdings = self._propagation.holdings(dataset_id)
        stored = _by_identity(holdings)
        has_changed = False
        for identity, tag in {(holdings.key(tag.column), tag.label.identity): tag for tag in tags}.items():
            row = stored.get(identity)
            has_changed |= self._put(dataset_id, row, tag, form=form)
            if row and not tag.propagates:
                self._propagation.erase(row.id)
        if has_changed:
            self._propagation.spread(dataset_id)

    def reject(
        self,
        dataset_id: int,
        column: str,
        is_meant: Callable[[Label], bool],
        reason: str,
        form: ValueForm | None = None,
    ) -> list[Label]:
        """Reject each of the column's labels that is meant, here and wherever it travelled from here."""
        holdings = self._propagation.holdings(dataset_id)
        stored = _by_identity(holdings)
        meant = [
            held
            for held in holdings.on(column)
            if is_meant(held.tag.label) and (column != ALL_COLUMNS or held.tag.column == ALL_COLUMNS)
        ]
        labels = {held.tag.label.identity: held.tag.label for held in meant}
        for identity, label in labels.items():
            row = stored.get((holdings.key(column), identity))
            # To take back a tag that a person added says nothing of one that comes from upstream.
            is_taken_back = row is not None and Status(row.status).protects and not label.data_class
            # A bare classification says nothing of the values, so to reject it covers only what has come so far.
            seen = {held.tag_id for held in meant if held.tag.label == label} | {*((row and row.overrules) or ())}
            overrules = None if label.data_class else [] if is_taken_back else sorted(seen)
            self._put(dataset_id, row, Tag(column, label, Status.REJECTED, reason), overrules, form)
            if row:
                self._propagation.erase(row.id)
        self._propagation.reconsider(dataset_id, column)
        return list(labels.values())

    def reopen(self, dataset_id: int, column: str, identities: Collection[Label], because: str) -> None:
        """Suggest again those of the labels that were rejected, since that may have been about other values."""
        holdings = self._propagation.holdings(dataset_id)
        for (key, identity), row in _by_identity(holdings).items():
            if row.status == Status.REJECTED and key == holdings.key(column) and identity in identities:
                reason = f"it was rejected, but since then {because}"
                self._put(dataset_id, row, Tag(row.column, label_of(row), Status.SUGGESTED, reason))
                self._propagation.spread(dataset_id)

    def _put(
        self,
        dataset_id: int,
        row: sa.Row[Any] | None,
        tag: Tag,
        overrules: list[int] | None = None,
        form: ValueForm | None = None,
    ) -> bool:
        """Store the tag over the row that has its identity, and say whether that is a change worth an audit entry."""
        decision = {
            "status": tag.status,
            "attributes": dict(tag.attributes),
            "propagates": tag.propagates,
            "overrules": overrules,
            **vars(tag.label),
        }
        values = decision | {"reason": tag.reason, "confidence": tag.confidence}
        is_change = row is None or any(row._mapping[key] != value for key, value in decision.items())
        # A person can stand behind what the policy file says.
        is_change |= row is not None and tag.confidence == CERTAIN != row.confidence
        if is_change:
            values["changed_at"] = now()
            self._datasets.changed.update([dataset_id, *(self._propagation.heirs_of(row.id) if row else ())])
            self._history.audit(
                tag.status, dataset_id, tag.column, label=str(tag.label), reason=tag.reason, **_extras(tag, form)
            )
        if row is None:
            self._connection.execute(_tags.insert(), values | {"dataset_id": dataset_id, "column": tag.column})
        elif is_change or (tag.status is Status.SUGGESTED and row.reason != tag.reason):
            self._connection.execute(_tags.update().where(_tags.c.id == row.id), values)
        return is_change


def _by_identity(holdings: Holdings) -> dict[tuple[str, Label], sa.Row[Any]]:
    return {(holdings.key(row.column), label_of(row).identity): row for row in holdings.own}


def _extras(tag: Tag, form: ValueForm | None) -> Mapping[str, Any]:
    given = {name: dict(value) for name, value in (("attributes", tag.attributes), ("form", form)) if value}
    return given | ({} if tag.propagates else {"propagates": False})
