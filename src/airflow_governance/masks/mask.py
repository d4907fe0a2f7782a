"""What every mask declares."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict, Field, PrivateAttr

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import is_binary, is_number
from airflow_governance.masks.dates import is_date
from airflow_governance.masks.keys import Subkeys
from airflow_governance.model.errors import did_you_mean

Transform = Callable[..., pa.Array]
"""Takes a column's values, and then those of each other column that the mask `reads`."""

_TYPES: dict[str, Callable[[pa.DataType], bool]] = {
    "any type": lambda type_: True,
    "all but bytes and nested types": lambda type_: not (pa.types.is_nested(type_) or is_binary(type_)),
    "text": pa.types.is_string,
    "integers": pa.types.is_integer,
    "numbers": is_number,
    "dates": is_date,
}


class UnfitValueError(Exception):
    """A mask met a value that it can't protect. The message says why, and quotes no data."""


class Mask(BaseModel):
    """A mask's fields are its parameters in the policy file. It holds no key, so it can be printed and stored."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    name: ClassVar[str]
    takes: ClassVar[tuple[str, ...]] = ("any type",)
    keeps: ClassVar[tuple[str, ...]] = ()
    """What survives besides nulls. docs/masks.md defines each, and protect/verify.py checks it in every run."""

    _type: pa.DataType | None = PrivateAttr(None)
    """The column's best type, for a mask that needs it though it is given the column as untyped text."""

    @abstractmethod
    def bind(self, subkeys: Subkeys) -> Transform:
        """The function that masks an array. It keeps nulls null, and is called from several threads."""

    def fitted(self, type_: pa.DataType, nature: Nature = Nature.OTHER, data_class: str = "") -> Self:
        """The mask with its open parameters chosen for a column. Raises ValueError if it can't serve that column."""
        if not any(_TYPES[kind](type_) for kind in self.takes):
            raise ValueError(f"`{self.name}` takes {' or '.join(self.takes)}, not {type_}")
        return self._settled(type_, nature, data_class)

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        return self

    def _knowing(self, type_: pa.DataType) -> Self:
        informed = self.model_copy()
        informed._type = type_
        return informed

    @property
    def reads(self) -> tuple[str, ...]:
        """The other columns that it needs, as they are before masking."""
        return ()

    def reading(self, columns: tuple[str, ...]) -> Self:
        """The mask with the columns that it `reads` as one dataset spells them."""
        return self

    @property
    def keeps_values_apart(self) -> bool:
        """Whether it can serve a UNIQUE column."""
        return "uniqueness" in self.keeps

    @property
    def rows_at_once(self) -> int:
        """How many rows it has to be given together."""
        return 1

    @property
    def gives_text(self) -> bool:
        """Whether its output is text whatever its input, or else has the type of its input."""
        return False

    def output_type(self, type_: pa.DataType) -> pa.DataType:
        return pa.string() if self.gives_text else type_

    @property
    def disclosure(self) -> float:
        """Orders masks of one kind: the lower, the less of a value it shows."""
        return 0

    def restores(self, values: pa.Array, masked: pa.Array, subkeys: Subkeys) -> bool:
        """Whether the keys turn these results, none of them missing, back into the values."""
        return False

    def is_output(self, values: pa.Array) -> bool:
        """Whether these values, none of them missing, are all ones that this kind of mask writes."""
        return False

    def __str__(self) -> str:
        given = (
            (field.alias or key, getattr(self, key), field.default) for key, field in type(self).model_fields.items()
        )
        parameters = ", ".join(
            f"{key}={list(value) if isinstance(value, tuple) else value}"
            for key, value, default in given
            if value != default
        )
        return f"{self.name}({parameters})" if parameters else self.name


class Deterministic(Mask):
    """A keyed mask that gives equal values equal results. It stays with its key version, so that joins hold."""

    domain: str = Field(default="", description="A name that separates these results from all others.")
    key_version: int = Field(default=1, ge=1, description="The version of the key to use.")

    def subkey(self, subkeys: Subkeys, suffix: str = "") -> bytes:
        return subkeys(self.name + suffix, self.key_version, self.domain)


def parse_one_of(masks: Mapping[str, type[Mask]], value: Any) -> Mask:
    """The one of the masks that a policy file names."""
    if not isinstance(value, str) and not (isinstance(value, dict) and len(value) == 1):
        raise ValueError("a mask is a name, or one name with its parameters, as in {redact: {keep_last: 4}}")
    name, parameters = (value, None) if isinstance(value, str) else next(iter(value.items()))
    if name not in masks:
        raise ValueError(f"there is no mask {name!r}.{did_you_mean(name, masks)} The masks are {', '.join(masks)}")
    return masks[name].model_validate({} if parameters is None else parameters)
