"""The built-in data classes. Where two fit a column equally well, the earlier one wins."""

from airflow_governance.classify.classes import (
    contact,
    credentials,
    demographics,
    documents,
    free_form,
    health,
    money,
    ordinary,
    people,
    places,
)
from airflow_governance.classify.data_class import DataClass

BUILT_IN_CLASSES: tuple[DataClass, ...] = tuple(
    declared
    for module in (documents, money, contact, credentials, people, places, demographics, health, free_form, ordinary)
    for declared in vars(module).values()
    if isinstance(declared, DataClass)
)
