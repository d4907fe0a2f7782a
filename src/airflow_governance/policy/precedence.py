"""Which mask a column gets, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from airflow_governance.classify import Nature
from airflow_governance.datasets.text import is_number
from airflow_governance.masks import MASKS, Generalize, Hash, Keep, Mask, Nullify, Redact
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import fold
from airflow_governance.model.tags import Tag
from airflow_governance.policy.document import Rule, When
from airflow_governance.policy.policy import PlacedRule
from airflow_governance.policy.vocabulary import Vocabulary

_UNTAGGED: Sequence[Tag | None] = (None,)


@dataclass(frozen=True)
class Decision:
    mask: Mask
    reason: str
    by_rule: bool
    """Whether a rule of the policy file names the column or one of its tags."""


@dataclass(frozen=True)
class Precedence:
    vocabulary: Vocabulary
    rules: Sequence[PlacedRule]
    """Those that apply to the dataset and the audience."""
    made_from: Mapping[str, Sequence[str]]
    """For a query or a view, the names that each column has in the tables beneath."""

    def decide(self, column: str, type_: pa.DataType, tags: Sequence[Tag]) -> Decision:
        """Each tag takes its best rule, and the most protective of their masks wins. Raises if a rule denies."""
        sensitive = [tag for tag in tags if self.vocabulary.is_sensitive(tag.label)]
        natures = (self.vocabulary.nature(tag.label) for tag in sensitive)
        nature = next((each for each in natures if each is not Nature.OTHER), Nature.OTHER)
        decisions = []
        for tag in tags or _UNTAGGED:
            cause = f"{tag.label}: {tag.why}; " if tag else ""
            rules = self._best_rules(column, tag)
            for placed in rules:
                assert placed.rule.mask is not None
                try:
                    mask = placed.rule.mask.fitted(type_, nature)
                except ValueError as error:
                    raise UsageError(f"The rule in {placed.origin} can't mask {column!r}: {error}.") from None
                decisions.append(Decision(mask, cause + placed.origin, by_rule=True))
            if tag and not rules and self.vocabulary.is_sensitive(tag.label):
                decisions.append(Decision(self._built_in(tag, type_), cause + "built-in policy", by_rule=False))
        if not decisions:
            return Decision(Keep(), "nothing sensitive found", by_rule=False)
        winner = min(decisions, key=lambda each: (list(MASKS).index(each.mask.name), each.mask.disclosure))
        return Decision(winner.mask, winner.reason, by_rule=any(each.by_rule for each in decisions))

    def _best_rules(self, column: str, tag: Tag | None) -> list[PlacedRule]:
        matching = [placed for placed in self.rules if self._matches(placed.rule, column, tag)]
        for placed in matching:
            if placed.rule.deny:
                because = f": {column!r} is {tag.label}" if tag and placed.rule.when.names_a_tag else ""
                raise UsageError(f"This copy is denied by {placed.origin}{because}.")
        best = min((_rank(placed.rule.when) for placed in matching), default=None)
        return [placed for placed in matching if _rank(placed.rule.when) == best]

    def _matches(self, rule: Rule, column: str, tag: Tag | None) -> bool:
        when = rule.when
        names = [column] if rule.keeps else [column, *self.made_from.get(column, ())]
        if when.column and set(map(fold, names)).isdisjoint(map(fold, when.column)):
            return False
        if tag is None:
            return not when.names_a_tag
        conditions = (
            (when.data_class, {tag.label.data_class}),
            (when.term, self.vocabulary.terms_of(tag.label)),
            (when.classification, self.vocabulary.classifications_of(tag.label)),
        )
        return all(not wanted or held.intersection(wanted) for wanted, held in conditions)

    def _built_in(self, tag: Tag, type_: pa.DataType) -> Mask:
        nature = self.vocabulary.nature(tag.label)
        is_text, is_date = pa.types.is_string(type_), pa.types.is_date(type_) or pa.types.is_timestamp(type_)
        if nature is Nature.IDENTIFIER and (is_text or is_number(type_)):
            return Hash()
        # Generalizing shows a part of the value, which is safe only where the value is known to be of that class.
        is_plain = not tag.assumed and not any(hop.transformed for hop in tag.path)
        if nature in (Nature.DATE, Nature.POSTAL_CODE, Nature.COORDINATE) and is_plain:
            if is_text or is_number(type_) or (is_date and nature is Nature.DATE):
                return Generalize().fitted(type_, nature)
        elif nature is Nature.DATE and is_date:
            return Generalize(to="year")
        return Redact() if is_text else Nullify()


def _rank(when: When) -> tuple[bool, int]:
    """Lower is better: a rule for the audience first, then by column, data class, term and classification."""
    selectors = (when.column, when.data_class, when.term, when.classification)
    return not when.audience, next(index for index, names in enumerate(selectors) if names)
