"""Lists of ids in SQL."""

from collections.abc import Collection

import sqlalchemy as sa

_MOST_PARAMETERS = 500


def among(column: sa.ColumnElement[int], numbers: Collection[int]) -> sa.ColumnElement[bool]:
    """Many are written out: PostgreSQL takes 65,535 parameters in a statement, and SQLite can take as few as 32,766."""
    if 0 < len(numbers) <= _MOST_PARAMETERS:
        return column.in_(list(numbers))
    listed = ",".join(str(int(each)) for each in numbers)
    return column.op("IN", is_comparison=True)(sa.literal_column(f"({listed})")) if listed else sa.false()
