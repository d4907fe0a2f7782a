"""Which mask a column gets, and why."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product

import pyarrow as pa

from airflow_governance.classify import Nature, Sought
from airflow_governance.classify.classes.free_form import PERSONAL_TEXT
from airflow_governance.classify.data_class import FREE_FORM
from airflow_governance.masks import Keep, Mask, Redact, Scrub, protection_rank
from airflow_governance.model.errors import UsageError
from airflow_governance.model.names import ALL_COLUMNS, fold, unrepeated
from airflow_governance.model.tags import EXPIRES_ON, Label, Status, Tag
from airflow_governance.policy.built_in import built_in_mask, fallbacks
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
    is_built_in: bool = False
    """Whether no rule asks for a mask, and the built-in policy does."""
    is_trait: bool = False
    """Whether all that is sensitive in the column is shared by many people, as a gender is."""
    fallbacks: Sequence[Mask] = ()
    """What may stand in for the mask where a table can't take it."""


@dataclass(frozen=True)
class Precedence:
    vocabulary: Vocabulary
    rules: Sequence[PlacedRule]
    """Those that apply to the dataset and the audience."""
    made_from: Mapping[str, Sequence[str]]
    """For a query or a view, the names that each column has in the tables beneath."""
    mixed: Collection[str] = ()
    """The columns that are made from several of different names."""

    def decide(self, column: str, type_: pa.DataType, tags: Sequence[Tag]) -> Decision:
        """Each tag takes its best rule, and the most protective of their masks wins. Raises if a rule denies."""
        if column in self.mixed:
            return self._decide_mixed(column, type_, tags)
        self.refuse_denied(column, tags)
        sensitive = [tag for tag in tags if self.vocabulary.is_sensitive(tag.label)]
        natures = (self.vocabulary.nature(tag.label) for tag in sensitive)
        nature = next((each for each in natures if each is not Nature.OTHER), Nature.OTHER)
        classed = [tag for tag in sensitive if tag.label.data_class]
        surest = max(classed, key=lambda tag: (tag.status is Status.CONFIRMED, tag.confidence or 0), default=None)
        held = (type_, nature, surest.label.data_class if surest else "")
        not_kept = [tag for tag in classed if not self._is_kept(column, tag)]
        decisions = [] if tags else self._by_rules(column, None, *held)
        for tag in tags:
            default = built_in_mask(tag, self.vocabulary.nature(tag.label), type_)
            by_default = [] if _is_explained(tag, not_kept) else self._by_default(tag, default)
            decisions += self._by_rules(column, tag, *held) or by_default
        decision = self._most_protective(column, tags, decisions)
        masking = [each for each in decisions if not isinstance(each.mask, Keep)]
        if not masking or not all(each.is_built_in for each in masking):
            return decision
        classes = [self.vocabulary.data_classes.get(tag.label.data_class) for tag in sensitive]
        is_trait = all(each is not None and each.is_trait for each in classes)
        return replace(decision, is_built_in=True, is_trait=is_trait, fallbacks=fallbacks(decision.mask))

    def _decide_mixed(self, column: str, type_: pa.DataType, tags: Sequence[Tag]) -> Decision:
        """In `last_name || id`, a rule for `id` is no reason to show more of the name."""
        named = {fold(name) for placed in self.rules for name in placed.rule.when.column}
        parts = [[], *([name] for name in self.made_from[column] if fold(name) in named)]
        decisions = [
            Precedence(self.vocabulary, self.rules, {column: each}).decide(column, type_, tags) for each in parts
        ]
        winner = min(reversed(decisions), key=lambda each: protection_rank(each.mask))
        return replace(winner, by_rule=any(each.by_rule for each in decisions))

    def masks_by_rule(self, column: str, tags: Sequence[Tag]) -> list[Mask | None]:
        """Those of each tag's best rules, as the policy file has them."""
        return [placed.rule.mask for tag in tags or _UNTAGGED for placed in self._best_rules(column, tag)]

    def bears_on(self, column: str, tag: Tag) -> bool:
        return self.vocabulary.is_sensitive(tag.label) or bool(self._best_rules(column, tag))

    def names_as_a_whole(self, column: str, tag: Tag) -> bool:
        """Whether a rule is about this nested column, and not about a classification that its fields have too."""
        conditions = (placed.rule.when for placed in self._best_rules(column, tag))
        return any(when.column or when.data_class or when.term for when in conditions)

    def decide_document(self, column: str, tags: Sequence[Tag]) -> Decision:
        """A document counts as personal text whatever was found in it, and by default is scrubbed."""
        self.refuse_denied(column, tags)
        label = self.vocabulary.label(PERSONAL_TEXT.name)
        found = (tag for tag in tags if tag.label.identity == label.identity)
        whole = next(found, Tag(column, label, Status.SUGGESTED, "any document could hold some"))
        tags, decisions = [whole, *(tag for tag in tags if tag is not whole)], []
        for tag in tags:
            # What a person knows of a whole document, and no search shows, can't be scrubbed out of it.
            default = Scrub() if tag.label.data_class else Redact()
            own = self._by_rules(column, tag, pa.string(), Nature.OTHER) or self._by_default(tag, default)
            if tag is whole or not tag.label.data_class or tag.status is Status.CONFIRMED:
                decisions += own
            elif tag.label.classification != label.classification:
                # A rule for cards is about the cards, and not about each paragraph of a document that has one.
                decisions += (replace(each, mask=default) for each in own if not isinstance(each.mask, Keep))
        return self._most_protective(column, tags, decisions)

    def _by_rules(
        self, column: str, tag: Tag | None, type_: pa.DataType, nature: Nature, data_class: str = ""
    ) -> list[Decision]:
        decisions = []
        for placed in self._best_rules(column, tag):
            assert placed.rule.mask is not None
            try:
                mask = placed.rule.mask.fitted(type_, nature, data_class)
            except ValueError as error:
                raise UsageError(f"The rule in {placed.origin} can't mask {column!r}: {error}.") from None
            decisions.append(Decision(mask, _cause(tag) + placed.origin, by_rule=not placed.rule.has_expired))
        return decisions

    def _by_default(self, tag: Tag, mask: Mask) -> list[Decision]:
        is_sensitive = self.vocabulary.is_sensitive(tag.label)
        return (
            [Decision(mask, _cause(tag) + "built-in policy", by_rule=False, is_built_in=True)] if is_sensitive else []
        )

    def _most_protective(self, column: str, tags: Sequence[Tag], decisions: Sequence[Decision]) -> Decision:
        if not decisions:
            return Decision(Keep(), "nothing sensitive found", by_rule=False)
        winner = min(decisions, key=lambda each: protection_rank(each.mask))
        mask, kept = winner.mask, self._kept_classes(column, tags) if isinstance(winner.mask, Keep) else frozenset()
        if isinstance(mask, Scrub):
            kept = frozenset(tag.label.data_class for tag in self._possible(column) if self._is_kept(column, tag))
            mask = mask.looking_for(Sought(kept, self.vocabulary.own_patterns, self._shapes(tags)))
        return Decision(mask, winner.reason, any(each.by_rule for each in decisions), kept)

    def _shapes(self, tags: Sequence[Tag]) -> dict[str, str]:
        """In a column of surnames a lone word is one, though in prose it would pass."""
        known = (self.vocabulary.data_classes.get(tag.label.data_class) for tag in tags)
        classes = [each for each in known if each and each.classification]
        is_prose = any(FREE_FORM in each.terms for each in classes)
        return {} if is_prose else {each.name: each.shape or "(?s:.+)" for each in classes}

    def _possible(self, column: str) -> list[Tag]:
        return [Tag(column, self.vocabulary.label(name), Status.SUGGESTED, "") for name in self.vocabulary.data_classes]

    def _is_kept(self, column: str, tag: Tag) -> bool:
        rules = self._best_rules(column, tag)
        return bool(rules) and all(placed.rule.keeps for placed in rules)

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
        return frozenset(
            tag.label.data_class
            for tag in self._possible(column)
            if any(self._matches(rule, column, tag) for rule in keeps)
        )

    def refuse_denied(self, column: str, tags: Sequence[Tag]) -> None:
        for tag, placed in product(tags or _UNTAGGED, self.rules):
            if placed.rule.deny and self._matches(placed.rule, column, tag):
                because = f": {column!r} is {tag.label}" if tag and placed.rule.when.names_a_tag else ""
                because += (
                    f", which expired on {tag.attributes[EXPIRES_ON]}" if tag and placed.rule.when.expired else ""
                )
                raise UsageError(f"This copy is denied by {placed.origin}{because}.")

    def row_filters(self, tags: Mapping[str, Sequence[Tag]]) -> list[PlacedRule]:
        """:param tags: Those of each of the dataset's columns."""
        held = [(column, tag) for column, own in tags.items() for tag in own or _UNTAGGED]
        filters = (placed for placed in self.rules if placed.rule.rows)
        return [placed for placed in filters if any(self._matches(placed.rule, *each) for each in held)]

    def _best_rules(self, column: str, tag: Tag | None) -> list[PlacedRule]:
        matching = [placed for placed in self.rules if placed.rule.mask and self._matches(placed.rule, column, tag)]
        live = [placed for placed in matching if not placed.rule.has_expired]
        # An expired rule gives way to any other, and to the built-in policy, but never to no mask at all.
        matching = live if live or (tag and self.vocabulary.is_sensitive(tag.label)) else matching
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
        return all(not wanted or held.intersection(wanted) for wanted, held in conditions) and _has_attributes(
            tag, when
        )


