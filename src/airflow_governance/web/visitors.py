"""From Airflow's user to a Viewer."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Annotated

from airflow.api_fastapi.app import get_auth_manager
from airflow.api_fastapi.auth.managers.models.base_user import BaseUser
from airflow.api_fastapi.auth.managers.models.resource_details import ConnectionDetails, DagAccessEntity, DagDetails
from airflow.api_fastapi.core_api.security import GetUserDep
from airflow.models import Connection, DagModel
from fastapi import Depends, Request

from airflow_governance.catalog import Catalog
from airflow_governance.hooks import connections
from airflow_governance.hooks.installation import Installation
from airflow_governance.hooks.settings import policy_of_the_server
from airflow_governance.jobs.browsing.viewer import Viewer
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import ForbiddenError, NotSetUpError, UsageError
from airflow_governance.policy import Policy
from airflow_governance.policy.yaml_file import YamlFile, read_text

# An engine keeps its compiled statements. The URL is still looked up each time, so a new password takes effect.
_catalog_at = lru_cache(4)(Catalog)


def admitted_user(user: GetUserDep) -> BaseUser:
    if not get_auth_manager().is_authorized_asset(method="GET", user=user):
        raise ForbiddenError("The catalog is for those who may read Airflow's assets.")
    return user


def _viewer(request: Request, user: Annotated[BaseUser, Depends(admitted_user)]) -> Viewer:
    # Under FAB, the User role may create assets.
    may_edit_assets, installation = get_auth_manager().is_authorized_asset(method="PUT", user=user), Installation()
    try:
        policy, catalog = _policy(), _catalog_at(installation.catalog_url())
    except UsageError as error:
        # Without the policy it isn't known who may see what.
        raise NotSetUpError(
            str(error) if may_edit_assets else "The set-up has a mistake, which an admin can see here."
        ) from None
    name, stewards = user.get_name(), policy.roles.stewards
    workspace = Workspace(catalog, connections.database, connections.file_system, name, policy, installation.keys)
    request.state.viewer = viewer = Viewer(
        workspace, name in stewards if stewards else may_edit_assets, *_rights_of(user)
    )
    return viewer


def _rights_of(user: BaseUser) -> tuple[Callable[[str], bool], Callable[[str], bool]]:
    manager = get_auth_manager()

    @cache
    def may_read_dag(dag_id: str) -> bool:
        details = DagDetails(id=dag_id, team_name=DagModel.get_team_name(dag_id))
        return manager.is_authorized_dag(
            method="GET", access_entity=DagAccessEntity.TASK_INSTANCE, details=details, user=user
        )

    def may_use_connection(conn_id: str) -> bool:
        """To read a connection shows no password, so it takes the right to edit it."""
        details = ConnectionDetails(conn_id=conn_id, team_name=Connection.get_team_name(conn_id))
        return manager.is_authorized_connection(method="PUT", details=details, user=user)

    return may_read_dag, may_use_connection


def _policy() -> Policy:
    path = policy_of_the_server()
    return _parsed(read_text(path), path) if path else _parsed(None, Path())


@lru_cache(2)
def _parsed(text: str | None, path: Path) -> Policy:
    return Policy(None if text is None else YamlFile.parse(text, path))


Who = Annotated[Viewer, Depends(_viewer)]
