"""Counting repeated values, which is the costliest of the checks."""

from collections.abc import Sequence

import numpy as np

from airflow_governance.quality.contracts.checks.rules import Measure
from airflow_governance.quality.contracts.data.fields import Field
from airflow_governance.quality.contracts.data.relations import DuckDbSelect, Relation, duckdb_errors
from airflow_governance.quality.engine import SelectEngine
from airflow_governance.quality.sql import Fragment, Sql, all_of, call

_MOST_HASHES, _MOST_SUSPECTS = 50_000_000, 100_000
_GROUPS = "(SELECT COUNT(*) FROM (SELECT 1 AS one FROM source WHERE :chosen GROUP BY :keys) AS each_value)"


def repeats(relation: Relation, fields: Sequence[Field], counts_nulls: bool = False) -> Measure:
    """The rows beyond the first of each value. A row with a null has no value, and so repeats none."""
    engine, keys, has_value = relation.engine, [each.key for each in fields], filled(fields)
    failing = Sql(":filled AND COUNT(*) OVER (PARTITION BY :keys) > 1", filled=has_value, keys=keys)
    if counts_nulls:
        failing = Sql("NOT (:filled) OR (:repeated)", filled=has_value, repeated=failing)

    def among(chosen: Fragment, is_grouped: bool = len(keys) > 1) -> Sql:
        different = Sql(_GROUPS if is_grouped else "COUNT(DISTINCT :keys)", chosen=chosen, keys=keys)
        counted = "CASE WHEN (:chosen) OR NOT (:filled) THEN 1 END" if counts_nulls else "CASE WHEN :chosen THEN 1 END"
        counted = "*" if counts_nulls and chosen is has_value else counted
        return Sql(f"COUNT({counted}) - :different", chosen=chosen, filled=has_value, different=different)

    chosen = _suspects(engine, keys, has_value) if isinstance(engine, DuckDbSelect) else has_value
    # Beside a COUNT(DISTINCT), Spark would carry every other aggregate of the scan along with each value.
    count = among(chosen, True) if isinstance(engine, SelectEngine) else among(chosen)
    return Measure(relation, count, failing, is_aggregate=True, shown=among(has_value))


def filled(fields: Sequence[Field]) -> Fragment:
    return all_of([each.sql(":value IS NOT NULL") for each in fields])


def _suspects(engine: DuckDbSelect, keys: Sequence[Fragment], has_value: Fragment) -> Fragment:
    """A condition that every repeated row meets. Sorting hashes takes a quarter of the time of grouping all values."""
    digest = call("HASH", *keys)
    select = Sql("SELECT :x AS h FROM source WHERE :filled LIMIT :most", x=digest, filled=has_value, most=_MOST_HASHES)
    with duckdb_errors():
        hashes = engine.connection.sql(engine.statement(select)[0]).fetchnumpy()["h"]
    hashes.sort()
    repeated = np.unique(hashes[1:][hashes[1:] == hashes[:-1]])
    if len(hashes) == _MOST_HASHES or len(repeated) > _MOST_SUSPECTS:
        return has_value
    if not len(repeated):
        return Sql("FALSE")
    listed = call("UNNEST", call("FROM_JSON", str(repeated.tolist()), '["UBIGINT"]'))
    return Sql(":filled AND :x IN (SELECT :listed)", filled=has_value, x=digest, listed=listed)
