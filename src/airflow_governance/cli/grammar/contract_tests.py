"""The commands that validate and test a contract."""

from airflow_governance.cli.grammar.checking import REPORTING
from airflow_governance.cli.grammar.parts import (
    FILE_OPTIONS,
    POLICY,
    SOURCE_FORMS,
    SPARK,
    Argument,
    Command,
    argument,
    command,
)


def _repeated(flag: str, text: str) -> Argument:
    return argument(flag, f"{text}; can be repeated", action="append", default=[], metavar="NAME")


COMMANDS = (
    Command(
        "contract",
        "Work with data contracts",
        subcommands=(
            command(
                "validate",
                "Check contracts against the standard, and give each problem with its line",
                argument("file", "a contract in YAML or JSON", nargs="+"),
            ),
            command(
                "test",
                "Test data against a contract",
                argument("contract", "a file in YAML or JSON, or the id of a registered contract"),
                argument("--source", f"the data, in place of the contract's server: {SOURCE_FORMS}"),
                argument("--conn-id", "the connection to the server's database or object storage"),
                argument("--server", "which of the contract's servers to use", metavar="NAME"),
                _repeated("--object", "test only this object of the contract"),
                argument("--where", "a SQL condition that selects the rows to test", metavar="SQL"),
                argument("--allow-empty", "let --where select no rows", action="store_true"),
                _repeated("--exclude", "leave out the rules with this name, id or type"),
                _repeated("--only", "run only the rules with this name, id or type"),
                *REPORTING,
                SPARK,
                POLICY,
                *FILE_OPTIONS,
            ),
        ),
    ),
)
