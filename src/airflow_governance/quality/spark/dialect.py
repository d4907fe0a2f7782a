"""What Spark calls the functions that our SQL uses."""

import re
from itertools import islice

from sqlglot import exp

from airflow_governance.quality.dialects import TRANSLATED, Dialect
from airflow_governance.quality.patterns import Unportable, portable
from airflow_governance.quality.spark.borrowing import RESULTS, borrow

# FLOOR gives a BIGINT, and a double this large is whole already.
_FLOOR = "IF(ABS({0}) < 5e15, CAST(FLOOR({0}) AS DOUBLE), {0})"
# Where IN with a subquery should be null, Spark makes it false.
_AMONG = "IF(:x IS NULL, NULL, :x IN (SELECT EXPLODE(FROM_JSON(:y, 'ARRAY<{}>'))))"
_MOST_REPEATED_NODES = 20
_SET = re.compile(r"\\.|\[\^?(\]?(?:\\.|[^\]\\])*+)\]?", re.DOTALL)
# Java follows a repeated group by recursion, which a long text overflows, and can backtrack without end.
_REPEATED_GROUP = re.compile(r"\)(?:[*+]|\{\d+,\})")


class _SparkDialect(Dialect):
    def render(self, tree: exp.Expr) -> str:
        for call in list(tree.find_all(exp.Anonymous)):
            if call.name in ("matches", "has_match") and _suits_java(call.expressions[1].name):
                continue
            if call.name in RESULTS:
                borrow(call)
            elif call.name == "round_down" and next(islice(call.walk(), _MOST_REPEATED_NODES, None), None):
                call.set("this", "round_down_once")
            elif call.name == "rewritten" and call.expressions[2].is_string:
                replacement = call.expressions[2]
                replacement.set("this", re.sub(r"\\(\d)|([$\d])", _as_java_replacement, replacement.name))
        for window in tree.find_all(exp.Window):
            if isinstance(window.this, exp.RowNumber) and not window.args.get("order"):
                window.set("order", exp.Order(expressions=[exp.true()]))
        return super().render(tree)


def _as_java_replacement(found: re.Match[str]) -> str:
    return f"${found[1]}" if found[1] else f"\\{found[2]}"


def _suits_java(pattern: str) -> bool:
    try:
        portable(pattern)
    except Unportable:
        return False
    # In a set, Java takes `[` and `&&` for operations on sets.
    sets = (re.sub(r"\\.", "", members) for members in _SET.findall(pattern))
    return not _REPEATED_GROUP.search(pattern) and not any("[" in each or "&&" in each for each in sets)


SPARK = _SparkDialect(
    "spark",
    {
        "as_text": "CAST(:x AS STRING)",
        # A 32-bit float has become the double that it is written as before Spark gets it.
        "as_written": "CAST(:x AS DOUBLE)",
        "round_down": _FLOOR.format(":x"),
        # This is slower to run, but floors within floors would triple the SQL at each level.
        "round_down_once": f"ELEMENT_AT(TRANSFORM(ARRAY(:x), it -> {_FLOOR.format('it')}), 1)",
        "without_spaces": "TRIM(:x)",
        "matches": "(:x RLIKE :y)",
        "has_match": "(:x RLIKE :y)",
        "format_of": f"REGEXP_REPLACE({TRANSLATED}, '[^ -~]', 'x')",
        "seconds": "CAST(CAST(:x AS TIMESTAMP_LTZ) AS DOUBLE)",
        "parse_seconds": "CAST(TRY_CAST(:x AS TIMESTAMP_LTZ) AS DOUBLE)",
        "moment_text": "CAST(TIMESTAMP_SECONDS(CAST(:x AS BIGINT)) AS STRING)",
        "months_later": "CAST(TIMESTAMP_SECONDS(CAST(:x AS BIGINT)) + MAKE_YM_INTERVAL(0, :y) AS DOUBLE)",
        "among_texts": _AMONG.format("STRING"),
        "among_numbers": _AMONG.format("DOUBLE"),
        "MAKE_TIMESTAMP": "TIMESTAMP_MICROS(:x)",
        "UNNEST": "EXPLODE(:x)",
        "LEN": "ARRAY_SIZE(:x)",
        "LIST_CONTAINS": "ARRAY_CONTAINS(:x, :y)",
        "LIST_COUNT": "ARRAY_SIZE(ARRAY_COMPACT(:x))",
        "LIST_UNIQUE": "ARRAY_SIZE(ARRAY_DISTINCT(ARRAY_COMPACT(:x)))",
    },
    anchored=r"\A(?:{})\z",
    end=r"\z",
)
