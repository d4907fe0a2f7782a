"""Contracts that the catalog keeps, and the results of testing them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from airflow_governance.catalog import Session
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import ContractRef
from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean, quotes_no_data
from airflow_governance.model.registry import ContractResult, DataMark, RegisteredContract, StoredResult
from airflow_governance.model.sources import as_source
from airflow_governance.policy.yaml_file import Address
from airflow_governance.quality.contracts.contract import Contract

_KEYS_OF_LITERALS = frozenset({"query", "validValues", "missingValues", "enum"})


@quotes_no_data
def contract_named(workspace: Workspace, file_or_id: str | Path, folder: Path = Path()) -> Contract:
    """The file if there is one, and otherwise the newest revision of a registered contract.

    :param folder: Where a relative path starts.
    """
    if os.path.isfile(path := folder / os.path.expanduser(file_or_id)):
        return Contract.read(path)
    with workspace.catalog.reading() as session:
        found = _latest(session, str(file_or_id), f"There is no file {path}, and no contract is registered as")
    return Contract(found.text, Path(found.path))


@quotes_no_data
def register(workspace: Workspace, contract: Contract, *, update: bool = False) -> RegisteredContract:
    """Store a valid contract under its own id. To store the same one again changes nothing.

    :param update: Store it as the next revision of one that is registered.
    """
    reference, path = ContractRef(contract.checked().id, contract.digest), os.path.abspath(contract.path)
    _refuse_identifiers(contract)
    with workspace.writing() as session:
        earlier = _latest(session, contract.id) if update else session.contracts.latest(contract.id)
        if earlier and (earlier.text, earlier.path) == (contract.text, path):
            return earlier
        if earlier and not update:
            raise UsageError(f"Another text or file is registered as {contract.id!r}. Update that contract instead.")
        return session.contracts.add(reference, contract.name, contract.version, path, contract.text)


@quotes_no_data
def registered(workspace: Workspace, contract_id: str | None = None) -> list[RegisteredContract]:
    """The newest revision of each contract, or all revisions of one, the newest first."""
    with workspace.catalog.reading() as session:
        if contract_id is None:
            return session.contracts.all()
        return session.contracts.revisions(_latest(session, contract_id).id)


def revision_of(workspace: Workspace, contract_id: str, revision: int | None = None) -> RegisteredContract:
    revisions = registered(workspace, contract_id)
    if found := [each for each in revisions if revision in (None, each.revision)]:
        return found[0]
    raise UsageError(f"The revisions of {contract_id!r} are 1 to {len(revisions)}, and not {revision}.")


def stored(workspace: Workspace, contract_id: str) -> Contract:
    newest = revision_of(workspace, contract_id)
    return Contract(newest.text, Path(newest.path))


@quotes_no_data
def delete(workspace: Workspace, contract_ids: Iterable[str]) -> None:
    """Delete all of them or none, with their revisions and results."""
    with workspace.writing() as session:
        for contract_id in dict.fromkeys(contract_ids):
            session.contracts.delete(_latest(session, contract_id).id)
            session.check_runs.delete(contract_id)


@quotes_no_data
def results(workspace: Workspace, contract_id: str, limit: int) -> list[ContractResult]:
    """The newest first. A contract that was tested from its file has results under its id too."""
    if limit < 1:
        raise UsageError(f"The limit has to be at least 1, and not {limit}.")
    with workspace.catalog.reading() as session:
        stored = session.check_runs.of_contract(contract_id, limit)
        contract = session.contracts.latest(contract_id) if stored else _latest(session, contract_id)
    present = _Present(workspace, contract)
    return [ContractResult(each.at, each.actor, each.outcome, tuple(present.changes_since(each))) for each in stored]


@quotes_no_data
def delete_results(workspace: Workspace, contract_id: str) -> int:
    with workspace.writing() as session:
        if not (count := session.check_runs.delete(contract_id)):
            _latest(session, contract_id)
    return count


def _refuse_identifiers(contract: Contract) -> None:
    """A rule's literals are values of the data. Elsewhere, an email is an owner's or a made-up example."""
    from airflow_governance.jobs.storable import without_identifiers

    for address, text in _literals(contract.objects, ("schema",)):
        if without_identifiers(text) != text:
            raise UsageError(
                f"{contract.path}, line {contract.line(address)}: this is a personal identifier or a secret, which the "
                "catalog must not keep. Put it in a table, or test the contract from its file."
            )


def _literals(value: object, address: Address) -> Iterator[tuple[Address, str]]:
    if isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _literals(inner, (*address, step))
    elif isinstance(value, str) and _KEYS_OF_LITERALS.intersection(address):
        yield address, value


def _latest(session: Session, contract_id: str, problem: str = "No contract is registered as") -> RegisteredContract:
    if found := session.contracts.latest(contract_id):
        return found
    hint = did_you_mean(contract_id, [each.id for each in session.contracts.all()])
    raise UsageError(f"{problem} {contract_id!r}.{hint}")


class _Present:
    """A contract and its data as they are now. What can't be told counts as changed."""

    def __init__(self, workspace: Workspace, contract: RegisteredContract | None) -> None:
        self._workspace, self._contract = workspace, contract
        self._digests: dict[str, str] = {}

    def changes_since(self, result: StoredResult) -> Iterator[str]:
        if self._contract is None:
            yield "The contract is not registered, so a change can't be told."
        elif self._contract.digest != result.contract_digest:
            yield "The contract has changed."
        else:
            yield from filter(None, map(self._change_of, result.data_marks))

    def _change_of(self, mark: DataMark) -> str | None:
        from airflow_governance.jobs.checking.marks import digest_now

        if mark.source is None:
            return f"Whether the data of {mark.name} has changed can't be told."
        try:
            if (key := repr(mark.source)) not in self._digests:
                self._digests[key] = digest_now(self._workspace, as_source(mark.source))
        except GovernanceError as error:
            return f"The data of {mark.name} can't be read. {error}"
        return None if self._digests[key] == mark.digest else f"The data of {mark.name} has changed."
