"""Measures columns. Each is first reduced to its distinct values with their counts, and all else is read from those."""

from collections.abc import Collection, Sequence
from functools import cache
from typing import Any

from sqlglot import exp

from airflow_governance.model.statistics import Lengths
from airflow_governance.quality.engine import Engine, Rows
from airflow_governance.quality.measures import Cell, Group, Measures, Numbers
from airflow_governance.quality.notations import Family
from airflow_governance.quality.patterns import LONGEST_FORMATTED
from airflow_governance.quality.readings import MAYBE_MISSING, SURELY_MISSING, Reading
from airflow_governance.quality.sql import Constant, Sql, union_all

LEAST_FREQUENT = 20
PERCENTILES = (5, 25, 50, 75, 95)
BINS = 20

_MOST_LISTED = 20
_LONGEST_LISTED = 100
_MOST_COLUMNS = 50

_GROUPED = """SELECT :col AS col, :text AS txt, :number AS num, n
    FROM (SELECT :value AS v, COUNT(*) AS n FROM :source GROUP BY 1) AS grouped WHERE v IS NOT NULL"""
_CELLS = """SELECT col, CASE WHEN characters(txt) <= :longest THEN txt END AS txt, characters(txt) AS len, num, n
    FROM (:groups) AS all_groups"""

# Each part gives rows of: its name, the column, a text, and five numbers.
_COUNTS = """
    SELECT 'counts' AS part, col, as_text(NULL) AS txt, SUM(n) AS a, COUNT(*) AS b,
        COUNT(CASE WHEN n = 1 THEN 1 END) AS c, SUM(CASE WHEN num IS NOT NULL THEN n ELSE 0 END) AS d, 0 AS e
    FROM our_cells GROUP BY col
    UNION ALL SELECT 'spelling', col, without_spaces(txt), SUM(n), COUNT(*), 0, 0, 0
    FROM our_cells WHERE characters(without_spaces(txt)) <= :longest_spelling AND without_spaces(txt) IN (:spellings)
    GROUP BY 2, 3
    UNION ALL SELECT 'frequent', col, txt, num, n, 0, 0, 0
    FROM (
        SELECT col, txt, num, n, ROW_NUMBER() OVER (PARTITION BY col ORDER BY n DESC, COALESCE(num, 0), txt) AS place
        FROM our_cells WHERE n >= :least AND COALESCE(len, 0) <= :longest
    ) AS common WHERE place <= :most
"""
_OF_TEXT = """
    SELECT 'lengths', col, NULL, MIN(len), MAX(len), SUM(len * n), SUM(n), 0
    FROM our_cells WHERE len IS NOT NULL GROUP BY col
    UNION ALL SELECT 'format', col, pattern, n, kinds, 0, 0, 0
    FROM (
        SELECT col, pattern, n, kinds, ROW_NUMBER() OVER (PARTITION BY col ORDER BY n DESC, pattern) AS place
        FROM (
            SELECT col, format_of(txt) AS pattern, SUM(n) AS n, COUNT(*) AS kinds
            FROM our_cells WHERE len <= :longest_formatted GROUP BY 1, 2
        ) AS patterns
    ) AS common WHERE place <= :most
"""
_SPREAD = """
    SELECT col, low, total, amount, fractions, times,
        CASE WHEN times = 0 AND high > low THEN 86400 * (round_down((high - low) / 86400 / :bins) + 1)
            WHEN fractions = 0 OR high = low THEN round_down((high - low) / :bins) + 1
            ELSE (high - low) / :bins END AS width
    FROM (
        SELECT col, MIN(num) AS low, MAX(num) AS high, SUM(n) AS total, SUM(num * n) AS amount,
            COUNT(CASE WHEN num <> round_down(num) THEN 1 END) AS fractions,
            COUNT(CASE WHEN num <> 86400 * round_down(num / 86400) THEN 1 END) AS times
        FROM our_cells WHERE num IS NOT NULL GROUP BY col
    ) AS totals
"""
_OF_NUMBERS = """
    SELECT 'numbers', col, NULL, total, amount, fractions, times, width FROM our_spread
"""
# Each bin is cut into slots. Only the slots in which a twentieth of the cells ends have to be sorted.
_SLOT = "round_down((num - low) / width * :slots)"
_ENDS_A_TWENTIETH = "(upto = n OR round_down(20e0 * upto / total) > round_down(20e0 * (upto - n) / total))"
_SLOTS = f"""
    SELECT col, slot, n, total, SUM(n) OVER (PARTITION BY col ORDER BY slot ROWS UNBOUNDED PRECEDING) AS upto
    FROM (
        SELECT col, {_SLOT} AS slot, SUM(n) AS n, MIN(total) AS total
        FROM our_cells JOIN our_spread USING (col) WHERE num IS NOT NULL GROUP BY 1, 2
    ) AS counted
"""
_OF_SIZES = f"""
    SELECT 'bin', col, NULL, round_down(slot / :slots), SUM(n), 0, 0, 0 FROM our_slots GROUP BY 2, 4
    UNION ALL SELECT 'rank', col, txt, num, upto, 0, 0, 0
    FROM (
        SELECT col, txt, num, n, total,
            below + SUM(n) OVER (PARTITION BY col, slot ORDER BY num, txt ROWS UNBOUNDED PRECEDING) AS upto
        FROM (SELECT col, txt, num, n, {_SLOT} AS slot FROM our_cells JOIN our_spread USING (col)) AS placed
        JOIN (SELECT col, slot, total, upto - n AS below FROM our_slots WHERE {_ENDS_A_TWENTIETH}) AS chosen
            USING (col, slot)
    ) AS ranked WHERE {_ENDS_A_TWENTIETH}
"""
_CONSTANTS = {
    "spellings": [*SURELY_MISSING, *MAYBE_MISSING],
    "longest_spelling": max(map(len, SURELY_MISSING + MAYBE_MISSING)),
    "least": LEAST_FREQUENT,
    "most": _MOST_LISTED,
    "longest": _LONGEST_LISTED,
    "longest_formatted": LONGEST_FORMATTED,
    "bins": BINS,
    "slots": 64,
}


