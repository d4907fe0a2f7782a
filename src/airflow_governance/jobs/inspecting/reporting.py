"""What the catalog knows of a dataset, as a report."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from airflow_governance.catalog import Session
from airflow_governance.model.results import ColumnReport, DatasetReport
from airflow_governance.model.tags import Status, Tag
from airflow_governance.policy.vocabulary import Vocabulary


def report_of(
    session: Session, vocabulary: Vocabulary, dataset_id: int, tags: Mapping[str, Sequence[Tag]] | None = None
) -> DatasetReport:
    tags = session.tags.by_column(dataset_id) if tags is None else tags
    name = session.datasets.get(dataset_id).name
    columns = tuple(
        with_tags(ColumnReport(column.name, column.type, comment=column.comment), tags.get(column.name, ()), vocabulary)
        for column in session.datasets.columns(dataset_id)
    )
    return DatasetReport(name, name, columns)


def with_tags(column: ColumnReport, tags: Sequence[Tag], vocabulary: Vocabulary) -> ColumnReport:
    def telling(tag: Tag) -> tuple[bool, bool, bool, bool, float]:
        is_sensitive, is_confirmed = vocabulary.is_sensitive(tag.label), tag.status is Status.CONFIRMED
        return is_sensitive, not tag.assumed, bool(tag.label.data_class), is_confirmed, tag.confidence or 0

    protecting = sorted((tag for tag in tags if tag.status.protects), key=telling, reverse=True)
    return replace(
        column, tags=tuple(protecting), sensitive=any(vocabulary.is_sensitive(tag.label) for tag in protecting)
    )
