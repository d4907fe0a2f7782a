"""Connecting to a database, and telling the catalog which server that is."""

from collections.abc import Iterator
from contextlib import contextmanager

from airflow_governance.datasets.databases.database import Database
from airflow_governance.datasets.databases.internals import server_identity
from airflow_governance.datasets.databases.reflection import Reflection
from airflow_governance.jobs.workspace import Access


@contextmanager
def reflecting(access: Access, database: Database, waits_for_locks: bool = True) -> Iterator[Reflection]:
    with database.snapshot(waits_for_locks) as connection, database.errors("read the schema", connection):
        identity = server_identity(connection)
        with access.writing() as session:
            session.lineage.meet(database.scope, database.conn_id, identity)
        yield Reflection(database, connection)
