"""Validating and testing a contract."""

from argparse import Namespace
from pathlib import Path

from airflow_governance.cli.commands.checking import conclude, reporting_of
from airflow_governance.cli.commands.inputs import with_file_options, workspace_of
from airflow_governance.cli.output import Output
from airflow_governance.hooks.settings import scratch_folder
from airflow_governance.hooks.spark import on_spark
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import FailedCheckError, GovernanceError
from airflow_governance.model.sources import File, parse_source
from airflow_governance.quality.contracts.contract import problems_in
from airflow_governance.reports.terminal import counted, plain


def contract_validate(arguments: Namespace, output: Output) -> None:
    problems = [
        {"file": file, "line": each.line, "message": each.message}
        for file in arguments.file
        for each in problems_in(Path(file).expanduser())
    ]
    output.show(plain("{file}, line {line}: {message}".format_map(each)) for each in problems)
    output.answer({"valid": not problems, "problems": problems})
    if problems:
        raise FailedCheckError(f"Found {counted(len(problems), 'problem')}.")
    output.show(plain(f"{file} is valid.") for file in arguments.file)


def contract_test(arguments: Namespace, output: Output) -> None:
    from airflow_governance.jobs.contracts.registry import contract_named
    from airflow_governance.jobs.contracts.testing import test_contract

    try:
        workspace = workspace_of(arguments, output)
        contract = contract_named(workspace, arguments.contract)
        with on_spark(workspace, arguments.spark) as workspace:
            run = test_contract(workspace, contract, _selection(arguments), reporting_of(arguments), scratch_folder())
    except GovernanceError as error:
        output.answer({"status": "error", "checks": [], "error": str(error)})
        raise
    conclude(run, output)


def _selection(arguments: Namespace) -> Selection:
    options = {key: value for key, value in vars(with_file_options(File(""), arguments)).items() if value is not None}
    del options["path"]
    return Selection(
        None if arguments.source is None else parse_source(arguments.source),
        arguments.conn_id,
        arguments.server,
        arguments.object,
        arguments.where,
        arguments.allow_empty,
        arguments.exclude,
        arguments.only,
        options,
    )
