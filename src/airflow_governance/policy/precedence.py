"""Which mask a column gets, and why."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pyarrow as pa

from airflow_governance.classify import Nature
from airflow_governance.classify.data_class import FREE_FORM
from airflow_governance.datasets.text import is_number
from airflow_governance.masks import MASKS, Generalize, Hash, Keep, Mask, Nullify, Redact
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import fold, unrepeated
from airflow_governance.model.tags import Status, Tag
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
    kept_classes: frozenset[str] | None = frozenset()
    """The data classes that a rule keeps in this column. None where a rule keeps whatever it holds."""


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
        kept = self._kept_classes(column, tags) if isinstance(winner.mask, Keep) else frozenset()
        return Decision(winner.mask, winner.reason, any(each.by_rule for each in decisions), kept)

    def _kept_classes(self, column: str, tags: Sequence[Tag]) -> frozenset[str] | None:
        """To keep a column's emails is not to keep an SSN that strayed among them."""
        vocabulary, keeps = self.vocabulary, [placed.rule for placed in self.rules if placed.rule.keeps]
        # A tag with no data class that is only suggested rests on the column's name, and says nothing of strays.
        is_about_anything = any(
            FREE_FORM in vocabulary.terms_of(tag.label) if tag.label.data_class else tag.status is Status.CONFIRMED
            for tag in tags
            if vocabulary.is_sensitive(tag.label)
        )
        if is_about_anything or any(self._matches(rule, column, None) for rule in keeps):
            return None
        possible = (Tag(column, vocabulary.label(name), Status.SUGGESTED, "") for name in vocabulary.data_classes)
        return frozenset(
            tag.label.data_class for tag in possible if any(self._matches(rule, column, tag) for rule in keeps)
        )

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
        names = [column] if rule.keeps else [column, unrepeated(column), *self.made_from.get(column, ())]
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
