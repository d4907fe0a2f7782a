"""What each database calls the functions that our SQL uses. They mean the same in all, so figures agree."""

import string
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from airflow_governance.quality.patterns import portable
from airflow_governance.quality.sql import filled, parsed

_COMMON = {
    # Text that compares by its characters, whatever the column's collation is.
    "as_text": "CAST(:x AS TEXT)",
    # A value of any type, in a form that can be grouped by.
    "as_comparable": ":x",
    # The number that the value is written as, and not the one that a 32-bit float is stored as.
    "as_written": "CAST(CAST(:x AS TEXT) AS DOUBLE)",
    "round_down": "FLOOR(:x)",
    "without_case": "LOWER(:x)",
    "without_spaces": "TRIM(:x, ' ')",
    "characters": "LENGTH(:x)",
    "rewritten": "REGEXP_REPLACE(:x, :y, :z)",
}
_FROM, _TO = string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "9" * 10


@dataclass(frozen=True, eq=False)
class Dialect:
    """
    :param functions: Beside the common ones: `matches(x, y)`, whether all of a text matches a pattern; `format_of(x)`;
        `seconds(x)`, of a date or a time since 1970; and `parse_seconds(x)`, the same of ISO 8601 text with no zone.
        One that is left out is registered with the connection.
    :param anchored: Makes a pattern match whole values. None where the database's patterns are RE2.
    :param table: Names a SELECT whose rows are worked out once, however often they are used.
    """

    name: str
    functions: Mapping[str, str] = field(repr=False)
    anchored: str | None = None
    opening: str = "WITH"
    table: str = "{0} AS ({1})"

    def statement(self, tables: Sequence[str], select: str) -> str:
        return f"{self.opening} {', '.join(tables)} {select}" if tables else select

    def render(self, tree: exp.Expr) -> str:
        """Uses the tree up. Raises Unportable for a pattern that could mean something else here."""
        functions = {**_COMMON, **self.functions}
        for call in reversed(list(tree.find_all(exp.Anonymous))):
            if call.name in functions:
                parts = dict(zip("xyz", call.expressions, strict=False))
                if call.name == "matches" and self.anchored:
                    parts["y"] = self.anchored.format(portable(parts["y"].name))
                call.replace(filled(parsed(functions[call.name], self.name), parts))
        return tree.sql(self.name, copy=False)


DUCKDB = Dialect(
    "duckdb",
    {
        "matches": "REGEXP_FULL_MATCH(:x, :y)",
        "without_spaces": "CASE WHEN PREFIX(:x, ' ') OR SUFFIX(:x, ' ') THEN TRIM(:x, ' ') ELSE :x END",
        "seconds": "EPOCH(:x)",
        "parse_seconds": "EPOCH(TRY_CAST(:x AS TIMESTAMP))",
    },
)
POSTGRES = Dialect(
    "postgres",
    {
        "as_text": '(CAST(:x AS TEXT) COLLATE "C")',
        "as_comparable": '(CAST(:x AS TEXT) COLLATE "C")',
        "as_written": "CAST(CAST(:x AS TEXT) AS DOUBLE PRECISION)",
        "without_case": 'LOWER(:x COLLATE "und-x-icu")',
        "matches": "(:x ~ :y)",
        "format_of": f"REGEXP_REPLACE(TRANSLATE(:x, '{_FROM}', '{_TO}'), '[^ -~]', 'x', 'g')",
        "seconds": "CAST(EXTRACT(EPOCH FROM :x) AS DOUBLE PRECISION)",
        "parse_seconds": "CAST(EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMP)) AS DOUBLE PRECISION)",
    },
    anchored="^(?:{})$",
)
MARIADB = Dialect(
    "mysql",
    {
        "as_text": "(CONVERT(:x USING utf8mb4) COLLATE utf8mb4_nopad_bin)",
        "as_comparable": "CAST(:x AS BINARY)",
        "without_spaces": "TRIM(:x)",
        "characters": "CHAR_LENGTH(:x)",
        "matches": "(REGEXP_INSTR(:x, :y) > 0)",
        "format_of": """REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(REGEXP_REPLACE(
            :x, '[a-z]', 'a'), '[A-Z]', 'A'), '[0-9]', '9'), '[^ -~]', 'x')""",
        "seconds": "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', :x) / 1e6)",
        "parse_seconds": "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', :x) / 1e6)",
    },
    anchored=r"(?-mx)\A(?:{})\z",
    # MariaDB works a named SELECT out anew at each use, unless it is recursive.
    opening="WITH RECURSIVE",
    table="{0} AS ({1} UNION ALL SELECT * FROM {0} WHERE FALSE)",
)
SQLITE = Dialect(
    "sqlite",
    {
        "as_text": "(CAST(:x AS TEXT) COLLATE BINARY)",
        "as_written": "CAST(:x AS REAL)",
        "round_down": "our_floor(:x)",
        "without_case": "our_lower(:x)",
        "rewritten": "our_replace(:x, :y, :z)",
    },
)
