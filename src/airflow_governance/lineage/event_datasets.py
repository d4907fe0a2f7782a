"""What an OpenLineage event says of a dataset."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

import msgspec

from airflow_governance.model.lineage import WriteMode
from airflow_governance.model.names import NOT_TEXT, DatasetName
from airflow_governance.model.partitions import as_any_partition, is_file_namespace

_MODES = {
    "CREATE": WriteMode.REPLACE,
    "OVERWRITE": WriteMode.REPLACE,
    "TRUNCATE": WriteMode.REPLACE,
    "DROP": WriteMode.DROP,
}
OUR_TAGS = "GOVERNANCE"
"""The source of the tags that we send."""
OUR_MASK = "governance:"
"""Starts the description of a transformation that is one of our masks. Another tool's masking may be undone."""


class Part(msgspec.Struct, rename="camel", frozen=True):
    """Only what lineage needs is read. The catalog keeps it until the run's next event, so it holds no values."""


_P = TypeVar("_P", bound=Part)


class Named(Part, frozen=True):
    namespace: str
    name: str

    def __post_init__(self) -> None:
        if "=" in self.name and is_file_namespace(self.namespace):
            msgspec.structs.force_setattr(self, "name", as_any_partition(self.name))

    @property
    def dataset(self) -> DatasetName:
        return DatasetName(self.namespace, self.name)


class Transformation(Part, frozen=True):
    type: str = "DIRECT"
    subtype: str | None = None
    description: str | None = None
    """Only one of ours is kept. Other producers put the SQL here, with its literals."""

    def __post_init__(self) -> None:
        if self.description and (not self.description.startswith(OUR_MASK) or NOT_TEXT.search(self.description)):
            msgspec.structs.force_setattr(self, "description", None)


class InputField(Named, frozen=True):
    field: str
    transformations: list[Transformation] | None = None


class FieldLineage(Part, frozen=True):
    input_fields: list[InputField] = []


class _ColumnLineage(Part, frozen=True):
    fields: dict[str, FieldLineage] = {}


class _Field(Part, frozen=True):
    name: str


class _Schema(Part, frozen=True):
    fields: list[_Field] | None = None


class _Symlinks(Part, frozen=True):
    identifiers: list[Named] | None = None


class _Lifecycle(Part, frozen=True):
    lifecycle_state_change: str = ""
    previous_identifier: Named | None = None


class _Origin(Part, frozen=True):
    """A dataset, one of its fields, or a job."""

    type: str = "DATASET"
    namespace: str = ""
    name: str = ""
    field: str = "*"
    transformations: list[Transformation] | None = None

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "name", Named(self.namespace, self.name).name)

    @property
    def is_dataset(self) -> bool:
        return self.type == "DATASET" and bool(self.name)


class _Origins(Part, frozen=True):
    inputs: list[_Origin] = []


class _Lineage(_Origins, frozen=True):
    fields: dict[str, _Origins] = {}

    @property
    def by_column(self) -> _ColumnLineage:
        """Without the columns that come from a job, which may have put anything in them."""
        return _ColumnLineage(
            {
                column: FieldLineage(
                    [InputField(each.namespace, each.name, each.field, each.transformations) for each in origins.inputs]
                )
                for column, origins in self.fields.items()
                if all(each.is_dataset for each in origins.inputs)
            }
        )


class LineageEntry(_Lineage, frozen=True):
    """In a job's facet: what flows into a dataset, or into a job."""

    type: str = "DATASET"
    namespace: str = ""
    name: str = ""

    @property
    def target(self) -> "EventDataset":
        return EventDataset(self.namespace, self.name, _DatasetFacets(lineage=_Lineage(self.inputs, self.fields)))


class StatedTag(Part, frozen=True):
    key: str
    value: str | bool | float | None = None
    source: str | None = None
    field: str | None = None


class _Tags(Part, frozen=True):
    tags: list[StatedTag] | None = None


class _DatasetFacets(Part, frozen=True, omit_defaults=True):
    schema: _Schema | None = None
    column_lineage: _ColumnLineage | None = None
    symlinks: _Symlinks | None = None
    lifecycle_state_change: _Lifecycle | None = None
    lineage: _Lineage | None = None
    tags: _Tags | None = None


