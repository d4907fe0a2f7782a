"""The keys, from a connection or from the default file."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airflow.sdk import BaseHook

from airflow_governance.hooks.connections import connection
from airflow_governance.hooks.settings import embedded_file, refuse_embedded_if_distributed, setting
from airflow_governance.model.errors import GovernanceError

if TYPE_CHECKING:
    from airflow_governance.masks.keys import Keyring


class KeysHook(BaseHook):
    """:param keys_conn_id: A connection whose password holds the keys. The default is `[governance] keys_conn_id`."""

    conn_name_attr = "keys_conn_id"
    default_conn_name = "governance_keys"
    conn_type = "governance_keys"
    hook_name = "Governance keys"

    def __init__(self, keys_conn_id: str | None = None) -> None:
        super().__init__()
        self.keys_conn_id = keys_conn_id or setting("keys_conn_id")

    @property
    def where(self) -> str:
        return f"the connection {self.keys_conn_id!r}" if self.keys_conn_id else str(embedded_file("keys"))

    def get_conn(self) -> Keyring:
        from airflow_governance.masks.keys import Keyring, read_key_file

        if self.keys_conn_id:
            return Keyring.parse(connection(self.keys_conn_id).password or "", self.where)
        refuse_embedded_if_distributed("a key", "keys_conn_id")
        return read_key_file(embedded_file("keys"))

    def init(self) -> bool:
        """Make a first key where the default file is used and missing, and say whether one was made."""
        from airflow_governance.masks.keys import create_key_file

        is_new = False
        if not self.keys_conn_id:
            refuse_embedded_if_distributed("a key", "keys_conn_id")
            embedded_file("keys").parent.mkdir(0o700, parents=True, exist_ok=True)
            is_new = create_key_file(embedded_file("keys"))
        self.get_conn()
        return is_new

    def test_connection(self) -> tuple[bool, str]:
        try:
            return True, f"The key versions are {sorted(self.get_conn().masters)}."
        except GovernanceError as error:
            return False, str(error)
