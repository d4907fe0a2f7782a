"""Classifies the columns of a document's tables, and the values of its keys, as it would a table of their own."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache

import pyarrow as pa

from airflow_governance.classify.classes.free_form import NESTED_DATA, PERSONAL_DATA
from airflow_governance.classify.classifier import classifier_for
from airflow_governance.classify.column import PLACEHOLDER, ColumnSample
from airflow_governance.classify.data_class import FREE_FORM, DataClass, Nature
from airflow_governance.classify.first_row import judge_first_row
from airflow_governance.classify.layout.fields import fields_in
from airflow_governance.classify.layout.lines import Place
from airflow_governance.classify.layout.tables import Table, tables_in
from airflow_governance.classify.patterns import matches
from airflow_governance.classify.text.spans import Span
from airflow_governance.model.findings import Finding, FirstRow

Classify = Callable[[Sequence[ColumnSample], str], Sequence[Sequence[Finding]]]
"""Gives the findings for the columns of a table of this name."""

_SAMPLE_SIZE, _LONGEST_NAME = 2_000, 80
_CHARACTERS_CARRIED = 2**16
_WORD = re.compile(r"\w(?:[^\s,;|\"'<>()=]*\w)?")
_DIGIT = re.compile(r"\d")
_NO_VALUE = rf"{PLACEHOLDER}|<[A-Z_]+>"
_DESCRIPTION = re.compile(r"(?:[^\s\d@]+ ){3}[^\d@]+")


class LayoutSearch:
    """Is given the parts of a document in order, since a table can go on in the next."""

    def __init__(self, data_classes: Sequence[DataClass], classify: Classify) -> None:
        self._classify = classify
        # What is free form is left to the search within sentences.
        self._classes = {
            each.name: each for each in data_classes if each.classification and FREE_FORM not in each.terms
        }
        self._read_name = lru_cache(2**14)(classifier_for(tuple(data_classes)).names.read)
        self._carried = ""

    def spans_in(self, part: str) -> list[Span]:
        offset, text = len(self._carried), self._carried + part
        tables = tables_in(text, self._is_sensitive_name)
        # A part that ends in mid-word is the end of a file.
        self._carried = _to_carry(text, tables) if text[-1:].isspace() else ""
        spans = (*self._in_fields(text, tables), *self._in_tables(text, tables), *self._of_own_classes(text))
        return [
            Span(max(start - offset, 0), end - offset, data_class)
            for start, end, data_class in spans
            if end > offset and not matches(_NO_VALUE, text[start:end])
        ]

    def _is_sensitive_name(self, name: str, plainly: bool = False) -> bool:
        read = self._read_name(name[:_LONGEST_NAME])
        return not self._classes.keys().isdisjoint(read.suggests) and (read.is_plain or not plainly)

    def _in_tables(self, text: str, tables: Sequence[Table]) -> Iterator[Span]:
        alike: dict[tuple[str, int, tuple[str, ...]], list[Table]] = defaultdict(list)
        for table in tables:
            alike[table.delimiter, table.width, table.names].append(table)
        for (_, width, names), group in alike.items():
            rows = [row for table in group for row in table.rows]
            verdict = _judge_header(text, group[0])
            if verdict in (FirstRow.VALUES, FirstRow.UNCLEAR):
                rows += (table.header.cells(table.delimiter) for table in group if table.header)
                names = names if verdict is FirstRow.UNCLEAR else ()
            columns = [(names[place] if names else f"c{place}", [row[place] for row in rows]) for place in range(width)]
            found = self._classes_of(text, columns, "")
            for (_, places), data_class in zip(columns, found, strict=True):
                yield from (Span(*place, data_class) for place in places if data_class)
            if any(found):
                yield from (Span(*place, PERSONAL_DATA.name) for table in group for place in table.ragged)

    def _in_fields(self, text: str, tables: Sequence[Table]) -> Iterator[Span]:
        by_key: dict[str, list[Place]] = defaultdict(list)
        for fields, plainly in ((fields_in(text), False), (_turned_on_their_side(text, tables), True)):
            for key, place in fields:
                if self._is_sensitive_name(key, plainly):
                    by_key[key].append(place)
        found = self._classes_of(text, list(by_key.items()), "people")
        for places, data_class in zip(by_key.values(), found, strict=True):
            # In `Email: the address that we write to`, there is none.
            is_formal = data_class in self._classes and self._classes[data_class].nature is not Nature.OTHER
            for start, end in places if data_class else ():
                if not (is_formal and _DESCRIPTION.fullmatch(text, start, end)):
                    yield Span(start, end, data_class)

    def _classes_of(self, text: str, columns: Sequence[tuple[str, Sequence[Place]]], table: str) -> list[str]:
        """The sensitive class of each column, or an empty string."""
        samples = []
        for name, places in columns:
            filled = [(start, end) for start, end in places if end > start]
            values = [text[start:end] for start, end in filled[:: len(filled) // _SAMPLE_SIZE + 1]]
            samples.append(ColumnSample(name, pa.array(values, pa.string()), pa.string()))
        return list(map(self._class_among, self._classify(samples, table)))

    def _class_among(self, findings: Sequence[Finding]) -> str:
        found = [finding.data_class for finding in findings]
        return PERSONAL_DATA.name if NESTED_DATA.name in found else next(filter(self._classes.__contains__, found), "")

    def _of_own_classes(self, text: str) -> Iterator[Span]:
        """Single words that a user's class matches, lists or accepts."""
        signs = [(each.name, sign) for each in self._classes.values() if each.is_custom for sign in each.signs]
        classes: Mapping[str, str] = {
            word: name
            for word in (set(_WORD.findall(text)) if signs else ())
            for name, sign in signs
            if matches(sign.pattern, word) and (sign.check is None or sign.check(word))
        }
        words = _WORD.finditer(text) if classes else ()
        return (Span(*word.span(), classes[word[0]]) for word in words if word[0] in classes)


def _judge_header(text: str, table: Table) -> FirstRow:
    """A row of data can hold a word that names a class, such as `female`."""
    if table.header is None or table.header.is_underlined:
        return FirstRow.NAMES
    return judge_first_row(table.names, [[text[start:end][:200] for start, end in row] for row in table.rows[:40]])


def _turned_on_their_side(text: str, tables: Sequence[Table]) -> Iterator[tuple[str, Place]]:
    """The first column of a table can hold the names, as in `| Date of birth | 1983-04-17 |`."""
    for table in tables:
        header = [table.header.cells(table.delimiter)] if table.header and table.width == 2 else []
        for first, *others in [*(row for row in header if _DIGIT.search(text, *row[1])), *table.rows]:
            # In a wider table, words beside the name of a class more likely describe it.
            values = (place for place in others if len(others) == 1 or _DIGIT.search(text, *place))
            if len(others) == 1 or table.header:
                yield from ((text[slice(*first)], place) for place in values)


def _to_carry(text: str, tables: Sequence[Table]) -> str:
    """The last lines, below the header of a table that goes on in them."""
    tail = "".join(text[-_CHARACTERS_CARRIED:].splitlines(keepends=True)[len(text) > _CHARACTERS_CARRIED :])
    reaching = (table.header for table in reversed(tables) if table.header and table.last >= len(text) - len(tail))
    header = next(reaching, None)
    if header is None or header.start >= len(text) - len(tail):
        return tail
    return header.text + ("\n---\n" if header.is_underlined else "\n") + tail
