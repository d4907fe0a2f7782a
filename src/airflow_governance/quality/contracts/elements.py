"""The objects and properties of a valid contract, each with its place in the file."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from airflow_governance.model.names import fold
from airflow_governance.policy.yaml_file import Address
from airflow_governance.quality.contracts.contract import Contract


@dataclass(frozen=True, eq=False)
class Element:
    """An object, a property, an array's `items`, or a map's `key` or `value`."""

    content: dict[str, Any]
    address: Address
    parent: "Element | None" = None

    def get(self, key: str, default: Any = None) -> Any:
        return self.content.get(key, default)

    @property
    def role(self) -> str:
        return str(self.address[-2] if isinstance(self.address[-1], int) else self.address[-1])

    @property
    def name(self) -> str:
        return str(self.content["name"]) if self.role in ("schema", "properties") else ""

    @property
    def names(self) -> tuple[str, ...]:
        """What the data may call it, the likeliest first."""
        physical = self.get("physicalName") if self.name else None
        return (physical, self.name) if physical else (self.name,)

    def is_called(self, name: str) -> bool:
        return fold(name) in map(fold, (*self.names, self.get("id", self.name)))

    @property
    def is_column(self) -> bool:
        return self.parent is not None and self.parent.parent is None

    @property
    def is_public(self) -> bool:
        return fold(self.get("classification", "")) == "public"

    @property
    def column(self) -> "Element":
        """The column that it is, or that it lies in."""
        return self if self.is_column or self.parent is None else self.parent.column

    @property
    def path(self) -> str:
        """Such as `lines[].price`. An object's is empty."""
        if self.parent is None:
            return ""
        step = "[]" if self.role == "items" else f".{self.name or self.role}"
        return self.name if self.is_column else self.parent.path + step

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.get("logicalTypeOptions", {}))

    @cached_property
    def properties(self) -> list["Element"]:
        listed = enumerate(self.get("properties", ()))
        return [Element(each, (*self.address, "properties", at), self) for at, each in listed]

    @cached_property
    def children(self) -> list["Element"]:
        items = [Element(self.content["items"], (*self.address, "items"), self)] if "items" in self.content else []
        parts = [Element(each, (*self.address, "map", key), self) for key, each in self.get("map", {}).items()]
        return [*self.properties, *items, *parts]

    def descendants(self) -> Iterator["Element"]:
        for child in self.children:
            yield child
            yield from child.descendants()


def objects_of(contract: Contract) -> list[Element]:
    return [Element(each, ("schema", at)) for at, each in enumerate(contract.objects)]
