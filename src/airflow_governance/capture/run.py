"""One captured run of a task. Most tasks have no lineage, so all that records it is imported only when needed."""

import logging
import re
import signal
import threading
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.sdk.exceptions import DownstreamTasksSkipped

from airflow_governance.capture import operators
from airflow_governance.capture.destination import Destination
from airflow_governance.capture.observer import Observer
from airflow_governance.model.errors import GovernanceError, NotSetUpError, quotes_no_data

if TYPE_CHECKING:
    from airflow_governance.capture.recorder import Recorder

log = logging.getLogger("airflow.task.governance")

# What a view or a routine did can't be asked after it is gone.
_MAY_REMOVE_A_DEFINITION = re.compile(
    r"\b(?:(?:drop|alter|replace)\s+(?:materialized\s+)?(?:view|procedure|function|routine)|cascade|detach)\b",
    re.IGNORECASE,
)
_ENDINGS_THAT_ARE_NO_FAILURE = {
    "AirflowRescheduleException",
    "AirflowSkipException",
    "DagRunTriggerException",
    "DownstreamTasksSkipped",
    "TaskAwaitingInput",
    "TaskDeferred",
}


class CapturedRun:
    def __init__(self, task: Any, task_instance: Any, destination: Destination, is_resumed: bool) -> None:
        self.destination = destination
        self.task, self.task_instance, self._is_resumed = task, task_instance, is_resumed
        self.started_at: datetime = (is_resumed and task_instance.start_date) or datetime.now(UTC)
        self.observer = Observer(self._before_run)
        self._is_sql_operator = operators.is_sql_operator(task)
        self._has_run_sql = is_resumed

    def __call__(self, execute: Callable[[], Any]) -> Any:
        try:
            if self._is_sql_operator and not self._is_resumed:
                # Nothing has run yet, so if this raises, a retry is harmless.
                self._recorder.check_catalog()
        except NotSetUpError:
            if self.destination.is_needed:
                raise
            return execute()
        try:
            with self.observer.watching(self.task_instance):
                result = execute()
        except BaseException as ending:
            has_failed = _ENDINGS_THAT_ARE_NO_FAILURE.isdisjoint(each.__name__ for each in type(ending).__mro__)
            self._end(succeeded=isinstance(ending, DownstreamTasksSkipped), has_failed=has_failed)
            raise
        self._end(succeeded=True, returned_a_value=result is not None and self.task.do_xcom_push)
        return result

    @cached_property
    def _recorder(self) -> "Recorder":
        from airflow_governance.capture.recorder import Recorder

        return Recorder(self)

    def _before_run(self, hook: Any, statements: list[str]) -> None:
        if self._is_sql_operator and not self._has_run_sql:
            or_else(lambda: self._recorder.announce(hook, statements), None)
        self._has_run_sql = True
        if any(map(_MAY_REMOVE_A_DEFINITION.search, statements)):
            or_else(lambda: self._recorder.read_definitions(hook, statements), None)

    def _end(self, succeeded: bool, has_failed: bool = False, returned_a_value: bool = False) -> None:
        task, observer = self.task, self.observer
        if task.execution_timeout and threading.current_thread() is threading.main_thread():
            # The task's own work is over. A timeout from here on would have it done again.
            signal.setitimer(signal.ITIMER_REAL, 0)
        # A deferred operator's SQL runs in the triggerer, or in the database while it waits.
        if self._is_sql_operator and (self._is_resumed or not observer.scripts):
            for hook, statements in or_else(lambda: operators.own_sql(task), []):
                observer.note(hook, statements, is_certain=False)
        event = or_else(
            lambda: operators.own_event(task, self.task_instance, succeeded), None, "Its OpenLineage method failed"
        )
        pushed_an_xcom = returned_a_value or observer.has_pushed_an_xcom
        if (
            observer.scripts
            or observer.outputs
            or task.outlets
            or event
            or (pushed_an_xcom and (task.inlets or observer.inputs))
        ):
            self._recorder.record(event, succeeded, has_failed, pushed_an_xcom)


def or_else(attempt: Callable[[], Any], otherwise: Any, warning: str | None = None) -> Any:
    """For what must not fail another person's task."""
    try:
        return quotes_no_data(attempt)()
    except GovernanceError as error:
        if warning:
            log.warning("Governance could not follow all of this task. %s: %s", warning, error)
        return otherwise
