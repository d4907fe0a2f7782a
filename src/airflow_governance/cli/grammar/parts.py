"""What commands are made of."""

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


def argument(flag: str, text: str, **options: Any) -> Argument:
    positional = {} if flag.startswith("-") else {"metavar": flag.upper()}
    return Argument(flag, {"help": text, **positional, **options})


def command(name: str, text: str, *arguments: Argument) -> Command:
    return Command(name, text, (*arguments, argument("--json", "print only JSON", action="store_true")))


SOURCE_FORMS = "a path, a URI or CONN_ID:schema.table"
SOURCE = argument("source", SOURCE_FORMS)
TARGET = argument("target", f"{SOURCE_FORMS}; a file's extension chooses the format")
COLUMN = argument("column", "a column, or * for the whole dataset")
REASON = argument("--reason", "why, for the audit trail")
POLICY = argument("--policy", "the policy file (default: [governance] policy)", metavar="FILE")
SPARK = argument("--spark", "read the files on Spark: a connection, a master's URL or sc://HOST:PORT", metavar="WHERE")
FILE_OPTIONS = (
    argument("--format", "csv, tsv, json, jsonl, xlsx, parquet or text, where the source's extension doesn't say"),
    argument("--delimiter", "what separates the source's fields, where that can't be told"),
    argument("--encoding", "the source's encoding, where that can't be told"),
    argument("--sheet", "which sheet of a workbook to read, where several hold data"),
    argument("--all-rows", "read a row of units or of totals as data", action="store_true", default=None),
    argument("--header", "the source's first row holds names", action="store_true", default=None),
    argument("--no-header", "the source's first row holds data", action="store_false", dest="header", default=None),
)
