"""One captured run of a task. It fails the task in two cases only, and costs little where there is no lineage."""

from __future__ import annotations

import logging
import time
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from airflow.sdk.exceptions import AirflowFailException, DownstreamTasksSkipped

from airflow_governance.capture import operators
from airflow_governance.capture.observer import Observer
from airflow_governance.model.activity import Activity, Script
from airflow_governance.model.errors import GovernanceError, NotSetUpError, quotes_no_data
from airflow_governance.model.lineage import Flow, now

if TYPE_CHECKING:
    from airflow_governance.datasets.databases.database import Database
    from airflow_governance.jobs.workspace import Access

log = logging.getLogger("airflow.task.governance")

_SECONDS_BETWEEN_TRIES = (1, 4)


def run_captured(task: Any, task_instance: Any, execute: Callable[[], Any], is_resumed: bool) -> Any:
    run = _Run(task, task_instance, is_resumed)
    try:
        run.begin()
    except NotSetUpError:
        return execute()
    try:
        with run.observer.watching():
            result = execute()
    except BaseException as ending:
        # Deferring, skipping and branching end with exceptions too. Only a real failure is left to Airflow's retries.
        is_branch = isinstance(ending, DownstreamTasksSkipped)
        run.end(succeeded=is_branch, returned_a_value=True, has_failed=not _goes_on(ending))
        raise
    run.end(succeeded=True, returned_a_value=result is not None and task.do_xcom_push, has_failed=False)
    return result


def _goes_on(ending: BaseException) -> bool:
    names = {"TaskDeferred", "TaskAwaitingInput", "AirflowSkipException", "AirflowRescheduleException"}
    return any(
        each.__name__ in {*names, "DownstreamTasksSkipped", "DagRunTriggerException"} for each in type(ending).__mro__
    )


class _Run:
    def __init__(self, task: Any, task_instance: Any, is_resumed: bool) -> None:
        self._task, self._task_instance, self._is_resumed = task, task_instance, is_resumed
        self._started_at = (is_resumed and task_instance.start_date) or now()
        self._planned: list[tuple[Any, list[str]]] = []
        self._databases: dict[int, Database | None] = {}
        self.observer = Observer()

    @cached_property
    def _access(self) -> Access:
        from airflow_governance.hooks.installation import Installation

        return Installation().access(f"{self._task.dag_id}.{self._task.task_id}")

    def begin(self) -> None:
        """Raises if a SQL operator is about to start and the catalog is unreachable. A retry is harmless then."""
        # An operator that can't get its hook is about to say so itself.
        self._planned = _or_else(lambda: operators.planned_sql(self._task), None) or []
        if self._is_resumed:
            return
        for hook, statements in self._planned:
            from airflow_governance.jobs.scripts import announce

            if database := self._database(hook):
                announce(self._access, str(self._task_instance.id), database, statements)

    def end(self, succeeded: bool, returned_a_value: bool, has_failed: bool) -> None:
        activity = self._activity(succeeded, returned_a_value)
        scripts = self._scripts()
        if not (scripts or activity.outputs or activity.event or (activity.inputs and activity.returned_a_value)):
            return
        try:
            flow = self._record(activity, scripts)
        except NotSetUpError:
            return
        except GovernanceError as error:
            if has_failed or not _may_have_written(activity, scripts):
                log.error("This task's lineage could not be stored. %s", error)
                return
            raise AirflowFailException(
                f"This task wrote data, but its lineage could not be stored. {error} "
                "It is not retried, because that would repeat the write."
            ) from None
        _or_else(lambda: self._emit(flow), None, "Its lineage was not sent to the OpenLineage transport")

    def _activity(self, succeeded: bool, returned_a_value: bool) -> Activity:
        task, observer = self._task, self.observer
        event = _or_else(
            lambda: operators.own_event(task, self._task_instance, succeeded), None, "Its OpenLineage method failed"
        )
        outputs = operators.datasets([*task.outlets, *observer.outputs])
        could_write = bool(outputs or observer.scripts)
        return Activity(
            str(self._task_instance.id),
            self._started_at,
            succeeded,
            tuple(operators.datasets([*task.inlets, *observer.inputs])),
            tuple(outputs),
            event,
            tuple(f"{task.dag_id}.{each}" for each in sorted(task.get_flat_relative_ids(upstream=True)))
            if could_write
            else (),
            returned_a_value,
            is_one_of_many=self._task_instance.map_index not in (None, -1),
            runs_only_sql=operators.runs_only_sql(task),
            passes_rows_on=operators.is_transfer(task) and not getattr(task, "_rows_processor", None),
        )

    def _scripts(self) -> list[tuple[Database, Script]]:
        for hook, statements in self._planned:
            # A deferred operator's SQL runs in the triggerer, or in the database while it waits.
            if not self.observer.script(hook).statements and not (
                operators.is_transfer(self._task) and hook is self._task.destination_hook
            ):
                self.observer.note(hook, statements, is_certain=False)
        used = [
            (hook, script) for hook, script in self.observer.scripts.values() if script.statements or script.blind_spots
        ]
        return [(database, script) for hook, script in used if (database := self._database(hook))]

    def _database(self, hook: Any) -> Database | None:
        from airflow_governance.hooks.connections import database_of

        if id(hook) not in self._databases:
            self._databases[id(hook)] = _or_else(
                lambda: database_of(hook), None, "A database of its could not be opened"
            )
        return self._databases[id(hook)]

    def _record(self, activity: Activity, scripts: Sequence[tuple[Database, Script]]) -> Flow:
        from airflow_governance.hooks.connections import database
        from airflow_governance.jobs.tasks import record_task

        conn_ids = operators.conn_ids(self._task) if activity.event else []
        known = [found for conn_id in conn_ids if (found := _or_else(lambda: database(conn_id), None))]  # noqa: B023
        for seconds in _SECONDS_BETWEEN_TRIES:
            try:
                return record_task(self._access, activity, scripts, known)
            except NotSetUpError:
                raise
            except GovernanceError:
                time.sleep(seconds)
        return record_task(self._access, activity, scripts, known)

    def _emit(self, flow: Flow) -> None:
        from airflow.providers.openlineage import conf

        if conf.is_disabled() or not flow.writes:
            return
        from airflow.providers.openlineage.api import emit_dataset_lineage

        from airflow_governance.jobs.tasks import reports_of
        from airflow_governance.lineage.facets import input_dataset, output_dataset

        inputs, outputs = reports_of(self._access, flow)
        if outputs:
            datasets = {
                "inputs": [*map(input_dataset, inputs)],
                "outputs": [output_dataset(each, inputs) for each in outputs],
            }
            emit_dataset_lineage(**datasets, task_instance=self._task_instance)  # type: ignore[arg-type]


def _may_have_written(activity: Activity, scripts: Sequence[tuple[Database, Script]]) -> bool:
    from airflow_governance.jobs.scripts import may_write

    return bool(activity.outputs or activity.event) or any(may_write(*each) for each in scripts)


def _or_else(attempt: Callable[[], Any], otherwise: Any, warning: str | None = None) -> Any:
    """For what must not fail another person's task."""
    try:
        return quotes_no_data(attempt)()
    except GovernanceError as error:
        if warning:
            log.warning("Governance could not follow all of this task. %s: %s", warning, error)
        return otherwise
