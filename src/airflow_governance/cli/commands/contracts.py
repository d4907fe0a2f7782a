"""The commands that keep, draft and compare contracts."""

from argparse import Namespace
from pathlib import Path

from airflow_governance.cli.commands.inputs import source_of, workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.hooks.installation import Installation
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.jobs.contracts import registry
from airflow_governance.model.errors import FailedCheckError
from airflow_governance.model.registry import RegisteredContract
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.diff import changes_between
from airflow_governance.reports import registry_text
from airflow_governance.reports.terminal import counted, plain


def contract_register(arguments: Namespace, output: Output) -> None:
    _show_revision(registry.register(Installation().workspace(), Contract.read(Path(arguments.file))), output)


def contract_update(arguments: Namespace, output: Output) -> None:
    contract = Contract.read(Path(arguments.file))
    _show_revision(registry.register(Installation().workspace(), contract, update=True), output)


def contract_list(arguments: Namespace, output: Output) -> None:
    contracts = registry.registered(Installation().workspace(), arguments.id)
    output.show(registry_text.contracts(contracts))
    output.answer([each.to_json() for each in contracts])


def contract_get(arguments: Namespace, output: Output) -> None:
    contract = registry.revision_of(Installation().workspace(), arguments.id, arguments.revision)
    output.show([registry_text.Verbatim(contract.text)])
    output.answer(contract.to_json() | {"text": contract.text})


def contract_delete(arguments: Namespace, output: Output) -> None:
    registry.delete(Installation().workspace(), arguments.id)
    output.show([plain(f"Deleted {', '.join(arguments.id)}.")])
    output.answer({"deleted": arguments.id})


def contract_results(arguments: Namespace, output: Output) -> None:
    results = registry.results(Installation().workspace(), arguments.id, arguments.limit)
    output.show(registry_text.results(results))
    output.answer([each.to_json() for each in results])


def contract_delete_results(arguments: Namespace, output: Output) -> None:
    count = registry.delete_results(Installation().workspace(), arguments.id)
    output.show([plain(f"Deleted {counted(count, 'result')}.")])
    output.answer({"deleted": count})


def contract_draft(arguments: Namespace, output: Output) -> None:
    from airflow_governance.jobs.contracts.drafting import draft

    path = arguments.output and Path(arguments.output)
    source = source_of(arguments.source, arguments)
    contract = draft(workspace_of(arguments, output), source, arguments.id, path, scratch_folder())
    output.show([plain(f"The draft is in {path}.") if path else registry_text.Verbatim(contract.text)])
    output.answer(contract.content)


def contract_diff(arguments: Namespace, output: Output) -> None:
    workspace = Installation().workspace()
    new = registry.contract_named(workspace, arguments.new)
    old = registry.contract_named(workspace, arguments.old) if arguments.old else registry.stored(workspace, new.id)
    changes = changes_between(old, new)
    breaking = sum(each.breaking for each in changes)
    output.show(registry_text.changes(changes))
    output.answer({"breaking": breaking > 0, "changes": [vars(each) for each in changes]})
    if breaking:
        raise FailedCheckError(f"{counted(breaking, 'breaking change')}.")


def _show_revision(contract: RegisteredContract, output: Output) -> None:
    output.show([plain(f"{contract.id} is at revision {contract.revision}, version {contract.version}.")])
    output.answer(contract.to_json())
