"""The masks that compute nothing."""

from typing import ClassVar

import pyarrow as pa

from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform


class Keep(Mask):
    """Leaves the values as they are."""

    name = "keep"
    keeps = ("joins", "uniqueness", "type", "order")

    def bind(self, subkeys: Subkeys) -> Transform:
        return lambda values: values


class Nullify(Mask):
    """Keeps the column and empties it."""

    name = "nullify"
    keeps: ClassVar[tuple[str, ...]] = ("type",)

    def bind(self, subkeys: Subkeys) -> Transform:
        return lambda values: pa.nulls(len(values), values.type)


class Drop(Nullify):
    """Leaves the column out."""

    name = "drop"
    keeps = ()
