"""What the operators share."""

from __future__ import annotations

import os
from abc import abstractmethod
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from airflow.sdk import Asset, BaseOperator, XComArg

from airflow_governance.model.assets import asset_uri
from airflow_governance.model.errors import FailedCheckError, UsageError
from airflow_governance.model.sources import Query, Source, SourceLike

if TYPE_CHECKING:
    from pathlib import Path

    from airflow.providers.openlineage.extractors import OperatorLineage
    from airflow.sdk import Context
    from jinja2 import Environment

    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.results import DatasetReport
    from airflow_governance.reports.terminal import Report


class GovernanceOperator(BaseOperator):
    """
    :param policy: The policy file. A relative path starts at the DAG's bundle. The default is `[governance] policy`.
    :param catalog_conn_id: The catalog's connection. The default is `[governance] catalog_conn_id`.
    """

    template_fields: Sequence[str] = ("policy", "catalog_conn_id")
    private_fields: Sequence[str] = ()
    """They take templates too, but can hold values of the data, and Airflow logs and stores its template fields."""
    ui_color = "#d5ead8"
    keys_conn_id: str | None = None
    spark: str | None = None
    records_own_lineage = True

    def __init__(self, *, policy: str | Path | None = None, catalog_conn_id: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.policy = policy
        self.catalog_conn_id = catalog_conn_id
        self._inputs: Sequence[DatasetReport] = ()
        self._outputs: Sequence[DatasetReport] = ()

    @abstractmethod
    def run_job(self, workspace: Workspace, context: Context) -> Any:
        """Do the work, note its inputs and outputs, and give the result for XCom."""

    def execute(self, context: Context) -> Any:
        with self.working() as workspace:
            return self.run_job(workspace, context)

    @contextmanager
    def working(self) -> Iterator[Workspace]:
        """An error that a retry would not mend fails the task at once."""
        from airflow.sdk.exceptions import AirflowFailException

        from airflow_governance.hooks.installation import Installation
        from airflow_governance.hooks.spark import on_spark

        try:
            installation = Installation(self.catalog_conn_id, self.keys_conn_id)
            with on_spark(
                installation.workspace(self.policy, f"{self.dag_id}.{self.task_id}"), self.spark
            ) as workspace:
                yield workspace
        except (UsageError, FailedCheckError) as error:
            raise AirflowFailException(str(error)) from None

    def declare_outlet(self, target: SourceLike) -> None:
        # A mapped task is made only when it runs, and Airflow takes no outlet that the DAG didn't declare.
        if not self._BaseOperator__from_mapped and (uri := asset_uri(target)):  # type: ignore[attr-defined]
            self.outlets = [Asset(uri)]

    def show(self, report: Report) -> None:
        from airflow_governance.reports.terminal import as_log_text

        self.log.info("%s", as_log_text(report))

    def render_private_fields(self, context: Context) -> Any:
        """Their values, in order."""
        try:
            return self.render_template([getattr(self, name) for name in self.private_fields], context)
        except Exception as error:
            kind = type(error).__name__
        # Jinja's traceback would quote the template.
        raise UsageError(f"A template in `{'` or `'.join(self.private_fields)}` can't be rendered: {kind}.")

    def _set_xcomargs_dependencies(self) -> None:
        super()._set_xcomargs_dependencies()
        # Airflow doesn't look inside a source for another task's output.
        sources = (getattr(self, name, None) for name in self.template_fields)
        XComArg.apply_upstream_relationship(self, [vars(source) for source in sources if isinstance(source, Source)])
        XComArg.apply_upstream_relationship(self, [getattr(self, name, None) for name in self.private_fields])

    def render_template(
        self, content: Any, context: Context, jinja_env: Environment | None = None, seen_oids: set[int] | None = None
    ) -> Any:
        # Airflow would render a source in place, and it may be shared by several tasks.
        if isinstance(content, os.PathLike) and not hasattr(content, "conn_id"):
            content = os.fspath(content)
        if isinstance(content, Query) and isinstance(content.sql, str) and content.sql.endswith(".sql"):
            environment = jinja_env or self.get_template_env()
            content = replace(content, sql=environment.loader.get_source(environment, content.sql)[0])  # type: ignore[union-attr]
        if isinstance(content, Source):
            parts = {name: getattr(content, name) for name in content.template_fields}
            return replace(content, **super().render_template(parts, context, jinja_env, seen_oids))
        return super().render_template(content, context, jinja_env, seen_oids)

    def get_openlineage_facets_on_complete(self, task_instance: Any) -> OperatorLineage[Any, Any]:
        from airflow.providers.openlineage.extractors import OperatorLineage

        from airflow_governance.lineage.facets import input_dataset, output_dataset

        return OperatorLineage(
            inputs=[input_dataset(report) for report in self._inputs],
            outputs=[output_dataset(report, self._inputs) for report in self._outputs],
        )


def as_list(names: str | Sequence[str] | None) -> list[str]:
    return [names] if isinstance(names, str) else list(names or ())
