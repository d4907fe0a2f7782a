"""Find sensitive data, follow it through every Airflow task, and let only protected copies out."""

# Airflow imports this package while it discovers providers, so nothing here may import Airflow.
from airflow_governance.model.sources import File, Query, Table

__version__ = "0.1.0"
__all__ = ["File", "Query", "Table"]
