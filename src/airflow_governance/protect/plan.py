"""What will happen to each column. A plan holds no key and no value, so it can be printed, stored and refused."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from airflow_governance.datasets.survey import SurveyedColumn
from airflow_governance.masks import Drop, EncryptDeterministic, Keep, Mask
from airflow_governance.model.errors import UsageError, did_you_mean
from airflow_governance.model.names import ALL_COLUMNS, DatasetName, fold, spellings_of
from airflow_governance.model.results import PlannedColumn
from airflow_governance.model.tags import Status, Tag
from airflow_governance.policy import Policy
from airflow_governance.policy.policy import PlacedRule
from airflow_governance.policy.precedence import Decision, Precedence
from airflow_governance.protect.field_plan import decide_in_place
from airflow_governance.protect.fields import InPlace
from airflow_governance.protect.key_families import Family, decide_with_relatives


@dataclass(frozen=True)
class Step:
    column: str
    mask: Mask
    reason: str
    read_type: pa.DataType
    masked_type: pa.DataType
    """The type in which the mask gets the values."""
    blanks_are_null: bool
    scans_for_strays: bool
    spared_classes: frozenset[str]
    """Data classes that a person rejected or a rule keeps in this column, whose values are therefore no strays."""
    is_key: bool
    fallbacks: Sequence[Mask] = ()
    """What may stand in for the mask where a table can't take it."""

    @property
    def output_type(self) -> pa.DataType:
        return self.mask.output_type(self.masked_type)


@dataclass(frozen=True)
class MaskPlan:
    steps: tuple[Step, ...]
    audience: str | None
    policy_version: str
    absent_columns: tuple[str, ...]
    """Columns that the policy names and the dataset lacks."""
    row_filters: tuple[PlacedRule, ...] = ()
    fails_on_strays: bool = False

    @property
    def written(self) -> tuple[Step, ...]:
        return tuple(step for step in self.steps if not isinstance(step.mask, Drop))

    @property
    def read(self) -> list[str]:
        """The columns that its masks need. A row filter may need others."""
        return list(dict.fromkeys(name for step in self.written for name in (step.column, *step.mask.reads)))

    @property
    def columns(self) -> tuple[PlannedColumn, ...]:
        return tuple(PlannedColumn(step.column, str(step.mask), step.reason) for step in self.steps)

    @property
    def schema(self) -> pa.Schema:
        return pa.schema([(step.column, step.output_type) for step in self.written])


@dataclass(frozen=True)
class Subject:
    """What is known of the dataset that is to be masked."""

    names: Sequence[DatasetName]
    parts: Sequence[DatasetName]
    """The files of a folder, or the tables beneath a query or a view."""
    columns: Sequence[SurveyedColumn]
    tags: Mapping[str, Sequence[Tag]]
    keys: Collection[str]
    made_from: Mapping[str, Sequence[str]]
    mixed: Collection[str]
    families: Mapping[str, Family]
    document: str | None = None
    """The column that holds the text, if the dataset is a document."""
    row_filters: Sequence[PlacedRule] = ()


