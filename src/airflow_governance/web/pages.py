"""The pages. They only read: their forms call the API."""

from importlib.resources import files
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse

from airflow_governance.catalog.browsing.findings import Scope
from airflow_governance.catalog.browsing.search import STATES, Search
from airflow_governance.jobs import review
from airflow_governance.jobs.browsing import activity, contracts, datasets, glossary, lineage, overview, search
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.model.errors import NotSetUpError, UsageError
from airflow_governance.model.paging import Window
from airflow_governance.web.drawing import draw
from airflow_governance.web.parameters import Depth, Id, Opened, Paging, PathId, Searching, Text
from airflow_governance.web.rendering import page
from airflow_governance.web.visitors import Who

router = APIRouter()

Offset = Annotated[int, Query(ge=0, le=10**9)]
_COLUMNS, _CARDS, _RUNS = 100, 48, 10


@router.get("/static/{name}")
def static_file(name: Literal["style.css", "pages.js", "graph.js"]) -> Response:
    kind = "text/css" if name.endswith(".css") else "text/javascript"
    content = files(__package__).joinpath("static", name).read_bytes()
    return Response(content, media_type=kind, headers={"Cache-Control": "private, max-age=600"})


@router.get("/")
def overview_page(request: Request, viewer: Who) -> HTMLResponse:
    return page(request, "overview", **overview.overview(viewer))


@router.get("/search")
def search_page(request: Request, viewer: Who, wanted: Searching, window: Paging) -> HTMLResponse:
    try:
        found, mistake = search.search(viewer, wanted, window), None
    except NotSetUpError:
        raise
    except UsageError as error:
        found, mistake = None, str(error)
    return page(request, "search", 400 if mistake else 200, wanted=wanted, found=found, mistake=mistake, states=STATES)


@router.get("/review")
def review_page(
    request: Request, viewer: Who, window: Paging, q: Text = "", dataset_id: Id | None = None
) -> HTMLResponse:
    findings = review.findings(viewer, Scope(None if dataset_id is None else [dataset_id], text=q), window)
    only = None if dataset_id is None else viewer.dataset(dataset_id)
    return page(request, "review", findings=findings, q=q, only=only)


@router.get("/staged")
def staged_page(request: Request, viewer: Who, window: Paging, q: Text = "") -> HTMLResponse:
    viewer.require_steward("see staged datasets")
    found = search.search(viewer, Search(q, "dataset", state="staged"), window)
    if found.kind != "dataset":
        raise UsageError("This page lists datasets, and the search is for columns.")
    return page(request, "staged", staged=found.page, q=q)


@router.get("/glossary")
def glossary_page(request: Request, viewer: Who) -> HTMLResponse:
    return page(request, "glossary", glossary=glossary.glossary(viewer))


@router.get("/policies")
def policies_page(request: Request, viewer: Who) -> HTMLResponse:
    return page(request, "policies", **glossary.policies(viewer))


@router.get("/contracts")
def contracts_page(request: Request, viewer: Who, window: Paging) -> HTMLResponse:
    return page(request, "contracts", contracts=contracts.listed(viewer, window))


@router.get("/contracts/{contract_id:path}")
def contract_page(request: Request, viewer: Who, contract_id: Text, offset: Offset = 0) -> HTMLResponse:
    results = contracts.results(viewer, contract_id, Window(_RUNS, offset), checks_staleness=False)
    return page(request, "contract", contract_id=contract_id, results=results, text=contracts.text(viewer, contract_id))


@router.get("/audit")
def audit_page(request: Request, viewer: Who, window: Paging, actor: Text = "", action: Text = "") -> HTMLResponse:
    entries = activity.audit(viewer, window, actor.strip() or None, action.strip() or None)
    return page(request, "audit", entries=entries, actor=actor, action=action)


@router.get("/run")
def run_page(
    request: Request,
    viewer: Who,
    dag_id: Text,
    run_id: Text,
    task_id: Text | None = None,
    map_index: Text = "",
    offset: Offset = 0,
) -> HTMLResponse:
    # For a task that isn't mapped, Airflow leaves its placeholder in the address.
    index = int(map_index) if map_index.isascii() and map_index.isdecimal() and len(map_index) < 10 else None
    report = activity.run_report(viewer, Window(2 * _RUNS, offset), dag_id, run_id, task_id, index)
    return page(request, "run", report=report, is_of_a_task=task_id is not None)


def _dataset_page(request: Request, viewer: Viewer, dataset_id: int, tab: str, **values: Any) -> HTMLResponse:
    return page(request, f"dataset/{tab}", dataset=datasets.dataset(viewer, dataset_id), tab=tab, **values)


@router.get("/datasets/{dataset_id}")
def columns_page(request: Request, viewer: Who, dataset_id: PathId, offset: Offset = 0) -> HTMLResponse:
    columns = datasets.columns(viewer, dataset_id, Window(_COLUMNS, offset))
    return _dataset_page(request, viewer, dataset_id, "columns", columns=columns)


@router.get("/datasets/{dataset_id}/profile")
def profile_page(request: Request, viewer: Who, dataset_id: PathId, offset: Offset = 0) -> HTMLResponse:
    profile = datasets.profile(viewer, dataset_id, Window(_CARDS, offset))
    return _dataset_page(request, viewer, dataset_id, "profile", profile=profile)


@router.get("/datasets/{dataset_id}/checks")
def checks_page(request: Request, viewer: Who, dataset_id: PathId, offset: Offset = 0) -> HTMLResponse:
    results = activity.check_results(viewer, dataset_id, Window(_RUNS, offset))
    return _dataset_page(
        request, viewer, dataset_id, "checks", results=results, rules=activity.attached_rules(viewer, dataset_id)
    )


@router.get("/datasets/{dataset_id}/masking")
def masking_page(request: Request, viewer: Who, dataset_id: PathId, offset: Offset = 0) -> HTMLResponse:
    runs = activity.masking_runs(viewer, dataset_id, Window(_RUNS, offset))
    return _dataset_page(request, viewer, dataset_id, "masking", runs=runs)


@router.get("/datasets/{dataset_id}/history")
def history_page(request: Request, viewer: Who, dataset_id: PathId, window: Paging) -> HTMLResponse:
    return _dataset_page(request, viewer, dataset_id, "history", entries=activity.history(viewer, dataset_id, window))


@router.get("/datasets/{dataset_id}/preview")
def preview_page(request: Request, viewer: Who, dataset_id: PathId) -> HTMLResponse:
    return _dataset_page(request, viewer, dataset_id, "preview")


@router.get("/datasets/{dataset_id}/lineage")
def lineage_page(
    request: Request,
    viewer: Who,
    dataset_id: PathId,
    depth: Depth = None,
    column: Text | None = None,
    opened: Opened = [],  # noqa: B006
) -> HTMLResponse:
    graph = lineage.graph(viewer, dataset_id, depth, column, opened)
    asked = {"column": column, "opened": opened}
    return _dataset_page(request, viewer, dataset_id, "lineage", graph=graph, drawing=draw(graph), **asked)
