"""Add a version of the key."""

from collections.abc import Callable

from airflow_governance.jobs.workspace import Access
from airflow_governance.masks.keys import Keyring


def rotate(access: Access, add_version: Callable[[], Keyring], where: str, is_stored: bool) -> Keyring:
    """Nothing is rotated while the audit trail can't be opened.

    :param is_stored: Whether `add_version` stores the keys, or leaves that to a person.
    """
    with access.writing() as session:
        keys = add_version()
        session.history.audit("key rotated", version=keys.newest, keys=where, stored=is_stored)
    return keys
