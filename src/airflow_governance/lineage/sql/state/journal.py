"""Collects what a script did, in order and without repeats."""

from collections.abc import Callable
from dataclasses import replace

from airflow_governance.lineage.sql.relations import Relation
from airflow_governance.lineage.sql.resolution import Resolution, Selection, Upload
from airflow_governance.model.lineage import Write, WriteMode
from airflow_governance.model.names import ColumnRef, DatasetName


class Journal:
    def __init__(self) -> None:
        self._writes: list[Write] = []
        self._position_of: dict[Write, int] = {}
        self._last_written: dict[DatasetName, int] = {}
        self._cleared_at: dict[DatasetName, list[int]] = {}
        self._views: dict[DatasetName, Write] = {}
        self._reads: dict[DatasetName, None] = {}
        self._selected: dict[Selection, None] = {}
        self._selected_at: dict[DatasetName, int] = {}
        self._uploads: dict[Upload, None] = {}
        self._blind_spots: dict[str, None] = {}
        self._reshaped: dict[DatasetName, None] = {}

    def write(self, write: Write, *, is_view: bool = False) -> None:
        """A view that could only be added is added again after each write to its sources, which it shows."""
        self._append(write)
        if is_view:
            self._views[write.dataset] = write
        changed = [write.dataset]
        for dataset in changed:
            for view in self._views.values():
                is_due = view.mode is WriteMode.ADD and view.dataset not in changed
                if is_due and any(edge.source.dataset == dataset for edge in view.edges):
                    self._append(view)
                    changed.append(view.dataset)

    def _append(self, write: Write) -> None:
        if write.mode is WriteMode.ADD and self._adds_nothing(write):
            return
        position = len(self._writes)
        self._writes.append(write)
        self._position_of[write] = self._last_written[write.dataset] = position
        if write.mode is not WriteMode.ADD:
            self._cleared_at.setdefault(write.dataset, []).append(position)
            self._views.pop(write.dataset, None)

    def _adds_nothing(self, write: Write) -> bool:
        earlier = self._position_of.get(write)
        if earlier is None or any(position > earlier for position in self._cleared_at.get(write.dataset, [])[-1:]):
            return False
        # A value can move one column further each time, as in `SET c = b, b = a`.
        shifts = [edge for edge in write.edges if edge.source != ColumnRef(write.dataset, edge.column)]
        if {edge.source for edge in shifts} & {ColumnRef(write.dataset, edge.column) for edge in shifts}:
            return False
        return all(self._last_written.get(edge.source.dataset, -1) <= earlier for edge in write.edges)

    def repoint_views(self, moved: Callable[[ColumnRef], ColumnRef]) -> None:
        """A view follows a table or column that is renamed."""
        for view in list(self._views.values()):
            followed = [replace(edge, source=moved(edge.source)) for edge in view.edges]
            # Some databases bind a view by name, so its earlier sources stay.
            edges = tuple(dict.fromkeys((*view.edges, *followed)))
            if edges != view.edges:
                self.write(replace(view, edges=edges), is_view=True)

    def read(self, dataset: DatasetName) -> None:
        self._reads[dataset] = None

    def select(self, relation: Relation) -> None:
        self._selected[Selection(relation)] = None
        for origin in relation.whole:
            if origin.source:
                self._selected_at.setdefault(origin.source.dataset, len(self._writes))

    def upload(self, upload: Upload) -> None:
        self._uploads[upload] = None
        # The client may be sending back rows from a table that has been emptied since.
        for dataset, selected in self._selected_at.items():
            cleared = self._cleared_at.get(dataset, [])
            while cleared and cleared[-1] >= selected:
                position = cleared.pop()
                self._writes[position] = replace(self._writes[position], mode=WriteMode.ADD)

    def blind_spot(self, description: str) -> None:
        self._blind_spots[description] = None

    def reshape(self, dataset: DatasetName | None) -> None:
        if dataset:
            self._reshaped[dataset] = None

    def resolution(self) -> Resolution:
        return Resolution(
            tuple(self._writes),
            tuple(self._reads),
            tuple(self._selected),
            tuple(self._uploads),
            tuple(self._blind_spots),
            tuple(self._reshaped),
        )
