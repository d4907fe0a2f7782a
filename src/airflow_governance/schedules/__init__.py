"""Contracts as DAGs."""

from airflow_governance.schedules.dags import contract_dags

__all__ = ["contract_dags"]
