"""Rows that frame a table and are not its data: units below the header, and totals at the end."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import re2

from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.files.storage import Place
from airflow_governance.datasets.numerals import CURRENCY_SIGNS, SPACE, bare_amounts
from airflow_governance.model.errors import GovernanceError

_UNIT = re2.compile(
    rf"k?[{CURRENCY_SIGNS}][kKmM]?|%|°[CF]?|(?:in |[kMT])?(?:USD|EUR|GBP|JPY|CHF|CAD|AUD|INR|CNY)"
    r"|(?:[kcmµd]?[gmlL]|mmol|t|lbs?|oz|ft|mi|m?s|sec|min|h|hrs?|[kM]?Wh?|[kM]?Hz|[hkM]?Pa|[kKMGT]B|bpm|ppm|mph|mmHg)"
    r"[23²³]?(?:/\pL{1,3}[23²³]?)?|(?i:years?|yrs?|months?|weeks?|days?|hours?|minutes|seconds|count|pcs|units?|percent)"
    r"|(?i:[ymd]{2,4}(?:[-/.][ymd]{2,4}){2})|[(\[][^\d()\[\]@]{1,15}[23]?[)\]]"
)
_NO_UNIT = ("", "-")
_NO_VALUE = re2.compile(r"(?i)[(\[](?:null|none|nan|n/?a|blank|empty|missing|unknown|not set|redacted|removed)[)\]]")
_TOTAL = re2.compile(
    r"(?i)(?:grand |overall )?(?:totals?|sum|summe|gesamt(?:summe|ergebnis)?|totaa?le?|somme|total g[eé]n[eé]ral):?"
)
_AMOUNT = re2.compile(rf"[^\pL\d]*\d(?:[\d.,']|{SPACE})*[^\pL\d]*")
_LEAST_ROWS = 2


def is_units_row(cells: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Whether it holds only units, and each stands above values that have digits."""
    units = {place: cell.strip() for place, cell in enumerate(cells) if cell.strip() not in _NO_UNIT}
    if not units or len(cells) < 2 or not all(map(_UNIT.fullmatch, units.values())):
        return False
    if all(map(_NO_VALUE.fullmatch, units.values())):
        return False
    columns = ([row[place] for row in below if place < len(row) and row[place].strip()] for place in units)
    return all(
        len(values) >= _LEAST_ROWS and 10 * sum(any(map(str.isdigit, value)) for value in values) >= 9 * len(values)
        for values in columns
    )


def could_be_totals(cells: Iterable[str | None]) -> bool:
    """Whether it is a word such as `Total`, and then only amounts."""
    filled = (text for cell in cells if (text := (cell or "").strip()))
    return bool(_TOTAL.fullmatch(next(filled, ""))) and all(map(_AMOUNT.fullmatch, filled))


def without_totals(
    place: Place, read: Callable[[], Batches], left_out: Callable[[], None], is_added_up: bool
) -> Batches:
    """All but a last row of totals. Only where there could be one is the file read again, to add it up.

    :param is_added_up: Whether an earlier pass has found that row to be the totals.
    """
    held, rows = None, 0
    with closing(read()) as batches:
        for batch in batches:
            rows += batch.num_rows
            if held is not None and batch.num_rows:
                yield held
                held = None
            if batch.num_rows and batch.num_columns > 1 and could_be_totals(each[-1].as_py() for each in batch.columns):
                batch, held = batch[:-1], batch.take([batch.num_rows - 1])
            yield batch
    if held is None:
        return
    if is_added_up:
        left_out()
        return
    sums = _which_add_up(held, read) if rows > _LEAST_ROWS else []
    has_gaps = rows > _LEAST_ROWS and any(values.null_count for values in held.columns)
    # In a row of data one number can be a sum by chance, as 3 is below 1 and 2.
    if any(sums) and (has_gaps or 2 * sum(sums) >= len(sums)):
        left_out()
    elif any(sums) or has_gaps:
        raise GovernanceError(
            f"The last row of {place} is labelled as totals, but holds {'few sums' if any(sums) else 'no sum'} of the "
            "rows above it. Remove it, or read it as data with File(all_rows=True) or --all-rows."
        )
    else:
        yield held


def _which_add_up(last: pa.RecordBatch, read: Callable[[], Batches]) -> list[bool]:
    """For each of its amounts but zeros, whether it is the sum of those above, with either decimal mark."""
    stated = _sums(last)
    above = sum((_sums(batch) for batch in read()), -stated)
    # A total can be rounded to cents, but that would make any two small numbers equal.
    tolerance = np.maximum(1e-6 * abs(stated), 0.011 * np.minimum(abs(stated), 1))
    is_sum = (stated != 0) & (abs(stated - above) <= tolerance)
    return [bool(each) for each in is_sum.any(axis=1)[stated.any(axis=1)]]


def _sums(batch: pa.RecordBatch) -> np.ndarray:
    return np.array([[_sum(texts, mark) for mark in ".,"] for texts in map(bare_amounts, batch.columns)])


def _sum(texts: pa.Array, decimal_mark: str) -> float:
    ungrouped = pc.replace_substring_regex(texts, f"[{'.,'.replace(decimal_mark, '')}']|{SPACE}", "")
    plain = pc.replace_substring(ungrouped, ",", ".")
    return float(pc.sum(plain.filter(pc.match_substring_regex(plain, r"^-?\d+(\.\d+)?$")).cast("double")).as_py() or 0)
