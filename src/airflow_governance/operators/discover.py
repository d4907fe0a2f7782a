from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from airflow_governance.model.errors import UsageError
from airflow_governance.model.sources import File, SourceLike, as_source
from airflow_governance.operators.base import GovernanceOperator, as_list

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace

_MOST_IN_XCOM = 200


class DiscoverOperator(GovernanceOperator):
    """Catalogs the tables and views of a database, or the datasets in a folder, and reports what has changed.

    It returns a list of sources, ready for `.expand(source=...)`. The changes are in the XCom `changes`.

    :param conn_id: The database's connection. With `path`, the connection for object storage.
    :param path: A folder or a glob.
    :param schemas: The schemas to look in. The default is all but the system's own.
    :param include: Patterns of the names to take, such as `orders`, `stg_*`, `sales.*` or `*.csv`.
    :param exclude: Patterns of the names to leave out.
    """

    template_fields = ("conn_id", "path", "schemas", "include", "exclude", *GovernanceOperator.template_fields)

    def __init__(
        self,
        *,
        conn_id: str | None = None,
        path: SourceLike | None = None,
        schemas: str | Sequence[str] | None = None,
        include: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(**kwargs)
        self.conn_id = conn_id
        self.path = path
        self.schemas = schemas
        self.include = include
        self.exclude = exclude

    def run_job(self, workspace: Workspace, context: Context) -> list[dict[str, Any]]:
        from airflow_governance.jobs.discover import Selection, discover_database, discover_folder
        from airflow_governance.reports import terminal

        selection = Selection(as_list(self.include), as_list(self.exclude))
        folder = None if self.path is None else as_source(self.path)
        if isinstance(folder, File) and not self.schemas:
            result = discover_folder(workspace, replace(folder, conn_id=folder.conn_id or self.conn_id), selection)
        elif self.conn_id and folder is None:
            result = discover_database(workspace, self.conn_id, as_list(self.schemas) or None, selection)
        else:
            raise UsageError(
                "Give either the conn_id of a database, with its schemas if you like, or the path of a folder."
            )
        self._inputs = result.inputs
        self.show(terminal.discovery(result))
        if self.do_xcom_push:
            counts = Counter(change.change for change in result.changes)
            summary = {kind: counts[kind] for kind in ("added", "changed", "removed")}
            lists = {key: result.to_json()[key][:_MOST_IN_XCOM] for key in ("changes", "problems")}
            context["ti"].xcom_push("changes", summary | lists)
        return [source.to_json() for source in result.sources]
