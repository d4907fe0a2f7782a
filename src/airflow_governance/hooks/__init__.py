"""Where Airflow's configuration and connections become a catalog, keys and a workspace."""

from airflow_governance.hooks.catalog import CatalogHook
from airflow_governance.hooks.keys import KeysHook

__all__ = ["CatalogHook", "KeysHook"]
