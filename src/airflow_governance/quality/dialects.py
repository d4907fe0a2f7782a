"""What each database calls the functions that our SQL uses. They mean the same in all, so figures agree."""

import calendar
import datetime as dt
import math
import re
import string
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from sqlglot import exp

from airflow_governance.classify.patterns import compiled, matches
from airflow_governance.quality.patterns import Unportable, format_of, portable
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
    "as_capitals": "UPPER(:x)",
    # A text in a form that a window can be partitioned by.
    "as_key": ":x",
    "ending": "RIGHT(:x, :y)",
    # Of two numbers that are not null.
    "lesser": "LEAST(:x, :y)",
    "raised": "POWER(:x, :y)",
    "logarithm": "LN(:x)",
}
# No two databases write a float alike, and a list of any length is too much for a statement that is sent to one.
_ONLY_IN_DUCKDB = {
    "number_text": r"REGEXP_REPLACE(CAST(:x + 0 AS TEXT), '\.0$', '')",
    "among_texts": """(:x IN (SELECT UNNEST(FROM_JSON(:y, '["VARCHAR"]'))))""",
    "among_numbers": """(:x IN (SELECT UNNEST(FROM_JSON(:y, '["DOUBLE"]'))))""",
}
_ESCAPE_SET_OR_END = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*+\]?|\$", re.DOTALL)
_LONGEST_FOR_PYTHON = 100
_FROM, _TO = string.ascii_letters + string.digits, "a" * 26 + "A" * 26 + "9" * 10
TRANSLATED = f"TRANSLATE(:x, '{_FROM}', '{_TO}')"


@dataclass(frozen=True, eq=False)
class Dialect:
    """
    :param functions: Beside the common ones: `matches(x, y)`, whether all of a text matches a pattern;
        `has_match(x, y)`, whether a part does; `format_of(x)`; `seconds(x)`, of a date or a time since 1970;
        `parse_seconds(x)`, the same of ISO 8601 text with no zone; `moment_text(x)`, the other way round; and
        `months_later(x, y)`, in seconds. One that is left out is registered with the connection.
    :param end: What a pattern's `$` is, where that would also match before a last line break.
    :param anchored: Makes a pattern match whole values. None where the database's patterns are RE2.
    :param table: Names a SELECT whose rows are worked out once, however often they are used.
    """

    name: str
    functions: Mapping[str, str] = field(repr=False)
    anchored: str | None = None
    end: str = "$"
    opening: str = "WITH"
    table: str = "{0} AS ({1})"

    def statement(self, tables: Sequence[str], select: str) -> str:
        return f"{self.opening} {', '.join(tables)} {select}" if tables else select

    def render(self, tree: exp.Expr) -> str:
        """Uses the tree up. Raises Unportable for a pattern or a function that could mean something else here."""
        functions = {**_COMMON, **self.functions}
        for call in reversed(list(tree.find_all(exp.Anonymous))):
            if call.name in functions:
                parts = dict(zip("xyz", call.expressions, strict=False))
                if call.name in ("matches", "has_match") and self.anchored:
                    pattern = self._respelt(parts["y"].name)
                    parts["y"] = self.anchored.format(pattern) if call.name == "matches" else pattern
                call.replace(filled(parsed(functions[call.name], self.name), parts))
            elif call.name in _ONLY_IN_DUCKDB:
                raise Unportable
        return tree.sql(self.name, copy=False)

    def _respelt(self, pattern: str) -> str:
        return _ESCAPE_SET_OR_END.sub(lambda found: self.end if found[0] == "$" else found[0], portable(pattern))


