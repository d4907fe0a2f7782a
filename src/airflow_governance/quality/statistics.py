"""Measures columns. Each is first reduced to its distinct values with their counts, and all else is read from those."""

from collections.abc import Iterator, Sequence
from typing import Any

from sqlglot import exp

from airflow_governance.model.statistics import Lengths
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.measures import Cell, Group, Measures, Numbers
from airflow_governance.quality.patterns import LONGEST_FORMATTED
from airflow_governance.quality.readings import MAYBE_MISSING, SURELY_MISSING, Family, Reading
from airflow_governance.quality.sql import Sql, union_all

LEAST_FREQUENT = 20
PERCENTILES = (5, 25, 50, 75, 95)
BINS = 20

_MOST_LISTED = 20
_LONGEST_LISTED = 100
# Small columns share a statement, which costs more than their rows do. Large ones don't, so that memory stays low.
_MOST_COLUMNS, _MOST_CELLS = 50, 500_000

_CELLS = """SELECT :col AS col, :text AS txt, :number AS num, n
    FROM (SELECT :value AS v, COUNT(*) AS n FROM source GROUP BY 1) AS grouped WHERE v IS NOT NULL"""

# Each part gives rows of: its name, the column, a text, and five numbers.
_COUNTS = """
    SELECT 'counts' AS part, col, as_text(NULL) AS txt, SUM(n) AS a, COUNT(*) AS b,
        COUNT(CASE WHEN n = 1 THEN 1 END) AS c, SUM(CASE WHEN num IS NOT NULL THEN n ELSE 0 END) AS d, 0 AS e
    FROM cells GROUP BY col
    UNION ALL SELECT 'spelling', col, without_spaces(txt), SUM(n), COUNT(*), 0, 0, 0
    FROM cells WHERE characters(txt) <= :longest AND without_spaces(txt) IN (:spellings) GROUP BY 2, 3
    UNION ALL SELECT 'frequent', col, txt, num, n, 0, 0, 0
    FROM (
        SELECT col, txt, num, n, ROW_NUMBER() OVER (PARTITION BY col ORDER BY n DESC, COALESCE(num, 0), txt) AS place
        FROM cells WHERE n >= :least AND COALESCE(characters(txt), 0) <= :longest
    ) AS common WHERE place <= :most
"""
_OF_TEXT = """
    SELECT 'lengths', col, NULL, MIN(characters(txt)), MAX(characters(txt)), SUM(characters(txt) * n), SUM(n), 0
    FROM cells WHERE txt IS NOT NULL GROUP BY col
    UNION ALL SELECT 'format', col, pattern, n, kinds, 0, 0, 0
    FROM (
        SELECT col, pattern, n, kinds, ROW_NUMBER() OVER (PARTITION BY col ORDER BY n DESC, pattern) AS place
        FROM (
            SELECT col, format_of(txt) AS pattern, SUM(n) AS n, COUNT(*) AS kinds
            FROM cells WHERE characters(txt) <= :longest_formatted GROUP BY 1, 2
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
        FROM cells WHERE num IS NOT NULL GROUP BY col
    ) AS totals
"""
_OF_NUMBERS = """
    SELECT 'numbers', col, NULL, total, amount, fractions, times, width FROM spread
    UNION ALL SELECT 'bin', cells.col, NULL, round_down((num - low) / width), SUM(n), 0, 0, 0
    FROM cells JOIN spread ON cells.col = spread.col WHERE num IS NOT NULL GROUP BY 2, 4
    UNION ALL SELECT 'rank', ranked.col, txt, num, upto, 0, 0, 0
    FROM (
        SELECT col, txt, num, n, SUM(n) OVER (PARTITION BY col ORDER BY num, txt ROWS UNBOUNDED PRECEDING) AS upto
        FROM cells WHERE num IS NOT NULL
    ) AS ranked JOIN spread ON ranked.col = spread.col
    WHERE upto = n OR round_down(20e0 * upto / total) > round_down(20e0 * (upto - n) / total)
"""
_CONSTANTS = {
    "spellings": [*SURELY_MISSING, *MAYBE_MISSING],
    "least": LEAST_FREQUENT,
    "most": _MOST_LISTED,
    "longest": _LONGEST_LISTED,
    "longest_formatted": LONGEST_FORMATTED,
    "bins": BINS,
}


def measure(engine: Engine, readings: Sequence[Reading]) -> list[Measures]:
    measures = [Measures(reading, engine.rows) for reading in readings]
    for group in _groups([each for each in measures if each.reading.surveyed.filled], engine.rows):
        # A column's bins and ranks are added to its numbers, so those come first.
        for part, col, *row in sorted(engine.run(_statement(group)), key=lambda row: row[0] != "numbers"):
            _note(group[col], part, *row)
    for each in measures:
        each.formats.sort(key=lambda format_: (-format_.cells, format_.text))
    return measures


def _groups(measures: list[Measures], rows: int) -> Iterator[list[Measures]]:
    size = max(1, min(_MOST_COLUMNS, _MOST_CELLS // max(rows, 1)))
    return (measures[start : start + size] for start in range(0, len(measures), size))


def _statement(group: Sequence[Measures]) -> Sql:
    readings, grouped = [each.reading for each in group], exp.column("v")
    cells = [
        Sql(_CELLS, col=col, value=each.value, text=each.text(grouped), number=each.number(grouped))
        for col, each in enumerate(readings)
    ]
    tables, parts = ["cells AS (:cells)"], [_COUNTS]
    if any(each.stored_as is Family.TEXT for each in readings):
        parts.append(_OF_TEXT)
    if any(each.family in (Family.NUMBER, Family.MOMENT) for each in readings):
        tables.append(f"spread AS ({_SPREAD})")
        parts.append(_OF_NUMBERS)
    return Sql(f"WITH {', '.join(tables)} {' UNION ALL '.join(parts)}", cells=union_all(cells), **_CONSTANTS)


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
