"""Where the pages appear in Airflow. Every process loads this file, so the app is made only for its first request."""

from functools import cache
from typing import Any
from urllib.parse import quote, urlsplit

from airflow_governance.hooks.settings import setting

PREFIX = "/governance"
# A grey that shows on the light menu, the dark one, and the chosen item.
_ICON = "data:image/svg+xml," + quote(
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="none" stroke="#7d8ca3" stroke-width="2" '
    'stroke-linecap="round" stroke-linejoin="round"><path d="M12 2.5 4 5.5v6c0 4.5 3 8 8 10 5-2 8-5.5 8-10v-6z"/>'
    '<path d="m8.5 11.5 2.5 2.5 4.5-4.5"/></svg>'
)


class _LazyApp:
    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        from starlette.concurrency import run_in_threadpool

        # The imports take a second, which the server's other requests should not wait for.
        app = _app() if _app.cache_info().currsize else await run_in_threadpool(_app)
        if not scope["path"].startswith(root := scope["root_path"]):
            # A proxy has taken Airflow's base path off the address.
            scope = scope | {"path": root.removesuffix(PREFIX) + scope["path"]}
        await app(scope, receive, send)


@cache
def _app() -> Any:
    from airflow_governance.web.app import create_app

    return create_app()


class _AddSlash:
    """A mounted app gets only the paths below its prefix, and Airflow's own pages would take the bare one."""

    def __init__(self, app: Any) -> None:
        self._app = app

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        if scope.get("path") in (PREFIX, scope.get("root_path", "") + PREFIX):
            scope = scope | {"path": scope["path"] + "/"}
        await self._app(scope, receive, send)


APPS = [{"name": "Governance", "url_prefix": PREFIX, "app": _LazyApp()}]
MIDDLEWARES = [{"name": "Governance", "middleware": _AddSlash}]


def views() -> list[dict[str, Any]]:
    home = urlsplit(setting("base_url", "api") or "").path.rstrip("/") + PREFIX
    run = f"{home}/run?dag_id={{DAG_ID}}&run_id={{RUN_ID}}"
    places = {"nav": f"{home}/", "dag_run": run, "task_instance": f"{run}&task_id={{TASK_ID}}&map_index={{MAP_INDEX}}"}
    return [
        {"name": "Governance", "destination": destination, "href": href, "url_route": route, "icon": _ICON}
        | {"nav_top_level": True}
        for (destination, href), route in zip(
            places.items(), ("governance", "governance-run", "governance-task"), strict=True
        )
    ]