DUCKDB = Dialect(
    "duckdb",
    {
        "matches": "REGEXP_FULL_MATCH(:x, :y)",
        "without_spaces": "CASE WHEN PREFIX(:x, ' ') OR SUFFIX(:x, ' ') THEN TRIM(:x, ' ') ELSE :x END",
        "seconds": "EPOCH(:x)",
        "parse_seconds": "EPOCH(TRY_CAST(:x AS TIMESTAMP))",
        "has_match": "REGEXP_MATCHES(:x, :y)",
        "moment_text": "CAST(MAKE_TIMESTAMP(CAST(:x AS BIGINT) * 1000000) AS TEXT)",
        "months_later": "EPOCH(MAKE_TIMESTAMP(CAST(:x AS BIGINT) * 1000000) + TO_MONTHS(:y))",
        **_ONLY_IN_DUCKDB,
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
        "format_of": f"REGEXP_REPLACE({TRANSLATED}, '[^ -~]', 'x', 'g')",
        "seconds": "CAST(EXTRACT(EPOCH FROM :x) AS DOUBLE PRECISION)",
        "parse_seconds": "CAST(EXTRACT(EPOCH FROM CAST(:x AS TIMESTAMP)) AS DOUBLE PRECISION)",
        "has_match": "(:x ~ :y)",
        "as_capitals": 'UPPER(:x COLLATE "und-x-icu")',
        "moment_text": "TO_CHAR(TIMEZONE('UTC', TO_TIMESTAMP(:x)), 'YYYY-MM-DD HH24:MI:SS')",
        "months_later": """CAST(EXTRACT(EPOCH FROM
            TIMEZONE('UTC', TO_TIMESTAMP(:x)) + :y * INTERVAL '1 month') AS DOUBLE PRECISION)""",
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
        "has_match": "(REGEXP_INSTR(:x, CONCAT('(?-mx)', :y)) > 0)",
        # A sort looks only at the start of a long text.
        "as_key": "SHA2(:x, 256)",
        "moment_text": "LEFT(TIMESTAMPADD(SECOND, :x, CAST('1970-01-01' AS DATETIME)), 19)",
        "months_later": """(TIMESTAMPDIFF(SECOND, '1970-01-01',
            TIMESTAMPADD(MONTH, :y, TIMESTAMPADD(SECOND, :x, CAST('1970-01-01' AS DATETIME)))) * 1e0)""",
    },
    anchored=r"(?-mx)\A(?:{})\z",
    end=r"\z",
    # MariaDB works a named SELECT out anew at each use, unless it is recursive.
    opening="WITH RECURSIVE",
    table="{0} AS ({1} UNION ALL SELECT * FROM {0} WHERE FALSE)",
)
SQLITE = Dialect(
    "sqlite",
    {
        "as_text": "(CAST(:x AS TEXT) COLLATE BINARY)",
        "as_written": "CAST(:x AS REAL)",
        # SQLAlchemy replaces FLOOR with a slow one that fails on null.
        "round_down": "(0.0 - CEIL(0.0 - (:x)))",
        "without_case": "our_lower(:x)",
        "rewritten": "our_replace(:x, :y, :z)",
        "as_capitals": "our_upper(:x)",
        "ending": "our_right(:x, :y)",
        "lesser": "MIN(:x, :y)",
        "raised": "our_power(:x, :y)",
        "logarithm": "our_log(:x)",
        "moment_text": "DATETIME(:x, 'unixepoch')",
    },
)


def passing_nulls(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *values: None if None in values else function(*values)


def _months_later(seconds: float, months: int) -> float:
    moment = dt.datetime.fromtimestamp(seconds, dt.UTC)
    year, month = divmod(12 * moment.year + moment.month - 1 + months, 12)
    return moment.replace(year, month + 1, min(moment.day, calendar.monthrange(year, month + 1)[1])).timestamp()


def _rewritten(text: str, pattern: str, replacement: str) -> str:
    """Python's engine is the quicker on a short text, and can take quadratic time on a long one."""
    if len(text) <= _LONGEST_FOR_PYTHON:
        return re.sub(pattern, replacement, text)
    return str(compiled(pattern).sub(replacement.encode(), text.encode(errors="replace")).decode())


SQLITE_FUNCTIONS: Mapping[str, tuple[int, Callable[..., Any]]] = {
    "matches": (2, lambda text, pattern: matches(pattern, text)),
    "has_match": (2, lambda text, pattern: compiled(pattern).search(text.encode(errors="replace")) is not None),
    "format_of": (1, format_of),
    "parse_seconds": (1, lambda text: dt.datetime.fromisoformat(text).replace(tzinfo=dt.UTC).timestamp()),
    "months_later": (2, _months_later),
    "ceil": (1, lambda number: float(math.ceil(number))),
    "our_log": (1, math.log),
    "our_power": (2, math.pow),
    "our_lower": (1, str.lower),
    "our_upper": (1, str.upper),
    "our_right": (2, lambda text, count: text[-count:] if count else ""),
    "our_replace": (3, _rewritten),
}
"""With the number of arguments of each, none of which is null. One that SQLite has built in is not needed."""
