"""The commands that set up an installation and look after its keys."""

from airflow_governance.cli.grammar.parts import POLICY, Command, command

COMMANDS = (
    command("init", "Create or migrate the catalog, and make a first key"),
    command("doctor", "Check the catalog, the keys, the policy, and that lineage is captured", POLICY),
    Command(
        "key",
        "Work with keys",
        subcommands=(
            command("generate", "Print a connection with a new key, to store in a secrets backend"),
            command("rotate", "Add a version to the key file, or print the connection with one more"),
        ),
    ),
)
