"""Which Airflow task did something."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TaskRun:
    dag_id: str
    dag_run_id: str
    task_id: str
    map_index: int = -1
