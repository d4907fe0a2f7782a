"""What was done: the audit trail, the copies of a dataset, the outcomes of checks, and the work of one DAG run."""

from dataclasses import dataclass, replace
from typing import Any

from airflow_governance.catalog.browsing import trail
from airflow_governance.catalog.browsing.hits import DatasetHit, dataset_hits
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.catalog.browsing.trail import Entry, Result
from airflow_governance.catalog.history import MASKED
from airflow_governance.jobs.browsing.viewer import Viewer, seen_dataset
from airflow_governance.model.errors import ForbiddenError, quotes_no_data
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.tags import Status

_OF_A_QUERY = "the query's value"
_OPEN_DETAILS = ("label", "rows", "filtered", "audience", "status", "strays", "appended", "policy_version")
"""The others can name datasets, or say more than a reader needs."""


@dataclass(frozen=True)
class RunReport:
    datasets: Page[DatasetHit]
    findings: Page[Entry]
    """Those that were new."""
    copies: Page[Entry]
    results: Page[Result]


@quotes_no_data
def audit(viewer: Viewer, window: Window, actor: str | None = None, action: str | None = None) -> Page[Entry]:
    viewer.require_steward("read the audit trail")
    with viewer.looking() as sight:
        return _entries(viewer, sight, {"actor": actor, "action": action}, window)


@quotes_no_data
def history(viewer: Viewer, dataset_id: int, window: Window) -> Page[Entry]:
    with viewer.looking() as sight:
        return _entries(viewer, sight, {"dataset_id": seen_dataset(sight, dataset_id).id}, window)


@quotes_no_data
def masking_runs(viewer: Viewer, dataset_id: int, window: Window) -> Page[Entry]:
    """Those that wrote the dataset, and those that made copies of it."""
    with viewer.looking() as sight:
        name = str(seen_dataset(sight, dataset_id).name)
        return trail.copies(sight, dataset_id, name, MASKED, window).map(lambda each: _as_seen(viewer, each))


@quotes_no_data
def check_results(viewer: Viewer, dataset_id: int, window: Window) -> Page[Result]:
    with viewer.looking() as sight:
        return results_as_seen(viewer, trail.results(sight, {}, window, seen_dataset(sight, dataset_id).id))


@quotes_no_data
def attached_rules(viewer: Viewer, dataset_id: int) -> list[dict[str, Any]]:
    """Each with how many rows did not meet it in the latest profile. That is None until it has run in one."""
    with viewer.looking() as sight:
        attachments = sight.session.rules.attached_to(seen_dataset(sight, dataset_id).id)
        latest = sight.session.profiles.latest(dataset_id) if attachments else None
    outcomes = {each["name"]: each for each in (latest["rules"] if latest else ())}
    shown = ("rows", "met", "not_met", *(["problem"] if viewer.is_steward else ()))
    return [
        {"name": each.name, "rule": each.rule, "says": outcomes.get(each.name, {}).get("rule")}
        | {key: outcomes.get(each.name, {}).get(key) for key in shown}
        for each in attachments
    ]


@quotes_no_data
def run_report(
    viewer: Viewer, window: Window, dag_id: str, run_id: str, task_id: str | None = None, map_index: int | None = None
) -> RunReport:
    if not viewer.may_read_dag(dag_id):
        raise ForbiddenError("You may not read this DAG.")
    run = {"dag_id": dag_id, "dag_run_id": run_id, "task_id": task_id, "map_index": map_index}
    with viewer.looking() as sight:
        touched = trail.datasets_in(sight, run, window)
        return RunReport(
            touched.with_items(dataset_hits(sight, touched.items)),
            _entries(viewer, sight, run | {"action": Status.SUGGESTED}, window),
            _entries(viewer, sight, run | {"action": MASKED}, window),
            results_as_seen(viewer, trail.results(sight, run, window)),
        )


def results_as_seen(viewer: Viewer, results: Page[Result]) -> Page[Result]:
    def as_seen(result: Result) -> Result:
        actor, task = viewer.signature(result.actor, result.task)
        if viewer.is_steward:
            return replace(result, actor=actor, task=task)
        listed = [each for each in result.listed if each["dataset"] in result.datasets]
        return replace(result, actor=actor, task=task, checks=[*map(_for_a_reader, result.checks)], listed=listed)

    return results.map(as_seen)


def _for_a_reader(check: dict[str, Any]) -> dict[str, Any]:
    """A problem can name an upstream column. SQL can name any table, and measure rows that they may not have."""
    is_of_a_query = check["expected"].startswith(_OF_A_QUERY)
    return check | {"problem": None, "sql": None, "value": None if is_of_a_query else check["value"]}


def _entries(viewer: Viewer, sight: Sight, values: trail.Values, window: Window) -> Page[Entry]:
    return trail.entries(sight, values, window).map(lambda entry: _as_seen(viewer, entry))


def _as_seen(viewer: Viewer, entry: Entry) -> Entry:
    actor, task = viewer.signature(entry.actor, entry.task)
    detail = {key: value for key, value in entry.detail.items() if viewer.is_steward or key in _OPEN_DETAILS}
    if "plan" in entry.detail and not viewer.is_steward:
        # A dropped column is one of the source alone.
        steps = (step for step in entry.detail["plan"] if step["mask"] != "drop")
        detail["plan"] = [{"column": step["column"], "mask": step["mask"], "reason": None} for step in steps]
    return replace(entry, actor=actor, task=task, detail=detail)
