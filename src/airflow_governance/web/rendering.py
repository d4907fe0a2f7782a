"""From a job's answer to a page."""

from collections.abc import Mapping
from datetime import datetime
from functools import cache
from typing import Any
from urllib.parse import quote, urlencode

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from airflow_governance import __version__
from airflow_governance.model.tasks import TaskRun
from airflow_governance.reports.html import environment
from airflow_governance.web.mounting import PREFIX


class Links:
    """Airflow can be served below a path of its own."""

    def __init__(self, request: Request) -> None:
        self._request, self.home = request, request.scope["root_path"]
        self.airflow = self.home.removesuffix(PREFIX)

    def __call__(self, path: str = "/", **parameters: Any) -> str:
        query = urlencode({key: value for key, value in parameters.items() if value not in (None, "", [])}, doseq=True)
        return f"{self.home}{quote(path)}{'?' * bool(query)}{query}"

    def here(self, **changes: Any) -> str:
        given = self._request.query_params
        path = self._request.scope["path"].removeprefix(self.home)
        return self(path, **{key: given.getlist(key) for key in given if key != "path"} | changes)

    def static(self, name: str) -> str:
        return self(f"/static/{name}", v=__version__)

    def task(self, run: TaskRun) -> str:
        dag_id, run_id, task_id = (quote(each, safe="") for each in (run.dag_id, run.dag_run_id, run.task_id))
        mapped = f"/mapped/{run.map_index}" * (run.map_index >= 0)
        return f"{self.airflow}/dags/{dag_id}/runs/{run_id}/tasks/{task_id}{mapped}"


def page(request: Request, template: str, status: int = 200, **values: Any) -> HTMLResponse:
    common = {"url": Links(request), "viewer": getattr(request.state, "viewer", None)}
    text = _templates().get_template(f"{template}.html").render(common | values)
    return HTMLResponse(text.encode(errors="replace"), status)


def error_page(request: Request, status: int, message: str) -> HTMLResponse:
    return page(request, "error", status, code=status, message=message)


@cache
def _templates() -> Environment:
    templates = environment("airflow_governance.web")
    templates.filters |= {"moment": _moment, "details": _details, "share": _share}
    return templates


def _moment(at: datetime | str) -> datetime:
    return datetime.fromisoformat(at) if isinstance(at, str) else at


def _share(part: float, whole: float) -> str:
    return f"{100 * part / whole if whole else 0:.1f}%"


def _details(detail: Mapping[str, Any]) -> list[tuple[str, str]]:
    """What fits on a line of the audit trail."""

    def text(value: Any) -> str:
        parts = [f"{key}: {each}" for key, each in value.items()] if isinstance(value, dict) else value
        return ", ".join(map(str, parts)) if isinstance(parts, list | tuple) else str(value)

    shown = {key: value for key, value in detail.items() if value and key not in ("plan", "form", "keys")}
    return [(key.replace("_", " "), text(value)) for key, value in shown.items()]
