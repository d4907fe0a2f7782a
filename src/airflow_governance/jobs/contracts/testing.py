"""Test a contract on its data."""

# ruff: noqa: PT028

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from airflow_governance.jobs.checking import Checking, Judged, Tested
from airflow_governance.jobs.contracts.outcomes import errored, judged, listed
from airflow_governance.jobs.contracts.sensitivity import Sensitivity
from airflow_governance.jobs.contracts.servers import Locator
from airflow_governance.jobs.contracts.subjects import Mentions, Subjects
from airflow_governance.jobs.opening import refuse_for_spark
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.checks import CheckRun, ContractRef, ListedRule, Reporting
from airflow_governance.model.contract_tests import Selection
from airflow_governance.model.errors import GovernanceError, UsageError, did_you_mean, quotes_no_data
from airflow_governance.model.names import fold
from airflow_governance.quality.contracts.checks.demands import RULE_TYPES, rules_of
from airflow_governance.quality.contracts.checks.judging import judge
from airflow_governance.quality.contracts.checks.rules import Rule, Unchecked
from airflow_governance.quality.contracts.checks.scope import Scope
from airflow_governance.quality.contracts.contract import Contract
from airflow_governance.quality.contracts.elements import Element, objects_of

_EVERYTHING, _NO_OUTPUTS = Selection(), Reporting()


@quotes_no_data
def test_contract(
    workspace: Workspace,
    contract: Contract,
    selection: Selection = _EVERYTHING,
    reporting: Reporting = _NO_OUTPUTS,
    scratch: Path | None = None,
) -> CheckRun:
    """Raises for a contract or arguments that are wrong. Data that can't be read makes each of its rules an error.

    :param scratch: Where rows that don't fit in memory go. With none, all stay in memory.
    """
    objects = objects_of(contract.checked(but_for_rules=True))
    rules, tested = rules_of(contract, objects), _chosen(objects, selection.objects)
    _refuse_unknown([*selection.exclude, *selection.only], [rule for own in rules.values() for rule in own], contract)
    locator = Locator(contract, selection, tested)
    reference = ContractRef(contract.id, contract.digest)
    checking = Checking(workspace, contract.name, reporting, reference, is_of_several=len(tested) > 1)
    with Subjects(workspace, objects, locator, Mentions(contract.content, selection.where), scratch) as subjects:
        test = _Test(workspace, contract, selection, objects, subjects, checking)
        for element in tested:
            # A wrong choice of server is no fault of the data, and a retry would not help.
            refuse_for_spark(workspace, locator.source_of(element))
            test.run(element, rules[element])
    return checking.finish(test.listed, subjects.opened)


@dataclass(frozen=True)
class _Test:
    workspace: Workspace
    contract: Contract
    selection: Selection
    objects: Sequence[Element]
    subjects: Subjects
    checking: Checking
    listed: list[ListedRule] = field(default_factory=list)

    def run(self, element: Element, rules: Sequence[Rule]) -> None:
        reasons = [self._why_not(rule) for rule in rules]
        self.listed.extend(listed(element, rule, why) for rule, why in zip(rules, reasons, strict=True) if why)
        if not (rules := [rule for rule, why in zip(rules, reasons, strict=True) if not why]):
            return
        try:
            tested, checks = self._judge(element, rules)
        except GovernanceError as error:
            self.checking.add_unopened(element.name, [errored(rule, error) for rule in rules])
        else:
            self.checking.add(element.name, tested, checks)

    def _why_not(self, rule: Rule) -> str | None:
        only, exclude = self.selection.only, self.selection.exclude
        return rule.unchecked or ("excluded" if rule.goes_by(exclude) or (only and not rule.goes_by(only)) else None)

    def _judge(self, element: Element, rules: Sequence[Rule]) -> tuple[Tested, list[Judged]]:
        where, subject = self.selection.where, self.subjects.whole(element)
        subject = subject.where(where) if where else subject
        relation, sensitivity = subject.relation, Sensitivity(self.workspace, subject)
        sensitivity.record(self.contract.id)
        endings = judge(rules, Scope(subject, self.objects, self.subjects.whole, sensitivity.of))
        is_filtered = where or getattr(subject.dataset, "condition", None)
        if is_filtered and not relation.engine.rows and not self.selection.allow_empty:
            raise GovernanceError(
                "The filter selects no rows. If that is fine, give allow_empty=True or --allow-empty."
            )
        checks = []
        for ended in endings:
            if isinstance(ended.ending, Unchecked):
                self.listed.append(listed(element, ended.rule, str(ended.ending)))
            else:
                checks.append(judged(ended, subject, sensitivity))
        tested = Tested(subject.dataset, sensitivity.examined, relation.engine, lambda: relation.in_duckdb().engine)
        return tested, checks


def _chosen(objects: list[Element], names: Sequence[str]) -> list[Element]:
    for name in names:
        if not any(each.is_called(name) for each in objects):
            raise UsageError(f"The contract has no object {name!r}.{did_you_mean(name, (o.name for o in objects))}")
    return [each for each in objects if not names or any(map(each.is_called, names))]


def _refuse_unknown(names: Iterable[str], rules: Sequence[Rule], contract: Contract) -> None:
    known = [*RULE_TYPES, *(label for rule in rules for label in (rule.name, *rule.labels))]
    for name in names:
        if fold(name) not in map(fold, known):
            raise UsageError(f"{contract.name} has no rule or type of rule {name!r}.{did_you_mean(name, known)}")
