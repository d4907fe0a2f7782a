"""The command that copies a whole schema."""

from airflow_governance.cli.grammar.parts import Command

COMMANDS: tuple[Command, ...] = ()
