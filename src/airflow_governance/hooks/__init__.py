"""Where Airflow's configuration and connections become a catalog, keys and a workspace."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from airflow_governance.hooks.catalog import CatalogHook
    from airflow_governance.hooks.keys import KeysHook

__all__ = ["CatalogHook", "KeysHook"]

_MODULES = {"CatalogHook": "catalog", "KeysHook": "keys"}


def __getattr__(name: str) -> Any:
    # The hooks import Airflow, which takes longer than most commands do.
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
