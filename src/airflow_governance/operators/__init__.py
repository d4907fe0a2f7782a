"""The operators. DAG files are parsed constantly, so an engine is imported only when a task runs."""

from typing import TYPE_CHECKING, Any

from airflow_governance.operators.contract import ContractTestOperator
from airflow_governance.operators.decrypt import DecryptOperator
from airflow_governance.operators.discover import DiscoverOperator
from airflow_governance.operators.mask import MaskOperator
from airflow_governance.operators.mask_schema import MaskSchemaOperator
from airflow_governance.operators.profile import ProfileOperator
from airflow_governance.operators.publish import PublishToCatalogOperator
from airflow_governance.operators.retention import RetentionOperator
from airflow_governance.operators.rule import DataRuleOperator

if TYPE_CHECKING:
    from airflow_governance.operators.review import ReviewOperator

__all__ = [
    "ContractTestOperator",
    "DataRuleOperator",
    "DecryptOperator",
    "DiscoverOperator",
    "MaskOperator",
    "MaskSchemaOperator",
    "ProfileOperator",
    "PublishToCatalogOperator",
    "RetentionOperator",
    "ReviewOperator",
]


def __getattr__(name: str) -> Any:
    """Its base class, from Airflow's standard provider, is slow to import."""
    if name != "ReviewOperator":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from airflow_governance.operators.review import ReviewOperator

    return ReviewOperator
