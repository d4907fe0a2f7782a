"""The commands and their arguments. This file imports nothing slow, so that `--help` answers at once."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Argument:
    flag: str
    options: dict[str, Any]


@dataclass(frozen=True)
class Command:
    name: str
    help: str
    arguments: tuple[Argument, ...] = ()
    subcommands: tuple["Command", ...] = ()


def _argument(flag: str, text: str, **options: Any) -> Argument:
    positional = {} if flag.startswith("-") else {"metavar": flag.upper()}
    return Argument(flag, {"help": text, **positional, **options})


def _command(name: str, text: str, *arguments: Argument) -> Command:
    return Command(name, text, (*arguments, _argument("--json", "print only JSON", action="store_true")))


_SOURCE_FORMS = "a path, a URI or CONN_ID:schema.table"
_SOURCE = _argument("source", _SOURCE_FORMS)
_TARGET = _argument("target", f"{_SOURCE_FORMS}; a file's extension chooses the format")
_COLUMN = _argument("column", "a column, or * for the whole dataset")
_REASON = _argument("--reason", "why, for the audit trail")
_POLICY = _argument("--policy", "the policy file (default: [governance] policy)", metavar="FILE")
_FILE_OPTIONS = (
    _argument("--format", "csv, tsv, jsonl, parquet or text, where the source's extension doesn't say"),
    _argument("--delimiter", "what separates the source's fields, where that can't be told"),
    _argument("--encoding", "the source's encoding, where that can't be told"),
    _argument("--header", "the source's first row holds names", action="store_true", default=None),
    _argument("--no-header", "the source's first row holds data", action="store_false", dest="header", default=None),
)
_DECISION = (
    _SOURCE,
    _COLUMN,
    _argument("classification", "a classification such as PII, a data class such as email, or a term"),
    _REASON,
    _POLICY,
    *_FILE_OPTIONS,
)
_EDGE = (
    _SOURCE,
    _COLUMN,
    _argument("target", "the dataset that the edge leads to"),
    _argument("target_column", "the column that it leads to"),
    _REASON,
    _POLICY,
    *_FILE_OPTIONS,
)

COMMANDS = (
    _command("init", "Create or migrate the catalog, and make a first key"),
    _command(
        "discover",
        "Catalog a database or a folder, and report what has changed",
        _argument("source", "a folder, a URI, CONN_ID or CONN_ID:schema"),
        _argument("--schema", "a schema to look in (repeatable)", action="append", default=[]),
        _argument("--include", "take names like this (repeatable)", action="append", default=[], metavar="PATTERN"),
        _argument(
            "--exclude", "leave out names like this (repeatable)", action="append", default=[], metavar="PATTERN"
        ),
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "profile",
        "Find what each column holds, measure it, and score its quality",
        _argument("source", _SOURCE_FORMS, nargs="+"),
        _argument("--sample-size", "how many values of each column to classify, or all (default: 2000)", metavar="N"),
        _argument("--sample-rows", "measure and check a sample of so many rows (default: all)", metavar="N"),
        _argument("--report", "write an .html or .json report to this path or URI", metavar="FILE"),
        _argument(
            "--ignore",
            "a kind of finding that doesn't count, in one column or in all (repeatable)",
            action="append",
            default=[],
            metavar="[COLUMN:]KIND",
        ),
        _argument("--min-score", "exit with 1 below this quality score, from 0 to 1", type=float, metavar="SCORE"),
        _argument("--fail-on-schema-drift", "exit with 1 until a changed schema is accepted", action="store_true"),
        _argument(
            "--fail-on-new-sensitive", "exit with 1 until newly sensitive columns are accepted", action="store_true"
        ),
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "accept",
        "Accept the schema and the sensitive columns that the latest profile saw",
        _SOURCE,
        _REASON,
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "tag",
        "Confirm a classification on a column",
        *_DECISION,
        _argument(
            "--attribute",
            "such as expires_on=2030-12-31 (repeatable)",
            action="append",
            default=[],
            metavar="KEY=VALUE",
        ),
        _argument("--no-propagate", "keep the tag from travelling downstream", action="store_true"),
    ),
    _command("untag", "Reject a classification on a column", *_DECISION),
    _command(
        "mask",
        "Write a protected copy",
        _SOURCE,
        _TARGET,
        _argument("--append", "add the rows to the target's, once for each name", metavar="NAME"),
        _argument("--compression", "Parquet's codec, or for a folder of text files gz, bz2, xz or zst"),
        _argument(
            "--partition-by", "a column whose values become folders (repeatable)", action="append", metavar="NAME"
        ),
        _argument("--audience", "whom the copy is for, as declared in the policy", metavar="NAME"),
        _argument("--dry-run", "show the plan and some masked rows, and write nothing", action="store_true"),
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "decrypt",
        "Write a copy with its encrypted columns restored",
        _SOURCE,
        _TARGET,
        _argument("--column", "a column to restore (repeatable; default: all)", action="append", metavar="NAME"),
        _argument("--audience", "whom the source was masked for; only encrypt_format needs it", metavar="NAME"),
        _REASON,
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "explain", "Show the path that each of a column's tags came by", _SOURCE, _COLUMN, _POLICY, *_FILE_OPTIONS
    ),
    _command(
        "lineage",
        "Show what is upstream and downstream of SOURCE, or with `ingest FILE...` record lineage from outside",
        _argument("source", f"{_SOURCE_FORMS}; or the word ingest"),
        _argument(
            "file", "OpenLineage events as JSON or JSON Lines, or dbt's manifest.json; - is standard input", nargs="*"
        ),
        _argument("--conn-id", "the database that ingested SQL ran on; a dbt manifest needs it"),
        _POLICY,
        *_FILE_OPTIONS,
    ),
    _command(
        "block",
        "Stop tags on the edge between two columns",
        *_EDGE,
        _argument("classification", "the tags to stop (default: all)", nargs="?"),
    ),
    _command("unblock", "Let tags through an edge again", *_EDGE),
    Command(
        "key",
        "Work with keys",
        subcommands=(
            _command("generate", "Print a connection with a new key, to store in a secrets backend"),
            _command("rotate", "Add a version to the key file, or print the connection with one more"),
        ),
    ),
)
