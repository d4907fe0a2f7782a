"""A checked policy, and the part of it that concerns one dataset."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from airflow_governance.classify.data_class import DEMOGRAPHICS
from airflow_governance.masks import Hash, Mask
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import ALL_COLUMNS, DatasetName, fold, unrepeated
from airflow_governance.model.quality import Flaw, flaws_named
from airflow_governance.model.tags import EXPIRES_ON, Label, Status, Tag
from airflow_governance.policy.built_in import fallbacks
from airflow_governance.policy.document import Audience, Document, RetentionEntry, Rule, RuleSet, parse_document
from airflow_governance.policy.patterns import matches_any
from airflow_governance.policy.roles import Roles
from airflow_governance.policy.vocabulary import Vocabulary
from airflow_governance.policy.yaml_file import Address, YamlFile


@dataclass(frozen=True)
class PlacedRule:
    rule: Rule
    origin: str
    """Where it is written, for the reason of a decision."""


class Policy:
    def __init__(self, file: YamlFile | None = None) -> None:
        """With no file, this is the built-in policy alone."""
        if file and file.content is None:
            # An editor, a template or a full disk can leave it so, and every rule would be lost without a word.
            raise UsageError(f"{file.path} is empty. For the built-in policy alone, write `policies:` in it.")
        self._document = parse_document(file) if file else Document.model_construct()
        self._file = file or YamlFile(Path("built-in"))
        self.version = hashlib.sha256(repr(file.content).encode()).hexdigest()[:12] if file else "built-in"
        self.vocabulary = Vocabulary(self._document, self._file)
        self.roles = Roles(self._document, self._file)
        self.rules = list(self._checked_rules())
        self._tags = list(self._checked_tags())
        self._ignored = list(self._checked_ignores())
        self._guards = [each.rule for each in self.rules if not (each.rule.keeps or each.rule.when.names_a_tag)]

    def audience(self, name: str | None) -> Audience:
        audiences = self._document.audiences
        if name is not None and name not in audiences:
            raise UsageError(f"The policy declares no audience {name!r}.{did_you_mean(name, audiences)}")
        if name is not None and audiences[name].has_expired:
            raise UsageError(f"The audience {name!r} expired on {audiences[name].expires_on}, and gets no more data.")
        return Audience.model_construct() if name is None else audiences[name]

    def rules_for(
        self, names: Sequence[DatasetName], parts: Sequence[DatasetName], audience: str | None
    ) -> list[PlacedRule]:
        """A rule for one of the parts, such as a table that a query reads, applies too unless it keeps."""

        def applies(rule: Rule) -> bool:
            if rule.when.audience and audience not in rule.when.audience:
                return False
            if rule.has_expired and (rule.keeps or rule.deny):
                return False
            if not rule.when.dataset:
                return True
            return matches_any(rule.when.dataset, names if rule.keeps else [*names, *parts], exactly=rule.keeps)

        return [placed for placed in self.rules if applies(placed.rule)]

    def notes(self) -> Iterator[str]:
        """What is valid, but may not be meant."""
        for name, audience in self._document.audiences.items():
            if audience.has_expired:
                yield f"{self._origin(('audiences', name))}: the audience {name!r} expired on {audience.expires_on}."
        for placed in self.rules:
            rule, kinds = placed.rule, self.vocabulary.data_classes
            if rule.has_expired:
                yield f"{placed.origin}: the rule expired on {rule.expires_on}."
            few = [name for name in rule.when.data_class if DEMOGRAPHICS in kinds[name].terms]
            few += (term for term in rule.when.term if term == DEMOGRAPHICS)
            if few and rule.mask and {"joins", "uniqueness"} <= set(rule.mask.keeps) and not rule.keeps:
                yield f"{placed.origin}: {few[0]} has few values, and {rule.mask.name} shows how often each occurs."

    def all_masks(self) -> list[Mask]:
        """Those that rules name, and those that the built-in policy falls back on."""
        return [*(each.rule.mask for each in self.rules if each.rule.mask), *fallbacks(Hash())]

    def summary(self) -> dict[str, int]:
        sections = ("classifications", "terms", "data_classes", "audiences", "datasets")
        return {name: len(getattr(self._document, name)) for name in sections} | {"rules": len(self.rules)}

    def tags_for(self, names: Sequence[DatasetName]) -> list[Tag]:
        return [tag for pattern, tag in self._tags if matches_any([pattern], names)]

    def retention_for(self, name: DatasetName) -> list[tuple[RetentionEntry, str]]:
        """Each with where it is written. What can lead to a deletion matches exactly."""
        return [
            (entry.retention, self._origin(("datasets", pattern, "retention")))
            for pattern, entry in self._document.datasets.items()
            if entry.retention and matches_any([pattern], [name], exactly=True)
        ]

    @property
    def has_retention(self) -> bool:
        return any(entry.retention for entry in self._document.datasets.values())

    @property
    def audiences(self) -> Mapping[str, Audience]:
        return self._document.audiences

    @property
    def rule_sets(self) -> Mapping[str, RuleSet]:
        return self._document.policies

    def ignored_in(self, names: Sequence[DatasetName]) -> list[tuple[str, frozenset[Flaw]]]:
        """Columns, or `*`, with the kinds of finding that don't count in them."""
        return [(column, flaws) for pattern, column, flaws in self._ignored if matches_any([pattern], names)]

    @property
    def names_columns(self) -> bool:
        """Whether it could protect a column that an earlier scan let pass."""
        return bool(self._tags or self.rules or self._document.terms or self._document.data_classes)

    def guards(self, label: Label) -> bool:
        """Whether a rule masks or denies columns with the label, in any dataset and for any audience."""
        terms = self.vocabulary.terms_of(label)
        conditions = (each.rule.when for each in self.rules if not each.rule.keeps)
        return any(label.data_class in when.data_class or not terms.isdisjoint(when.term) for when in conditions)

    def guard(self, names: Sequence[DatasetName]) -> Callable[..., bool]:
        """Tells from a column's names whether a rule masks or denies it, for any audience, though it has no tag."""
        rules = [rule for rule in self._guards if not rule.when.dataset or matches_any(rule.when.dataset, names)]
        guards_all = any(not rule.when.column for rule in rules)
        named = {fold(column) for rule in rules for column in rule.when.column}
        return lambda *columns: guards_all or any({fold(each), fold(unrepeated(each))} & named for each in columns)

    def _origin(self, address: Address) -> str:
        return f"{self._file.path.name} line {self._file.line(address)}"

    def _checked_rules(self) -> Iterator[PlacedRule]:
        vocabulary = self.vocabulary
        known: dict[str, Iterable[str]] = {
            "audience": self._document.audiences,
            "data_class": vocabulary.data_classes,
            "term": vocabulary.terms,
            "classification": vocabulary.classifications,
        }
        attributes = {EXPIRES_ON, *(key for each in vocabulary.classifications.values() for key in each.attributes)}
        for name, rule_set in self._document.policies.items():
            for index, rule in enumerate(rule_set.rules):
                address = ("policies", name, "rules", index)
                for kind, names in known.items():
                    vocabulary.check((*address, "when", kind), kind.replace("_", " "), getattr(rule.when, kind), names)
                vocabulary.check((*address, "when", "attributes"), "attribute", rule.when.attributes, attributes)
                yield PlacedRule(rule, f"policy {name}, {self._origin(address)}")

    def _checked_tags(self) -> Iterator[tuple[str, Tag]]:
        for pattern, entry in self._document.datasets.items():
            for column, names in entry.tags.items():
                address = ("datasets", pattern, "tags", column)
                reason = f"tagged in {self._origin(address)}"
                for name, given in names.items():
                    attributes = {key: str(value) for key, value in given.items()}
                    try:
                        label = self.vocabulary.label(name)
                        self.vocabulary.check_attributes(label, attributes)
                    except UsageError as error:
                        raise self._file.error(address, str(error)) from None
                    tagged = ALL_COLUMNS if column == "*" else column
                    yield pattern, Tag(tagged, label, Status.CONFIRMED, reason, attributes=attributes)

    def _checked_ignores(self) -> Iterator[tuple[str, str, frozenset[Flaw]]]:
        for pattern, entry in self._document.datasets.items():
            for column, names in entry.ignore.items():
                flaws = frozenset[Flaw]()
                for index, name in enumerate(names):
                    try:
                        flaws |= flaws_named([name])
                    except UsageError as error:
                        raise self._file.error(("datasets", pattern, "ignore", column, index), str(error)) from None
                yield pattern, column, flaws


def load_policy(path: Path | None) -> Policy:
    return Policy(YamlFile.read(path) if path else None)
