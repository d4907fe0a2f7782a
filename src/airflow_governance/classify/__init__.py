"""Finds what the columns of a table hold, from their names, types, values and neighbours."""

from airflow_governance.classify.absence import rules_out
from airflow_governance.classify.classes import BUILT_IN_CLASSES
from airflow_governance.classify.classifier import classify
from airflow_governance.classify.column import ColumnSample
from airflow_governance.classify.custom import custom_class
from airflow_governance.classify.data_class import BUILT_IN_TERMS, DataClass, Nature
from airflow_governance.classify.first_row import judge_first_row
from airflow_governance.classify.text.fields import labels_for_entries
from airflow_governance.classify.text.prose import Sought
from airflow_governance.classify.text.search import kinds_in_text, scrub_prose, scrub_strays, tells_of_someone

__all__ = [
    "BUILT_IN_CLASSES",
    "BUILT_IN_TERMS",
    "ColumnSample",
    "DataClass",
    "Nature",
    "Sought",
    "classify",
    "custom_class",
    "judge_first_row",
    "kinds_in_text",
    "labels_for_entries",
    "rules_out",
    "scrub_prose",
    "scrub_strays",
    "tells_of_someone",
]