def make_plan(
    subject: Subject, policy: Policy, audience: str | None, types_text: Callable[[SurveyedColumn], bool]
) -> MaskPlan:
    """:param types_text: Whether the target stores a column of untyped text in its best type."""
    columns, tags, unlisted = subject.columns, subject.tags, policy.audience(audience).unlisted
    rules = policy.rules_for(subject.names, subject.parts, audience)
    precedence = Precedence(policy.vocabulary, rules, subject.made_from, subject.mixed)
    held = {column.name: [tag for tag in tags[column.name] if tag.status.protects] for column in columns}
    decisions = {}
    for column in columns:
        protecting, family = held[column.name], subject.families.get(column.name)
        if column.name == subject.document:
            decisions[column.name] = precedence.decide_document(column.name, protecting)
        elif family:
            own = precedence.decide(column.name, column.type, protecting)
            decisions[column.name] = decide_with_relatives(own, column.name, column.type, family, policy, audience)
        else:
            # An audience that gets only the columns that rules name gets no fields that they don't.
            in_place = decide_in_place(precedence, column, protecting) if unlisted == "keep" else None
            decisions[column.name] = in_place or precedence.decide(column.name, column.type, protecting)
    not_named = [name for name, decision in decisions.items() if not decision.by_rule]
    if not_named and unlisted == "fail":
        raise UsageError(f"The audience {audience!r} needs a rule for every column. None names {', '.join(not_named)}.")
    if unlisted == "drop":
        decisions |= dict.fromkeys(not_named, Decision(Drop(), f"no rule names it for {audience}", by_rule=False))
    steps = tuple(
        _step(column, decisions[column.name], tags[column.name], column.name in subject.keys, types_text(column))
        for column in columns
    )
    steps = tuple(_with_reads(step, list(decisions)) for step in steps)
    named = [name for placed in rules for name in placed.rule.when.column]
    named += [tag.column for tag in policy.tags_for(subject.names) if tag.column != ALL_COLUMNS]
    present = {fold(column.name) for column in columns}
    absent = tuple(dict.fromkeys(name for name in named if fold(name) not in present))
    plan = MaskPlan(steps, audience, policy.version, absent, tuple(subject.row_filters))
    if not columns:
        raise UsageError("The source has no columns.")
    if not plan.written or (subject.document and subject.document not in plan.schema.names):
        raise UsageError("The policy drops every column, so there is nothing to write.")
    return plan


def plain_plan(
    columns: Sequence[SurveyedColumn], masks: Mapping[str, Mask], types_text: Callable[[SurveyedColumn], bool]
) -> MaskPlan:
    """A plan that applies the given masks and nothing else: no policy, and no search for strays."""
    decisions = (Decision(masks.get(each.name, Keep()), "", by_rule=True, kept_classes=None) for each in columns)
    steps = (_step(each, how, (), False, types_text(each)) for each, how in zip(columns, decisions, strict=True))
    return MaskPlan(tuple(steps), None, "", ())


def _with_reads(step: Step, names: Sequence[str]) -> Step:
    reads = []
    for wanted in step.mask.reads:
        found = spellings_of(wanted, names)
        if len(found) != 1:
            problem = f"but the source has no one column of that name.{did_you_mean(wanted, names)}"
            raise UsageError(f"{step.mask} for {step.column!r} needs {wanted!r}, {problem}")
        if found == [step.column]:
            raise UsageError(f"{step.mask} for {step.column!r} needs another column than the one that it masks.")
        reads += found
    return replace(step, mask=step.mask.reading(tuple(reads)))


def _step(column: SurveyedColumn, decision: Decision, tags: Sequence[Tag], is_key: bool, is_typed: bool) -> Step:
    mask = decision.mask
    if isinstance(mask, EncryptDeterministic) and column.is_untyped:
        mask = mask.for_untyped_text()
    rejections = [tag for tag in tags if tag.status is Status.REJECTED]
    rejected = {tag.label.data_class for tag in rejections}
    if isinstance(mask, InPlace):
        mask = mask.model_copy(update={"spared": mask.spared | rejected})
    is_lifted = isinstance(mask, Keep) and not decision.by_rule and rejections
    return Step(
        column.name,
        mask,
        "; ".join(f"{tag.label}: {tag.reason}" for tag in rejections) if is_lifted else decision.reason,
        column.read_type,
        masked_type=column.type if is_typed and not mask.gives_text else column.read_type,
        blanks_are_null=column.is_untyped and is_typed,
        scans_for_strays=isinstance(mask, Keep)
        and decision.kept_classes is not None
        and not pa.types.is_primitive(column.type),
        spared_classes=frozenset(decision.kept_classes or ()).union(rejected if isinstance(mask, Keep) else ()),
        is_key=is_key,
        fallbacks=decision.fallbacks,
    )
