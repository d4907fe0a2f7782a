"""The commands that validate and test a contract."""

from airflow_governance.cli.grammar.parts import Command

COMMANDS: tuple[Command, ...] = ()
