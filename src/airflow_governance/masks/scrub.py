"""Scrubbing of free text."""

from collections.abc import Mapping
from typing import Annotated, Self

import pyarrow as pa
from pydantic import BeforeValidator, Field, PrivateAttr

from airflow_governance.classify import Nature, scrub_prose
from airflow_governance.datasets.text import JSON
from airflow_governance.masks.hashing import Hash
from airflow_governance.masks.keys import Subkeys
from airflow_governance.masks.mask import Mask, Transform, parse_one_of
from airflow_governance.masks.redact import Redact
from airflow_governance.masks.simple import Nullify

_OF_SPANS: dict[str, type[Mask]] = {kind.name: kind for kind in (Nullify, Redact, Hash)}


class Scrub(Mask):
    """Replaces the identifiers, names and street addresses within a text, and leaves the rest of it."""

    name = "scrub"
    keeps = ("type",)

    with_: Annotated[Mask | None, BeforeValidator(lambda value: parse_one_of(_OF_SPANS, value))] = Field(
        default=None,
        alias="with",
        description="The mask for each span: `redact`, `hash` or `nullify`. Without one it is `<EMAIL>` and so on.",
    )
    _spared: frozenset[str] = PrivateAttr(frozenset())
    _patterns: Mapping[str, str] = PrivateAttr({})

    def looking_for(self, patterns: Mapping[str, str], spared: frozenset[str]) -> Self:
        """The mask with a policy's own data classes, by their patterns, and without those that its rules keep."""
        informed = self.model_copy()
        informed._patterns, informed._spared = patterns, spared
        return informed

    @property
    def disclosure(self) -> float:
        return 0 if self.with_ is None else self.with_.disclosure + len(self.with_.keeps)

    def fitted(self, type_: pa.DataType, nature: Nature) -> Self:
        if not pa.types.is_string(type_) and type_ != JSON:
            raise ValueError(f"`scrub` needs text, and it is {type_}")
        return self

    def bind(self, subkeys: Subkeys) -> Transform:
        mask = None if self.with_ is None else self.with_.bind(subkeys)
        return lambda values: scrub_prose(values.cast(pa.string()), self._spared, mask, self._patterns).cast(
            values.type
        )
