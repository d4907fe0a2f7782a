"""A key and the foreign keys that point to it get one mask, whichever of their tables is copied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from airflow_governance.masks import Hash, Keep, Mask, protection_rank
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.tags import Tag
from airflow_governance.policy import Policy
from airflow_governance.policy.built_in import FOR_A_KEY
from airflow_governance.policy.precedence import Decision, Precedence


@dataclass(frozen=True)
class Relative:
    """Another column that foreign keys tie to the one that is masked."""

    column: ColumnRef
    tags: Sequence[Tag]
    is_referenced: bool
    """Whether the masked column's values are taken from it."""
    length: int | None


def decide_with_relatives(
    own: Decision, type_: pa.DataType, relatives: Sequence[Relative], policy: Policy, audience: str | None
) -> Decision:
    """A mask that keeps keys apart is shared by all. Any other only passes from a key to those that point to it."""
    theirs = [(each, _decision(each, type_, policy, audience)) for each in relatives]
    family = [own, *(decision for _, decision in theirs)]
    above = [own, *(decision for each, decision in theirs if each.is_referenced)]
    shared = [each for each in family if not each.is_built_in and _serves_a_key(each.mask)]
    shared = shared or [replace(each, mask=Hash(), fallbacks=FOR_A_KEY) for each in family if _names_someone(each)]
    others = [each for each in above if not (_serves_a_key(each.mask) or _names_someone(each))]
    winner = min([*shared, *others], key=lambda each: protection_rank(each.mask))
    # An audience that gets only the columns that rules name doesn't get a key for its relative's sake.
    return own if isinstance(winner.mask, Keep) else replace(winner, by_rule=own.by_rule)


def _decision(relative: Relative, type_: pa.DataType, policy: Policy, audience: str | None) -> Decision:
    rules = [each for each in policy.rules_for([relative.column.dataset], [], audience) if each.rule.mask]
    tags = [tag for tag in relative.tags if policy.vocabulary.could_be_in(tag, type_)]
    decision = Precedence(policy.vocabulary, rules, {}).decide(relative.column.column, type_, tags)
    return replace(decision, reason=f"the same key as {relative.column}: {decision.reason}")


def _serves_a_key(mask: Mask) -> bool:
    """`fake` doesn't promise that keys stay apart, but it is chosen for them where they have to look real."""
    return not isinstance(mask, Keep) and "joins" in mask.keeps and "order" not in mask.keeps


def _names_someone(decision: Decision) -> bool:
    """The token of a gender or a postal code would still join to the table that spells it out."""
    return decision.is_built_in and not decision.is_trait
