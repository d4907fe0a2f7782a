"""What every mask declares."""

from abc import abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import pyarrow as pa
from pydantic import BaseModel, ConfigDict

from airflow_governance.classify import Nature
from airflow_governance.masks.keys import Subkeys
from airflow_governance.model.errors import did_you_mean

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
        given = (
            (field.alias or key, getattr(self, key), field.default) for key, field in type(self).model_fields.items()
        )
        parameters = ", ".join(f"{key}={value}" for key, value, default in given if value != default)
        return f"{self.name}({parameters})" if parameters else self.name


def parse_one_of(masks: Mapping[str, type[Mask]], value: Any) -> Mask:
    """The one of the masks that a policy file names."""
    if not isinstance(value, str) and not (isinstance(value, dict) and len(value) == 1):
        raise ValueError("a mask is a name, or one name with its parameters, as in {redact: {keep_last: 4}}")
    name, parameters = (value, None) if isinstance(value, str) else next(iter(value.items()))
    if name not in masks:
        raise ValueError(f"there is no mask {name!r}.{did_you_mean(name, masks)} The masks are {', '.join(masks)}")
    return masks[name].model_validate(parameters or {})
