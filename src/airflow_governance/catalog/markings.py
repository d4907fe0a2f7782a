"""All that search needs to know of a column's tags. Few columns differ in it, so each marking is stored once."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from airflow_governance.model.tags import Label, Status, Tag, masked_by


class Mark(NamedTuple):
    label: Label
    masked_by: str | None
    is_waiting: bool
    """Whether a scan suggested it here, and nobody has decided."""
    is_inherited: bool


class Marking(tuple[Mark, ...]):
    @classmethod
    def of(cls, tags: Iterable[Tag]) -> "Marking":
        by_label = defaultdict(list)
        for tag in tags:
            by_label[tag.label].append(tag)
        return cls(
            Mark(label, masked_by(same), any(map(is_waiting, same)), any(tag.path for tag in same))
            for label, same in sorted(by_label.items())
        )

    @property
    def text(self) -> str:
        return json.dumps([[*vars(mark.label).values(), *mark[1:]] for mark in self])

    @property
    def id(self) -> int:
        """A digest, so that it needs no look-up. It is 0 for a column with no tags."""
        return int.from_bytes(hashlib.blake2b(self.text.encode(), digest_size=8).digest()) >> 1 if self else 0


@lru_cache(50_000)
def read_marking(text: str) -> Marking:
    return Marking(Mark(Label(*mark[:3]), *mark[3:]) for mark in json.loads(text))


def is_waiting(tag: Tag) -> bool:
    return tag.status is Status.SUGGESTED and not tag.path
