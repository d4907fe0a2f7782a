"""A dataset's attached rules in one profile. One that can't run is an error, and doesn't stop the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager

from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.rules.attachments import bound_rule
from airflow_governance.jobs.rules.binding import BoundRule
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError
from airflow_governance.model.registry import Attachment
from airflow_governance.model.results import RuleOutcome
from airflow_governance.quality.checks import Check
from airflow_governance.quality.engine import Engine
from airflow_governance.quality.readings import Reading
from airflow_governance.quality.workbench import Workbench


class AttachedRules:
    def __init__(self, workspace: Workspace, dataset: Dataset, attachments: Sequence[Attachment]) -> None:
        self.outcomes: list[RuleOutcome] = []
        self._workspace, self._bound = workspace, list[BoundRule]()
        for attachment in attachments:
            with self._noting_errors(attachment.name):
                self._bound.append(bound_rule(workspace, dataset, attachment))

    @property
    def columns(self) -> set[str]:
        return {column for each in self._bound for column in each.columns}

    def run(
        self, readings: Mapping[str, Reading], engine: Engine, fallback: Callable[[], Engine], bench: Workbench | None
    ) -> list[Check]:
        """A row that doesn't meet a rule is a finding in each of the rule's columns. Gives the checks that say so."""
        checks = []
        for bound in self._bound:
            with self._noting_errors(bound.name):
                application = bound.applied(self._workspace, readings, bench)
                outcome, _ = application.run(engine, fallback)
                self.outcomes.append(outcome)
                name, description = f"rule:{outcome.name}", f"in a row that doesn't meet {outcome.outline}"
                checks += [
                    Check(name, column, description, application.compiled.not_met, known=outcome.not_met)
                    for column in outcome.columns
                    if not outcome.problem
                ]
        return checks

    @contextmanager
    def _noting_errors(self, name: str) -> Iterator[None]:
        try:
            yield
        except GovernanceError as error:
            self.outcomes.append(RuleOutcome(name, problem=str(error)))
