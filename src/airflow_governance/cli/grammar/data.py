"""The commands that work on data."""

from airflow_governance.cli.grammar.parts import (
    COLUMN,
    FILE_OPTIONS,
    POLICY,
    REASON,
    SOURCE,
    SOURCE_FORMS,
    SPARK,
    TARGET,
    argument,
    command,
)

_DECISION = (
    SOURCE,
    COLUMN,
    argument("classification", "a classification such as PII, a data class such as email, or a term"),
    REASON,
    POLICY,
    *FILE_OPTIONS,
)
_EDGE = (
    SOURCE,
    COLUMN,
    argument("target", "the dataset that the edge leads to"),
    argument("target_column", "the column that it leads to"),
    REASON,
    POLICY,
    *FILE_OPTIONS,
)

COMMANDS = (
    command(
        "discover",
        "Catalog a database or a folder, and report what has changed",
        argument("source", "a folder, a URI, CONN_ID or CONN_ID:schema"),
        argument("--schema", "a schema to look in (repeatable)", action="append", default=[]),
        argument("--include", "take names like this (repeatable)", action="append", default=[], metavar="PATTERN"),
        argument("--exclude", "leave out names like this (repeatable)", action="append", default=[], metavar="PATTERN"),
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "profile",
        "Find what each column holds, measure it, and score its quality",
        argument("source", SOURCE_FORMS, nargs="+"),
        argument("--sample-size", "how many values of each column to classify, or all (default: 2000)", metavar="N"),
        argument("--sample-rows", "measure and check a sample of so many rows (default: all)", metavar="N"),
        argument("--report", "write an .html or .json report to this path or URI", metavar="FILE"),
        argument(
            "--ignore",
            "a kind of finding that doesn't count, in one column or in all (repeatable)",
            action="append",
            default=[],
            metavar="[COLUMN:]KIND",
        ),
        argument("--min-score", "exit with 1 below this quality score, from 0 to 1", type=float, metavar="SCORE"),
        argument("--fail-on-schema-drift", "exit with 1 until a changed schema is accepted", action="store_true"),
        argument(
            "--fail-on-new-sensitive", "exit with 1 until newly sensitive columns are accepted", action="store_true"
        ),
        SPARK,
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "accept",
        "Accept the schema and the sensitive columns that the latest profile saw",
        SOURCE,
        REASON,
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "tag",
        "Confirm a classification on a column",
        *_DECISION,
        argument(
            "--attribute",
            "such as expires_on=2030-12-31 (repeatable)",
            action="append",
            default=[],
            metavar="KEY=VALUE",
        ),
        argument("--no-propagate", "keep the tag from travelling downstream", action="store_true"),
    ),
    command("untag", "Reject a classification on a column", *_DECISION),
    command(
        "mask",
        "Write a protected copy",
        SOURCE,
        TARGET,
        argument("--append", "add the rows to the target's, once for each name", metavar="NAME"),
        argument("--compression", "Parquet's codec, or for a folder of text files gz, bz2, xz or zst"),
        argument(
            "--partition-by", "a column whose values become folders (repeatable)", action="append", metavar="NAME"
        ),
        argument("--audience", "whom the copy is for, as declared in the policy", metavar="NAME"),
        argument("--fail-on-strays", "exit with 1 where an identifier strayed into a kept column", action="store_true"),
        argument("--dry-run", "show the plan and some masked rows, and write nothing", action="store_true"),
        SPARK,
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "decrypt",
        "Write a copy with its encrypted columns restored",
        SOURCE,
        TARGET,
        argument("--column", "a column to restore (repeatable; default: all)", action="append", metavar="NAME"),
        argument("--audience", "whom the source was masked for; only encrypt_format needs it", metavar="NAME"),
        REASON,
        POLICY,
        *FILE_OPTIONS,
    ),
    command("explain", "Show the path that each of a column's tags came by", SOURCE, COLUMN, POLICY, *FILE_OPTIONS),
    command(
        "lineage",
        "Show what is upstream and downstream of SOURCE, or with `ingest FILE...` record lineage from outside",
        argument("source", f"{SOURCE_FORMS}; or the word ingest"),
        argument(
            "file", "OpenLineage events as JSON or JSON Lines, or dbt's manifest.json; - is standard input", nargs="*"
        ),
        argument("--conn-id", "the database that ingested SQL ran on; a dbt manifest needs it"),
        POLICY,
        *FILE_OPTIONS,
    ),
    command(
        "block",
        "Stop tags on the edge between two columns",
        *_EDGE,
        argument("classification", "the tags to stop (default: all)", nargs="?"),
    ),
    command("unblock", "Let tags through an edge again", *_EDGE),
)