def _is_explained(tag: Tag, classed: Sequence[Tag]) -> bool:
    """To call a column of emails PII, as a contract does, asks for no more than emails get."""
    is_bare = tag.label == Label(tag.label.classification) and not tag.path and tag.column != ALL_COLUMNS
    # A suggestion with no confidence rests on no look at the values, as that of another tool's event doesn't.
    found = (each for each in classed if not each.path and (each.status is Status.CONFIRMED or each.confidence))
    return is_bare and any(each.label.classification == tag.label.classification for each in found)


def _has_attributes(tag: Tag, when: When) -> bool:
    given = {key: _plain(value) for key, value in tag.attributes.items()}
    has_all = all(given.get(key) in set(map(_plain, wanted)) for key, wanted in when.attributes.items())
    return has_all and when.expired in (None, tag.has_expired)


def _plain(attribute: str) -> str | float:
    try:
        return float(attribute)
    except ValueError:
        return fold(attribute)


def _cause(tag: Tag | None) -> str:
    return f"{tag.label}: {tag.why}; " if tag else ""


def _rank(when: When) -> tuple[bool, int]:
    """Lower is better: a rule for the audience first, then by column, data class, term and classification."""
    selectors = (when.column, when.data_class, when.term)
    return not when.audience, next((index for index, names in enumerate(selectors) if names), len(selectors))
