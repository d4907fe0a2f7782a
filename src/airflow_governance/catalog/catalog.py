"""Opening the catalog, and the transactions in which it is read and written."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from airflow_governance.catalog.check_runs import CheckRuns
from airflow_governance.catalog.contracts import Contracts
from airflow_governance.catalog.datasets import Datasets
from airflow_governance.catalog.graph import Graph
from airflow_governance.catalog.history import History
from airflow_governance.catalog.index import Index
from airflow_governance.catalog.lineage import Lineage
from airflow_governance.catalog.profiles import Profiles
from airflow_governance.catalog.propagation import Propagation
from airflow_governance.catalog.rules import Rules
from airflow_governance.catalog.runs import Runs
from airflow_governance.catalog.servers import Servers
from airflow_governance.catalog.tables import REVISION, VERSION_TABLE, value_statistics
from airflow_governance.catalog.tags import Tags
from airflow_governance.catalog.unseen_changes import UnseenChanges
from airflow_governance.datasets.databases.drivers import tune
from airflow_governance.datasets.databases.failures import connection_errors, statement_errors
from airflow_governance.model.errors import NotSetUpError, OutageError, UsageError
from airflow_governance.model.tasks import TaskRun

_CONNECT_SECONDS, _WAIT_SECONDS = 10, 300
_POSTGRES_LOCK = int.from_bytes(b"governce")

# Writers take turns on both databases. A write is short, and a tag must not miss an edge that is added beside it.
_BEGIN_WRITING = {
    "sqlite": ("PRAGMA foreign_keys = ON", "PRAGMA secure_delete = ON", "BEGIN IMMEDIATE"),
    "postgresql": (
        # A writer that stands still loses its turn before those behind it give up.
        f"SET LOCAL lock_timeout = '{_WAIT_SECONDS}s'; "
        f"SET LOCAL idle_in_transaction_session_timeout = '{_WAIT_SECONDS * 4 // 5}s'; "
        # Each statement has to see what the writers before it did, whatever the server's default is.
        "SET TRANSACTION ISOLATION LEVEL READ COMMITTED",
        f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})",
    ),
}
_BEGIN_READING = {
    "sqlite": ("BEGIN",),
    "postgresql": ("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",),
}
# A deleted row stays in free space and in a write-ahead log until its table is written anew.
_PURGE = {
    "sqlite": ("VACUUM", "PRAGMA wal_checkpoint(TRUNCATE)"),
    "postgresql": (f"SET lock_timeout = '{_WAIT_SECONDS}s'", f"VACUUM FULL {value_statistics.name}"),
}


class Session:
    """The parts of the catalog, within one transaction."""

    def __init__(self, connection: sa.Connection, actor: str = "", task: TaskRun | None = None) -> None:
        self.connection = connection
        self.history = History(connection, actor, task)
        self.servers = Servers(connection)
        self.runs = Runs(connection)
        self.datasets = Datasets(connection, self.servers, self.history)
        propagation = Propagation(connection, self.datasets)
        self.tags = Tags(connection, self.datasets, propagation, self.history)
        self.lineage = Lineage(connection, self.datasets, self.servers, propagation, self.history)
        self.unseen_changes = UnseenChanges(self.datasets, propagation, self.lineage, self.tags)
        self.graph = Graph(connection, self.datasets, propagation, self.history)
        self.profiles = Profiles(connection, self.datasets, propagation, self.history)
        self.contracts = Contracts(connection, self.history)
        self.rules = Rules(connection, self.history)
        self.check_runs = CheckRuns(connection, self.datasets, self.history)
        self.index = Index(connection, self.datasets, propagation)


class Catalog:
    def __init__(self, url: sa.URL) -> None:
        self._file = Path(url.database or "") if url.get_backend_name() == "sqlite" else None
        self.where = str(self._file) if self._file else f"postgres://{url.host}:{url.port or 5432}/{url.database}"
        arguments = {"timeout": _WAIT_SECONDS} if self._file else {}
        # No pool: a task forks for OpenLineage, and a long copy should not hold a connection.
        self._engine = sa.create_engine(
            url, poolclass=sa.NullPool, pool_reset_on_return=None, connect_args=arguments, hide_parameters=True
        )
        tune(self._engine, _CONNECT_SECONDS)
        self._is_checked = False

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._transaction(_BEGIN_READING) as connection:
            self._check_revision(connection)
            yield Session(connection)

    @contextmanager
    def writing(self, actor: str, task: TaskRun | None = None) -> Iterator[Session]:
        with self._transaction(_BEGIN_WRITING) as connection:
            self._check_revision(connection)
            session = Session(connection, actor, task)
            yield session
            session.unseen_changes.follow()
            session.profiles.erase_where_tagged()
            session.index.refresh(session.datasets.changed)
        if session.profiles.has_erased:
            with self._transaction(_PURGE, isolation_level="AUTOCOMMIT"):
                pass

    def check(self) -> None:
        """Raise unless the catalog can be reached and is set up."""
        with self._transaction(_BEGIN_READING) as connection:
            self._check_revision(connection)

    def migrate(self) -> bool:
        """Create the catalog or bring it up to date, and say whether there was anything to do."""
        from alembic import command, config, util

        logging.getLogger("alembic").setLevel(logging.WARNING)
        if self._file:
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            self._file.touch(0o600)
        settings = config.Config()
        settings.set_main_option("script_location", "airflow_governance.catalog:migrations")
        with self._transaction(_BEGIN_WRITING) as connection:
            revision = _revision(connection)
            settings.attributes["connection"] = connection
            try:
                command.upgrade(settings, "head")
            except util.CommandError:
                raise self._too_new() from None
        return revision != REVISION

    @contextmanager
    def _transaction(self, begin: Mapping[str, tuple[str, ...]], **options: Any) -> Iterator[sa.Connection]:
        if self._file and not self._file.exists():
            raise self._not_set_up()
        with connection_errors(f"Cannot reach the catalog at {self.where}", OutageError):
            connection = self._engine.connect().execution_options(**options)
        with statement_errors(f"The catalog at {self.where} failed", OutageError), connection:
            for statement in begin[self._engine.name]:
                connection.exec_driver_sql(statement)
            yield connection
            connection.commit()

    def _check_revision(self, connection: sa.Connection) -> None:
        if self._is_checked:
            return
        revision = _revision(connection)
        if revision is None:
            raise self._not_set_up()
        if revision < REVISION:
            raise UsageError(f"The catalog at {self.where} was written by an older version. Run `governance init`.")
        if revision > REVISION:
            raise self._too_new()
        self._is_checked = True

    def _not_set_up(self) -> UsageError:
        return NotSetUpError(f"The catalog at {self.where} is not set up. Run `governance init`.")

    def _too_new(self) -> UsageError:
        return UsageError(f"The catalog at {self.where} was written by a newer version. Upgrade this package.")


def _revision(connection: sa.Connection) -> str | None:
    if not sa.inspect(connection).has_table(VERSION_TABLE):
        return None
    return connection.scalar(sa.select(sa.column("version_num", sa.Text)).select_from(sa.table(VERSION_TABLE)))
