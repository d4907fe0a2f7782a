"""One pass over a dataset that settles its schema, counts its rows and samples each column from end to end."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from airflow_governance.datasets.dataset import gathered, refuse_too_many_columns
from airflow_governance.datasets.numerals import DECIMAL_COMMAS, could_have_thousands
from airflow_governance.datasets.parallel import map_in_order
from airflow_governance.datasets.text import JSON
from airflow_governance.datasets.types import UNTYPED, blanks_as_nulls, common_type, convert, lossless_types

SAMPLE_SIZE = 2_000
_SAMPLE_BYTES = 64 * 2**20
"""A column of very large values gives fewer, unless more than the usual number were asked for."""


@dataclass(frozen=True)
class SurveyedColumn:
    name: str
    read_type: pa.DataType
    """The type that holds the values as the source gives them."""
    type: pa.DataType
    """The best type for them. For untyped text it can be narrower than `read_type`."""
    is_untyped: bool
    filled: int
    """How many rows have a value."""
    sample: pa.Array = field(repr=False)
    """A seeded, uniform sample of those values, so that a column that is nearly empty is seen too."""
    blanks: int = 0
    """How many of the other rows have an empty text, and not a null."""
    has_unclear_points: bool = False
    """Whether its 1.234 could as well be 1234. Then it stays text."""


@dataclass(frozen=True)
class Survey:
    rows: int
    columns: tuple[SurveyedColumn, ...]


@dataclass
class _Tally:
    """What is known of a column from some batches. Each value draws a lot, and the lowest lots are the sample."""

    type: pa.DataType
    is_untyped: bool
    filled: int
    lossless: list[pa.DataType] | None
    """None until a value is seen."""
    drawn: list[tuple[NDArray[np.float64], pa.Array]]
    """Lots and their values."""
    blanks: int
    has_decimal_commas: bool

    def absorb(self, other: "_Tally", sample_size: int) -> None:
        self.type = common_type(self.type, other.type)
        self.is_untyped |= other.is_untyped
        self.has_decimal_commas |= other.has_decimal_commas
        self.filled += other.filled
        self.blanks += other.blanks
        if other.lossless is not None:
            self.lossless = [type_ for type_ in other.lossless if self.lossless is None or type_ in self.lossless]
        self.drawn += other.drawn
        # A sample of all rows would otherwise be sorted again for each batch.
        count = sum(len(lots) for lots, _ in self.drawn)
        size = sum(values.get_total_buffer_size() for _, values in self.drawn) if sample_size <= SAMPLE_SIZE else 0
        most = min(sample_size, 1 + count * _SAMPLE_BYTES // size) if size else sample_size
        if count > most:
            self.drawn = [self._lowest(most, self.type)]

    def _lowest(self, count: int, type_: pa.DataType) -> tuple[NDArray[np.float64], pa.Array]:
        lots = np.concatenate([lots for lots, _ in self.drawn])
        lowest = np.argsort(lots, kind="stable")[:count]
        return lots[lowest], pa.concat_arrays([convert(values, type_) for _, values in self.drawn]).take(lowest)

    def settle(self, name: str) -> SurveyedColumn:
        read_type = pa.string() if pa.types.is_null(self.type) else self.type
        _, sample = self._lowest(self.filled, read_type)
        is_unclear = self.has_decimal_commas and could_have_thousands(sample)
        best_type = self.lossless[0] if self.lossless and not is_unclear else read_type
        return SurveyedColumn(name, read_type, best_type, self.is_untyped, self.filled, sample, self.blanks, is_unclear)


Tallied = tuple[int, dict[str, _Tally]]
"""The number of some rows, and what is known of each column from them."""


def survey(batches: Iterable[pa.RecordBatch], sample_size: int = SAMPLE_SIZE) -> Survey:
    return settled([tallied(batches, sample_size)], sample_size)


def tallied(batches: Iterable[pa.RecordBatch], sample_size: int, seed: int = 0) -> Tallied:
    """:param seed: Of the first batch. Those that follow take the next numbers."""
    return _together(map_in_order(partial(_tally_batch, sample_size), enumerate(gathered(batches), seed)), sample_size)


def settled(parts: Iterable[Tallied], sample_size: int) -> Survey:
    rows, tallies = _together(parts, sample_size)
    return Survey(rows, tuple(tally.settle(name) for name, tally in tallies.items()))


def _together(parts: Iterable[Tallied], sample_size: int) -> Tallied:
    rows, tallies = 0, dict[str, _Tally]()
    for count, of_part in parts:
        rows += count
        for name, tally in of_part.items():
            if name in tallies:
                tallies[name].absorb(tally, sample_size)
            else:
                tallies[name] = tally
        refuse_too_many_columns(len(tallies))
    return rows, tallies


def _tally_batch(sample_size: int, numbered: tuple[int, pa.RecordBatch]) -> Tallied:
    seed, batch = numbered
    lots = np.random.default_rng(seed).random(batch.num_rows)
    order = np.argsort(lots)
    tallies, has_decimal_commas = {}, batch.schema.metadata == DECIMAL_COMMAS
    for column, values in zip(batch.schema, batch.columns, strict=True):
        present = blanks_as_nulls(values).drop_null()
        is_untyped = column.metadata == UNTYPED
        lossless = None
        if len(present):
            lossless = lossless_types(present.storage if column.type == JSON else present) if is_untyped else []
        chosen = order[order < len(present)][:sample_size]
        drawn = [(lots[chosen], present.take(chosen))]
        blanks = len(values) - values.null_count - len(present)
        tallies[column.name] = _Tally(
            column.type, is_untyped, len(present), lossless, drawn, blanks, has_decimal_commas
        )
    return batch.num_rows, tallies
