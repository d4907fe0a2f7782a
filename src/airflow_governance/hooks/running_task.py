"""The Airflow task that this process is running, if there is one."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from airflow_governance.model.tasks import TaskRun


@dataclass(frozen=True)
class RunningTask:
    name: str
    bundle: Path
    run: TaskRun


def running_task() -> RunningTask | None:
    # Outside a task this module is not loaded, and loading it is slow.
    if "airflow.sdk.execution_time.context" not in sys.modules:
        return None
    from airflow.sdk import get_current_context

    try:
        context: Any = get_current_context()
    except RuntimeError:
        return None
    task, instance = context["task"], context["ti"]
    file = Path(task.dag.fileloc)
    depth = len(Path(task.dag.relative_fileloc or file.name).parts)
    run = TaskRun(task.dag_id, instance.run_id, task.task_id, -1 if instance.map_index is None else instance.map_index)
    return RunningTask(f"{task.dag_id}.{task.task_id}", file.parents[depth - 1], run)


def starting_folder() -> Path:
    """Where the relative path of a policy or a contract starts."""
    return task.bundle if (task := running_task()) else Path()