class EventDataset(Named, frozen=True):
    facets: _DatasetFacets | None = None

    @property
    def said(self) -> _DatasetFacets:
        return self.facets or _DatasetFacets()

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(field.name for field in (self.said.schema and self.said.schema.fields) or ())

    @property
    def aliases(self) -> list[DatasetName]:
        return [each.dataset for each in (self.said.symlinks and self.said.symlinks.identifiers) or ()]

    @property
    def column_lineage(self) -> dict[str, FieldLineage]:
        """As either of the two facets gives it."""
        stated, lineage = self.said.column_lineage or _ColumnLineage(), self.said.lineage
        return (_both(stated, lineage.by_column) if lineage else stated).fields

    @property
    def origins(self) -> list[DatasetName]:
        """The datasets that its own facets say it is made from."""
        lineage = self.said.lineage or _Lineage()
        whole = (each for origins in (lineage, *lineage.fields.values()) for each in origins.inputs if each.is_dataset)
        fields = (each for stated in self.column_lineage.values() for each in stated.input_fields)
        return [
            *dict.fromkeys(
                [*(DatasetName(each.namespace, each.name) for each in whole), *(each.dataset for each in fields)]
            )
        ]

    @property
    def names_all_origins(self) -> bool:
        inputs = self.said.lineage.inputs if self.said.lineage else []
        return bool(inputs) and all(each.is_dataset for each in inputs)

    @property
    def tags(self) -> list[StatedTag]:
        return (self.said.tags and self.said.tags.tags) or []

    def without_tags(self) -> "EventDataset":
        """A tag's value can be anything, such as the address of an owner."""
        return EventDataset(self.namespace, self.name, msgspec.structs.replace(self.said, tags=None))

    @property
    def mentions(self) -> Iterator[str]:
        """The names of all the datasets and columns that it speaks of."""
        change = self.said.lifecycle_state_change
        yield from (*map(str, (self.dataset, *self.aliases, *self.origins)), *self.columns)
        yield from (tag.field for tag in self.tags if tag.field)
        if change and change.previous_identifier:
            yield str(change.previous_identifier.dataset)
        for column, stated in self.column_lineage.items():
            yield from (column, *(each.field for each in stated.input_fields))

    @property
    def mode(self) -> WriteMode:
        change = self.said.lifecycle_state_change
        # Spark says OVERWRITE of a folder when it has replaced only some partitions in it.
        if is_file_namespace(self.namespace) and "." not in self.name.rstrip("/").rpartition("/")[2]:
            return WriteMode.ADD
        return _MODES.get(change.lifecycle_state_change, WriteMode.ADD) if change else WriteMode.ADD


def merged(earlier: Iterable[EventDataset], later: Iterable[EventDataset]) -> tuple[EventDataset, ...]:
    """Each dataset once. What is said of its lineage adds up, and any other facet replaces an earlier one."""
    datasets = {each.dataset: each for each in earlier}
    for each in later:
        before = datasets.get(each.dataset, each).said
        said = {name: value for name, value in msgspec.structs.asdict(each.said).items() if value is not None}
        if before.column_lineage and each.said.column_lineage:
            said["column_lineage"] = _both(before.column_lineage, each.said.column_lineage)
        if before.lineage and each.said.lineage and before.lineage != each.said.lineage:
            said["column_lineage"] = _both(
                said.get("column_lineage") or before.column_lineage or _ColumnLineage(), before.lineage.by_column
            )
            said["lineage"] = _Lineage(
                _distinct(before.lineage.inputs, each.said.lineage.inputs), each.said.lineage.fields
            )
        datasets[each.dataset] = EventDataset(each.namespace, each.name, msgspec.structs.replace(before, **said))
    return tuple(datasets.values())


def _both(earlier: _ColumnLineage, later: _ColumnLineage) -> _ColumnLineage:
    fields = dict(earlier.fields)
    for column, lineage in later.fields.items():
        known = fields.get(column, lineage).input_fields
        fields[column] = FieldLineage(_distinct(known, lineage.input_fields))
    return _ColumnLineage(fields)


def _distinct(earlier: Iterable[_P], later: Iterable[_P]) -> list[_P]:
    return [*{msgspec.json.encode(each): each for each in (*earlier, *later)}.values()]
