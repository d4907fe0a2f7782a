"""The operators. DAG files are parsed constantly, so each is imported when named, and its engine when run."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airflow_governance.operators.contract import ContractTestOperator as ContractTestOperator
    from airflow_governance.operators.decrypt import DecryptOperator as DecryptOperator
    from airflow_governance.operators.discover import DiscoverOperator as DiscoverOperator
    from airflow_governance.operators.mask import MaskOperator as MaskOperator
    from airflow_governance.operators.mask_schema import MaskSchemaOperator as MaskSchemaOperator
    from airflow_governance.operators.profile import ProfileOperator as ProfileOperator
    from airflow_governance.operators.publish import PublishToCatalogOperator as PublishToCatalogOperator
    from airflow_governance.operators.retention import RetentionOperator as RetentionOperator
    from airflow_governance.operators.review import ReviewOperator as ReviewOperator
    from airflow_governance.operators.rule import DataRuleOperator as DataRuleOperator

_MODULES = {
    "ContractTestOperator": "contract",
    "DataRuleOperator": "rule",
    "DecryptOperator": "decrypt",
    "DiscoverOperator": "discover",
    "MaskOperator": "mask",
    "MaskSchemaOperator": "mask_schema",
    "ProfileOperator": "profile",
    "PublishToCatalogOperator": "publish",
    "RetentionOperator": "retention",
    "ReviewOperator": "review",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
