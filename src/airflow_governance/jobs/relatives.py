"""What is known of the columns that foreign keys tie to a dataset's own."""

from collections.abc import Iterator, Sequence
from functools import cache
from weakref import WeakKeyDictionary

import pyarrow as pa

from airflow_governance.classify import ColumnSample
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.databases.foreign_keys import ForeignKeys, KeyColumn
from airflow_governance.datasets.databases.reflection import Reflection, qualified_name, unknown_types_allowed
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.scanning import Scan, find, is_stored
from airflow_governance.jobs.upstream import look_at
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, fold
from airflow_governance.model.sources import Table
from airflow_governance.model.tags import Tag
from airflow_governance.protect.key_families import Relative

_read: WeakKeyDictionary[Reflection, ForeignKeys] = WeakKeyDictionary()
"""All tables of one snapshot share its keys."""


def relatives_of(workspace: Workspace, dataset: Dataset, scanned: Scan) -> dict[str, list[Relative]]:
    """By column. That of a query or a view has the relatives of the columns that it is made from."""
    if not isinstance(dataset, DatabaseDataset):
        return {}
    reflection, database = dataset.reflection, dataset.reflection.database
    if reflection not in _read:
        with database.errors("read the foreign keys"):
            _read[reflection] = ForeignKeys(reflection.connection)
    keys = _read[reflection]
    by_name = {ColumnRef(database.dataset_name(*each[:2]), each.name): each for each in keys.columns}
    origins = scanned.defined.origins(ColumnRef(dataset.name, column.name) for column in scanned.survey.columns)

    @cache
    def relative(member: KeyColumn, is_referenced: bool, is_text: bool) -> Relative:
        name = database.dataset_name(member.schema, member.table)
        tags = _tags(workspace, reflection, member, needs_values=is_referenced and is_text)
        return Relative(
            ColumnRef(name, member.name), tags, is_referenced, _length(reflection, member) if is_text else None
        )

    def family(column: str, is_text: bool) -> Iterator[Relative]:
        itself = ColumnRef(dataset.name, column)
        for name in (each for each in (itself, *origins[column]) if each in by_name):
            referenced = keys.referenced_by(by_name[name])
            yield from (relative(each, each in referenced, is_text) for each in keys.family(by_name[name]))
            if name != itself:
                yield relative(by_name[name], True, is_text)

    return {each.name: list(family(each.name, pa.types.is_string(each.read_type))) for each in scanned.survey.columns}


def _tags(workspace: Workspace, reflection: Reflection, member: KeyColumn, needs_values: bool) -> Sequence[Tag]:
    """A table that was never scanned is scanned now if that could find something, so the order of copies is free."""
    name = reflection.database.dataset_name(member.schema, member.table)
    with workspace.catalog.reading() as session:
        dataset_id = session.datasets.find(name)
        is_scanned = dataset_id is not None and session.datasets.get(dataset_id).profiled_at is not None
    if not is_scanned and (needs_values or _is_named_as_sensitive(workspace, member)):
        with workspace.writing() as session:
            dataset_id = session.datasets.register(name)
            source = Table(qualified_name(member.schema, member.table), reflection.database.conn_id)
            session.datasets.update(dataset_id, source=source.to_json())
            stored = session.datasets.get(dataset_id)
        look_at(workspace, stored)
    tags = [tag for tag in workspace.policy.tags_for([name]) if fold(tag.column) in (fold(member.name), ALL_COLUMNS)]
    if dataset_id is not None:
        with workspace.catalog.reading() as session:
            tags += session.tags.by_column(dataset_id, [member.name])[member.name]
    return [tag for tag in tags if tag.status.protects]


def _is_named_as_sensitive(workspace: Workspace, member: KeyColumn) -> bool:
    unseen = ColumnSample(member.name, pa.nulls(0), pa.null(), None, True)
    return any(map(is_stored, find(workspace, [unseen], member.table)[member.name]))


def _length(reflection: Reflection, member: KeyColumn) -> int | None:
    with unknown_types_allowed():
        columns = reflection.inspector.get_columns(member.table, member.schema)
    return next((getattr(each["type"], "length", None) for each in columns if each["name"] == member.name), None)
