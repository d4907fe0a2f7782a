"""Whether the first row of a CSV file holds column names or data."""

from collections.abc import Sequence

from airflow_governance.classify.strays import scrub
from airflow_governance.model.findings import FirstRow


def judge_first_row(first: Sequence[str], below: Sequence[Sequence[str]]) -> FirstRow:
    return FirstRow.VALUES if any(scrub(cell) != cell for cell in first) else FirstRow.PROBABLY_NAMES
