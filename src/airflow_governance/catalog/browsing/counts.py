"""Figures about all that can be seen."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog import tables
from airflow_governance.catalog.browsing.sight import Sight
from airflow_governance.model.lineage import now
from airflow_governance.model.tags import Label

_listings, _entries, _profiles = tables.listings, tables.entries, tables.profiles
_DAYS, _PROFILES_A_DAY = 30, 100


@dataclass(frozen=True)
class Usage:
    columns: int = 0
    masked: int = 0


class Usages:
    """How many columns have each tag, in the datasets that are still there."""

    def __init__(self, sight: Sight) -> None:
        self._sight = sight
        unseen = sa.select(_listings.c.dataset_id).where(~sight.listed | _listings.c.is_removed)
        query = sa.select(_entries.c.marking_id, sa.func.count()).group_by(_entries.c.marking_id)
        self._counts = Counter[tuple[frozenset[Label], bool]]()
        for marking_id, count in sight.rows(
            query.where(_entries.c.marking_id > 0, _entries.c.dataset_id.not_in(unseen))
        ):
            marking = sight.markings[marking_id]
            self._counts[frozenset(mark.label for mark in marking), sight.is_masked(marking)] += count
        self._holding = defaultdict(set)
        for kind in self._counts:
            for label in kind[0]:
                self._holding[label].add(kind)

    def of(self, wide: Label) -> Usage:
        kinds = {kind for label, own in self._holding.items() if self._sight.covers(wide, label) for kind in own}
        return Usage(sum(self._counts[each] for each in kinds), sum(self._counts[each] for each in kinds if each[1]))


def totals(sight: Sight) -> dict[str, int]:
    sums = {"published": sa.cast(_listings.c.is_published, sa.Integer), "columns": _listings.c.columns}
    sums["waiting"] = _listings.c.waiting
    query = sa.select(sa.func.count(), *(sa.func.coalesce(sa.func.sum(each), 0) for each in sums.values()))
    (row,) = sight.rows(query.where(sight.listed, ~_listings.c.is_removed))
    return dict(zip(("datasets", *sums), map(int, row), strict=True))


def lowest_scores(sight: Sight, count: int) -> list[int]:
    query = sa.select(_listings.c.dataset_id).where(sight.listed, ~_listings.c.is_removed, _listings.c.score < 1)
    return [row.dataset_id for row in sight.rows(query.order_by(_listings.c.score).limit(count))]


def quality_by_day(sight: Sight) -> Iterator[dict[str, Any]]:
    """The mean score of each day's last profiles."""
    start, end = (sa.bindparam(name, type_=tables.Moment) for name in ("start", "end"))
    query = (
        sa.select(_profiles.c.dataset_id, _profiles.c.score)
        .join(_listings, _listings.c.dataset_id == _profiles.c.dataset_id)
        .where(_profiles.c.at >= start, _profiles.c.at < end, _profiles.c.score.is_not(None), sight.listed)
    )
    last = query.order_by(_profiles.c.at.desc()).limit(_PROFILES_A_DAY).subquery()
    mean, day = sa.select(sa.func.avg(last.c.score), sa.func.count()), timedelta(days=1)
    today = now().replace(hour=0, minute=0, second=0, microsecond=0)
    for morning in (today - day * ago for ago in reversed(range(_DAYS))):
        score, count = sight.session.connection.execute(mean, {"start": morning, "end": morning + day}).one()
        yield {"day": morning.date().isoformat(), "score": score, "profiles": count}


def scores_of(sight: Sight, dataset_id: int) -> list[dict[str, Any]]:
    """Those of its last profiles, the earliest first."""
    query = sa.select(_profiles.c.at, _profiles.c.rows, _profiles.c.score).filter_by(dataset_id=dataset_id)
    return [row._asdict() for row in reversed(sight.rows(query.order_by(_profiles.c.id.desc()).limit(_DAYS)))]
