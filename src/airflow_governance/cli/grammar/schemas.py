"""The command that copies a whole schema."""

from airflow_governance.cli.grammar.parts import POLICY, argument, command

COMMANDS = (
    command(
        "mask-schema",
        "Copy a schema's tables, protected, with their keys, and publish them together",
        argument("source", "CONN_ID or CONN_ID:schema"),
        argument("target", "CONN_ID or CONN_ID:schema"),
        argument("--include", "take tables like this (repeatable)", action="append", default=[], metavar="PATTERN"),
        argument(
            "--exclude", "leave out tables like this (repeatable)", action="append", default=[], metavar="PATTERN"
        ),
        argument("--audience", "whom the copy is for, as declared in the policy", metavar="NAME"),
        argument(
            "--fail-on-strays", "fail where an identifier strayed into a column that is kept", action="store_true"
        ),
        argument("--recreate", "drop the target's tables, and make them like the source's", action="store_true"),
        argument("--dry-run", "show the plans and a few masked rows, and write nothing", action="store_true"),
        POLICY,
    ),
)
