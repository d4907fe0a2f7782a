"""What every Airflow process loads."""

from typing import Any, ClassVar

from airflow.sdk import serde
from airflow.sdk.plugins_manager import AirflowPlugin

from airflow_governance import File, Query, Table
from airflow_governance.capture import listener
from airflow_governance.web import mounting


class GovernancePlugin(AirflowPlugin):
    name = "governance"
    listeners: ClassVar[list[Any]] = [listener]  # type: ignore[misc]
    fastapi_apps: ClassVar[list[Any]] = mounting.APPS  # type: ignore[misc]
    fastapi_root_middlewares: ClassVar[list[Any]] = mounting.MIDDLEWARES  # type: ignore[misc]
    external_views: ClassVar[list[Any]] = mounting.views()  # type: ignore[misc]


# So that a task can return a source for another to use. Airflow 3.2 has the list, but no function for it.
for source_class in (File, Table, Query):
    if hasattr(serde, "allow_class"):
        serde.allow_class(source_class)
    else:
        serde._extra_allowed.add(f"{source_class.__module__}.{source_class.__name__}")
