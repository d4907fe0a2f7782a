"""What stewards do."""

from typing import Any

from fastapi import APIRouter
from pydantic import BaseModel

from airflow_governance.catalog.browsing.findings import Scope, WaitingFinding
from airflow_governance.jobs import review, tag
from airflow_governance.model.paging import Page
from airflow_governance.web.parameters import Id, Ids, Paging, PathId, Text
from airflow_governance.web.visitors import Who

router = APIRouter()


class Decision(BaseModel, extra="forbid"):
    findings: Ids
    verdict: review.Verdict
    to: Text | None = None
    """For a change: the classification, term or data class."""
    comment: Text | None = None


class Untagging(BaseModel, extra="forbid"):
    column: Text
    """`*` stands for the whole dataset."""
    tag: Text
    comment: Text | None = None


class Tagging(Untagging):
    attributes: dict[Text, Text] = {}
    propagate: bool = True


class Publication(BaseModel, extra="forbid"):
    datasets: Ids
    comment: Text | None = None


@router.get("/findings")
def list_findings(viewer: Who, window: Paging, q: Text = "", dataset_id: Id | None = None) -> Page[WaitingFinding]:
    """Those that wait for review, the least sure first."""
    return review.findings(viewer, Scope(None if dataset_id is None else [dataset_id], text=q), window)


@router.post("/findings/decisions")
def decide(viewer: Who, decision: Decision) -> dict[str, int]:
    """A finding that no longer waits is left as it is, and is not counted."""
    return {
        "decided": review.decide(viewer, Scope(ids=decision.findings), decision.verdict, decision.to, decision.comment)
    }


@router.post("/datasets/{dataset_id}/tag")
def add_tag(viewer: Who, dataset_id: PathId, asked: Tagging) -> list[dict[str, Any]]:
    viewer.require_steward("tag a column")
    where = (viewer.workspace, viewer.dataset(dataset_id), asked.column, asked.tag)
    tags = tag.tag(*where, reason=asked.comment, attributes=asked.attributes, propagate=asked.propagate)
    return [each.to_json() for each in tags]


@router.post("/datasets/{dataset_id}/untag")
def remove_tag(viewer: Who, dataset_id: PathId, asked: Untagging) -> list[dict[str, Any]]:
    viewer.require_steward("untag a column")
    tags = tag.untag(viewer.workspace, viewer.dataset(dataset_id), asked.column, asked.tag, reason=asked.comment)
    return [each.to_json() for each in tags]


@router.post("/publish")
def publish(viewer: Who, asked: Publication) -> dict[str, int]:
    return {"published": len(review.publish(viewer, asked.datasets, asked.comment))}


@router.post("/unpublish")
def unpublish(viewer: Who, asked: Publication) -> dict[str, int]:
    return {"unpublished": len(review.publish(viewer, asked.datasets, asked.comment, undo=True))}
