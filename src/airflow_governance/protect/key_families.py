"""A key and the foreign keys that point to it get one mask, whichever of their tables is copied."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from airflow_governance.datasets.databases.foreign_keys import KeyColumn
from airflow_governance.masks import Encrypt, Hash, Keep, Mask, Random, Shuffle, protection_rank
from airflow_governance.masks.mask import Deterministic
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import ColumnRef
from airflow_governance.model.tags import Tag
from airflow_governance.policy import Policy
from airflow_governance.policy.built_in import FOR_A_KEY
from airflow_governance.policy.precedence import Decision, Precedence


@dataclass(frozen=True)
class Relative:
    """Another column that foreign keys tie to the one that is masked."""

    column: ColumnRef
    key: KeyColumn
    tags: Sequence[Tag]
    is_referenced: bool
    """Whether the masked column's values are taken from it."""


@dataclass(frozen=True)
class Family:
    relatives: Sequence[Relative]
    holds_only_keys: bool
    """False for a column of a query that is made from something else too."""


def decide_with_relatives(
    own: Decision, column: str, type_: pa.DataType, family: Family, policy: Policy, audience: str | None
) -> Decision:
    """A mask that keeps keys apart is shared by all. Any other only passes from a key to those that point to it."""
    theirs = [(each, _decision(each, type_, policy, audience)) for each in family.relatives]
    keys = [decision for each, decision in theirs if each.is_referenced]
    everyone = [own, *keys, *(decision for each, decision in theirs if not each.is_referenced)]
    shared = _of_one_domain([each for each in everyone if not each.is_built_in and _serves_a_key(each.mask)], own, keys)
    shared = shared or [replace(each, mask=Hash(), fallbacks=FOR_A_KEY) for each in everyone if _names_someone(each)]
    others = [each for each in (own, *keys) if not (_serves_a_key(each.mask) or _names_someone(each))]
    winner = min([*shared, *others, *([] if family.holds_only_keys else [own])], key=_rank)
    if isinstance(winner.mask, Keep):
        return own
    key = next((each for each in keys if each.mask == winner.mask), None)
    if key and isinstance(key.mask, Shuffle | Random):
        raise UsageError(
            f"Under {key.mask.name}, {column!r} would point to other rows than its own. It is {key.reason}. "
            "Give that key `hash`, `encrypt_deterministic` or `encrypt_format`, or give this column `nullify`."
        )
    note = "; it will not join" if isinstance(winner.mask, Encrypt) else ""
    # An audience that gets only the columns that rules name doesn't get a key for its relative's sake.
    return replace(winner, by_rule=own.by_rule, reason=winner.reason + note)


def _rank(decision: Decision) -> tuple[object, ...]:
    """No two masks tie, so all members choose the same one."""
    mask = decision.mask
    return protection_rank(mask), -mask.key_version if isinstance(mask, Deterministic) else 0, str(mask)


def _of_one_domain(ruled: Sequence[Decision], own: Decision, keys: Sequence[Decision]) -> list[Decision]:
    """Rules that name different domains part their columns on purpose. A column with no such rule follows its key."""
    nearest = next((each for each in ([own], keys, ruled) if any(one in ruled for one in each)), ())
    domain = min((_domain(each.mask) for each in nearest if each in ruled), default="")
    return [each for each in ruled if _domain(each.mask) == domain]


def _domain(mask: Mask) -> str:
    return mask.domain if isinstance(mask, Deterministic) else ""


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