def measure(engine: Engine, readings: Sequence[Reading], unranked: Collection[str]) -> list[Measures]:
    """:param unranked: The columns whose quantiles and histogram are of no use. They take a sort."""
    measures = [Measures(reading, engine.rows) for reading in readings]
    filled = [each for each in measures if each.reading.surveyed.filled]
    size = max(1, min(_MOST_COLUMNS, engine.cells_at_once // max(engine.rows, 1)))
    for group in (filled[start : start + size] for start in range(0, len(filled), size)):
        rows = _run(engine, [each.reading for each in group], unranked)
        # A column's bins and ranks are added to its numbers, so those come first.
        for part, col, *row in sorted(rows, key=lambda row: row[0] != "numbers"):
            _note(group[col], part, *row)
    for each in measures:
        each.formats.sort(key=lambda format_: (-format_.cells, format_.text))
    return measures


def _run(engine: Engine, readings: Sequence[Reading], unranked: Collection[str]) -> Rows:
    value, source = exp.column("v"), exp.to_identifier(engine.narrowed([each.name for each in readings]))
    groups = [
        Sql(_GROUPED, source=source, col=col, value=each.value, text=each.text(value), number=each.number(value))
        for col, each in enumerate(readings)
    ]
    numeric = [each.name for each in readings if each.family in (Family.NUMBER, Family.MOMENT)]
    needs = {
        _COUNTS: True,
        _OF_TEXT: any(each.stored_as is Family.TEXT for each in readings),
        _OF_NUMBERS: bool(numeric),
        _OF_SIZES: any(name not in unranked for name in numeric),
    }
    select = _constant(" UNION ALL ".join(part for part, is_needed in needs.items() if is_needed))
    cells = Sql(_CELLS, groups=union_all(groups), longest=_LONGEST_LISTED)
    return engine.run(select, our_cells=cells, our_spread=_constant(_SPREAD), our_slots=_constant(_SLOTS))


@cache
def _constant(template: str) -> Constant:
    return Constant(template, **_CONSTANTS)


def _note(measures: Measures, part: str, text: Any, a: Any, b: Any, c: Any, d: Any, e: Any) -> None:
    numbers = measures.numbers
    match part:
        case "counts":
            measures.filled, measures.distinct, measures.unique, measures.parsed = map(int, (a, b, c, d))
        case "spelling":
            measures.spellings.append(Group(text, int(a), int(b)))
        case "frequent":
            measures.frequent.append((Cell(text, a if a is None else float(a)), int(b)))
        case "lengths":
            measures.lengths = Lengths(int(a), int(b), round(int(c) / int(d), 2))
        case "format":
            measures.formats.append(Group(text, int(a), int(b)))
        case "numbers" if measures.reading.family is not Family.FLAG:
            measures.numbers = Numbers(int(a), float(b), are_whole=not c, are_days=not d, bin_width=float(e))
        case "bin" if numbers:
            # The greatest value lies on the end of the last bin.
            index = min(int(a), BINS - 1)
            numbers.bins[index] = numbers.bins.get(index, 0) + int(b)
        case "rank" if numbers:
            numbers.ranked.append((int(b), Cell(text, float(a))))
