"""The life of a contract. Its text is the body of a request, in YAML or JSON."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request
from pydantic import BaseModel

from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.jobs.browsing import contracts
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import NotFoundError
from airflow_governance.model.limits import MAX_POLICY_BYTES
from airflow_governance.model.paging import Page
from airflow_governance.model.registry import RegisteredContract
from airflow_governance.policy.yaml_file import decoded
from airflow_governance.web.guards import ReadsData, large_body
from airflow_governance.web.parameters import Paging, Text
from airflow_governance.web.visitors import Who

router = APIRouter(prefix="/contracts")

_TEXT = {"schema": {"type": "string"}}
_TAKES_A_CONTRACT = {"requestBody": {"required": True, "content": {"application/yaml": _TEXT, "application/json": {}}}}


class TestRequest(BaseModel, extra="forbid"):
    """As ContractTestOperator's arguments."""

    conn_id: Text | None = None
    server: Text | None = None
    objects: list[Text] = []
    exclude: list[Text] = []
    only: list[Text] = []


async def _body(request: Request) -> bytes:
    return await large_body(request, MAX_POLICY_BYTES)


def _text(body: Annotated[bytes, Depends(_body)]) -> str:
    return decoded(body, "The contract")


Posted = Annotated[str, Depends(_text)]


def _described(contract: RegisteredContract) -> dict[str, Any]:
    return {key: value for key, value in contract.to_json().items() if key != "path"}


@router.get("")
def list_contracts(viewer: Who, window: Paging) -> Page[dict[str, Any]]:
    return contracts.listed(viewer, window)


@router.post("", status_code=201, openapi_extra=_TAKES_A_CONTRACT)
def register_contract(viewer: Who, text: Posted) -> dict[str, Any]:
    """Its servers have to be connections that you may edit, or files in the catalog that you own."""
    return _described(contracts.post(viewer, text))


@router.delete("")
def delete_contracts(viewer: Who, ids: Annotated[Text, Query(description="Apart by commas.")]) -> dict[str, list[str]]:
    """All of them or none, with their revisions and results."""
    contracts.delete(viewer, named := [each.strip() for each in ids.split(",")])
    return {"deleted": named}


@router.post("/validation", openapi_extra=_TAKES_A_CONTRACT)
def validate_contract(viewer: Who, text: Posted) -> dict[str, Any]:
    problems = [{"line": each.line, "message": each.message} for each in contracts.validate(viewer, text)]
    return {"valid": not problems, "problems": problems}


# An id can hold a slash, so the routes that go on after it come first.
@router.post("/{contract_id:path}/test")
def run_contract(viewer: Who, contract_id: Text, _: ReadsData, asked: TestRequest | None = None) -> dict[str, Any]:
    """Runs in the API server, and stores the result. The `status` is the verdict."""
    selection = Selection(**(asked.model_dump() if asked else {}))
    return contracts.run(viewer, contract_id, selection, scratch_folder()).to_json()


@router.get("/{contract_id:path}/results")
def list_contract_results(viewer: Who, contract_id: Text, window: Paging, _: ReadsData) -> Page[dict[str, Any]]:
    """The newest first. For a steward each says whether it is `stale`, which takes a look at the data."""
    return contracts.results(viewer, contract_id, window, checks_staleness=True)


@router.delete("/{contract_id:path}/results")
def delete_contract_results(viewer: Who, contract_id: Text) -> dict[str, int]:
    return {"deleted": contracts.delete_results(viewer, contract_id)}


@router.get("/{contract_id:path}/revisions")
def list_revisions(viewer: Who, contract_id: Text, window: Paging) -> Page[dict[str, Any]]:
    return Page.slice(contracts.revisions(viewer, contract_id), window).map(_described)


@router.get("/{contract_id:path}")
def get_contract(viewer: Who, contract_id: Text, revision: int | None = None) -> dict[str, Any]:
    for each in contracts.revisions(viewer, contract_id):
        if revision in (None, each.revision):
            return _described(each) | {"text": each.text}
    raise NotFoundError(f"The contract has no revision {revision}.")


@router.put("/{contract_id:path}", openapi_extra=_TAKES_A_CONTRACT)
def update_contract(viewer: Who, contract_id: Text, text: Posted) -> dict[str, Any]:
    return _described(contracts.post(viewer, text, replacing=contract_id))


@router.delete("/{contract_id:path}")
def delete_contract(viewer: Who, contract_id: Text) -> dict[str, list[str]]:
    contracts.delete(viewer, [contract_id])
    return {"deleted": [contract_id]}
