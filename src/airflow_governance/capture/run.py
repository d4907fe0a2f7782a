"""One captured run of a task. Most tasks have no lineage, so all that records it is imported only when needed."""

import logging
from collections.abc import Callable
from datetime import UTC, datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.sdk.exceptions import DownstreamTasksSkipped

from airflow_governance.capture import operators
from airflow_governance.capture.observer import Observer
from airflow_governance.model.errors import GovernanceError, NotSetUpError, quotes_no_data

if TYPE_CHECKING:
    from airflow_governance.capture.recorder import Recorder

log = logging.getLogger("airflow.task.governance")

_ENDINGS_THAT_ARE_NO_FAILURE = {
    "AirflowRescheduleException",
    "AirflowSkipException",
    "DagRunTriggerException",
    "DownstreamTasksSkipped",
    "TaskAwaitingInput",
    "TaskDeferred",
}


class CapturedRun:
    def __init__(self, task: Any, task_instance: Any, is_resumed: bool) -> None:
        self.task, self.task_instance, self._is_resumed = task, task_instance, is_resumed
        self.started_at: datetime = (is_resumed and task_instance.start_date) or datetime.now(UTC)
        self.observer = Observer()
        # An operator that can't get its hook is about to say so itself.
        self._planned: list[tuple[Any, list[str]]] = or_else(lambda: operators.planned_sql(task), None) or []

    def __call__(self, execute: Callable[[], Any]) -> Any:
        try:
            self._begin()
        except NotSetUpError:
            return execute()
        try:
            with self.observer.watching():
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

    def _begin(self) -> None:
        """Raises if a SQL operator is about to start and the catalog is unreachable. A retry is harmless then."""
        if self._planned and not self._is_resumed:
            self._recorder.announce(self._planned)
        elif self._planned and operators.is_transfer(self.task):
            # The triggerer ran its SELECT.
            self.observer.note(*self._planned[0], is_certain=False)

    def _end(self, succeeded: bool, has_failed: bool = False, returned_a_value: bool = False) -> None:
        task, observer = self.task, self.observer
        for hook, statements in () if operators.is_transfer(task) else self._planned:
            # A deferred operator's SQL runs in the triggerer, or in the database while it waits.
            if not observer.script(hook).statements:
                observer.note(hook, statements, is_certain=False)
        event = or_else(
            lambda: operators.own_event(task, self.task_instance, succeeded), None, "Its OpenLineage method failed"
        )
        passes_inputs_on = returned_a_value and (task.inlets or observer.inputs)
        if self._planned or observer.scripts or observer.outputs or task.outlets or event or passes_inputs_on:
            self._recorder.record(event, succeeded, has_failed, returned_a_value)


def or_else(attempt: Callable[[], Any], otherwise: Any, warning: str | None = None) -> Any:
    """For what must not fail another person's task."""
    try:
        return quotes_no_data(attempt)()
    except GovernanceError as error:
        if warning:
            log.warning("Governance could not follow all of this task. %s: %s", warning, error)
        return otherwise
