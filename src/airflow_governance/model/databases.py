"""What reading SQL needs to know about the database that ran it."""

from collections.abc import Callable, Collection
from dataclasses import dataclass

from airflow_governance.model.names import DatasetName

_DIALECTS = {"postgresql": "postgres", "mariadb": "mysql", "mssql": "tsql", "awsathena": "athena"}


def sql_dialect(name: str) -> str:
    """sqlglot's name for what SQLAlchemy or OpenLineage calls a database."""
    return _DIALECTS.get(name.lower(), name.lower())


@dataclass(frozen=True)
class TableShape:
    """A table or view and its columns in order, all in the database's own spelling."""

    schema: str
    name: str
    columns: tuple[str, ...]


@dataclass(frozen=True)
class SqlContext:
    namespace: str
    dialect: str
    """A sqlglot dialect, such as `postgres`, or the empty string for generic SQL."""
    database: str | None
    """None where tables are named by schema alone: SQLite's schema is `main`, and MySQL's is its database."""
    search_path: tuple[str, ...]
    find_table: Callable[[str, str], TableShape | None]
    """Looks up a schema and a table, both folded by the dialect's case rules, as they are after the SQL ran."""
    list_tables: Callable[[str], Collection[str]] = lambda schema: ()

    def dataset_name(self, schema: str, table: str, database: str | None = None) -> DatasetName:
        parts = (database or self.database, schema, table)
        return DatasetName(self.namespace, ".".join(part for part in parts if part))


@dataclass(frozen=True)
class ServerIdentity:
    """What a database server says of itself, whichever host name it was reached by."""

    cluster: str
    """The same for its replicas, and for servers that were restored from its backups."""
    started: str
    address: str | None
    is_replica: bool

    def is_same_as(self, other: "ServerIdentity") -> bool:
        """Whether the two hold the same tables. A restored copy goes its own way, and is another server."""
        is_one_machine = self.started == other.started or (self.address is not None and self.address == other.address)
        return self.cluster == other.cluster and (is_one_machine or self.is_replica or other.is_replica)


def parse_budget(size: int) -> int:
    """sqlglot's `max_nodes` for SQL of so many tokens or characters.

    It tries some forms in two ways, so that 30 nested `ARRAY[` or 30 joins with no condition would take years.
    """
    return 20 * size + 5_000
