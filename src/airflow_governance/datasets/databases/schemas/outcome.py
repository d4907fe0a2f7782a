"""What a table's plan means for the definition of its copy."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

import pyarrow as pa


@dataclass(frozen=True)
class Effects:
    masked: frozenset[str]
    merged: frozenset[str]
    """The columns in which the built-in policy makes different values equal."""
    gives_away: Callable[[str | None, str], bool]
    """Whether a literal says something of the real rows, given the column that it is a value of, if any."""


@dataclass(frozen=True)
class Outcome:
    schema: pa.Schema
    effects: Effects
    outgrown: Collection[str]
    """The columns whose masked values their type can't hold."""
