"""Wraps a task's own execution, since every listener and transport runs after the task is reported as done."""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import wraps
from typing import Any

from airflow.listeners import hookimpl

from airflow_governance.capture.destination import Destination, destination_of, is_ours
from airflow_governance.hooks.settings import setting

_SWITCHES = dict.fromkeys(("true", "t", "yes", "on", "1"), "*") | dict.fromkeys(("false", "f", "no", "off", "0"), "!*")


@hookimpl
def on_task_instance_running(previous_state: Any, task_instance: Any) -> None:
    task = getattr(task_instance, "task", None)
    # The API server calls listeners too, for a task that it doesn't run.
    if not hasattr(task, "execute") or is_ours(task):
        return
    if is_wanted(task_instance.dag_id) and (destination := destination_of(task_instance)):
        _wrap(task, task_instance, destination)


def patterns() -> list[str]:
    """`[governance] capture` is on or off, or lists patterns of DAG ids, with `!` before those to leave out."""
    value = setting("capture") or "true"
    value = _SWITCHES.get(value.lower(), value)
    return [each.strip() for each in value.split(",") if each.strip()]


def is_switched_off() -> bool:
    return "!*" in patterns()


def is_wanted(dag_id: str) -> bool:
    listed = patterns()
    wanted = [each for each in listed if each[0] != "!"] or ["*"]
    unwanted = [each[1:] for each in listed if each[0] == "!"]
    return any(fnmatchcase(dag_id, each) for each in wanted) and not any(fnmatchcase(dag_id, each) for each in unwanted)


def _wrap(task: Any, task_instance: Any, destination: Destination) -> None:
    methods = {name: getattr(task, name) for name in ("execute", "resume_execution")}

    def captured(method: Callable[..., Any]) -> Callable[..., Any]:
        @wraps(method)
        def run(*args: Any, **kwargs: Any) -> Any:
            from airflow_governance.capture.run import CapturedRun

            # One can call the other, and some operators are pickled while they run.
            for name in methods:
                delattr(task, name)
            captured_run = CapturedRun(task, task_instance, destination, is_resumed=method is not methods["execute"])
            return captured_run(lambda: method(*args, **kwargs))

        return run

    for name, method in methods.items():
        setattr(task, name, captured(method))
