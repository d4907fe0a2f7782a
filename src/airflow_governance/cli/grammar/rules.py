"""The commands for data rules."""

from airflow_governance.cli.grammar.parts import Command

COMMANDS: tuple[Command, ...] = ()
