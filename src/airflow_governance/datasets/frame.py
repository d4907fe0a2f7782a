"""A pandas DataFrame as a dataset, and the way back. pandas itself is imported only where there is a frame."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from airflow_governance.datasets.databases.rows import to_array
from airflow_governance.datasets.dataset import BATCH_BYTES, Batches, Dataset, distinct_names
from airflow_governance.datasets.objects import is_seen_whole, plain
from airflow_governance.datasets.text import JSON, map_leaves
from airflow_governance.datasets.types import plain_type
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import DatasetName
from airflow_governance.model.schemas import Column, Description, Kind

if TYPE_CHECKING:
    import pandas as pd

NAMESPACE = "dataframe"
_MOST_BATCH_ROWS = 2**16


@dataclass(frozen=True)
class Origin:
    """The dataset that a frame's rows were read from."""

    name: DatasetName
    columns: tuple[str, ...]
    known_as: tuple[DatasetName, ...]
    """All that a rule for it may name."""


class FrameDataset(Dataset):
    """The levels of an index are columns too, since an index is as likely to be of emails as of numbers."""

    is_whole, schema = True, ""

    def __init__(self, frame: pd.DataFrame, name: str | None, origin: Origin | None = None) -> None:
        import pandas as pd

        if not isinstance(frame, pd.DataFrame):
            raise UsageError(f"Expected a pandas DataFrame, not this {type(frame).__name__}.")
        self._frame, self.origin, self.is_remembered = frame, origin, name is not None
        index = frame.index
        only_counts_rows = index.names == [None] and pd.api.types.is_integer_dtype(index.dtype) and _is_small(index)
        levels = [] if only_counts_rows else [index.get_level_values(each) for each in range(index.nlevels)]
        self._levels = distinct_names([*map(_spelt, frame.columns), *(_spelt(each.name, "index") for each in levels)])
        self._parts = dict(zip(self._levels, [*(each for _, each in frame.items()), *levels], strict=True))
        self._levels = self._levels[len(frame.columns) :]
        outline = repr((origin and origin.name, [(key, str(each.dtype)) for key, each in self._parts.items()]))
        self.table = name or f"frame_{hashlib.sha256(outline.encode(errors='replace')).hexdigest()[:12]}"
        self.name = self.location = DatasetName(NAMESPACE, self.table)

    def describe(self) -> Description:
        columns = tuple(Column(field.name, str(field.type)) for field in self._rows.schema)
        return Description(self.name, Kind.FRAME, None, columns)

    def batches(self) -> Batches:
        rows = self._rows
        yield pa.RecordBatch.from_pylist([], rows.schema)
        yield from rows.to_batches(min(1 + BATCH_BYTES * rows.num_rows // max(rows.nbytes, 1), _MOST_BATCH_ROWS))

    def rebuilt(self, table: pa.Table, positions: np.typing.NDArray[Any], unchanged: Collection[str]) -> pd.DataFrame:
        """The table in the frame's own shape.

        :param positions: Which of the frame's rows the table has.
        :param unchanged: The columns that are taken from the frame itself, and so keep their dtypes.
        """
        import pandas as pd

        def column(name: str) -> Any:
            if name not in unchanged or _has_opaque_objects(self._parts[name]):
                return as_series(table[name], decodes_json=True)
            series = pd.Series(self._parts[name]).iloc[positions].reset_index(drop=True)
            return _without_hidden_values(series, is_cut=len(positions) < len(self._frame))

        names = list(self._parts)
        places = [place for place in range(len(self._frame.columns)) if names[place] in table.column_names]
        frame = pd.DataFrame({place: column(names[place]) for place in places}, index=range(table.num_rows))
        frame.columns = _used_labels(self._frame.columns[places])
        labels = dict(zip(self._levels, self._frame.index.names, strict=False))
        if levels := [column(name).rename(label) for name, label in labels.items() if name in table.column_names]:
            frame.index = pd.MultiIndex.from_arrays(levels) if len(levels) > 1 else pd.Index(levels[0])
        elif not self._levels:
            frame.index = self._frame.index[positions] if len(positions) < len(self._frame) else self._frame.index
        return frame

    @cached_property
    def _rows(self) -> pa.Table:
        try:
            return pa.table({name: _as_array(values) for name, values in self._parts.items()})
        except UnicodeEncodeError:
            raise UsageError("The frame holds text that is not valid Unicode. Read it in its own encoding.") from None


def as_series(values: pa.ChunkedArray, decodes_json: bool = False) -> pd.Series:
    """Integers and booleans with nulls stay what they are, which under pandas' defaults they don't."""
    import pandas as pd

    if values.type == JSON:
        texts = values.cast(pa.string())
        if decodes_json:
            return pd.Series([each and json.loads(each) for each in texts.to_pylist()], dtype=object)
        values = texts
    if pa.types.is_nested(values.type):
        return pd.Series(values.to_pylist(), dtype=object)
    if values.null_count and (pa.types.is_integer(values.type) or pa.types.is_boolean(values.type)):
        return pd.Series(pd.arrays.ArrowExtensionArray(values)).convert_dtypes(dtype_backend="numpy_nullable")
    series: pd.Series = values.to_pandas()
    return series


def _is_small(index: pd.Index) -> bool:
    """Row numbers that a filter or a sort left behind, and not six or more digits that could be someone's."""
    import pandas as pd

    numbers = index.dropna()
    return isinstance(index, pd.RangeIndex) or bool((abs(numbers) < max(100_000, 100 * len(index))).all())


def _used_labels(labels: pd.Index) -> pd.Index:
    """After a pivot, those of columns that are gone are values of the data."""
    import pandas as pd

    if isinstance(labels, pd.MultiIndex):
        return pd.MultiIndex.from_arrays([_used_labels(labels.get_level_values(n)) for n in range(labels.nlevels)])
    return labels.remove_unused_categories() if isinstance(labels, pd.CategoricalIndex) else labels


def _has_opaque_objects(values: pd.Series | pd.Index) -> bool:
    import pandas as pd

    held = values.dtype.categories if isinstance(values.dtype, pd.CategoricalDtype) else values
    return pd.api.types.is_object_dtype(held.dtype) and not all(map(is_seen_whole, held))


def _spelt(label: object, unnamed: str = "") -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else unnamed if label is None else str(label)


def _as_array(values: pd.Series | pd.Index) -> pa.Array | pa.ChunkedArray:
    import pandas as pd

    if not pd.api.types.is_object_dtype(values.dtype):
        with suppress(pa.ArrowException, TypeError):
            array = pa.array(values, from_pandas=True)
            if not isinstance(array.type, pa.ExtensionType):
                return array.cast(map_leaves(array.type, plain_type))
    missing = pd.isna(values).tolist()
    return to_array([None if is_missing else plain(each) for each, is_missing in zip(values, missing, strict=True)])


def _without_hidden_values(series: pd.Series, is_cut: bool) -> pd.Series:
    """A dtype can hold values that no row has, and that no one has therefore looked at."""
    import pandas as pd

    dtype = series.dtype
    if isinstance(dtype, pd.CategoricalDtype) and (is_cut or pd.api.types.is_string_dtype(dtype.categories.dtype)):
        return series.cat.remove_unused_categories()
    if isinstance(dtype, pd.ArrowDtype) and pa.types.is_dictionary(dtype.pyarrow_dtype):
        return series.astype(pd.ArrowDtype(dtype.pyarrow_dtype.value_type)).astype(dtype)
    return series
