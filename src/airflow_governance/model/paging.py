"""Lists that are too long to give at once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


@dataclass(frozen=True)
class Window:
    limit: int = 50
    offset: int = 0


@dataclass(frozen=True)
class Page(Generic[T]):
    items: list[T]
    total: int
    total_is_exact: bool
    """A long list is not counted to its end. Then there are more than `total`."""
    limit: int
    offset: int
    next_offset: int | None

    @classmethod
    def of(cls, items: list[T], total: int, window: Window, is_exact: bool = True) -> "Page[T]":
        following = window.offset + window.limit
        return cls(items, total, is_exact, window.limit, window.offset, following if following < total else None)

    @classmethod
    def slice(cls, everything: list[T], window: Window) -> "Page[T]":
        return cls.of(everything[window.offset : window.offset + window.limit], len(everything), window)

    def with_items(self, items: list[U]) -> "Page[U]":
        return Page(items, self.total, self.total_is_exact, self.limit, self.offset, self.next_offset)

    def map(self, function: Callable[[T], U]) -> "Page[U]":
        return self.with_items([function(each) for each in self.items])
