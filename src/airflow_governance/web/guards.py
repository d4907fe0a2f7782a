"""What Airflow doesn't do for a plugin: a content security policy, a check for forged requests, and a size limit."""

import asyncio
import logging
from collections.abc import AsyncIterator
from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from airflow_governance.model.errors import describe_unexpected
from airflow_governance.model.limits import MAX_REQUEST_BYTES

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}
_LIMIT = "governance.limit"
_READS_AT_ONCE, _SECONDS_TO_WAIT = 2, 20
_reads = asyncio.BoundedSemaphore(_READS_AT_ONCE)

log = logging.getLogger(__name__)


@dataclass
class _Limit:
    size: int


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        size, declared = 0, Headers(scope=scope).get("content-length", "")
        limit = scope[_LIMIT] = _Limit(MAX_REQUEST_BYTES)

        async def limited() -> Message:
            nonlocal size
            refuse_too_large(int(declared) if declared.isdecimal() else 0, limit.size)
            message = await receive()
            refuse_too_large(size := size + len(message.get("body", b"")), limit.size)
            return message

        async def with_headers(message: Message) -> None:
            for name, value in _HEADERS.items() if message["type"] == "http.response.start" else ():
                MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        try:
            await self._app(scope, limited, with_headers)
        except Exception as error:
            # The server would log a traceback, which can quote data.
            log.error("%s", described := describe_unexpected(error))
            await JSONResponse({"detail": described}, 500)(scope, receive, with_headers)


def refuse_too_large(size: int, limit: int) -> None:
    if size > limit:
        raise HTTPException(413, f"This request can have at most {limit >> 20} MiB.")


async def large_body(request: Request, limit: int) -> bytes:
    """For a route that reads its body itself, once it knows who sent it."""
    request.scope[_LIMIT].size = limit
    return await request.body()


def refuse_forgery(request: Request) -> None:
    """A browser adds the login cookie to any site's request. Another site can't add a header, or pass for this one."""
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if request.method in ("GET", "HEAD") or (scheme.lower() == "bearer" and token.strip()):
        return
    is_ours = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if not (is_ours and request.headers.get("x-requested-with") == "governance"):
        raise HTTPException(403, "With a login cookie, a change needs the header `X-Requested-With: governance`.")


async def _turn_to_read() -> AsyncIterator[None]:
    """A request that waits must hold none of the server's few threads."""
    try:
        await asyncio.wait_for(_reads.acquire(), _SECONDS_TO_WAIT)
    except TimeoutError:
        raise HTTPException(429, "The server is reading other datasets. Try again in a moment.") from None
    try:
        yield
    finally:
        _reads.release()


ReadsData = Annotated[None, Depends(_turn_to_read)]
"""For a route that reads rows. The API server also serves every running task, so only a few do that at once."""
