"""Reading datasets."""

from dataclasses import replace
from typing import Any, cast

from fastapi import APIRouter
from pydantic import BaseModel

from airflow_governance.catalog.browsing.hits import DatasetHit
from airflow_governance.catalog.browsing.trail import Entry, Result
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.jobs.browsing import activity, datasets, rows, search
from airflow_governance.model.errors import NotFoundError, UsageError
from airflow_governance.model.paging import Page
from airflow_governance.web.guards import ReadsData
from airflow_governance.web.parameters import Id, Paging, PathId, Searching, Text
from airflow_governance.web.visitors import Who

router = APIRouter(prefix="/datasets")


class PreviewRequest(BaseModel, extra="forbid"):
    clear: bool = False
    """For an owner, with a reason. It is audited."""
    reason: Text = ""


class FailedRowsRequest(BaseModel, extra="forbid"):
    """Either the id of a contract's result, or the name of an attached rule."""

    result_id: Id | None = None
    rule: Text | None = None


@router.get("")
def list_datasets(viewer: Who, wanted: Searching, window: Paging) -> Page[DatasetHit]:
    found = search.search(viewer, replace(wanted, kind=wanted.kind or "dataset"), window)
    if found.kind != "dataset":
        raise UsageError("This lists datasets. For columns, use /search.")
    return cast("Page[DatasetHit]", found.page)


@router.get("/{dataset_id}")
def get_dataset(viewer: Who, dataset_id: PathId) -> dict[str, Any]:
    return datasets.dataset(viewer, dataset_id)


@router.get("/{dataset_id}/columns")
def list_columns(viewer: Who, dataset_id: PathId, window: Paging) -> Page[dict[str, Any]]:
    return datasets.columns(viewer, dataset_id, window)


@router.get("/{dataset_id}/profile")
def get_profile(viewer: Who, dataset_id: PathId, window: Paging) -> dict[str, Any]:
    """The latest. The paging is of its columns."""
    if (profile := datasets.profile(viewer, dataset_id, window)) is None:
        raise NotFoundError("The dataset has no profile yet.")
    return profile


@router.get("/{dataset_id}/results")
def list_results(viewer: Who, dataset_id: PathId, window: Paging) -> Page[Result]:
    return activity.check_results(viewer, dataset_id, window)


@router.get("/{dataset_id}/rules")
def list_attached_rules(viewer: Who, dataset_id: PathId) -> list[dict[str, Any]]:
    return activity.attached_rules(viewer, dataset_id)


@router.get("/{dataset_id}/masking")
def list_masking_runs(viewer: Who, dataset_id: PathId, window: Paging) -> Page[Entry]:
    return activity.masking_runs(viewer, dataset_id, window)


@router.get("/{dataset_id}/history")
def list_history(viewer: Who, dataset_id: PathId, window: Paging) -> Page[Entry]:
    return activity.history(viewer, dataset_id, window)


@router.post("/{dataset_id}/preview")
def preview(viewer: Who, dataset_id: PathId, _: ReadsData, asked: PreviewRequest | None = None) -> rows.Rows:
    """The first rows, masked for your audience."""
    return (
        rows.clear_preview(viewer, dataset_id, asked.reason)
        if asked and asked.clear
        else rows.preview(viewer, dataset_id)
    )


@router.post("/{dataset_id}/failed-rows")
def fetch_failed_rows(viewer: Who, dataset_id: PathId, asked: FailedRowsRequest, _: ReadsData) -> list[rows.Rows]:
    """Runs the checks again, and gives some rows of each that fails, masked. No result is stored."""
    if asked.result_id is not None and asked.rule is None:
        return rows.failed_rows_of_result(viewer, dataset_id, asked.result_id, scratch_folder())
    if asked.rule is not None and asked.result_id is None:
        return rows.failed_rows_of_rule(viewer, dataset_id, asked.rule, scratch_folder())
    raise UsageError("Give either a result_id or a rule.")
