"""The commands that keep, draft and compare contracts."""

from airflow_governance.cli.grammar.parts import FILE_OPTIONS, POLICY, SOURCE, Command, argument, command

_FILE = argument("file", "a contract in YAML or JSON")
_ID = argument("id", "the id that a contract gives itself")

COMMANDS = (
    Command(
        "contract",
        "Work with data contracts",
        subcommands=(
            command("register", "Keep a contract in the catalog", _FILE),
            command("update", "Keep a new revision of a registered contract", _FILE),
            command(
                "list",
                "List the registered contracts, or the revisions of one",
                argument("id", "the contract whose revisions to list", nargs="?"),
            ),
            command(
                "get",
                "Print a registered contract",
                _ID,
                argument("--revision", "which revision (default: the newest)", type=int, metavar="N"),
            ),
            command(
                "delete",
                "Delete registered contracts, with their revisions and results",
                argument("id", "a registered contract's id", nargs="+"),
            ),
            command(
                "results",
                "Show a contract's latest results, and whether they are stale",
                _ID,
                argument("--limit", "how many to show (default: 10)", type=int, default=10, metavar="N"),
            ),
            command("delete-results", "Delete a contract's results", _ID),
            command(
                "draft",
                "Profile a source, and write a contract that it meets",
                SOURCE,
                argument("--output", "write it to this new file (default: print it)", metavar="FILE"),
                argument("--id", "the contract's id (default: the source's name)"),
                POLICY,
                *FILE_OPTIONS,
            ),
            command(
                "diff",
                "Name what has changed in a contract, and exit with 1 if something breaks",
                argument("old", "a file or a registered id (default: what is registered under NEW's id)", nargs="?"),
                argument("new", "a file or a registered id"),
            ),
        ),
    ),
)
