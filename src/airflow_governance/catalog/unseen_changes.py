"""Columns that changed where no recorded task shows how, so that tags and lineage are older than the data.

A scan finds again what it found before. What a person decided, or lineage brought, it would not.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from airflow_governance.catalog import tables
from airflow_governance.catalog.datasets import Datasets, Sighting
from airflow_governance.catalog.holdings import Holdings
from airflow_governance.catalog.lineage import Lineage
from airflow_governance.catalog.propagation import Propagation
from airflow_governance.catalog.tags import Tags
from airflow_governance.model.lineage import Edge, Flow, Write, WriteMode, assumed_edges, now
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, column_key, fold, is_wildcard
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.schemas import Column, Kind
from airflow_governance.model.tags import Status

_RENAMED = "that column is gone and this one is new, so it may have been renamed"
_SWAPPED = "this name is now in the place of that column, so they may have swapped names"
_UNEXPLAINED = "no recorded task made this column, so it may come from any input of its table"

Columns = Mapping[str, Column]
"""In order, by their folded names."""


class UnseenChanges:
    def __init__(self, datasets: Datasets, propagation: Propagation, lineage: Lineage, tags: Tags) -> None:
        self._datasets, self._propagation, self._lineage, self._tags = datasets, propagation, lineage, tags

    def follow(self) -> None:
        """At the end of a transaction, when it is known which changes its runs explain."""
        for sighting in self._datasets.sightings:
            old, new = ({fold(each.name): each for each in side} for side in (sighting.before, sighting.after))
            if old and [*old] != [*new]:
                self._follow(sighting, old, new)

    def _follow(self, sighting: Sighting, old: Columns, new: Columns) -> None:
        dataset_id = sighting.dataset_id
        is_explained = dataset_id in self._lineage.reshaped
        if is_explained and not sighting.is_description:
            return
        holdings = self._propagation.holdings(dataset_id)
        edges = self._passed_on(holdings, _successions(old, new), _RENAMED)
        if not is_explained:
            is_file = is_file_namespace(holdings.name.namespace)
            swaps = _swaps(old, new, is_file) if sighting.is_in_order else {}
            edges += self._passed_on(holdings, swaps, _SWAPPED)
            for column, (heir,) in swaps.items():
                labels = {held.tag.label.identity for held in holdings.on(column)}
                self._tags.reopen(dataset_id, heir, labels, f"it may have swapped names with {column!r}")
            # A file gains columns from its path.
            edges += () if is_file else self._from_inputs(dataset_id, {key: new[key] for key in new if key not in old})
        if edges:
            write = Write(holdings.name, WriteMode.ADD, tuple(edges))
            self._lineage.record(Flow("a change of columns", "definition", now(), (write,), is_definition=True))

    def _passed_on(self, holdings: Holdings, heirs_of: Mapping[str, Sequence[str]], why: str) -> list[Edge]:
        edges, is_defined = list[Edge](), bool(heirs_of) and self._is_defined(holdings)
        for column, heirs in heirs_of.items():
            tags = [held.tag for held in holdings.on(column) if not is_wildcard(held.tag.column)]
            carried = [tag for tag in tags if tag.status is Status.CONFIRMED or (tag.path and not tag.masked_by)]
            if carried and not is_defined:
                edges += assumed_edges([ColumnRef(holdings.name, column)], heirs, why)
            # No edge carries these.
            own = [tag for tag in tags if not tag.propagates or (is_defined and tag in carried and not tag.path)]
            reason = f"{column!r} has it, and {why}"
            staying = (replace(tag, status=Status.SUGGESTED, reason=reason) for tag in own)
            if suggestions := [replace(tag, column=heir, confidence=None) for tag in staying for heir in heirs]:
                self._tags.record_scan(holdings.dataset.id, suggestions, ())
        return edges

    def _is_defined(self, holdings: Holdings) -> bool:
        """A view's definition is read with it, and replaces all of its edges, with any that were assumed here."""
        is_live = (tables.edges.c.target_id == holdings.dataset.id) & tables.edges.c.live
        return holdings.dataset.kind is Kind.VIEW and bool(self._propagation.edges(is_live))

    def _from_inputs(self, dataset_id: int, added: Columns) -> Iterable[Edge]:
        """A view's definition tells of its own columns, and what is added to a masked copy is not from its source."""
        incoming = self._propagation.edges(tables.edges.c.target_id == dataset_id).values() if added else ()
        filled = {column_key(edge.target_column) for edge in incoming if edge.source_id != dataset_id}
        inputs = {edge.source_id for edge in incoming if not (edge.live or edge.via)}
        inputs -= {dataset_id, *(edge.source_id for edge in incoming if edge.mask)}
        sources = [ColumnRef(self._datasets.get(each).name, ALL_COLUMNS) for each in sorted(inputs)]
        return assumed_edges(sources, [each.name for key, each in added.items() if key not in filled], _UNEXPLAINED)


def _successions(old: Columns, new: Columns) -> dict[str, list[str]]:
    """Each column that is gone, with all that are new. If no other has moved, only with the one in its place."""
    changed = [*_displaced(old, new)]
    if len(old) == len(new) and not any(one in new or other in old for one, other in changed):
        return {old[one].name: [new[other].name] for one, other in changed}
    added = [each.name for key, each in new.items() if key not in old]
    return {each.name: added for key, each in old.items() if added and key not in new}


def _swaps(old: Columns, new: Columns, is_file: bool) -> dict[str, list[str]]:
    """Each column with the one that now has its place, unless their types show that the values moved too."""
    changed = [*_displaced([key for key in old if key in new], [key for key in new if key in old])]
    # A rename leaves a table's columns in their places. Files are often just written in another order.
    if is_file and (len(changed) > 2 or old.keys() != new.keys()):
        return {}

    def has_moved(one: str, other: str) -> bool:
        was_here, was, is_now = old[one].type, old[other].type, new[other].type
        return bool(was_here and is_now) and was_here != was == is_now

    return {old[one].name: [new[other].name] for one, other in changed if not has_moved(one, other)}


def _displaced(old: Collection[str], new: Collection[str]) -> Iterator[tuple[str, str]]:
    return ((one, other) for one, other in zip(old, new, strict=False) if one != other)
