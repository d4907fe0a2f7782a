"""The hook behind the connection type for keys."""

from __future__ import annotations

from typing import TYPE_CHECKING

from airflow.sdk import BaseHook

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
        self.keys_conn_id = keys_conn_id

    def get_conn(self) -> Keyring:
        from airflow_governance.hooks.installation import Installation

        return Installation(keys_conn_id=self.keys_conn_id).keys()

    def test_connection(self) -> tuple[bool, str]:
        try:
            return True, f"The key versions are {sorted(self.get_conn().masters)}."
        except GovernanceError as error:
            return False, str(error)
