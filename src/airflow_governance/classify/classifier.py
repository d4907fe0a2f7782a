"""Weighs the evidence about each column of a table, first alone and then beside its neighbours."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache
from typing import TypeVar

from airflow_governance.classify import as_a_whole
from airflow_governance.classify.case import Case, Findings, one_for_each_class
from airflow_governance.classify.classes import BUILT_IN_CLASSES
from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.classify.column import Column, ColumnSample, columns_of
from airflow_governance.classify.data_class import (
    DEMOGRAPHICS,
    DIRECT_IDENTIFIER,
    FREE_FORM,
    GOVERNMENT_ID,
    NAME,
    PAY,
    DataClass,
    Kind,
)
from airflow_governance.classify.evidence import SignIndex, Surroundings
from airflow_governance.classify.field_names import FieldNames
from airflow_governance.classify.misplaced_names import by_attribute_names
from airflow_governance.classify.naming import Name, NameReader
from airflow_governance.classify.nesting.nested import leaves_of, loosely_structured_share, nested_share
from airflow_governance.classify.nesting.paths import ANY_KEY, ITEMS, written
from airflow_governance.classify.text.fields import classes_under
from airflow_governance.classify.vocabulary import OF_THE_MAP, PEOPLE
from airflow_governance.model.findings import Finding

T = TypeVar("T")

_NEIGHBOURS = 3
_ROUNDS = 3
"""A street reveals the city beside it, and the city the postal code."""
_ONLY_PEOPLE_HAVE = frozenset({DEMOGRAPHICS, GOVERNMENT_ID, PAY})
_ON_A_MAP = frozenset({"city", "postal_code", "latitude", "longitude", "geo_position"})
_OF_A_TRAIL = frozenset(
    {"trip", "ride", "device", "gps", "track", "home", "age", "session", "account", "speed", "heading"}
)
_DEEPEST = 2
"""Text is read within text this many times, as a list within a URL within JSON."""
_SOMETIMES_NESTED = 0.01
"""Rarer documents are left to the search for strays, which spares the rest of their column."""
_OFTEN_STRUCTURED = 0.2
_RARE_FIELD = 0.05
_ALSO_SETTINGS = frozenset({"username", "ip_address", "mac_address", "city", "postal_code", "gender"})
"""With only a few different values, these configure a program or filter a page: `user=app`, `?gender=female`."""


def classify(
    columns: Sequence[ColumnSample], *, table: str = "", data_classes: Sequence[DataClass] = BUILT_IN_CLASSES
) -> list[Findings]:
    """The findings for each column, best first. `table` is the bare name of the table or file, and only a hint."""
    return classifier_for(tuple(data_classes)).classify(columns, table)


class Classifier:
    def __init__(self, data_classes: Sequence[DataClass]) -> None:
        self.classes = {each.name: each for each in data_classes}
        self.names = NameReader(data_classes)
        self.fields = FieldNames(data_classes, self.names)
        self.signs = SignIndex(data_classes)

    def classify(self, samples: Sequence[ColumnSample], table: str) -> list[Findings]:
        return self._classify(columns_of(samples), table, depth=0)

    def _classify(self, columns: list[Column], table: str, depth: int) -> list[Findings]:
        found = self._add_unpadded_ids(columns, self._classify_flat(columns, table), table)
        if depth <= _DEEPEST:
            found = [self._look_inside(*pair, table, depth) for pair in zip(columns, found, strict=True)]
        if depth == 0:
            found = [self._add_attributes(*pair, columns) for pair in zip(columns, found, strict=True)]
        return found

    def _classify_flat(self, columns: list[Column], table: str) -> list[Findings]:
        cases = [Case(column, self.classes, self.fields, self.signs, table) for column in columns]
        # `employees_by_department` is about employees.
        table_name = self.names.read(re.split(r"(?i)[\W_](?:by|per)[\W_]", table)[0])
        for may_guess in (False, True):
            for _ in range(_ROUNDS):
                if not self._weigh_together(cases, table_name, may_guess):
                    break
        found = [case.conclude() for case in cases]
        if _is_a_map(cases, table_name, found):
            return [tuple(each for each in findings if each.data_class not in _ON_A_MAP) for findings in found]
        return found

    def _add_unpadded_ids(self, columns: list[Column], found: list[Findings], table: str) -> list[Findings]:
        """Stored as numbers, a tenth of all SSNs have eight digits."""
        padded = [None if _protects(own) else each.with_lost_zeros() for each, own in zip(columns, found, strict=True)]
        if not any(padded):
            return found
        samples = [sample or column.sample for sample, column in zip(padded, columns, strict=True)]
        again = self._classify_flat(columns_of(samples), table)
        return [
            new if sample and GOVERNMENT_ID in self._terms(new) else old
            for sample, old, new in zip(padded, found, again, strict=True)
        ]

    def _look_inside(self, column: Column, findings: Findings, table: str, depth: int) -> Findings:
        """A nested column is reported as a whole, since no mask for a single kind of value fits it."""
        sensitive = tuple(finding for finding in findings if finding.classification)
        is_of_one_kind = bool(sensitive) and FREE_FORM not in self._terms(sensitive)
        nested = nested_share(column) if depth == 0 else 0
        if nested >= 0.5 or (nested >= _SOMETIMES_NESTED and not sensitive):
            fields = columns_of(leaves_of(column))
            leaves = list(map(self._placed, fields, self._classify(fields, table, depth + 1)))
            leaves += (
                self._beneath_a_sensitive_key(field)
                for field, own in zip(fields, [*leaves], strict=True)
                if not _protects(own)
            )
            return _summarise(leaves) or _summarise([findings]) or findings
        if is_of_one_kind or loosely_structured_share(column) < _OFTEN_STRUCTURED:
            return findings
        fields = columns_of(leaves_of(column, loosely=True))
        leaves = [
            tuple(
                finding
                for finding in self._placed(field, found)
                if self._is_more_than_chance(finding, field, len(column))
            )
            for field, found in zip(fields, self._classify(fields, table, depth + 1), strict=True)
        ]
        return _summarise(leaves) or findings

    def _placed(self, field: Column, findings: Findings) -> Findings:
        """The findings of a field with its paths, unless they have deeper ones."""
        if not _protects(findings):
            return findings
        paths = tuple(dict.fromkeys(written(path, self.fields) for path in field.sample.paths))
        return tuple(replace(finding, fields=finding.fields or paths) for finding in findings)

    def _beneath_a_sensitive_key(self, field: Column) -> Findings:
        """All that lies under `salary` is pay, however deep, but for what only describes it."""
        found = []
        for path in field.sample.paths:
            *outer, last = [step for step in path if step not in (ITEMS, ANY_KEY)] or [""]
            inherited: Sequence[DataClass] = ()
            for key in outer:
                inherited = classes_under(key, inherited)
            fitting = [each for each in classes_under(last, inherited) if inherited and each.name in self.classes]
            if fitting and field.kind is not Kind.FLAG:
                each = self.classes[fitting[0].name]
                found.append(Finding(each.name, each.classification, 0.6, None, "", (written(path, self.fields),)))
        return tuple(found)

    def _is_more_than_chance(self, finding: Finding, field: Column, rows: int) -> bool:
        """URLs and settings have many fields, so some resemble personal data."""
        if len(field) < _RARE_FIELD * rows and finding.data_class not in self.fields.read(field.sample.name).suggests:
            return False
        return as_a_whole.varied(field) or not (finding.data_class in _ALSO_SETTINGS or finding.match_rate == 0)

    def _add_attributes(self, column: Column, findings: Findings, table: list[Column]) -> Findings:
        """The values of an attribute and value table are fields too, only one to a row."""
        named = tuple(by_attribute_names(column, table, self.fields))
        is_known = {finding.data_class for finding in named} <= {finding.data_class for finding in findings}
        return findings if is_known else _summarise([findings, named])

    def _weigh_together(self, cases: list[Case], table: Name, may_guess: bool) -> bool:
        """Look again at the columns with no finding, in the light of the others. True if that found more."""
        terms = [self._terms(case.found) for case in cases]
        everywhere = frozenset().union(*terms)
        has_ages = any(case.name.words == ("age",) for case in cases)
        # A shop has a phone too, so a guess needs a name.
        telling = NAME if may_guess else DIRECT_IDENTIFIER
        has_identifiers = not table.is_about_things and (telling in everywhere or has_ages)
        about_people = table.is_about_people or has_identifiers or not everywhere.isdisjoint(_ONLY_PEOPLE_HAVE)
        found_more = False
        for place, case in enumerate(cases):
            nearby = tuple(frozenset().union(*_around(terms, place, reach)) for reach in range(1, _NEIGHBOURS + 1))
            classes = frozenset(each.data_class for other in _around(cases, place) for each in other.found)
            found_more |= case.reconsider(Surroundings(about_people, table.is_about_things, nearby, classes, may_guess))
        return found_more

    def _terms(self, findings: Findings) -> frozenset[str]:
        known = (self.classes[finding.data_class] for finding in findings if finding.data_class in self.classes)
        return frozenset(term for each in known for term in each.terms)


@lru_cache(maxsize=8)
def classifier_for(data_classes: tuple[DataClass, ...]) -> Classifier:
    return Classifier(data_classes)


@cache
def built_in_classifier() -> Classifier:
    """To look it up by its classes is to hash them all."""
    return classifier_for(BUILT_IN_CLASSES)


def _is_a_map(cases: list[Case], table: Name, found: list[Findings]) -> bool:
    """Whether the places in a table are its subject, as in a list of airports, with no sign of anybody at them."""
    words = {word for name in (table, *(case.name for case in cases)) for word in name.words}
    words |= {word.removesuffix("s") for word in words}
    classes = {each.data_class for findings in found for each in findings if each.classification}
    return classes <= _ON_A_MAP and not OF_THE_MAP.isdisjoint(words) and words.isdisjoint(PEOPLE | _OF_A_TRAIL)


def _protects(findings: Findings) -> bool:
    return any(finding.classification for finding in findings)


def _around(items: list[T], place: int, reach: int = _NEIGHBOURS) -> list[T]:
    return items[max(place - reach, 0) : place + reach + 1]


def _summarise(leaves: list[Findings]) -> Findings:
    """One finding for the whole, then one for each class in it, with the paths of all the fields that hold that."""
    every = [
        each for findings in leaves for each in findings if each.classification and each.data_class != NESTED_DATA.name
    ]
    inside = one_for_each_class(every)
    if not inside:
        return ()
    reason = "its fields hold " + ", ".join(sorted(finding.data_class for finding in inside))
    whole = Finding(NESTED_DATA.name, inside[0].classification, inside[0].confidence, None, reason)

    def paths_of(data_class: str) -> tuple[str, ...]:
        return tuple(sorted({path for each in every if each.data_class == data_class for path in each.fields} - {""}))

    return (
        whole,
        *(replace(each, reason="one of its fields holds it", fields=paths_of(each.data_class)) for each in inside),
    )
