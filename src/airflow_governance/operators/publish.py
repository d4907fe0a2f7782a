from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from airflow_governance.model.sources import SourceLike, as_sources
from airflow_governance.operators.base import GovernanceOperator

if TYPE_CHECKING:
    from airflow.sdk import Context

    from airflow_governance.jobs.workspace import Workspace


class PublishToCatalogOperator(GovernanceOperator):
    """Shows staged datasets to their readers, on the pages and in the API. It publishes all of them or none.

    :param source: A File, Table or path, or a list of them, such as a discovery's result.
    :param reason: Why, for the audit trail.
    """

    template_fields = ("source", "reason", *GovernanceOperator.template_fields)

    def __init__(self, *, source: SourceLike | Sequence[SourceLike], reason: str | None = None, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.source = source
        self.reason = reason

    def run_job(self, workspace: Workspace, context: Context) -> dict[str, int]:
        from airflow_governance.jobs.review import publish_sources

        sources = as_sources(self.source)
        published = len(publish_sources(workspace, sources, self.reason))
        self.log.info("Published %d of %d datasets. Any others were published before.", published, len(sources))
        return {"datasets": len(sources), "published": published}
