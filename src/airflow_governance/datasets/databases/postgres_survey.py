"""The survey of a large table of PostgreSQL, which counts and draws by itself, so that few rows have to travel."""

from collections.abc import Mapping
from contextlib import closing
from dataclasses import replace
from typing import NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from airflow_governance.datasets.databases import ddl
from airflow_governance.datasets.databases.column_types import SqlType
from airflow_governance.datasets.databases.dataset import TableDataset
from airflow_governance.datasets.databases.rows import declared_type
from airflow_governance.datasets.dataset import Batches, Dataset
from airflow_governance.datasets.survey import Survey, SurveyedColumn, survey
from airflow_governance.model.schemas import Kind

_FEWEST_ROWS = 50_000
# By a row's place on disk, so that an unchanged table gives the same sample.
_LOT, _LOTS = "(hashtid(ctid) & 2147483647)", 2**31


class _Counts(NamedTuple):
    present: int
    filled: int
    odd: int
    """The values for which Arrow's type has no room, so that the column is read as text."""


def survey_in_postgres(dataset: Dataset, sample_size: int) -> Survey | None:
    """What a pass over all rows would give, but for the draw. None for any other dataset."""
    if not (isinstance(dataset, TableDataset) and dataset.is_read_by_copy and dataset.describe().kind is Kind.TABLE):
        return None
    types, connection, rows = dataset.reflected.types, dataset.reflection.connection, dataset.its_rows
    quoted = {name: ddl.quoted(connection, name) for name in types if _has_one_type(types[name])}
    with dataset.reflection.database.errors(f"read {dataset.name.name}"):
        if not quoted or not ddl.run(connection, f"SELECT 1 {rows} OFFSET {_FEWEST_ROWS} LIMIT 1").first():
            return None
        counting = ", ".join(_counting(quoted[name], types[name]) for name in quoted)
        total, figures = ddl.run(connection, f"SELECT count(*), ARRAY[{counting}] {rows}").one()
    counts = {name: _Counts(*each) for name, each in zip(quoted, figures, strict=True) if not _Counts(*each).odd}
    settled = _drawn(dataset, counts, sample_size) if counts else {}
    if rest := [name for name in types if name not in settled]:
        settled |= _by_name(dataset.unordered_batches_of(rest), sample_size)
    return Survey(total, tuple(settled[name] for name in types))


def _has_one_type(type_: SqlType) -> bool:
    """Whether Arrow's type for the column can be told without all of its values."""
    return isinstance(type_, sa.String | sa.Uuid) or not pa.types.is_null(declared_type(type_, "postgres"))


def _is_filled(column: str, type_: SqlType) -> str:
    if not isinstance(type_, sa.String):
        return f"{column} IS NOT NULL"
    # A cast would take the padding off a CHAR.
    return f"octet_length({column if isinstance(type_, sa.CHAR) else column + '::text'}) > 0"


def _counting(column: str, type_: SqlType) -> str:
    present, odd = f"count({column})", "0"
    filled = f"count(*) FILTER (WHERE {_is_filled(column, type_)})" if isinstance(type_, sa.String) else present
    if isinstance(type_, sa.Date | sa.DateTime):
        odd = f"count(*) FILTER (WHERE {column} < '0001-01-01' OR {column} >= '10000-01-01')"
    elif pa.types.is_decimal(declared_type(type_, "postgres")):
        odd = f"count(*) FILTER (WHERE {column} = 'NaN')"
    return f"ARRAY[{present}, {filled}, {odd}]"


def _drawn(dataset: TableDataset, counts: Mapping[str, _Counts], sample_size: int) -> dict[str, SurveyedColumn]:
    """Each column is drawn at a rate of its own, so that one that is nearly empty is seen too."""
    enough, connection, types = sample_size * 5 // 4 + 50, dataset.reflection.connection, dataset.reflected.types
    # Powers of two, so that columns that are about as full are drawn from the same rows.
    limits = {name: _LOTS >> max((each.filled // enough).bit_length() - 1, 0) for name, each in counts.items()}
    lowest = min(limits.values())
    values, drawing = {}, [f"{_LOT} < {lowest}"]
    for name, limit in limits.items():
        column = ddl.quoted(connection, name)
        values[name] = f"CASE WHEN {_LOT} < {limit} THEN {column} END"
        if limit > lowest:
            drawing.append(f"{_is_filled(column, types[name])} AND {_LOT} < {limit}")
    return {
        name: replace(column, filled=counts[name].filled, blanks=counts[name].present - counts[name].filled)
        for name, column in _by_name(dataset.copied(values, " OR ".join(drawing)), sample_size).items()
        # The rows of a foreign table may all have one place.
        if len(column.sample) == min(counts[name].filled, sample_size)
    }


def _by_name(batches: Batches, sample_size: int) -> dict[str, SurveyedColumn]:
    with closing(batches):
        return {column.name: column for column in survey(batches, sample_size).columns}
