"""Weighs the evidence about each column of a table, first alone and then beside its neighbours."""

from collections.abc import Sequence
from functools import lru_cache
from typing import TypeVar

from airflow_governance.classify.case import Case, Findings, best_first
from airflow_governance.classify.classes import BUILT_IN_CLASSES
from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.classify.column import Column, ColumnSample, columns_of
from airflow_governance.classify.data_class import (
    DEMOGRAPHICS,
    DIRECT_IDENTIFIER,
    GOVERNMENT_ID,
    PAY,
    DataClass,
)
from airflow_governance.classify.evidence import SignIndex, Surroundings
from airflow_governance.classify.naming import Name, NameReader
from airflow_governance.classify.nested import leaves_of, nested_share
from airflow_governance.model.findings import Finding

T = TypeVar("T")

_NEIGHBOURS = 3
_ROUNDS = 3
"""A street reveals the city beside it, and the city the postal code."""
_ONLY_PEOPLE_HAVE = frozenset({DEMOGRAPHICS, GOVERNMENT_ID, PAY})


def classify(
    columns: Sequence[ColumnSample], *, table: str = "", data_classes: Sequence[DataClass] = BUILT_IN_CLASSES
) -> list[Findings]:
    """The findings for each column, best first. `table` is the bare name of the table or file, and only a hint."""
    return classifier_for(tuple(data_classes)).classify(columns, table)


class Classifier:
    def __init__(self, data_classes: Sequence[DataClass]) -> None:
        self.classes = {each.name: each for each in data_classes}
        self.names = NameReader(data_classes)
        self.signs = SignIndex(data_classes)

    def classify(self, samples: Sequence[ColumnSample], table: str) -> list[Findings]:
        columns = columns_of(samples)
        found = self._classify_flat(columns, table)
        return [self._look_inside(column, findings, table) for column, findings in zip(columns, found, strict=True)]

    def _classify_flat(self, columns: list[Column], table: str) -> list[Findings]:
        cases = [Case(column, self.classes, self.names, self.signs) for column in columns]
        table_name = self.names.read(table)
        for _ in range(_ROUNDS):
            if not self._weigh_together(cases, table_name):
                break
        return [case.conclude() for case in cases]

    def _look_inside(self, column: Column, findings: Findings, table: str) -> Findings:
        """A nested column is reported as a whole, since no mask for a single kind of value fits it."""
        nested = nested_share(column)
        if not nested or (nested < 0.5 and any(finding.classification for finding in findings)):
            return findings
        leaves = self._classify_flat(columns_of(leaves_of(column)), table)
        return _summarise(leaves) or _summarise([findings]) or findings

    def _weigh_together(self, cases: list[Case], table: Name) -> bool:
        """Look again at the columns with no finding, in the light of the others. True if that found more."""
        terms = [self._terms(case.found) for case in cases]
        everywhere = frozenset().union(*terms)
        has_ages = any(case.name.words == ("age",) for case in cases)
        # A shop has a phone too.
        has_identifiers = not table.is_about_things and (DIRECT_IDENTIFIER in everywhere or has_ages)
        about_people = table.is_about_people or has_identifiers or not everywhere.isdisjoint(_ONLY_PEOPLE_HAVE)
        found_more = False
        for place, case in enumerate(cases):
            nearby = tuple(frozenset().union(*_around(terms, place, reach)) for reach in range(1, _NEIGHBOURS + 1))
            classes = frozenset(each.data_class for other in _around(cases, place) for each in other.found)
            found_more |= case.reconsider(Surroundings(about_people, table.is_about_things, nearby, classes))
        return found_more

    def _terms(self, findings: Findings) -> frozenset[str]:
        known = (self.classes[finding.data_class] for finding in findings if finding.data_class in self.classes)
        return frozenset(term for each in known for term in each.terms)


@lru_cache(maxsize=8)
def classifier_for(data_classes: tuple[DataClass, ...]) -> Classifier:
    return Classifier(data_classes)


def _around(items: list[T], place: int, reach: int = _NEIGHBOURS) -> list[T]:
    return items[max(place - reach, 0) : place + reach + 1]


def _summarise(leaves: list[Findings]) -> Findings:
    """One finding for each classification among the leaves. Fields go unnamed, because a JSON key can be data."""
    groups: dict[str, list[Finding]] = {}
    for finding in best_first(finding for findings in leaves for finding in findings):
        if finding.classification:
            groups.setdefault(finding.classification, []).append(finding)
    return tuple(
        Finding(
            NESTED_DATA.name,
            classification,
            group[0].confidence,
            None,
            "its fields hold " + ", ".join(sorted({finding.data_class for finding in group})),
        )
        for classification, group in groups.items()
    )
