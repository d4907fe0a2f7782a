"""The same commands as `airflow governance`."""

import argparse
import sys
from typing import Any

from airflow.cli.cli_config import ActionCommand, Arg, GroupCommand

from airflow_governance.cli.grammar import all_commands
from airflow_governance.cli.grammar.parts import Command
from airflow_governance.cli.main import run


def get_cli_commands() -> list[GroupCommand]:
    commands = [_converted(command, ()) for command in all_commands()]
    return [GroupCommand("governance", "Find sensitive data, and let only protected copies out", commands)]


def _converted(command: Command, parents: tuple[str, ...]) -> Any:
    path = (*parents, command.name)
    if command.subcommands:
        return GroupCommand(command.name, command.help, [_converted(each, path) for each in command.subcommands])

    def action(arguments: argparse.Namespace) -> None:
        sys.exit(run(path, arguments))

    return ActionCommand(
        command.name, command.help, action, [Arg((each.flag,), **each.options) for each in command.arguments]
    )
