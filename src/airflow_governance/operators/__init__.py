"""The operators. DAG files are parsed constantly, so an engine is imported only when a task runs."""

from airflow_governance.operators.decrypt import DecryptOperator
from airflow_governance.operators.discover import DiscoverOperator
from airflow_governance.operators.mask import MaskOperator
from airflow_governance.operators.profile import ProfileOperator

__all__ = ["DecryptOperator", "DiscoverOperator", "MaskOperator", "ProfileOperator"]
