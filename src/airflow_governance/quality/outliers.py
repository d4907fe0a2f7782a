"""Outliers lie beyond a wide gap. Fences around the quartiles would flag the long tail of every price and count."""

import math

from airflow_governance.quality.measures import Numbers
from airflow_governance.quality.sql import Sql, any_of

_WIDER = 5
"""How many times as wide a gap is as all that lies before it, from the far 5th percentile on."""

# The SQL finds its own bounds, so no value of the data is in it, or in the database's log.
_RANKED = "(SELECT :x FROM source WHERE :x IS NOT NULL ORDER BY 1 LIMIT 1 OFFSET :skipped)"
_ABOVE_A_GAP = """:x >= (
    SELECT MIN(x) FROM (
        SELECT x, LAG(x) OVER (ORDER BY x) AS below FROM (SELECT :x AS x FROM source WHERE :x >= :high) AS tail
    ) AS steps WHERE x - below > :wider * (below - :low)
)"""


def beyond_a_gap(number: Sql, numbers: Numbers) -> tuple[Sql, int | None]:
    """The condition, and 0 if the statistics show that no cell can meet it."""
    least, low, high, most = (numbers.percentile(percent).number or 0 for percent in (0, 5, 95, 100))
    skipped_low, skipped_high = (math.ceil(percent * numbers.cells / 100) - 1 for percent in (5, 95))
    last = numbers.cells - 1
    sides = []
    if most - high > _WIDER * (high - low) > 0:
        sides.append(_above_a_gap(number, skipped_low, skipped_high))
    if low - least > _WIDER * (high - low) > 0:
        sides.append(_above_a_gap(Sql("(0 - :x)", x=number), last - skipped_high, last - skipped_low))
    return any_of(sides), None if sides else 0


def _above_a_gap(x: Sql, skipped_low: int, skipped_high: int) -> Sql:
    low, high = (Sql(_RANKED, x=x, skipped=skipped) for skipped in (skipped_low, skipped_high))
    return Sql(_ABOVE_A_GAP, x=x, low=low, high=high, wider=_WIDER)
