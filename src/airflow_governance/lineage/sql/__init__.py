"""Column lineage from SQL. What can't be resolved is assumed, and no error or log record quotes the SQL."""

from airflow_governance.lineage.sql.resolution import Resolution, Selection, Upload
from airflow_governance.lineage.sql.resolver import resolve_query, resolve_script
from airflow_governance.lineage.sql.text.literals import without_literals

__all__ = ["Resolution", "Selection", "Upload", "resolve_query", "resolve_script", "without_literals"]
