"""The commands and their arguments. Nothing slow is imported here, so that `--help` answers at once.

Each area has a file here, and one of the same name in `commands`.
"""

from collections.abc import Sequence
from dataclasses import replace

from airflow_governance.cli.grammar import catalog, contract_tests, contracts, data, policy, rules, schemas, setup
from airflow_governance.cli.grammar.parts import Command

_AREAS = (setup, data, catalog, schemas, policy, contract_tests, contracts, rules)


def all_commands() -> list[Command]:
    """Several areas can add to one group of commands."""
    by_name: dict[str, Command] = {}
    for command in (command for area in _AREAS for command in area.COMMANDS):
        earlier = by_name.get(command.name)
        by_name[command.name] = (
            replace(earlier, subcommands=earlier.subcommands + command.subcommands) if earlier else command
        )
    return list(by_name.values())


def area_of(path: Sequence[str]) -> str:
    def has(commands: Sequence[Command], words: Sequence[str]) -> bool:
        return not words or any(each.name == words[0] and has(each.subcommands, words[1:]) for each in commands)

    return next(area.__name__.rpartition(".")[2] for area in _AREAS if has(area.COMMANDS, path))
