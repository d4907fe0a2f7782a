"""What reading SQL needs to know about the database that ran it."""

from collections.abc import Callable
from dataclasses import dataclass

from airflow_governance.model.names import DatasetName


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

    def dataset_name(self, schema: str, table: str, database: str | None = None) -> DatasetName:
        parts = (database or self.database, schema, table)
        return DatasetName(self.namespace, ".".join(part for part in parts if part))
