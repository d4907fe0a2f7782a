"""What one person sees of the catalog, within one transaction."""

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any, TypeAlias, TypeVar, cast

import sqlalchemy as sa

from airflow_governance.catalog import Session, tables
from airflow_governance.catalog.ids import among
from airflow_governance.catalog.markings import Mark, Marking, read_marking
from airflow_governance.model.paging import Page, Window
from airflow_governance.model.tags import Label
from airflow_governance.policy.vocabulary import Vocabulary

T = TypeVar("T")
Condition = sa.ColumnElement[bool]
Row: TypeAlias = "sa.Row[*tuple[Any, ...]]"
Select: TypeAlias = "sa.Select[*tuple[Any, ...]]"
_listings = tables.listings
_COUNTED_AHEAD, _MOST_REMEMBERED = 1_000, 100


@dataclass(frozen=True)
class Sight:
    session: Session
    vocabulary: Vocabulary
    sees_all: bool
    """Without it, staged datasets are hidden too."""
    hidden: Collection[int] = ()

    @cached_property
    def listed(self) -> Condition:
        """Holds for the listings that may be seen."""
        return sa.true() if self.sees_all else _listings.c.is_published & ~among(_listings.c.dataset_id, self.hidden)

    def seen_among(self, dataset_ids: Iterable[int]) -> set[int]:
        asked = among(_listings.c.dataset_id, {each for each in dataset_ids if each not in self.hidden})
        is_seen = sa.true() if self.sees_all else _listings.c.is_published
        return {row.dataset_id for row in self.rows(sa.select(_listings.c.dataset_id).where(asked, is_seen))}

    def remembered(self, question: Hashable, answer: Callable[[], T]) -> T:
        """For an answer that takes a pass over the whole index. It holds until a dataset changes."""
        if question not in self._memory and len(self._memory) >= _MOST_REMEMBERED:
            return answer()
        if question not in self._memory:
            self._memory[question] = answer()
        return cast("T", self._memory[question])

    @cached_property
    def _memory(self) -> dict[Hashable, object]:
        edition = self.session.connection.scalar(sa.select(tables.edition.c.token))
        return _memory_of(edition, self.vocabulary, self.sees_all, frozenset(self.hidden))

    def rows(self, query: sa.Executable) -> list[Row]:
        return list(self.session.connection.execute(query))

    def page(self, query: Select, window: Window, counts_all: bool = False) -> Page[Row]:
        """Counting stops a little past the window, so that its cost doesn't grow with the catalog."""
        most = None if counts_all else window.offset + max(window.limit + 1, _COUNTED_AHEAD)
        ones = query.with_only_columns(sa.literal(1), maintain_column_froms=True).order_by(None)
        ((found,),) = self.rows(sa.select(sa.func.count()).select_from(ones.limit(most and most + 1).subquery()))
        rows = self.rows(query.limit(window.limit).offset(window.offset)) if found > window.offset else []
        return Page.of(rows, min(found, most or found), window, is_exact=found <= (most or found))

    @cached_property
    def markings(self) -> dict[int, Marking]:
        def read() -> dict[int, Marking]:
            return {0: Marking()} | {row.id: read_marking(row.marks) for row in self.rows(sa.select(tables.markings))}

        return self.remembered("markings", read)

    def marked(self, column: sa.ColumnElement[int], is_meant: Callable[[Marking], bool]) -> Condition:
        return among(column, [marking_id for marking_id, marking in self.markings.items() if is_meant(marking)])

    @cached_property
    def covers(self) -> Callable[[Label, Label], bool]:
        return cache(self.vocabulary.covers)

    @cached_property
    def is_sensitive(self) -> Callable[[Label], bool]:
        return cache(self.vocabulary.is_sensitive)

    def sensitive_in(self, marking: Marking) -> list[Mark]:
        return [mark for mark in marking if self.is_sensitive(mark.label)]

    def is_masked(self, marking: Marking) -> bool:
        """A column that mixes masked and raw values is raw."""
        return bool(marking) and all(mark.masked_by for mark in self.sensitive_in(marking) or marking)


@lru_cache(16)
def _memory_of(edition: str | None, vocabulary: Vocabulary, *sight: Hashable) -> dict[Hashable, object]:
    return {}
