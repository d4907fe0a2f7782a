"""The catalog as a whole."""

from typing import Any

from fastapi import APIRouter, Response

from airflow_governance.catalog.browsing.hits import ColumnHit, DatasetHit
from airflow_governance.catalog.browsing.trail import Entry
from airflow_governance.jobs.browsing import activity, glossary, overview, search
from airflow_governance.model.paging import Page
from airflow_governance.web.parameters import MapIndex, Paging, Searching, Text
from airflow_governance.web.visitors import Who

router = APIRouter()


@router.get("/me")
def who_am_i(viewer: Who) -> dict[str, Any]:
    return {"name": viewer.name, "steward": viewer.is_steward, "audience": viewer.audience}


@router.get("/overview")
def get_overview(viewer: Who) -> dict[str, Any]:
    return overview.overview(viewer)


@router.get("/search")
def search_catalog(viewer: Who, wanted: Searching, window: Paging) -> Page[ColumnHit] | Page[DatasetHit]:
    return search.search(viewer, wanted, window).page


@router.get("/search.csv", response_class=Response)
def export_search(viewer: Who, wanted: Searching) -> Response:
    """All that the search finds, in UTF-8 with a byte-order mark, as spreadsheets want it."""
    content = search.as_csv(search.search_all(viewer, wanted)).encode("utf-8-sig")
    return Response(
        content, media_type="text/csv", headers={"Content-Disposition": 'attachment; filename="search.csv"'}
    )


@router.get("/glossary")
def get_glossary(viewer: Who) -> dict[str, list[dict[str, Any]]]:
    return glossary.glossary(viewer)


@router.get("/policies")
def get_policies(viewer: Who) -> dict[str, Any]:
    return glossary.policies(viewer)


@router.get("/audit")
def list_audit_entries(
    viewer: Who, window: Paging, actor: Text | None = None, action: Text | None = None
) -> Page[Entry]:
    """For stewards. The newest first."""
    return activity.audit(viewer, window, actor, action)


@router.get("/run")
def get_run(
    viewer: Who, window: Paging, dag_id: Text, run_id: Text, task_id: Text | None = None, map_index: MapIndex = None
) -> activity.RunReport:
    """What a DAG run, or one of its tasks, found, masked and checked."""
    return activity.run_report(viewer, window, dag_id, run_id, task_id, map_index)
