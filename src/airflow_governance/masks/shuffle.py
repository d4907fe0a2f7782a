"""Real values, in other rows."""

import secrets
from typing import Annotated, Self

import numpy as np
import pyarrow as pa
from pydantic import BeforeValidator, Field

from airflow_governance.datasets.text import as_text
from airflow_governance.masks.arrays import missing_in
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform


class Shuffle(Mask):
    """Moves each value to another row. A value with no other to change places with becomes null."""

    name = "shuffle"
    keeps = ("type", "values")

    within: Annotated[tuple[str, ...], BeforeValidator(lambda names: [names] if isinstance(names, str) else names)] = (
        Field(default=(), strict=False, description="Columns. A value moves only among the rows that agree in them.")
    )
    window: int = Field(
        default=100_000, ge=2, le=1_000_000, description="How many rows in a run are shuffled among themselves."
    )

    @property
    def reads(self) -> tuple[str, ...]:
        return self.within

    def reading(self, columns: tuple[str, ...]) -> Self:
        return self.model_copy(update={"within": columns})

    @property
    def rows_at_once(self) -> int:
        return self.window

    @property
    def disclosure(self) -> float:
        return len(self.within) + 1 / self.window

    def bind(self, subkeys: Subkeys) -> Transform:
        return self._shuffle

    def _shuffle(self, values: pa.Array, *within: pa.Array) -> pa.Array:
        """The rows of each group are put in a random ring, and each takes the value of the next."""
        rows = np.flatnonzero(~missing_in(values))
        rows = rows[np.argsort(np.frombuffer(secrets.token_bytes(8 * len(rows)), np.uint64))]
        # The rows that are left over join the last window, since a few would hide little among themselves.
        windows = np.minimum(np.arange(len(values)) // self.window, max(len(values) // self.window - 1, 0))
        codes = (as_text(each).dictionary_encode(null_encoding="encode").indices.to_numpy() for each in within)
        groups = np.stack([windows, *codes])
        rows = rows[np.lexsort(groups[:, rows])]
        sources = np.full(len(values), -1)
        if len(rows):
            firsts = np.flatnonzero(np.diff(groups[:, rows], prepend=-1).any(axis=0))
            sources[rows] = np.roll(rows, -1)
            sources[rows[np.append(firsts[1:], len(rows)) - 1]] = rows[firsts]
        return values.take(pa.array(sources, mask=(sources < 0) | (sources == np.arange(len(values)))))
