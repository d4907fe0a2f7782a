"""This installation's catalog, keys and policy. Airflow and the engines are imported only when they are needed."""

import getpass
import importlib.util
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from airflow_governance.catalog import Catalog
from airflow_governance.hooks import connections
from airflow_governance.hooks.running_task import running_task, starting_folder
from airflow_governance.hooks.settings import embedded_file, setting
from airflow_governance.jobs.workspace import Access, Workspace
from airflow_governance.model.errors import UsageError

if TYPE_CHECKING:
    from airflow_governance.masks.keys import Keyring

CATALOG_CONN_TYPE, KEYS_CONN_TYPE = "governance_catalog", "governance_keys"


class Installation:
    def __init__(self, catalog_conn_id: str | None = None, keys_conn_id: str | None = None) -> None:
        self._catalog_conn_id = catalog_conn_id or setting("catalog_conn_id")
        self._keys_conn_id = keys_conn_id or setting("keys_conn_id")

    @cached_property
    def catalog(self) -> Catalog:
        return Catalog(self.catalog_url())

    def catalog_url(self) -> sa.URL:
        if not self._catalog_conn_id:
            return sa.URL.create("sqlite", database=str(embedded_file("catalog.db", "catalog_conn_id")))
        settings = connections.connection(self._catalog_conn_id)
        if settings.conn_type not in (CATALOG_CONN_TYPE, "postgres"):
            raise UsageError(
                f"The connection {self._catalog_conn_id!r} has to be of type {CATALOG_CONN_TYPE} or postgres."
            )
        if importlib.util.find_spec("psycopg") is None:
            raise UsageError("A catalog in PostgreSQL needs this package's `postgres` extra.")
        options = {key: str(value) for key, value in settings.extra_dejson.items()}
        login, password, host = settings.login or None, settings.password or None, settings.host or None
        return sa.URL.create("postgresql+psycopg", login, password, host, settings.port, settings.schema, options)

    @property
    def where_keys_are(self) -> str:
        return f"the connection {self._keys_conn_id!r}" if self._keys_conn_id else str(self._key_file)

    def keys(self) -> "Keyring":
        from airflow_governance.masks.keys import Keyring, read_key_file

        if self._keys_conn_id:
            return Keyring.parse(connections.connection(self._keys_conn_id).password or "", self.where_keys_are)
        return read_key_file(self._key_file)

    def init_keys(self) -> bool:
        """Make a first key where the default file is used and missing, and say whether one was made."""
        from airflow_governance.masks.keys import create_key_file

        is_new = not self._keys_conn_id and create_key_file(self._key_file)
        self.keys()
        return is_new

    def rotate_keys(self) -> tuple["Keyring", bool]:
        """The keys with a new version, and whether it is stored. We can't write to a secrets backend."""
        from airflow_governance.jobs.keys import rotate
        from airflow_governance.masks.keys import rotate_key_file

        def add_version() -> "Keyring":
            return rotate_key_file(self._key_file) if is_stored else self.keys().rotated()

        is_stored = not self._keys_conn_id
        return rotate(self.access(getpass.getuser()), add_version, self.where_keys_are, is_stored), is_stored

    def access(self, actor: str) -> Access:
        run = task.run if (task := running_task()) else None
        return Access(self.catalog, connections.database, connections.file_system, actor, task=run)

    def workspace(self, policy: str | Path | None = None, actor: str | None = None, **options: Any) -> Workspace:
        from airflow_governance.policy import load_policy

        task, policy = running_task(), policy or setting("policy")
        path = starting_folder() / Path(policy).expanduser() if policy else None
        actor = actor or (task.name if task else getpass.getuser())
        return Workspace(**vars(self.access(actor)), policy=load_policy(path), keys=self.keys, **options)

    @property
    def _key_file(self) -> Path:
        return embedded_file("keys", "keys_conn_id")
