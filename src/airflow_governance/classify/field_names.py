"""Names of sensitive fields where they occur as data: JSON keys, attribute names, a header among the values."""

import re
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import groupby

import pyarrow as pa
import pyarrow.compute as pc

from airflow_governance.classify import patterns
from airflow_governance.classify.data_class import DataClass, Kind
from airflow_governance.classify.naming import Name, NameReader, Strength
from airflow_governance.classify.vocabulary import QUALIFIERS

_LONGEST = 60
_FEW = 24
"""Up to this many texts are read sooner than the pattern is compiled."""
_WORDS = r'^[^\s\d@"][^\d@"/,\n]+(?:\d{1,2}[^\d@"/,\n]*)?$'
_GAP = "[_ .-]?"


class FieldNames:
    """Knows the names that mean a sensitive class by themselves, such as `dob` or `user_password` but not `name`."""

    def __init__(self, data_classes: Sequence[DataClass], names: NameReader) -> None:
        self._classes = [each for each in data_classes if each.classification and each.kinds != Kind.BINARY]
        self.read = lru_cache(maxsize=4096)(names.read)

    def classes_of(self, text: str) -> list[DataClass]:
        suggests = self.read(text).suggests if len(text) <= _LONGEST else {}
        if not suggests:
            return []
        return [each for each in self._classes if Strength.CLEAR in suggests.get(each.name, Strength.HINT)]

    def among(self, texts: pa.Array) -> dict[str, Name]:
        """Those of the texts that are such a name."""
        wordy = texts.filter(pc.match_substring_regex(texts, _WORDS)).unique().to_pylist()
        if len(wordy) > _FEW:
            lines = "".join(f'"{text}"\n' for text in wordy if len(text) <= _LONGEST).encode()
            ends = [found.end() for found in patterns.compiled(f'{self.pattern}"').finditer(lines)]
            wordy = [lines[lines.rfind(b"\n", 0, end) + 2 : end - 1].decode() for end in ends]
        return {text: self.read(text) for text in wordy if self.classes_of(text)}

    @cached_property
    def pattern(self) -> str:
        """In RE2, the end of a quoted text that may be such a name, up to its closing quote."""
        phrases = sorted({phrase for each in self._classes for phrase in each.names.split()})
        starts = (
            rf"""(?:["_ .$@-](?i:{first})|[a-z]{first.upper()})(?i:{_any_of([each[1:] for each in group])})"""
            for first, group in groupby(phrases, key=lambda phrase: phrase[0])
        )
        return rf"(?:{'|'.join(starts)})(?i:e?s)?(?:{_GAP}(?i:\d|{'|'.join(sorted(QUALIFIERS))}))*"


def _any_of(endings: list[str]) -> str:
    """The sorted endings with a gap allowed before each letter. As a trie, since RE2 compiles that much faster."""
    branches = [
        first and re.escape(first) + _any_of([each[1:] for each in group])
        for first, group in groupby(endings, key=lambda ending: ending[:1])
    ]
    longer = "|".join(filter(None, branches))
    return longer and f"(?:{_GAP}(?:{longer})){'?' * ('' in branches)}"
