"""The commands for finding and publishing datasets, and for retention."""

from airflow_governance.cli.grammar.parts import FILE_OPTIONS, POLICY, REASON, SOURCE_FORMS, argument, command

COMMANDS = (
    command(
        "search",
        "Find datasets and columns",
        argument("query", 'free text, a tag such as PII, or a query such as "column where isa PII"', nargs="*"),
        argument("--limit", "the most results (default: 100, and all with --csv or --json)", type=int),
        argument("--csv", "print CSV", action="store_true"),
        POLICY,
    ),
    command(
        "publish",
        "Show staged datasets to their readers in the Airflow UI",
        argument("source", SOURCE_FORMS, nargs="+"),
        argument("--undo", "stage them again", action="store_true"),
        REASON,
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "retention",
        "Report what is past its retention period or expiry date",
        argument("--delete", f"delete what is due in these: {SOURCE_FORMS}", nargs="+", default=[], metavar="SOURCE"),
        argument("--history-days", "also prune the catalog's history of runs to so many days", type=int, metavar="N"),
        POLICY,
    ),
)
