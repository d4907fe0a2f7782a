"""Whatever a contract demands is a Rule. It is planned against the data, and ends as a result or is listed."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import TYPE_CHECKING

from airflow_governance.model.names import fold
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.failed_rows import Failing
from airflow_governance.quality.sql import Fragment

if TYPE_CHECKING:
    from airflow_governance.quality.contracts.checks.scope import Scope

Number = float | Fraction


class Unchecked(Exception):  # noqa: N818
    """The contract says something that no data could bear out. It is listed, with this reason."""


@dataclass(frozen=True)
class Measure:
    """
    :param sql: A condition whose rows are counted, an aggregate, or a SELECT of one number.
    :param failing: The condition that the rows at fault meet.
    :param convert: Gives the value that is judged, from what was measured and the number of rows.
    :param hint: Said if the check fails.
    :param reveals: The columns whose values the value could give away.
    :param shown: SQL of the same meaning for people to read, where that which runs is too involved.
    """

    relation: Relation
    sql: Fragment
    failing: Fragment | None = None
    is_aggregate: bool = False
    convert: Callable[[float, int], Number] = lambda measured, rows: measured
    passes: Callable[[Number], bool] = lambda value: value == 0
    hint: str | None = None
    reveals: Sequence[str] = ()
    shown: Fragment | None = None


@dataclass(frozen=True)
class Verdict:
    """
    :param reveals: As in a Measure. None if it is not known what the value was made from.
    :param sql: The rule's own, with its literals.
    :param failing: What picks the rows at fault, if some are.
    """

    is_met: bool = True
    value: Number | None = None
    hint: str | None = None
    reveals: Sequence[str] | None = ()
    sql: str | None = field(default=None, repr=False)
    failing: Failing | None = field(default=None, repr=False)


Plan = Callable[["Scope"], Measure | Verdict]


@dataclass(frozen=True)
class Rule:
    """
    :param labels: Its types and its id, by which it can be chosen as by its name.
    :param expected: It is shown and stored, so it quotes nothing that could be a value of the data.
    :param plan: Raises Unmet, Unchecked, or a GovernanceError if the rule can't run.
    """

    name: str
    labels: tuple[str, ...]
    element: Element
    expected: str
    plan: Plan
    severity: str | None = None

    @property
    def unchecked(self) -> str | None:
        """Why it is no check, where the contract alone tells."""
        return (
            str(self.plan.problem)
            if isinstance(self.plan, Raising) and isinstance(self.plan.problem, Unchecked)
            else None
        )

    def goes_by(self, names: Sequence[str]) -> bool:
        return not {*map(fold, names)}.isdisjoint(map(fold, (self.name, *self.labels)))


def rule_of(element: Element, key: str, expected: str, plan: Plan) -> Rule:
    """The rule that a key of an object or a property stands for."""
    return Rule(f"{element.path or element.name}.{key}", (key,), element, expected, plan)


def counting(relation: Relation, condition: Fragment, hint: str | None = None) -> Measure:
    """No row may meet the condition."""
    return Measure(relation, condition, condition, hint=hint)


@dataclass(frozen=True)
class Raising:
    """The plan of a rule whose end is known before any data is."""

    problem: Exception

    def __call__(self, scope: "Scope") -> Verdict:
        raise self.problem
