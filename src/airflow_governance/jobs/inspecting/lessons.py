"""What stewards decided about like columns, and what the glossary calls a column, added to what a scan found."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import pyarrow as pa

from airflow_governance.catalog import Session
from airflow_governance.catalog.datasets import StoredDataset
from airflow_governance.catalog.tags import Verdict
from airflow_governance.classify import ColumnSample
from airflow_governance.classify.likeness import Form, are_like_names, form_of, is_meaningful, words_of
from airflow_governance.model.names import ColumnRef, DatasetName, fold
from airflow_governance.model.tags import Label, Status, Tag
from airflow_governance.policy.vocabulary import Vocabulary

_BY_LIKENESS, _BY_TERM, _SUREST = 0.6, 0.7, 0.99
_LATEST = 20
"""How many decisions about one label on like-named columns are compared by their values."""


def with_lessons(
    session: Session,
    vocabulary: Vocabulary,
    dataset_id: int,
    samples: Sequence[ColumnSample],
    findings: Mapping[str, Sequence[Tag]],
) -> dict[str, list[Tag]]:
    """By column, the findings with their confidence raised or lowered, and further suggestions. None is taken away."""
    lessons = _Lessons(session, dataset_id)
    known = session.tags.by_column(dataset_id, [sample.name for sample in samples])
    taught = {}
    for sample in samples:
        tags = [*findings[sample.name], *_terms(vocabulary, sample.name, known[sample.name])]
        verdicts = list(lessons.about(sample))
        for verdict, place in verdicts:
            if verdict.tag.status is Status.CONFIRMED:
                tags = _raised(vocabulary, tags, replace(verdict.tag, column=sample.name), place, known[sample.name])
        for verdict, place in verdicts:
            if verdict.tag.status is Status.REJECTED:
                tags = [_lowered(tag, verdict.tag, place) for tag in tags]
        taught[sample.name] = tags
    return taught


def without_lessons(reason: str) -> str:
    """A finding's reason without the decisions on other datasets that it names."""
    return re.sub(r"(?:^|; )(?:like|but on) .*", "", reason, flags=re.DOTALL) or "like a column that a steward tagged"


class _Lessons:
    def __init__(self, session: Session, dataset_id: int) -> None:
        self._session, self._dataset_id = session, dataset_id
        self._by_initial: dict[str, list[Verdict]] = defaultdict(list)
        for verdict in session.tags.verdicts():
            if is_meaningful(verdict.tag.column):
                self._by_initial[_initial(verdict.tag.column)].append(verdict)

    def about(self, sample: ColumnSample) -> Iterator[tuple[Verdict, ColumnRef]]:
        """The latest confirmation and the latest rejection of each label on a like column, and where that is."""
        if not is_meaningful(sample.name):
            return
        groups: dict[tuple[Status, Label], list[Verdict]] = defaultdict(list)
        for verdict in self._by_initial[_initial(sample.name)]:
            is_own = verdict.dataset_id == self._dataset_id and fold(verdict.tag.column) == fold(sample.name)
            if not is_own and are_like_names(verdict.tag.column, sample.name):
                groups[verdict.tag.status, verdict.tag.label.identity].append(verdict)
        form = form_of(sample) if groups else None
        if groups and self._is_made_empty(sample):
            return
        for group in groups.values():
            decided_upstream = (self._upstream[each.dataset_id] for each in group if each.dataset_id in self._upstream)
            if any(self._comes_only_from(dataset, sample.name) for dataset in decided_upstream):
                continue
            if like := next((each for each in group[:_LATEST] if self._suits(each, form)), None):
                yield like, ColumnRef(self._session.datasets.get(like.dataset_id).name, like.tag.column)

    @cached_property
    def _upstream(self) -> Mapping[int, DatasetName]:
        return {each: self._session.datasets.get(each).name for each in self._session.graph.upstream(self._dataset_id)}

    @cached_property
    def _dataset(self) -> StoredDataset:
        return self._session.datasets.get(self._dataset_id)

    @cached_property
    def _sources(self) -> Mapping[ColumnRef, list[ColumnRef]]:
        sources = defaultdict(list)
        for link in self._session.graph.links(self._dataset_id, upstream=True):
            for edge in link.edges:
                sources[ColumnRef(link.target, edge.column)].append(edge.source)
        return dict(sources)

    def _is_made_empty(self, sample: ColumnSample) -> bool:
        """Whether a task made the column and put nothing in it. Of a column that can't be read, the type is null."""
        is_empty = not len(sample.values) and not pa.types.is_null(sample.type)
        return is_empty and self._dataset.written_at is not None

    def _comes_only_from(self, dataset: DatasetName, column: str) -> bool:
        """Then lineage tells whether it holds what was decided on, and that is surer than its name."""
        reached = [ColumnRef(self._dataset.name, column)]
        for each in reached:
            if each not in self._sources:
                return False
            reached += {source for source in self._sources[each] if source.dataset != dataset} - set(reached)
        return any(source.dataset == dataset for each in reached for source in self._sources[each])

    def _suits(self, verdict: Verdict, form: Form | None) -> bool:
        """Where either column showed no values, the name has to do."""
        theirs = form and self._session.tags.form_at(verdict)
        return not form or not theirs or form.suits(Form(**theirs))


def _initial(name: str) -> str:
    return words_of(name)[0][0]


def _terms(vocabulary: Vocabulary, column: str, known: Sequence[Tag]) -> list[Tag]:
    return [
        Tag(column, label, Status.SUGGESTED, "name suggests it", _BY_TERM)
        for label in vocabulary.terms_called(column)
        if not _is_inherited(label, known)
    ]


def _is_inherited(label: Label, known: Sequence[Tag]) -> bool:
    """A suggestion of its own would outlast the removal of that tag upstream, and hide that it came masked."""
    return any(tag.path and not tag.assumed and tag.label.identity == label.identity for tag in known)


def _raised(
    vocabulary: Vocabulary, tags: list[Tag], confirmed: Tag, place: ColumnRef, known: Sequence[Tag]
) -> list[Tag]:
    label, because = confirmed.label, f"like {place}, which was {confirmed.reason}"
    if any(vocabulary.covers(label, tag.label) for tag in tags):
        return [_surer(tag, because) if vocabulary.covers(label, tag.label) else tag for tag in tags]
    if _is_inherited(label, known) or not (label.classification or label.term):
        return tags
    return [*tags, Tag(confirmed.column, label, Status.SUGGESTED, because, _BY_LIKENESS)]


def _surer(tag: Tag, because: str) -> Tag:
    confidence = min(round((1 + (tag.confidence or 0)) / 2, 2), _SUREST)
    return replace(tag, confidence=confidence, reason=f"{tag.reason}; {because}")


def _lowered(tag: Tag, rejected: Tag, place: ColumnRef) -> Tag:
    if tag.label.identity != rejected.label.identity:
        return tag
    reason = f"{tag.reason}; but on {place}, which is like it, that was {rejected.reason}"
    return replace(tag, confidence=round((tag.confidence or 0) / 2, 2), reason=reason)
