"""The catalog: datasets, tags, lineage and history, in SQLite or PostgreSQL."""

from airflow_governance.catalog.catalog import Catalog, Session

__all__ = ["Catalog", "Session"]
