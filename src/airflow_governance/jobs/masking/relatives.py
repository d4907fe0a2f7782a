"""What is known of the columns that foreign keys tie to a dataset's own."""

from collections.abc import Iterator, Sequence
from functools import cache
from weakref import WeakKeyDictionary

import pyarrow as pa

from airflow_governance.classify import ColumnSample
from airflow_governance.datasets.databases.dataset import DatabaseDataset
from airflow_governance.datasets.databases.foreign_keys import ForeignKeys, KeyColumn
from airflow_governance.datasets.databases.reflection import Reflection, qualified_name
from airflow_governance.datasets.dataset import Dataset
from airflow_governance.jobs.inspecting.scanning import Scan, find, is_stored
from airflow_governance.jobs.inspecting.upstream import look_at
from airflow_governance.jobs.workspace import Workspace
from airflow_governance.model.names import ALL_COLUMNS, ColumnRef, fold
from airflow_governance.model.schemas import Kind
from airflow_governance.model.sources import Table
from airflow_governance.model.tags import Tag
from airflow_governance.protect.key_families import Family, Relative

_read: WeakKeyDictionary[Reflection, ForeignKeys] = WeakKeyDictionary()
"""All tables of one snapshot share its keys."""


def families_of(workspace: Workspace, dataset: Dataset, scanned: Scan) -> dict[str, Family]:
    """By column. That of a query or a view has the relatives of the columns that it is made from."""
    if not isinstance(dataset, DatabaseDataset):
        return {}
    reflection, keys = dataset.reflection, foreign_keys(dataset.reflection)
    by_name = {ColumnRef(reflection.database.dataset_name(*each[:2]), each.name): each for each in keys.columns}
    columns = [ColumnRef(dataset.name, column.name) for column in scanned.survey.columns]
    origins, copied = scanned.defined.origins(columns), scanned.defined.origins(columns, unchanged=True)
    tables = {name for name, found in reflection.looked_up.items() if found.kind is Kind.TABLE}

    @cache
    def relative(member: KeyColumn, is_referenced: bool) -> Relative:
        column = ColumnRef(reflection.database.dataset_name(member.schema, member.table), member.name)
        return Relative(column, member, _tags(workspace, reflection, member, is_referenced), is_referenced)

    def relatives(itself: ColumnRef) -> Iterator[Relative]:
        for name in (each for each in (itself, *origins[itself.column]) if each in by_name):
            referenced = keys.referenced_by(by_name[name])
            yield from (relative(each, each in referenced) for each in keys.family(by_name[name]))
            if name != itself:
                yield relative(by_name[name], True)

    def holds_only_keys(column: str) -> bool:
        return all(each in by_name and each in copied[column] for each in origins[column] if each.dataset in tables)

    found = {each.column: list(relatives(each)) for each in columns}
    return {column: Family(members, holds_only_keys(column)) for column, members in found.items() if members}


def foreign_keys(reflection: Reflection) -> ForeignKeys:
    if reflection not in _read:
        with reflection.database.errors("read the foreign keys"):
            _read[reflection] = ForeignKeys(reflection.connection)
    return _read[reflection]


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
