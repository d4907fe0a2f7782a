"""Puts what a task was seen to do in the catalog, and sends it to the user's OpenLineage transport."""

import time
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from airflow.sdk.exceptions import AirflowFailException

from airflow_governance.capture import operators
from airflow_governance.capture.run import CapturedRun, log, or_else
from airflow_governance.datasets.databases.database import Database
from airflow_governance.hooks import connections
from airflow_governance.hooks.installation import Installation
from airflow_governance.jobs.recording.scripts import announce, may_write, record_definitions
from airflow_governance.jobs.recording.tasks import record_task, reports_of
from airflow_governance.jobs.workspace import Access
from airflow_governance.lineage.naming import names_of_entities
from airflow_governance.model.activity import Activity, Script
from airflow_governance.model.errors import GovernanceError, NotSetUpError, UsageError
from airflow_governance.model.lineage import Flow

_SECONDS_BETWEEN_TRIES = (1, 4)


class Recorder:
    def __init__(self, run: CapturedRun) -> None:
        self._run, self._task, self._run_id = run, run.task, str(run.task_instance.id)
        self._databases: dict[int, Database | None] = {}

    @cached_property
    def _access(self) -> Access:
        return Installation(self._run.destination.conn_id).access(f"{self._task.dag_id}.{self._task.task_id}")

    def check_catalog(self) -> None:
        self._access.catalog.check()

    def announce(self, hook: Any, statements: list[str]) -> None:
        if database := self._database(hook):
            announce(self._access, self._run_id, database, statements)

    def read_definitions(self, hook: Any, statements: list[str]) -> None:
        if database := self._database(hook):
            self._run.observer.note(hook, record_definitions(self._access, database, statements))

    def record(self, event: Any, succeeded: bool, has_failed: bool, pushed_an_xcom: bool) -> None:
        """Raises if the task wrote something and its lineage can't be stored."""
        activity = self._activity(event, succeeded, pushed_an_xcom)
        used = [
            (hook, script)
            for hook, script in self._run.observer.scripts.values()
            if script.statements or script.blind_spots
        ]
        scripts = [(database, script) for hook, script in used if (database := self._database(hook))]
        unreachable = [hook for hook, _ in used if not self._database(hook)]
        activity = replace(
            activity, unfollowed_conn_ids=tuple(str(getattr(hook, hook.conn_name_attr, "")) for hook in unreachable)
        )
        if not (used or activity.outputs or activity.inputs or event):
            return
        try:
            flow = self._store(activity, scripts)
        except GovernanceError as error:
            if isinstance(error, NotSetUpError) and not self._run.destination.is_needed:
                return
            if has_failed or not (activity.outputs or event or any(may_write(*each) for each in scripts)):
                log.error("This task's lineage could not be stored. %s", error)
                return
            raise AirflowFailException(
                f"This task wrote data, but its lineage could not be stored. {error} "
                "It is not retried, because that would repeat the write."
            ) from None
        or_else(lambda: self._emit(flow), None, "Its lineage was not sent to the OpenLineage transport")

    def _activity(self, event: Any, succeeded: bool, pushed_an_xcom: bool) -> Activity:
        task, observer = self._task, self._run.observer
        return Activity(
            self._run_id,
            self._run.started_at,
            succeeded,
            inputs=names_of_entities([*task.inlets, *observer.inputs]),
            outputs=names_of_entities([*task.outlets, *observer.outputs]),
            event=event,
            earlier_tasks=tuple(f"{task.dag_id}.{each}" for each in sorted(task.get_flat_relative_ids(upstream=True))),
            pushed_an_xcom=pushed_an_xcom,
            is_one_of_many=self._run.task_instance.map_index not in (None, -1),
            runs_only_sql=operators.runs_only_sql(task),
            passes_rows_on=operators.is_transfer(task) and not getattr(task, "_rows_processor", None),
        )

    def _database(self, hook: Any) -> Database | None:
        if id(hook) not in self._databases:
            opening = partial(connections.database_of, hook)
            self._databases[id(hook)] = or_else(opening, None, "One of its databases could not be opened")
        return self._databases[id(hook)]

    def _store(self, activity: Activity, scripts: Sequence[tuple[Database, Script]]) -> Flow:
        conn_ids = operators.conn_ids(self._task) if activity.event else []
        known = [found for conn_id in conn_ids if (found := or_else(partial(connections.database, conn_id), None))]
        for seconds in _SECONDS_BETWEEN_TRIES:
            try:
                return record_task(self._access, activity, scripts, known)
            except UsageError:
                raise
            except GovernanceError:
                time.sleep(seconds)
        return record_task(self._access, activity, scripts, known)

    def _emit(self, flow: Flow) -> None:
        from airflow.providers.openlineage import conf

        if conf.is_disabled() or not flow.writes:
            return
        from airflow.providers.openlineage.api import emit_dataset_lineage

        from airflow_governance.lineage.facets import input_dataset, output_dataset

        inputs, outputs = reports_of(self._access, flow)
        if outputs:
            emit_dataset_lineage(
                inputs=[input_dataset(each) for each in inputs],
                outputs=[output_dataset(each, inputs) for each in outputs],
                task_instance=self._run.task_instance,
            )
