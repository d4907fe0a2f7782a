"""Classifying with some built-in classes switched off, without losing what they reveal about other columns."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.classify.classifier import classify
from airflow_governance.classify.column import ColumnSample
from airflow_governance.classify.data_class import DataClass
from airflow_governance.model.findings import Finding


def classify_without(
    off: Collection[str], columns: Sequence[ColumnSample], table: str, data_classes: Sequence[DataClass]
) -> list[tuple[Finding, ...]]:
    """A class that is off is still looked for, since a gender shows that the date beside it is a birth date."""
    found = classify(columns, table=table, data_classes=data_classes)
    is_affected = [any(finding.data_class in off for finding in findings) for findings in found]
    if not any(is_affected):
        return found
    # Values that were taken for such a class may be of another, which it outbid.
    by_name_only = [replace(each, signs=()) if each.name in off else each for each in data_classes]
    again = classify(columns, table=table, data_classes=by_name_only)
    return [
        _remaining([*first, *second], off) if affected else first
        for first, second, affected in zip(found, again, is_affected, strict=True)
    ]


def _remaining(findings: Sequence[Finding], off: Collection[str]) -> tuple[Finding, ...]:
    left: dict[str, Finding] = {}
    for finding in findings:
        if finding.data_class not in off:
            left.setdefault(finding.data_class, finding)
    # A nested column is sensitive only for what its fields hold.
    return () if left.keys() == {NESTED_DATA.name} else tuple(left.values())
