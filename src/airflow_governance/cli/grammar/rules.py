"""The commands for data rules."""

from airflow_governance.cli.grammar.checking import REPORTING
from airflow_governance.cli.grammar.parts import FILE_OPTIONS, POLICY, SOURCE_FORMS, Command, argument, command

_NAME = argument("name", "the name of a definition")
_SOURCE_HELP = f"{SOURCE_FORMS}; with --query, a CONN_ID"
_READING = (argument("--query", "a SELECT, whose rows are the dataset", metavar="SQL"), POLICY, *FILE_OPTIONS)
_SOURCE = (argument("source", _SOURCE_HELP), *_READING)
_BINDINGS = (
    argument("--bind", "a variable's column (repeatable)", action="append", default=[], metavar="VARIABLE=COLUMN"),
    argument(
        "--value",
        "a variable's constant, as JSON or as plain text (repeatable)",
        action="append",
        default=[],
        metavar="VARIABLE=VALUE",
    ),
    argument(
        "--reference",
        "the column that in_reference_column looks in (repeatable)",
        action="append",
        default=[],
        nargs=3,
        metavar=("VARIABLE", "SOURCE", "COLUMN"),
    ),
)

COMMANDS = (
    Command(
        "rule",
        "Work with data rules",
        subcommands=(
            command(
                "test",
                "Count the rows that meet a rule and those that don't",
                argument("rule", "a rule such as \"IF a = 'x' THEN b > 0\", or the name of a definition"),
                *_SOURCE,
                *_BINDINGS,
                argument(
                    "--tolerance", "exit with 0 up to so many rows not met, or so many %%", default=0, metavar="N"
                ),
                argument("--allow-empty", "pass a source that has no rows", action="store_true"),
                *REPORTING,
            ),
            command(
                "publish",
                "Keep a definition in the catalog",
                _NAME,
                argument("rule", "its text"),
                argument("--description", "what it is for", default=""),
                POLICY,
            ),
            command(
                "list",
                "List the definitions, or the rules that are attached to a dataset",
                argument("source", _SOURCE_HELP, nargs="?"),
                *_READING,
            ),
            command("show", "Print a definition with its literals", _NAME, POLICY),
            command("delete", "Remove a published definition", _NAME, POLICY),
            command(
                "attach",
                "Have a definition run with each profile of a dataset",
                _NAME,
                *_SOURCE,
                *_BINDINGS,
                argument("--as", "what the dataset calls it", dest="alias", metavar="NAME"),
            ),
            command("detach", "Stop a rule from running", argument("name", "its name, or its definition's"), *_SOURCE),
        ),
    ),
)
