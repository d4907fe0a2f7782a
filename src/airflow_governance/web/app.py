"""The app: its routes, all behind Airflow's login, and what an error looks like."""

from typing import Any

from fastapi import Depends, FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from airflow_governance import __version__
from airflow_governance.model.errors import ForbiddenError, GovernanceError, NotFoundError, NotSetUpError, UsageError
from airflow_governance.web import api, pages
from airflow_governance.web.guards import Guard, refuse_forgery
from airflow_governance.web.rendering import error_page
from airflow_governance.web.visitors import admitted_user

_STATUSES = (
    (NotSetUpError, 503),
    (NotFoundError, 404),
    (ForbiddenError, 403),
    (UsageError, 400),
    (GovernanceError, 503),
)


def create_app() -> FastAPI:
    # FastAPI's own documentation routes would need no login, and load scripts from elsewhere.
    app = FastAPI(
        title="Governance",
        version=__version__,
        description='Send Airflow\'s token as `Authorization: Bearer`. An error is `{"detail": "its cause"}`.',
        openapi_url=None,
        dependencies=[Depends(admitted_user), Depends(refuse_forgery)],
    )
    app.include_router(api.router)
    app.include_router(pages.router, include_in_schema=False)

    @app.get(f"{api.PREFIX}/openapi.json", include_in_schema=False)
    def openapi(request: Request) -> dict[str, Any]:
        return app.openapi() | {"servers": [{"url": request.scope["root_path"]}]}

    for kind in (GovernanceError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.add_middleware(Guard)
    return app


def _explain(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, str(error.detail)
    elif isinstance(error, RequestValidationError):
        # FastAPI would repeat the input.
        status, message = (
            422,
            " ".join(f"{'.'.join(map(str, each['loc']))}: {each['msg']}." for each in error.errors()[:5]),
        )
    else:
        status, message = next(status for kind, status in _STATUSES if isinstance(error, kind)), str(error)
    if request.scope["path"].removeprefix(request.scope["root_path"]).startswith(api.PREFIX):
        return JSONResponse({"detail": message.encode(errors="replace").decode()}, status)
    return error_page(request, status, message)
