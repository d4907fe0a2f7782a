"""The catalog, for tasks and scripts. Airflow imports this file to list hooks, so engines are imported late."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from airflow.sdk import BaseHook

from airflow_governance.hooks.contracts import ContractMethods
from airflow_governance.hooks.rules import RuleMethods
from airflow_governance.hooks.settings import USUAL_CATALOG_CONN_ID
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.sources import SourceLike, as_source

if TYPE_CHECKING:
    from airflow_governance.catalog import Catalog, Session
    from airflow_governance.catalog.datasets import StoredDataset
    from airflow_governance.hooks.installation import Installation
    from airflow_governance.jobs.recording.events import Ingested
    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.gates import Drift
    from airflow_governance.model.results import Explanation, LineageResult
    from airflow_governance.model.schemas import Column
    from airflow_governance.model.tags import Tag


class CatalogHook(ContractMethods, RuleMethods, BaseHook):
    """The catalog of datasets, tags and lineage. It is a database of its own, not Airflow's.

    :param catalog_conn_id: A connection to PostgreSQL. The default is `[governance] catalog_conn_id`.
    :param policy: The policy file. The default is `[governance] policy`.
    :param actor: Who acts, for the audit trail. The default is the running task, or else the system's user.
    """

    conn_name_attr = "catalog_conn_id"
    default_conn_name = USUAL_CATALOG_CONN_ID
    conn_type = "governance_catalog"
    hook_name = "Governance catalog"

    def __init__(
        self, catalog_conn_id: str | None = None, *, policy: str | Path | None = None, actor: str | None = None
    ) -> None:
        super().__init__()
        self.catalog_conn_id = catalog_conn_id
        self._policy, self._actor = policy, actor

    def get_conn(self) -> Catalog:
        return self._installation.catalog

    def workspace(self) -> Workspace:
        """What the functions in `airflow_governance.jobs` work in."""
        return self._installation.workspace(self._policy, self._actor)

    def test_connection(self) -> tuple[bool, str]:
        try:
            self.get_conn().check()
        except GovernanceError as error:
            return False, str(error)
        return True, "The catalog is ready."

    def datasets(self) -> list[StoredDataset]:
        with self.get_conn().reading() as session:
            return session.datasets.all()

    def columns(self, source: SourceLike) -> tuple[Column, ...]:
        with self._reading(source) as (session, dataset_id):
            return session.datasets.columns(dataset_id)

    def tags(self, source: SourceLike) -> dict[str, list[Tag]]:
        """For each column, the tags that protect it, and then those that were rejected or retired."""
        with self._reading(source) as (session, dataset_id):
            return session.tags.by_column(dataset_id)

    def latest_profile(self, source: SourceLike) -> dict[str, Any] | None:
        from airflow_governance.jobs.profile import latest_profile

        return latest_profile(self.workspace(), as_source(source))

    def accept(self, source: SourceLike, reason: str | None = None) -> Drift:
        """Accept the schema and the sensitive columns that the latest profile saw. Gives what that changes."""
        from airflow_governance.jobs.profile import accept

        return accept(self.workspace(), as_source(source), reason)

    def audit(self, source: SourceLike | None = None, limit: int = 1000) -> list[dict[str, Any]]:
        """The audit trail of one dataset or of all, the newest entry first."""
        if source is None:
            with self.get_conn().reading() as session:
                return session.history.trail(None, limit)
        with self._reading(source) as (session, dataset_id):
            return session.history.trail(dataset_id, limit)

    def tag(
        self,
        source: SourceLike,
        column: str,
        classification: str,
        reason: str | None = None,
        *,
        attributes: Mapping[str, str] | None = None,
        propagate: bool = True,
    ) -> list[Tag]:
        """Confirm a classification, a data class or a term on a column, or with `*` on the whole dataset."""
        from airflow_governance.jobs.tag import tag

        where = (self.workspace(), as_source(source), column)
        return tag(*where, classification, reason=reason, attributes=attributes, propagate=propagate)

    def untag(self, source: SourceLike, column: str, classification: str, reason: str | None = None) -> list[Tag]:
        """Reject the column's tags that fall under a classification, a data class or a term."""
        from airflow_governance.jobs.tag import untag

        return untag(self.workspace(), as_source(source), column, classification, reason=reason)

    def search(self, query: str = "") -> list[dict[str, Any]]:
        """The datasets or columns that free text, the name of a tag, or a query finds."""
        from airflow_governance.catalog.browsing.search import Search
        from airflow_governance.jobs.browsing.search import search_all
        from airflow_governance.jobs.browsing.viewer import Viewer

        return [asdict(hit) for hit in search_all(Viewer.unrestricted(self.workspace()), Search(query)).page.items]

    def publish(self, *sources: SourceLike, reason: str | None = None, undo: bool = False) -> int:
        """Show datasets to their readers, or with `undo` stage them again. Gives how many that changes."""
        from airflow_governance.jobs.review import publish_sources

        return len(publish_sources(self.workspace(), [*map(as_source, sources)], reason, undo=undo))

    def explain(self, source: SourceLike, column: str) -> Explanation:
        """The column's tags, each with the path that it came by."""
        from airflow_governance.jobs.lineage import explain

        return explain(self.workspace(), as_source(source), column)

    def lineage(self, source: SourceLike) -> LineageResult:
        from airflow_governance.jobs.lineage import lineage

        return lineage(self.workspace(), as_source(source))

    def ingest(self, events: Any, conn_id: str | None = None) -> Ingested:
        """Record an OpenLineage event, a list of them, or a dbt manifest, as parsed JSON or as the client's objects.

        :param conn_id: The database that their SQL ran on. A manifest needs it.
        """
        from openlineage.client.serde import Serde

        from airflow_governance.jobs.recording.events import ingest

        items = events if isinstance(events, list | tuple) else [events]
        return ingest(
            self.workspace(), [Serde.to_dict(each) if hasattr(each, "eventTime") else each for each in items], conn_id
        )

    def block(
        self,
        source: SourceLike,
        column: str,
        target: SourceLike,
        target_column: str,
        classification: str | None = None,
        reason: str | None = None,
    ) -> None:
        """Stop the tags under a classification, or all tags, on the edge between two columns."""
        from airflow_governance.jobs.lineage import block

        block(self.workspace(), (as_source(source), column), (as_source(target), target_column), classification, reason)

    def unblock(
        self, source: SourceLike, column: str, target: SourceLike, target_column: str, reason: str | None = None
    ) -> None:
        from airflow_governance.jobs.lineage import unblock

        unblock(self.workspace(), (as_source(source), column), (as_source(target), target_column), reason)

    @contextmanager
    def _reading(self, source: SourceLike) -> Iterator[tuple[Session, int]]:
        from airflow_governance.jobs.opening import dataset_id_of

        dataset_id = dataset_id_of(self.workspace(), as_source(source))
        with self.get_conn().reading() as session:
            yield session, dataset_id

    @cached_property
    def _installation(self) -> Installation:
        from airflow_governance.hooks.installation import Installation

        return Installation(self.catalog_conn_id)
