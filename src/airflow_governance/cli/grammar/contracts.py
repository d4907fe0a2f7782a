"""The commands that keep, draft and compare contracts."""

from airflow_governance.cli.grammar.parts import Command

COMMANDS: tuple[Command, ...] = ()
