"""The commands for the policy file."""

from airflow_governance.cli.grammar.parts import POLICY, Command, argument, command

COMMANDS = (
    Command(
        "policy",
        "Work with the policy file",
        subcommands=(
            command(
                "check",
                "Validate a policy file. It needs no catalog, key or connection",
                argument("file", "the policy file (default: [governance] policy)", nargs="?"),
                POLICY,
            ),
            command("schema", "Print the JSON Schema of a policy file, for an editor"),
        ),
    ),
)
