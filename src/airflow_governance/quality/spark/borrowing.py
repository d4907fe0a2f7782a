"""Functions that Spark lacks, or could read in another way. A DuckDB on each executor works them out."""

from functools import cache, partial

import duckdb
import pyarrow as pa
from sqlglot import exp

from airflow_governance.quality.dialects import DUCKDB
from airflow_governance.quality.sql import call

_TYPES = {"flag": pa.bool_(), "text": pa.string(), "texts": pa.list_(pa.string())}
RESULTS = {
    **dict.fromkeys(("matches", "has_match", "JSON_VALID"), "flag"),
    **dict.fromkeys(("number_text", "JSON_TYPE", "JSON_EXTRACT", "JSON_EXTRACT_STRING", "JSON_MERGE_PATCH"), "text"),
    "JSON_KEYS": "texts",
}
"""What each gives. All arguments but one are literals."""
_WILDCARDS = ("$[*]", "$.*")


def borrow(function: exp.Anonymous) -> None:
    """It becomes a call with that one argument, and with DuckDB's SQL for the function of `x`."""
    arguments = function.expressions
    value = next((each for each in arguments if not each.is_string), arguments[0])
    of_x = call(function.name, *(exp.column("x") if each is value else each for each in arguments))
    is_list = function.name == "JSON_EXTRACT" and arguments[1].name in _WILDCARDS
    function.set("this", f"duckdb_{'texts' if is_list else RESULTS[function.name]}")
    function.set("expressions", [value, exp.convert(DUCKDB.render(exp.Paren(this=of_x)))])


def _worked_out(type_: pa.DataType, values: pa.Array, sql: pa.Array) -> pa.Array:
    """On an executor."""
    if not len(values):
        return pa.array([], type_)
    results = _database().from_arrow(pa.table({"x": values})).project(sql[0].as_py())
    return results.to_arrow_table()[0].combine_chunks().cast(type_)


@cache
def _database() -> duckdb.DuckDBPyConnection:
    return duckdb.connect(config={"threads": 1, "enable_external_access": False, "autoload_known_extensions": False})


FUNCTIONS = {f"duckdb_{name}": (partial(_worked_out, type_), type_) for name, type_ in _TYPES.items()}
