"""Contracts for people who have no shell. What one of them posts can read only what they could read themselves."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from airflow_governance.catalog.browsing import trail
from airflow_governance.jobs.browsing.activity import results_as_seen
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.jobs.contracts import registry
from airflow_governance.jobs.contracts.servers import Locator
from airflow_governance.jobs.contracts.testing import test_contract
from airflow_governance.jobs.opening import open_file
from airflow_governance.model.checks import CheckRun, Reporting
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import ForbiddenError, NotFoundError, UsageError, quotes_no_data
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.partitions import is_file_namespace
from airflow_governance.model.registry import RegisteredContract
from airflow_governance.model.sources import File, Source
from airflow_governance.quality.contracts.contract import Contract, Problem, problems_in
from airflow_governance.quality.contracts.elements import objects_of

_POSTED = Path("/posted contract")


@quotes_no_data
def listed(viewer: Viewer, window: Window) -> Page[dict[str, Any]]:
    """The registered ones, and those that were tested from their files. A reader gets those whose results they see."""
    with viewer.looking() as sight:
        tested = trail.latest_of_contracts(sight)
        registered = {each.id: each for each in sight.session.contracts.all() if viewer.is_steward or each.id in tested}

    def entry(contract_id: str) -> dict[str, Any]:
        own, last = registered.get(contract_id), tested.get(contract_id)
        identity = {"id": contract_id, "name": own.name if own else last and last.title}
        stored = {"version": own and own.version, "revision": own and own.revision}
        return identity | stored | {"status": last and last.status, "tested_at": last and last.at}

    return Page.slice(sorted({*tested, *registered}), window).map(entry)


@quotes_no_data
def revisions(viewer: Viewer, contract_id: str) -> list[RegisteredContract]:
    """The newest first. A contract's text can name any dataset and hold literals."""
    viewer.require_steward("read a contract's text")
    with viewer.looking() as sight:
        if found := sight.session.contracts.revisions(contract_id):
            return found
    raise NotFoundError(f"No contract is registered as {contract_id!r}.")


@quotes_no_data
def results(viewer: Viewer, contract_id: str, window: Window, checks_staleness: bool) -> Page[dict[str, Any]]:
    """:param checks_staleness: Tell a steward whether each is stale, which reads the data."""
    with viewer.looking() as sight:
        page = results_as_seen(viewer, trail.results(sight, {"contract_id": contract_id}, window))
        if not page.total and not (viewer.is_steward and sight.session.contracts.latest(contract_id)):
            raise NotFoundError(f"There is no contract {contract_id!r}.")
    judged = {}
    if checks_staleness and viewer.is_steward and page.items:
        judged = {
            each.at: each for each in registry.results(viewer.workspace, contract_id, window.offset + window.limit)
        }
    return page.map(
        lambda result: (
            vars(result)
            | {"stale": judged[result.at].is_stale if result.at in judged else None}
            | {"stale_because": list(judged[result.at].stale_because) if result.at in judged else []}
        )
    )


@quotes_no_data
def text(viewer: Viewer, contract_id: str) -> str | None:
    """None unless it is registered, and the viewer is a steward."""
    with viewer.looking() as sight:
        newest = sight.session.contracts.latest(contract_id) if viewer.is_steward else None
    return newest.text if newest else None


@quotes_no_data
def validate(viewer: Viewer, text: str) -> list[Problem]:
    viewer.require_steward("validate a contract here")
    return problems_in(_POSTED, text)


@quotes_no_data
def post(viewer: Viewer, text: str, replacing: str | None = None) -> RegisteredContract:
    """:param replacing: The id of the contract whose next revision it is."""
    viewer.require_steward("register or change a contract")
    contract = Contract(text, _POSTED).checked()
    if replacing is not None and revisions(viewer, replacing)[0].id != contract.id:
        raise UsageError(f"The text has the id {contract.id!r}, and not {replacing!r}.")
    # A DAG may give the contract its data, with `{object}` in a path, and would then run this text's SQL on it.
    if any(".." in each.names[0].split("/") for each in objects_of(contract)):
        raise ForbiddenError("The name of an object can become part of a path, so it can't hold `..`.")
    with viewer.looking() as sight:
        tested = [sight.session.datasets.get(each) for each in trail.datasets_tested_by(sight, contract.id)]
    _refuse_beyond_reach(viewer, [*_sources(contract, None), *(each.source for each in tested)])
    return registry.register(viewer.workspace, contract, update=replacing is not None)


@quotes_no_data
def run(viewer: Viewer, contract_id: str, selection: Selection, scratch: Path | None) -> CheckRun:
    """Its own servers were its author's choice. A connection that is given here has to be the viewer's."""
    viewer.require_steward("test a contract")
    newest = revisions(viewer, contract_id)[0]
    contract = Contract(newest.text, Path(newest.path))
    if selection.conn_id:
        _refuse_beyond_reach(viewer, _sources(contract, selection.conn_id))
    return test_contract(viewer.workspace, contract, selection, Reporting(failed_rows=0), scratch)


def delete(viewer: Viewer, contract_ids: Sequence[str]) -> None:
    viewer.require_steward("delete a contract")
    registry.delete(viewer.workspace, [revisions(viewer, each)[0].id for each in contract_ids])


def delete_results(viewer: Viewer, contract_id: str) -> int:
    viewer.require_steward("delete results")
    results(viewer, contract_id, Window(1), checks_staleness=False)
    return registry.delete_results(viewer.workspace, contract_id)


def _sources(contract: Contract, conn_id: str | None) -> Iterator[Source]:
    """Each object, on each server."""
    objects, servers = objects_of(contract), contract.content.get("servers") or []
    for server in servers:
        path = server.get("path") or server.get("location") or "/"
        if contract.path == _POSTED and "://" not in path and not os.path.isabs(path):
            raise UsageError("A posted contract lies in no folder, so a server's path can't be relative.")
    for name in [server["server"] for server in servers] or ([None] if conn_id else []):
        locator = Locator(contract, Selection(server=name, conn_id=conn_id), objects)
        yield from map(locator.source_of, objects)


def _refuse_beyond_reach(viewer: Viewer, sources: Iterable[Source | None]) -> None:
    """SQL rules can tell anything about the rows, so this is as good as reading them in the clear."""
    for source in sources:
        if source is None:
            raise ForbiddenError("This contract has been tested on a query, so it can't be changed through the API.")
        scheme, is_uri, address = source.path.partition("://") if isinstance(source, File) else ("", "", "")
        if is_uri and "@" in address.partition("/")[0]:
            raise ForbiddenError("Name a connection in the server's `conn_id` property, and not in its URI.")
        if source.conn_id and not viewer.may_use_connection(source.conn_id):
            raise ForbiddenError(f"The contract uses the connection {source.conn_id!r}, and you may not edit that.")
        is_behind_it = source.conn_id and is_uri and scheme != "file" and is_file_namespace(scheme)
        if isinstance(source, File) and not is_behind_it and not _is_owned(viewer, source):
            raise ForbiddenError(
                "The contract reads a file with the server's own rights. That has to be a dataset in the catalog "
                "of which you are an owner."
            )


def _is_owned(viewer: Viewer, file: File) -> bool:
    scheme, is_uri, _ = file.path.partition("://")
    if (is_uri and not is_file_namespace(scheme)) or ".." in file.path.split("/"):
        return False
    name = open_file(viewer.workspace, file).name
    with viewer.looking() as sight:
        dataset_id = sight.session.datasets.find(name)
        is_opened = dataset_id is not None and sight.session.datasets.get(dataset_id).source is not None
    return is_opened and viewer.owns(name)
