"""The Airflow task that this process is running, if there is one."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class RunningTask:
    name: str
    bundle: Path


def running_task() -> RunningTask | None:
    # Outside a task this module is not loaded, and loading it is slow.
    if "airflow.sdk.execution_time.context" not in sys.modules:
        return None
    from airflow.sdk import get_current_context

    try:
        task: Any = get_current_context()["task"]
    except RuntimeError:
        return None
    file = Path(task.dag.fileloc)
    depth = len(Path(task.dag.relative_fileloc or file.name).parts)
    return RunningTask(f"{task.dag_id}.{task.task_id}", file.parents[depth - 1])
