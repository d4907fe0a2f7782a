"""What every mask declares."""

from abc import abstractmethod
from collections.abc import Callable
from typing import ClassVar, Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from airflow_governance.classify import Nature
from airflow_governance.masks.keys import Subkeys

Transform = Callable[[pa.Array], pa.Array]


class Mask(BaseModel):
    """A mask's fields are its parameters in the policy file. It holds no key, so it can be printed and stored."""

    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, defer_build=True)

    name: ClassVar[str]
    keeps: ClassVar[tuple[str, ...]] = ()
    """What survives besides nulls: `joins`, `uniqueness`, `type` or `order`."""

    @abstractmethod
    def bind(self, subkeys: Subkeys) -> Transform:
        """The function that masks an array. It keeps nulls null, and is called from several threads."""

    def fitted(self, type_: pa.DataType, nature: Nature) -> Self:
        """The mask with its open parameters chosen for a column. Raises ValueError if it can't serve that column."""
        return self

    @property
    def gives_text(self) -> bool:
        """Whether its output is text whatever its input, or else has the type of its input."""
        return False

    @property
    def disclosure(self) -> float:
        """Orders masks of one kind: the lower, the less of a value it shows."""
        return 0

    def is_output(self, values: pa.Array) -> bool:
        """Whether these values, none of them missing, are all ones that this kind of mask writes."""
        return False

    def __str__(self) -> str:
        parameters = ", ".join(f"{key}={value}" for key, value in self.model_dump(exclude_defaults=True).items())
        return f"{self.name}({parameters})" if parameters else self.name
