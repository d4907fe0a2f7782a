"""What a contract says is sensitive, and what the data and the catalog say. A dataset is classified only if need be."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from functools import cached_property

from airflow_governance.classify.classes.free_form import NESTED_DATA
from airflow_governance.datasets.dataset import Batches
from airflow_governance.datasets.spark.dataset import SpreadDataset
from airflow_governance.jobs.inspecting.examining import Examination, examine, judge_columns
from airflow_governance.jobs.inspecting.scanning import ROWS_OF_A_FIRST_LOOK, register, scan
from airflow_governance.jobs.inspecting.upstream import examine_upstream
from airflow_governance.jobs.inspecting.withholding import guarded_columns
from airflow_governance.jobs.storable import storable, without_identifiers
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.errors import GovernanceError, UsageError
from airflow_governance.model.names import fold
from airflow_governance.model.tags import Label, Status, Tag
from airflow_governance.policy.vocabulary import SENSITIVE
from airflow_governance.protect.strays import without_strays
from airflow_governance.quality.contracts.data.fields import Field
from airflow_governance.quality.contracts.data.relations import Relation
from airflow_governance.quality.contracts.data.storage import MOMENTS, NUMBERS, Stored
from airflow_governance.quality.contracts.data.subjects import Subject
from airflow_governance.quality.contracts.elements import Element
from airflow_governance.quality.engine import SelectEngine
from airflow_governance.reports.terminal import counted

_NOT_SENSITIVE = ("", "public", "internal", "none", "unclassified")
_DECLARED = "declared in the contract"
_HOLD_NO_TEXT = (*NUMBERS, *MOMENTS, Stored.FLAG, Stored.TIME)


class Sensitivity:
    def __init__(self, workspace: Workspace, subject: Subject) -> None:
        self._workspace, self._subject, self._dataset = workspace, subject, subject.dataset
        self.examined: Examination | None = None

    def record(self, contract_id: str) -> None:
        """Put the dataset in the catalog, with a tag for each classification in the contract."""
        declared = list(self._declared(contract_id))
        description = storable(self._dataset.describe())
        with self._workspace.writing() as session:
            dataset_id = register(self._workspace, session, self._dataset, description)
            known = session.tags.by_column(dataset_id, [tag.column for tag in declared]) if declared else {}
            # A person's own tag has a reason and attributes to keep.
            standing = {
                (column, tag.label.identity)
                for column, tags in known.items()
                for tag in tags
                if tag.status is Status.CONFIRMED and not tag.path
            }
            session.tags.confirm(dataset_id, [t for t in declared if (t.column, t.label.identity) not in standing])

    def _declared(self, contract_id: str) -> Iterator[Tag]:
        for element in self._subject.element.descendants():
            label = self._label(element.get("classification", ""))
            if label and (field := self._subject.relation.find(*element.column.names)):
                yield Tag(field.name, label, Status.CONFIRMED, f"{_DECLARED} {contract_id}")

    def _label(self, word: str) -> Label | None:
        if not word.strip() or fold(word) == "public":
            return None
        try:
            return self._workspace.policy.vocabulary.label(word)
        except UsageError:
            # Every organisation has its own words for the levels above `internal`.
            return None if fold(word) in _NOT_SENSITIVE else Label(SENSITIVE)

    def of(self, element: Element, relation: Relation, field: Field) -> str | None:
        """Why a property's data is sensitive, if it is. Its values are the field of the relation."""
        self.examined = self.examined or examine(self._workspace, self._dataset)
        column = self._subject.relation.field(*element.column.names).name
        is_sensitive = self._workspace.policy.vocabulary.is_sensitive
        protecting = (tag for tag in self.examined.tags[column] if tag.status.protects and is_sensitive(tag.label))
        if found := [tag for tag in protecting if element.is_column or _bears_on(tag, element)]:
            return f"It is {'; '.join(f'{tag.label}: {tag.why}' for tag in found)}."
        # The classifier sees a sample, and one identifier is enough.
        if element.is_column:
            strays = self._strays[column]
        else:
            assert isinstance(relation.engine, SelectEngine)
            texts, spared = field.sql("SELECT :text FROM source"), self._rejected(column)
            strays = relation.engine.total(texts, lambda values: without_strays(values, spared)[1])
        return f"It has a self-evident identifier, such as an email, in {counted(strays, 'value')}." if strays else None

    @cached_property
    def _strays(self) -> Counter[str]:
        """How many there are in each column that is declared public, from one pass over all rows."""
        subject, dataset = self._subject, self._dataset
        public = (subject.relation.find(*each.names) for each in subject.element.properties if each.is_public)
        spared = {each.name: self._rejected(each.name) for each in public if each and each.stored not in _HOLD_NO_TEXT}
        if not spared:
            return Counter()
        if isinstance(dataset, SpreadDataset):
            return sum(dataset.map(lambda task, batches: _strays_in(batches, spared)), Counter())
        with closing(subject.bench.batches_of(dataset, sorted(spared))) as batches:
            return _strays_in(batches, spared)

    def _rejected(self, column: str) -> frozenset[str]:
        assert self.examined
        return frozenset(tag.label.data_class for tag in self.examined.tags[column] if tag.status is Status.REJECTED)

    def may_show(self, value: float, columns: Sequence[str] | None) -> bool:
        """:param columns: Those that the value could be a value of. None if they are not known."""
        if not columns:
            return columns is not None
        # The largest of a column's values tends to be the one that strayed there.
        return without_identifiers(str(value)) == str(value) and self._open_columns >= set(columns)

    @cached_property
    def _open_columns(self) -> set[str]:
        workspace, policy = self._workspace, self._workspace.policy
        try:
            if self.examined:
                scanned = self.examined.scan
            else:
                scanned = scan(workspace, self._dataset, most_rows=ROWS_OF_A_FIRST_LOOK)
                examine_upstream(workspace, scanned.dataset_id)
        except GovernanceError:
            return set()
        with workspace.catalog.reading() as session:
            tags, _ = judge_columns(session, policy.vocabulary, scanned)
        labels = {column: [tag.label for tag in held if tag.status.protects] for column, held in tags.items()}
        return {
            column
            for column, own in labels.items()
            if not any(policy.vocabulary.is_sensitive(label) or policy.guards(label) for label in own)
        } - guarded_columns(workspace, self._dataset, scanned)


def _strays_in(batches: Batches, spared: Mapping[str, frozenset[str]]) -> Counter[str]:
    """:param spared: The columns to search, each with the data classes that are no strays there."""
    counts = Counter[str]()
    for batch in batches:
        for name in spared.keys() & batch.schema.names:
            counts[name] += without_strays(batch[name], spared[name])[1]
    return counts


def _bears_on(tag: Tag, nested: Element) -> bool:
    """A tag is on a whole column, though it may be there for another of its fields."""
    is_summary = tag.label.data_class == NESTED_DATA.name and tag.status is Status.SUGGESTED and not tag.path
    if is_summary or tag.reason.startswith(_DECLARED):
        return False
    paths = ([step for step in path.replace("[]", "").split(".") if step] for path in tag.fields or [""])
    return any(all(map(_may_be, path, _steps_to(nested))) for path in paths)


def _steps_to(element: Element) -> list[Element]:
    """From below its column. An array's items are no step."""
    if element.is_column or element.parent is None:
        return []
    return _steps_to(element.parent) + [element] * (element.role != "items")


def _may_be(key: str, step: Element) -> bool:
    return key == "*" or not step.name or step.is_called(key)
