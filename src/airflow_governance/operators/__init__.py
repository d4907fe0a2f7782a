"""The operators. DAG files are parsed constantly, so an engine is imported only when a task runs."""

from airflow_governance.operators.contract import ContractTestOperator
from airflow_governance.operators.decrypt import DecryptOperator
from airflow_governance.operators.discover import DiscoverOperator
from airflow_governance.operators.mask import MaskOperator
from airflow_governance.operators.mask_schema import MaskSchemaOperator
from airflow_governance.operators.profile import ProfileOperator
from airflow_governance.operators.rule import DataRuleOperator

__all__ = [
    "ContractTestOperator",
    "DataRuleOperator",
    "DecryptOperator",
    "DiscoverOperator",
    "MaskOperator",
    "MaskSchemaOperator",
    "ProfileOperator",
]
