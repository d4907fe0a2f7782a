"""CatalogHook's methods for data rules. Airflow imports this file to list hooks, so engines are imported late."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from airflow_governance.model.checks import Reporting
from airflow_governance.model.sources import SourceLike, as_source

if TYPE_CHECKING:
    from airflow_governance.jobs.workspace import Workspace
    from airflow_governance.model.results import RuleOutcome

ByVariable = Mapping[str, Any] | None


class RuleMethods:
    """`bind`, `values` and `references` give a rule's variables their meaning, as in DataRuleOperator."""

    @abstractmethod
    def workspace(self) -> Workspace: ...

    def test_rule(
        self,
        rule: str,
        source: SourceLike,
        *,
        bind: ByVariable = None,
        values: ByVariable = None,
        references: ByVariable = None,
    ) -> RuleOutcome:
        """Count the rows that meet a rule, which is given by its text or its name."""
        from airflow_governance.jobs.rules.testing import run_rule
        from airflow_governance.quality.rules.bindings import Bindings

        bindings = Bindings.of(bind, values, references)
        return run_rule(self.workspace(), rule, as_source(source), bindings, reporting=Reporting(failed_rows=0)).outcome

    def publish_rule(self, name: str, rule: str, description: str = "") -> None:
        """It replaces a definition of the same name, also where that is attached."""
        from airflow_governance.jobs.rules.definitions import publish

        publish(self.workspace(), name, rule, description)

    def rules(self) -> list[dict[str, Any]]:
        """The published definitions, and those that are built in."""
        from airflow_governance.jobs.rules.definitions import listed

        return listed(self.workspace())

    def delete_rule(self, name: str) -> None:
        from airflow_governance.jobs.rules.definitions import delete

        delete(self.workspace(), name)

    def attach_rule(
        self,
        rule: str,
        source: SourceLike,
        *,
        name: str | None = None,
        bind: ByVariable = None,
        values: ByVariable = None,
        references: ByVariable = None,
    ) -> RuleOutcome:
        """Run a definition now, and with each profile of the dataset."""
        from airflow_governance.jobs.rules.attachments import attach
        from airflow_governance.quality.rules.bindings import Bindings

        return attach(self.workspace(), rule, as_source(source), Bindings.of(bind, values, references), name)

    def detach_rule(self, name: str, source: SourceLike) -> list[str]:
        """Remove the attachment of this name, or else all those of the rule of this name, and give their names."""
        from airflow_governance.jobs.rules.attachments import detach

        return detach(self.workspace(), name, as_source(source))

    def attached_rules(self, source: SourceLike) -> list[dict[str, Any]]:
        from airflow_governance.jobs.rules.attachments import attached

        return attached(self.workspace(), as_source(source))
