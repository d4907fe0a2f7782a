"""Scrubbing of free text."""

from typing import Annotated, Self

import pyarrow as pa
from pydantic import BeforeValidator, Field, PrivateAttr

from airflow_governance.classify import BUILT_IN_CLASSES, Nature, Sought, scrub_prose
from airflow_governance.datasets.text import JSON, as_text
from airflow_governance.masks.encrypt import Encrypt, EncryptDeterministic
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform, parse_one_of
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.simple import Nullify
from airflow_governance.masks.substitutes import Replace

_OF_SPANS: dict[str, type[Mask]] = {
    kind.name: kind for kind in (Nullify, Replace, Redact, Encrypt, Hash, EncryptDeterministic)
}
_FEW_VALUES = frozenset(each.name for each in BUILT_IN_CLASSES if each.is_trait)
"""A token of a gender or a postal code can be told by how often it occurs."""


class Scrub(Mask):
    """Replaces the identifiers, names and street addresses within a text, and leaves the rest of it."""

    name = "scrub"
    takes = ("all but bytes and nested types",)

    with_: Annotated[Mask | None, BeforeValidator(lambda value: parse_one_of(_OF_SPANS, value))] = Field(
        default=None,
        alias="with",
        description=f"The mask for each span: {', '.join(f'`{name}`' for name in _OF_SPANS)}. "
        "Without one it is `<EMAIL>` and so on.",
    )
    _sought: Sought = PrivateAttr(Sought())

    def looking_for(self, sought: Sought) -> Self:
        informed = self.model_copy()
        informed._sought = sought
        return informed

    @property
    def gives_text(self) -> bool:
        return bool(self._type != JSON)

    @property
    def disclosure(self) -> float:
        return 0 if self.with_ is None else self.with_.disclosure + list(_OF_SPANS).index(self.with_.name) / 10

    def _settled(self, type_: pa.DataType, nature: Nature, data_class: str) -> Self:
        return self._knowing(type_)

    def bind(self, subkeys: Subkeys) -> Transform:
        mask = None if self.with_ is None else self.with_.bind(subkeys)
        unmasked = _FEW_VALUES if self.with_ is not None and "joins" in self.with_.keeps else ()

        def scrub(values: pa.Array) -> pa.Array:
            if not self.gives_text:
                return scrub_prose(values.cast(pa.string()), self._sought, mask, unmasked).cast(JSON)
            return scrub_prose(as_text(values), self._sought, mask, unmasked)

        return scrub
