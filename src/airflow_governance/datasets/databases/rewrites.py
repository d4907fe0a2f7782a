"""PostgreSQL's snapshots don't cover TRUNCATE, a rewrite or a swap. Such a table looks empty, and no error says so."""

import sqlalchemy as sa

from airflow_governance.model.errors import GovernanceError

# pg_class is read as of the snapshot, and the functions tell of the present. The locks show what has been read,
# through any views, and they keep it as it is from now on.
_REWRITTEN = """
    SELECT DISTINCT CAST(CAST(relation AS regclass) AS text) FROM pg_locks LEFT JOIN pg_class c ON c.oid = relation
    WHERE pid = pg_backend_pid() AND locktype = 'relation'
        AND (c.oid IS NULL OR relfilenode NOT IN (0, pg_relation_filenode(relation)))
        AND (pg_identify_object(CAST('pg_class' AS regclass), relation, 0)).type = 'table'
"""


def refuse_rewritten(connection: sa.Connection) -> None:
    """Call it once the tables have been read or locked."""
    # Redshift speaks for version 8.
    if connection.dialect.name != "postgresql" or (connection.dialect.server_version_info or ()) < (10,):
        return
    if names := sorted(connection.exec_driver_sql(_REWRITTEN).scalars()):
        raise GovernanceError(
            f"{', '.join(names)} was truncated or rewritten just as the snapshot began, and would look empty. "
            "Run again."
        )
