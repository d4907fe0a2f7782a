"""Searching the catalog."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence

from airflow_governance.catalog.browsing.conditions import COLUMN
from airflow_governance.catalog.browsing.hits import ColumnHit, DatasetHit
from airflow_governance.catalog.browsing.search import Found, Search, find
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.model.errors import UsageError, quotes_no_data
from airflow_governance.model.limits import MAX_EXPORTED_ROWS
from airflow_governance.model.paging import Window
from airflow_governance.reports.spreadsheets import as_cell

_FIGURES = ("kind", "published", "columns", "sensitive", "masked", "waiting", "rows", "score")


@quotes_no_data
def search(viewer: Viewer, wanted: Search, window: Window) -> Found:
    with viewer.looking() as sight:
        return find(sight, wanted, window)


def search_all(viewer: Viewer, wanted: Search) -> Found:
    found = search(viewer, wanted, Window(MAX_EXPORTED_ROWS))
    if found.page.next_offset is not None:
        raise UsageError(f"The search finds more than {MAX_EXPORTED_ROWS:,}, which is the limit. Narrow it.")
    return found


def as_table(found: Found) -> tuple[Sequence[str], Iterator[Sequence[object]]]:
    """The headers and the rows."""
    if found.kind == COLUMN:
        return ("dataset", "column", "type", "tags", "sensitive", "masked"), map(_row, found.page.items)
    return ("dataset", *_FIGURES, "classifications"), map(_row, found.page.items)


def as_csv(found: Found) -> str:
    headers, rows = as_table(found)
    csv.writer(text := io.StringIO()).writerows(_as_text(row) for rows_ in ([headers], rows) for row in rows_)
    return text.getvalue()


def _row(hit: ColumnHit | DatasetHit) -> Sequence[object]:
    if isinstance(hit, ColumnHit):
        return hit.dataset, hit.name, hit.type, ", ".join(each.label for each in hit.tags), hit.sensitive, hit.masked
    return hit.name, *(getattr(hit, name) for name in _FIGURES), ", ".join(hit.classifications)


def _as_text(row: Iterable[object]) -> list[object]:
    return [as_cell(cell) if isinstance(cell, str) else cell for cell in row]
