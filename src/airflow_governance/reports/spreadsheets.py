"""A spreadsheet runs a cell that looks like a formula. With an apostrophe before it, it stays text."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.datasets.text import as_text, joined

# A sign before nothing but digits and marks starts a number or a phone number, which calls nothing.
_FORMULA = r"^\s*(?:[=@]|[+-][-+0-9eE .,()/%]*[^-+0-9eE .,()/%])"


def as_cell(text: str) -> str:
    return f"'{text}" if re.match(_FORMULA, text) else text


def as_cells(values: pa.Array) -> pa.Array:
    """The values as text."""
    texts = as_text(values)
    return pc.if_else(pc.match_substring_regex(texts, _FORMULA), joined("'", texts), texts)
