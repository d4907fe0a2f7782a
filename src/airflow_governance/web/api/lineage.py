"""The graph, blocks on it, and OpenLineage events from outside."""

import gzip
import io
import zlib
from typing import Annotated, Any

import msgspec
from fastapi import APIRouter, Depends, Request
from pydantic import BaseModel

from airflow_governance.jobs import lineage as blocks
from airflow_governance.jobs.browsing import lineage
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.jobs.recording.events import ingest
from airflow_governance.model.errors import ForbiddenError, UsageError
from airflow_governance.model.limits import MAX_EVENT_REQUEST_BYTES
from airflow_governance.web.guards import large_body, refuse_too_large
from airflow_governance.web.parameters import Depth, Id, Opened, PathId, Text
from airflow_governance.web.visitors import Who

router = APIRouter()

_EVENT = {"description": "An OpenLineage event, or a list of them.", "content": {"application/json": {"schema": {}}}}


class EdgeRequest(BaseModel, extra="forbid"):
    source_id: Id
    source_column: Text
    target_id: Id
    target_column: Text
    comment: Text | None = None

    def ends(self, viewer: Viewer) -> tuple[blocks.End, blocks.End]:
        viewer.require_steward("block or unblock an edge")
        return (viewer.dataset(self.source_id), self.source_column), (
            viewer.dataset(self.target_id),
            self.target_column,
        )


class BlockRequest(EdgeRequest):
    tag: Text | None = None
    """Only the tags under this one are stopped. The default is all."""


@router.get("/datasets/{dataset_id}/lineage")
def get_lineage(
    viewer: Who,
    dataset_id: PathId,
    depth: Depth = lineage.MOST_DEPTH,
    column: Text | None = None,
    opened: Opened = [],  # noqa: B006
) -> lineage.Graph:
    """With a `column`, only the way of its values."""
    return lineage.graph(viewer, dataset_id, depth, column, opened)


@router.post("/lineage/block")
def block(viewer: Who, edge: BlockRequest) -> dict[str, list[str]]:
    labels = blocks.block(viewer.workspace, *edge.ends(viewer), edge.tag, edge.comment)
    return {"blocked": [label.short or "all" for label in labels]}


@router.post("/lineage/unblock")
def unblock(viewer: Who, edge: EdgeRequest) -> dict[str, list[str]]:
    blocks.unblock(viewer.workspace, *edge.ends(viewer), edge.comment)
    return {"blocked": []}


async def _producers_body(viewer: Who, request: Request) -> bytes:
    # An event that says that a table was replaced takes its inherited tags away.
    if not (viewer.is_steward or viewer.name in viewer.workspace.policy.roles.producers):
        raise ForbiddenError("Only a steward or a producer may post lineage.")
    return await large_body(request, MAX_EVENT_REQUEST_BYTES)


@router.post("/lineage", openapi_extra={"requestBody": _EVENT})
def post_events(viewer: Who, request: Request, body: Annotated[bytes, Depends(_producers_body)]) -> dict[str, Any]:
    """Where OpenLineage's HTTP transport posts by default. The body may be gzipped."""
    try:
        if request.headers.get("content-encoding", "").lower() == "gzip":
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_EVENT_REQUEST_BYTES + 1)
            refuse_too_large(len(body), MAX_EVENT_REQUEST_BYTES)
        content = msgspec.json.decode(body)
    except (msgspec.DecodeError, OSError, EOFError, zlib.error, UnicodeError):
        raise UsageError("The body is not JSON, or not gzipped as it says.") from None
    except RecursionError:
        raise UsageError("The body is nested too deeply to be an event.") from None
    ingested = ingest(viewer.workspace, content if isinstance(content, list) else [content])
    return {"events": ingested.events, "repeated": ingested.repeated}
