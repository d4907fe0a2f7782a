"""Weighs the evidence about each column of a table."""

from collections.abc import Sequence

from airflow_governance.classify.classes import BUILT_IN_CLASSES
from airflow_governance.classify.column import Column, ColumnSample
from airflow_governance.classify.data_class import DataClass
from airflow_governance.classify.naming import NameReader
from airflow_governance.model.findings import Finding


def classify(
    columns: Sequence[ColumnSample], *, table: str = "", data_classes: Sequence[DataClass] = BUILT_IN_CLASSES
) -> list[tuple[Finding, ...]]:
    reader = NameReader(data_classes)
    return [
        tuple(
            Finding(each.name, each.classification, 0.8, None, "name or values suggest it")
            for each in data_classes
            if each.name in reader.read(column.name).suggests or (each.shape and Column(column).share(each.shape) > 0.5)
        )
        for column in columns
    ]
